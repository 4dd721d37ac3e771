"""The published algorithms, each by its paper's rules, and what they share."""
