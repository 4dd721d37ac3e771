"""Working out a source's separator, header, layout and columns."""
