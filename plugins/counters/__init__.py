"""Counters: how many baskets hold each candidate."""
