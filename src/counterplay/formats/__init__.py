"""Reading and writing: game files, other libraries' games, strategy tables and run files."""
