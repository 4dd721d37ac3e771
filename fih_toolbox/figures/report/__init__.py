"""The PDF report: `build` makes a `document`, which `typesetting` sets on pages."""
