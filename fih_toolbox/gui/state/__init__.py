"""The small values of the user's work, and the requests that the worker answers. Nothing here imports Qt."""
