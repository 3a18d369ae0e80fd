"""Each module has ``cases(max_size)``, which yields `bench.harness.Case` objects one by one."""
