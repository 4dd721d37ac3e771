"""The jobs that Python programs, the command line and the window all call."""
