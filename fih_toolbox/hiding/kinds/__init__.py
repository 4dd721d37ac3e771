"""Rules, links and families, reduced to the plain targets that every algorithm solves. Start at `rounds`."""
