"""What is played: seats, stacks, rules, menus, the tree of bets, and payouts."""
