"""Find new rows for the items that hiding takes out, so that lost patterns come back and none appears."""
