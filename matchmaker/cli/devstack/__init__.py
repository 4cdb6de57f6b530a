"""A local Redis, workers and made-up players, for `demo` and `up`."""
