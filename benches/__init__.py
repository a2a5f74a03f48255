"""Whole-process benchmarks beside wordkin's peers. `docs/benchmarks.md` has the method and the results."""
