"""Counting and annotating on Spark. The executors need this package, and give one machine's bytes.

Each element of an RDD is one sentence: a line of text, a tree, or the lines of a CoNLL sentence.
"""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from string import whitespace

from pyspark import RDD, SparkFiles

from .errors import WordkinError
from .program import PathLike, run

# Sentences are handed to the program this many at a time, so a partition need not fit in memory.
_SENTENCES_PER_RUN = 200_000


def _separator(format: str) -> str:
    return "\n\n" if format.startswith("conll") else "\n"


def _runs(sentences: Iterable[str], format: str) -> Iterator[tuple[int, bytes]]:
    rest = (
        sentence.strip("\r\n") + _separator(format) for sentence in sentences if sentence.strip(whitespace)
    )
    while batch := list(islice(rest, _SENTENCES_PER_RUN)):
        yield len(batch), "".join(batch).encode()


def _merged(shards: Iterable[bytes], target: PathLike = "-") -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        for index, shard in enumerate(shards):
            Path(folder, f"{index}.counts").write_bytes(shard)
        return run(["count", *Path(folder).iterdir(), "--allow-empty", "--output", target]).stdout


def count(sentences: "RDD[str]", target: PathLike, *, format: str = "text", key: Sequence[str] = ()) -> None:
    """Counts each partition, and merges the counts into one file on the driver. `key` takes `count`'s flags."""
    if "--stream" in key:
        raise ValueError("with --stream, the bigrams between partitions would be lost")
    command = ["count", "-", "--allow-empty", "--output", "-", "--format", format, *key]

    def count_partition(partition: Iterable[str]) -> Iterator[bytes]:
        yield _merged(
            [run(command).stdout, *(run(command, text).stdout for _, text in _runs(partition, format))]
        )

    _merged([sentences.mapPartitions(count_partition).treeReduce(lambda a, b: _merged([a, b]))], target)


def annotate(
    sentences: "RDD[str]", steps: Sequence[str], *, format: str, files: Sequence[PathLike] = ()
) -> "RDD[str]":
    """Runs steps, written as for `--step`, on the executors.

    `files` are the tables and scripts that the steps name, by their names without a folder.
    """
    shipped = {Path(path).name: _ship(sentences, Path(path)) for path in files}
    command = ["apply", "--quiet", "--format", format, *(f"--step={step}" for step in steps)]

    def annotate_partition(partition: Iterable[str]) -> Iterator[str]:
        with tempfile.TemporaryDirectory() as folder:
            for name, unique_name in shipped.items():
                os.symlink(os.path.abspath(SparkFiles.get(unique_name)), Path(folder, name))
            for given, text in _runs(partition, format):
                annotated = run(command, text, folder).stdout.decode().split(_separator(format))[:-1]
                if len(annotated) != given:
                    raise WordkinError("each element must be one sentence, and a tree must be on one line")
                yield from annotated

    return sentences.mapPartitions(annotate_partition)


def _ship(data: "RDD[str]", path: Path) -> str:
    """Sends a file to the executors under a name made from its content, since Spark keeps the first of a name."""
    name = f"{hashlib.sha256(path.read_bytes()).hexdigest()[:16]}-{path.name}"
    copy = Path(SparkFiles.getRootDirectory(), "wordkin", name)
    if not copy.exists():
        copy.parent.mkdir(exist_ok=True)
        data.context.addFile(str(shutil.copyfile(path, copy)))
    return name
