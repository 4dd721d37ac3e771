"""Metrics, exposure and verification. No algorithm scores itself."""
