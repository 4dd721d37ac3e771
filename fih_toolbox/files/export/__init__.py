"""Writing edited data, reading it back, and setting it beside its original."""
