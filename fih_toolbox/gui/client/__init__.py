"""The window's side of the worker: `link` talks to it, and `controller` keeps it in step with the state."""
