"""Code that the tests and the benchmark share."""
