"""Runs the benchmarks that are named, as in `python -m benches brown annotate`."""

import argparse
import importlib

NAMES = [
    "brown",
    "exchange",
    "spelling",
    "degenerate",
    "scale",
    "embeddings",
    "annotate",
    "daemon",
    "scoring",
    "verbs",
]

parser = argparse.ArgumentParser(prog="python -m benches", description=__doc__)
parser.add_argument("names", nargs="+", choices=NAMES)
for name in parser.parse_args().names:
    print(f"\n## {name}\n", flush=True)
    importlib.import_module(f"benches.{name}").main()
