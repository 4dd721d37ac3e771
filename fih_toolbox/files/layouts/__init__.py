"""From a grid to transactions, and from edits back to its cells. A module a layout."""
