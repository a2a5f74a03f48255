"""The papers' experiments, with real parsers. `docs/experiments.md` has the method and the results.

Every table and parse is kept in the work folder, so an interrupted run goes on where it stopped.
"""
