"""What differs from one machine to the next. Nothing here imports NumPy or Qt."""
