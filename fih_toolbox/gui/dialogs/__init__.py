"""The import preview, the export dialog, and the system's own prompts."""
