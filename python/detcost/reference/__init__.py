"""Plain, slow Python for the core functions: the test oracle and the benchmarks' baseline."""
