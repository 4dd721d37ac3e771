"""The child process that holds the data and does all the work. `server` is its main loop."""
