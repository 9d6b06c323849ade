"""Poker for any number of seats, sampled with lanes and buckets."""
