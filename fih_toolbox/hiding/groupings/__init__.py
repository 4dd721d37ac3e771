"""Hiding under further groupings of the lines, and in step with earlier deliveries. Start at `terms`."""
