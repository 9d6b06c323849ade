"""PioSOLVER's Universal Poker Interface, as its public manual describes it."""
