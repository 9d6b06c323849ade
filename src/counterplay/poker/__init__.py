"""Hold'em: cards, ranges, betting, suit symmetry, showdowns and buckets."""
