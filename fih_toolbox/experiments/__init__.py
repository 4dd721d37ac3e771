"""Comparisons: what they vary, and the runs that they give."""
