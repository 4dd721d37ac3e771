"""Sharing patterns instead of rows: the tree, its rules, what counts prove, and inverse mining."""
