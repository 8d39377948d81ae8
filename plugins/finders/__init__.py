"""Rule finders: from itemsets to rules."""
