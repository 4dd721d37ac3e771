"""Integer programs: the solver's process, and the two algorithms that are nothing but a program."""
