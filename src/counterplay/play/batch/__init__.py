"""Many spots into a folder, and reports over them."""
