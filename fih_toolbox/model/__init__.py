"""The values that every layer shares: flat arrays, thresholds, errors and progress."""
