"""Frequent, closed and maximal itemsets, borders of a family, and support counting."""
