"""Plumbing: atomic writes, compression, decoding, and work in blocks."""
