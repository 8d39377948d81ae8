"""Partitioners: which part each basket goes to."""
