"""The start page, the steps down the left, and a module for each tab."""
