"""Miners: from baskets to frequent itemsets."""
