"""The hiding problem, its algorithms, and the solver that some of them use."""
