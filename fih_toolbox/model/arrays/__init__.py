"""Lists of sets as flat arrays, and the means to compile loops over them."""
