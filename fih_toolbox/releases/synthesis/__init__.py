"""Inverse mining: rows whose supports match a release. Start at `inverse`."""
