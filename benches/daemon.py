"""The daemon's latency, its throughput beside mawk, its soak, and rude clients. `daemon.rs` makes the load."""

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
    rude = found["rude"]
    heading("Load", "Peak resident")
    for name, key in [
        ("31 MB of CoNLL-U", "valid_megabytes"),
        ("40 such requests at once", "many_megabytes"),
        ("31 MB of lines that are each an error", "errors_megabytes"),
        ("One reload", "one_reload_megabytes"),
        ("200 reloads at once", "reloads_megabytes"),
    ]:
        row(name, f"{rude[key]:.0f} MB")
    print(f"\nA new client behind 100 silent connections: {rude['silence_seconds']:.2f} s")
    print(f"A 30 kB call beside eight looping scripts: {1000 * rude['loops_seconds']:.0f} ms")
