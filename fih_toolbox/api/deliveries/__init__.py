"""Sending data again and again: the terms of one `shipment`, its `recording`, and a project's `run`."""
