"""Generators: from the frequent k-itemsets to candidates of size k+1."""
