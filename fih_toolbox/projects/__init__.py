"""The stored work: its values in `recipe`, and its file in `storage`. It needs neither Qt nor NumPy."""
