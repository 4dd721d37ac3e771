"""The toolbox's own lists: itemsets and tables of results."""
