"""Reading a sanitized file back, from any tool, and counting what a recipient could find in it."""
