"""The daemon's latency, its structured throughput beside mawk, and its soak. The load comes from `daemon.rs`."""

import json

from .annotate import BASQUE, basque, mawk
from .harness import ROOT, heading, row, sh, unpacked


def main() -> None:
    treebank, paths, config = basque()
    found = json.loads(sh(f"cargo bench -q --bench daemon -- {config} {unpacked(BASQUE)}", ROOT))
    awk = int(sh(f"grep -c '^[0-9]' {treebank}")) / mawk(paths, treebank).seconds
    heading("Call", "Median", "99th percentile")
    row("Health check", *(f"{time:.0f} µs" for time in found["health"]))
    for name, key in [("One sentence", "call"), ("One sentence beside a bulk stream", "beside_bulk")]:
        row(
            name,
            *(
                f"{time:.0f} µs ({time / health:.2f}×)"
                for time, health in zip(found[key], found["health"], strict=True)
            ),
        )
    rate, memory = found["tokens_per_second"], found["soak_megabytes"]
    print(f"\nStructured sentences: {rate / 1e6:.2f}M tokens a second, {rate / awk:.1f}× mawk")
    print(f"Lookup: {found['words_per_second'] / 1e6:.2f}M words a second, in calls of a thousand")
    print(
        f"Soak: {found['soak_sentences']:,} sentences in {found['soak_seconds']:.0f} s, over {len(memory)} reloads"
    )
    print(
        "Peak resident MB in each fifth of it:",
        [round(max(memory[start : start + 20])) for start in range(0, 100, 20)],
    )
