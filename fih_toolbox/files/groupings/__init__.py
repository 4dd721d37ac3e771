"""The other ways in which a recipient can gather a file's lines into baskets. Start at `columns`."""
