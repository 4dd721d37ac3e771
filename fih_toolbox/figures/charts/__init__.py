"""Charts: `data_charts` and `run_charts` make the `values`, which `drawing` and `view` show."""
