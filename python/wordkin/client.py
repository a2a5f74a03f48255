"""The client, and a private daemon to go with it."""

import json
import os
import subprocess
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any, NamedTuple

import grpc

from . import schema
from .errors import SentenceError, WordkinError
from .program import PathLike, flags, program, run
from .sentences import Sentence, copied, set_columns, to_columns

_BATCH_BYTES = 1 << 15
_BATCH_WORDS = 10_000
# Longer text has to be cut between sentences, which takes the program's knowledge of the formats.
_LONGEST_SINGLE_REQUEST = 1 << 18
# The schema's names of the formats. The program knows further spellings.
_FORMATS = {None: "unspecified", "conllup": "conllu_plus"} | {
    name: name for name in ("conllu", "conllx", "conll2009", "brackets", "export", "text", "raw")
}


class Entry(NamedTuple):
    """A word in a table."""

    key: str
    cluster: str
    frequency: int

    @property
    def guessed(self) -> bool:
        """Whether the table lacks the word, and has guessed its cluster from its spelling."""
        return isinstance(self, Guess)


class Guess(Entry):
    """A word that a table lacks, with the cluster that its spelling suggests. Its frequency is 0."""

    __slots__ = ()


def _entry(message: Any) -> Entry | None:
    if message.guessed:
        return Guess(message.key, message.cluster, message.count)
    return Entry(message.key, message.cluster, message.count) if message.known else None


@contextmanager
def _translated_errors() -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        raise WordkinError(f"{error.details()} ({error.code().name})") from error
    except (OSError, ValueError) as error:
        raise WordkinError(str(error)) from error


def _translated(replies: Iterable[Any]) -> Iterator[Any]:
    with _translated_errors():
        yield from replies


def _refuse_empty(**checks: PathLike | None) -> None:
    """An empty string is most likely a setting that was never made, and must not turn a check off."""
    for name, value in checks.items():
        if value == "":
            raise WordkinError(f"{name} is empty; give one, or None for no check")


class Client:
    """A connection to a daemon at `HOST:PORT` or `unix:PATH`.

    `pipeline` may be left out if there is only one. With `version`, annotating fails unless it has that one.
    The other options are files, as for `wordkin apply --server`.
    """

    def __init__(
        self,
        address: str = "127.0.0.1:50051",
        *,
        pipeline: str = "",
        version: str | None = None,
        token_file: PathLike | None = None,
        tls_ca: PathLike | None = None,
        tls_cert: PathLike | None = None,
        tls_key: PathLike | None = None,
    ) -> None:
        self.address = address
        _refuse_empty(
            version=version, token_file=token_file, tls_ca=tls_ca, tls_cert=tls_cert, tls_key=tls_key
        )
        self._choice = {"pipeline": pipeline, "version": version}
        self._flags = flags(server=address, pipeline=pipeline, expect_version=version, token_file=token_file)
        self._flags += flags(tls_ca=tls_ca, tls_cert=tls_cert, tls_key=tls_key)
        if token_file or tls_cert or tls_key:
            # The program refuses settings that would send a secret in the clear.
            run(["apply", *self._flags])
        token = Path(token_file).read_text("utf-8-sig").strip() if token_file else None
        self._metadata = [("authorization", f"Bearer {token}")] if token else []
        options: list[tuple[str, Any]] = [
            ("grpc.max_receive_message_length", -1),
            ("grpc.enable_http_proxy", 0),
        ]
        if address.startswith("unix:"):
            options.append(("grpc.default_authority", "localhost"))
        if tls_ca:
            with _translated_errors():
                pems = [Path(path).read_bytes() if path else None for path in (tls_ca, tls_key, tls_cert)]
            self._channel = grpc.secure_channel(address, grpc.ssl_channel_credentials(*pems), options)
        else:
            self._channel = grpc.insecure_channel(address, options)
        self._calls = schema.calls(self._channel)

    def __enter__(self) -> "Client":  # noqa: PYI034 (Python 3.10 has no Self)
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the connection."""
        self._channel.close()

    def annotate_text(self, text: str, format: str | None = None) -> str:
        """Annotates whole sentences in a file format, which by default their first lines decide."""
        if len(text) > _LONGEST_SINGLE_REQUEST or format not in _FORMATS:
            return run(["apply", *self._flags, *flags(format=format)], text.encode()).stdout.decode()
        reply = self._call(
            "AnnotateText", text=text, format=f"FORMAT_{_FORMATS[format]}".upper(), **self._choice
        )
        for error in reply.errors:
            raise WordkinError(f"line {error.line}: {error.message}")
        return str(reply.text)

    def annotate_file(
        self, source: PathLike, target: PathLike, *, format: str | None = None, encoding: str | None = None
    ) -> str:
        """Annotates a file of any size, plain or compressed. Returns the line on coverage.

        A failure leaves any old `target` as it was.
        """
        options = flags(output=os.path.abspath(target), format=format, encoding=encoding)
        return run(["apply", *self._flags, *options, os.path.abspath(source)]).stderr.decode().strip()

    def annotate(self, sentences: Iterable[Sentence]) -> Iterator[Any]:
        """Yields an annotated copy of each sentence, and raises `SentenceError` at a bad one."""
        for result in self.annotate_each(sentences):
            if isinstance(result, SentenceError):
                raise result
            yield result

    def annotate_each(self, sentences: Iterable[Sentence]) -> Iterator[Any]:
        """Like `annotate`, but yields a `SentenceError` in the place of a bad sentence and goes on."""
        outbox: SimpleQueue[Any] = SimpleQueue()
        outbox.put(self._request())
        with _translated_errors():
            stream = self._calls["AnnotateStream"](iter(outbox.get, None), metadata=self._metadata)
        try:
            replies = _translated(stream)
            columns = self._columns_read(next(replies).version)
            results = (result for reply in replies for result in reply.results)
            # Being strict reads the stream to its end, without which the daemon would count it as cancelled.
            pairs = zip(self._sent(sentences, columns, outbox), results, strict=True)
            for index, (tokens, result) in enumerate(pairs):
                set_columns(tokens, result.sentence)
                yield SentenceError(result.error.message, index) if result.HasField("error") else tokens
        finally:
            outbox.put(None)
            stream.cancel()

    def lookup(self, words: Iterable[str], table: str = "", version: str | None = None) -> list[Entry | None]:
        """Each word's entry, or `None` if the table lacks it and cannot guess.

        With `version`, the table must have that one.
        """
        if isinstance(words, str):
            raise TypeError("give a list of words")
        _refuse_empty(version=version)
        entries, rest = [], iter(words)
        while batch := list(islice(rest, _BATCH_WORDS)):
            if not all(isinstance(word, str) for word in batch):
                raise TypeError("give each word as a str")
            reply = self._call("Lookup", table=table, version=version, words=batch)
            entries += reply.entries
            version = reply.version
        return [_entry(entry) for entry in entries]

    def describe(self) -> dict[str, Any]:
        """The daemon's `pipelines` and `tables`, with the fields of the schema."""
        return schema.as_dict(self._call("Describe"))

    def reload(self) -> dict[str, Any]:
        """Has the daemon read its configuration again, and describes the result."""
        return schema.as_dict(self._call("Reload"))

    def _call(self, call: str, **fields: Any) -> Any:
        with _translated_errors():
            return self._calls[call](schema.message(f"{call}Request")(**fields), metadata=self._metadata)

    def _request(self) -> Any:
        return schema.message("AnnotateRequest")(**self._choice)

    def _columns_read(self, version: str) -> list[str]:
        """Those of a stream's pipeline, or all if a reload has replaced it since the stream began."""
        pipelines = self.describe()["pipelines"]
        every = list(schema.message("Sentence").DESCRIPTOR.fields_by_name)
        return next((one["reads"] for one in pipelines if one["version"] == version), every)

    def _sent(
        self, sentences: Iterable[Sentence], columns: list[str], outbox: SimpleQueue[Any]
    ) -> Iterator[Any]:
        """Yields a copy of each sentence, a batch after sending it.

        Left to gRPC, the caller's iterable would be read on another thread, which swallows its exceptions.
        """
        waiting: deque[Any] = deque()
        new_message, request, size, failure = schema.message("Sentence"), self._request(), 0, None
        try:
            for tokens in map(copied, sentences):
                message = new_message(**to_columns(tokens, columns))
                request.sentences.append(message)
                waiting.append(tokens)
                if (size := size + message.ByteSize() + 2) >= _BATCH_BYTES:
                    outbox.put(request)
                    while len(waiting) > len(request.sentences):
                        yield waiting.popleft()
                    request, size = self._request(), 0
        except Exception as error:  # noqa: BLE001 (it is raised once the earlier sentences are out)
            failure = error
        outbox.put(request)
        outbox.put(None)
        yield from waiting
        if failure is not None:
            raise failure


@contextmanager
def serve(
    config: PathLike = "wordkin.toml", *, pipeline: str = "", version: str | None = None
) -> Iterator[Client]:
    """Starts a daemon that only this user can reach, and stops it at the end of the block."""
    with tempfile.TemporaryDirectory(prefix="wordkin-") as folder:
        address = f"unix:{folder}/socket"
        command = [os.fspath(program()), "serve", "--quiet", "--exit-with-stdin", "--drain-seconds=0"]
        command += flags(config=config, listen=address)
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True
        ) as daemon:
            assert daemon.stderr is not None
            first = daemon.stderr.readline().decode(errors="replace")
            if not first.startswith("{") or json.loads(first)["message"] != "listening":
                raise WordkinError(first.removeprefix("error: ").strip() or "the daemon did not start")
            # An unread log would fill its pipe and stall the daemon.
            Thread(target=deque, args=(daemon.stderr, 0), daemon=True).start()
            try:
                with Client(address, pipeline=pipeline, version=version) as client:
                    yield client
            finally:
                daemon.terminate()
                daemon.wait()
