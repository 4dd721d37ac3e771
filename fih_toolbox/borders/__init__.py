"""Three ways to the positive border of the ideal family, and the families around it."""
