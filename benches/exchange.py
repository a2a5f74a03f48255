"""Exchange clustering, beside MarLiN, ClusterCat and mkcls.

The peers' clusters take over an hour in all, and are kept in the work folder. For times, a peer runs again
right after wordkin, and is ended once it has passed the ratio that is to be shown.
"""

from pathlib import Path

from .harness import (
    THREADS,
    WORK,
    Run,
    corpus,
    data,
    heading,
    made,
    measures,
    peer,
    ratio,
    row,
    seconds,
    sh,
    timed,
)

OTHER_DOMAIN = {"de-large": "ud/de-udt-2.0/*train*", "hu-large": "text/hu-nerkor*"}
# These lack a twentieth of their lines, which is then held-out text of their own kind.
MOST = "-most"
CASES = [
    *((name, clusters) for name in ("en-1m", *OTHER_DOMAIN) for clusters in (100, 800)),
    *((name + MOST, 100) for name in OTHER_DOMAIN),
]
SHOWN_RATIO = 21


def text(name: str) -> Path:
    whole = corpus(name.removesuffix(MOST))
    return made(f"{name}.txt", f"awk 'NR % 20' {whole}") if name.endswith(MOST) else whole


def marlin(name: str, clusters: int, output: str) -> str:
    """Without its counting, which is a slow script."""
    files = f"--words {name}.words --bigrams {name}.bigrams"
    if not (WORK / f"{name}.bigrams").exists():
        sh(f"{peer('marlin_count')} --text {text(name)} {files} --rank-limit -1")
    return f"{peer('marlin_cluster')} {files} --c {clusters} --steps 10 --rand 1 --output {output}"


def clustercat(name: str, clusters: int, output: str) -> str:
    return f"{peer('clustercat')} --in {text(name)} --classes {clusters} --min-count 1 --threads {THREADS} --out {output}"


def kept_clusters(name: str, clusters: int) -> list[Path]:
    paths = [WORK / f"{name}.{tool}-k{clusters}.classes" for tool in ("marlin", "clustercat")]
    for path, command in zip(paths, (marlin, clustercat), strict=True):
        if not path.exists():
            sh(f"{command(name, clusters, 'draft')}; mv draft {path}")
    return paths + ([data(f"golden/en-1m.mkcls-k{clusters}.classes.zst")] if name == "en-1m" else [])


def held_out_text(name: str) -> Path:
    if name.endswith(MOST):
        return made(f"{name}-held-out.txt", f"awk 'NR % 20 == 0' {corpus(name.removesuffix(MOST))}")
    if name in OTHER_DOMAIN:
        return data(f"data/{OTHER_DOMAIN[name]}")
    return made("en-held-out.txt", f"grep -vxFf {text(name)} {corpus('en-large')} | awk 'NR % 20 == 0'")


def build(name: str, clusters: int, flags: str = "") -> Run:
    command = f"wordkin build exchange {text(name)} -k {clusters} {flags} -o ours.kin"
    return timed(command, 3 if name == "en-1m" else 1, fresh="ours.kin")


def main() -> None:
    heading("Corpus, k", "Time", "AMI", "MarLiN", "ClusterCat", "mkcls", "Perplexity", "MarLiN", "ClusterCat")
    goals = {}
    for name, clusters in CASES:
        tables = ["ours.kin"]
        for index, path in enumerate(kept_clusters(name, clusters)):
            sh(f"wordkin import {path} --format classes -o {index}.kin")
            tables.append(f"{index}.kin")
        ours = build(name, clusters)
        held_out = held_out_text(name)
        scores = measures(f"clusters {' '.join(tables)} --corpus {text(name)} --held-out {held_out}")[
            "tables"
        ]
        ami = [*(f"{table['ami']:.4f}" for table in scores), ""][:4]
        perplexities = [f"{table['held_out']['perplexity']:.0f}" for table in scores[:3]]
        row(f"`{name}`, {clusters}", seconds(ours), *ami, *perplexities)
        if clusters == 800:
            goals[name] = scores[1]["ami"]

    heading("Work", "wordkin", "Peer", "Its time", "Ratio")
    for name, goal in goals.items():
        for passes in range(3, 50):
            ours = build(name, 800, f"--passes {passes}")
            if measures(f"clusters ours.kin --corpus {text(name)}")["ami"] > goal:
                break
        theirs = timed(marlin(name, 800, "draft"), limit=SHOWN_RATIO * ours.seconds)
        work = f"Passing MarLiN's AMI, `{name}`, k = 800, with `--passes {passes}`"
        row(work, seconds(ours), "MarLiN", seconds(theirs), ratio(theirs, ours))
    for clusters in (100, 800):
        ours = build("en-1m", clusters)
        mkcls = f"{peer('mkcls')} -c{clusters} -n1 -r1 -p{corpus('en-1m')} -Vdraft opt"
        for tool, command, shown in [
            ("mkcls", mkcls, SHOWN_RATIO),
            ("MarLiN", marlin("en-1m", clusters, "draft"), 3),
        ]:
            theirs = timed(command, limit=shown * ours.seconds)
            row(
                f"Defaults, `en-1m`, k = {clusters}",
                seconds(ours),
                tool,
                seconds(theirs),
                ratio(theirs, ours),
            )
