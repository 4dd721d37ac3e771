"""Cover: ending each secret in a crowd of itemsets that a recipient cannot tell from it. Start at `plan`."""
