"""The fast paths, timed against the plain ways of computing the same thing."""
