"""The client, and a private daemon to go with it."""

import json
import os
import subprocess
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread
from typing import Any, NamedTuple

import grpc
from google.protobuf.json_format import MessageToDict

from . import schema
from .errors import SentenceError, WordkinError
from .program import PathLike, flags, program, run
from .sentences import Sentence, to_columns, with_columns

_BATCH_TOKENS = 2000
# Longer text has to be cut between sentences, which takes the program's knowledge of the formats.
_LONGEST_SINGLE_REQUEST = 1 << 18


class Entry(NamedTuple):
    """A word in a table."""

    key: str
    cluster: str
    frequency: int


@contextmanager
def _translated_errors() -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        raise WordkinError(f"{error.details()} ({error.code().name})") from error


class Client:
    """A connection to a daemon at `HOST:PORT` or `unix:PATH`.

    `pipeline` may be left out if there is only one. With `version`, calls fail unless the pipeline has it.
    The other options are files, as for `wordkin apply --server`.
    """

    def __init__(
        self,
        address: str = "127.0.0.1:50051",
        *,
        pipeline: str = "",
        version: str = "",
        token_file: PathLike | None = None,
        tls_ca: PathLike | None = None,
        tls_cert: PathLike | None = None,
        tls_key: PathLike | None = None,
    ) -> None:
        self.address = address
        self._choice = {"pipeline": pipeline, "version": version}
        self._flags = flags(server=address, pipeline=pipeline, expect_version=version, token_file=token_file)
        self._flags += flags(tls_ca=tls_ca, tls_cert=tls_cert, tls_key=tls_key)
        if token_file or tls_cert:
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
        if len(text) > _LONGEST_SINGLE_REQUEST:
            return run(["apply", *self._flags, *flags(format=format)], text.encode()).stdout.decode()
        name = {None: "unspecified", "conllup": "conllu_plus"}.get(format, format)
        reply = self._call("AnnotateText", text=text, format=f"FORMAT_{name}".upper(), **self._choice)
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
        pipelines = self.describe()["pipelines"]
        columns = {
            name
            for one in pipelines
            if self._choice["pipeline"] in ("", one["name"])
            for name in one["reads"]
        }
        waiting: deque[Sentence] = deque()
        failures: list[Exception] = []
        requests = self._requests(sentences, columns, waiting, failures)
        replies = self._calls["AnnotateStream"](requests, metadata=self._metadata)
        try:
            with _translated_errors():
                for index, result in enumerate(result for reply in replies for result in reply.results):
                    sentence = waiting.popleft()
                    failed = result.HasField("error")
                    yield (
                        SentenceError(result.error.message, index)
                        if failed
                        else with_columns(sentence, result.sentence)
                    )
        finally:
            replies.cancel()
        if failures:
            raise failures[0]

    def lookup(self, words: Iterable[str], table: str = "") -> list[Entry | None]:
        """Each word's entry, or `None` if the table lacks it."""
        if isinstance(words, str):
            raise TypeError("give a list of words")
        entries = self._call("Lookup", table=table, words=list(words)).entries
        return [Entry(entry.key, entry.cluster, entry.count) if entry.known else None for entry in entries]

    def describe(self) -> dict[str, Any]:
        """The daemon's `pipelines` and `tables`, with the fields of the schema."""
        return self._described("Describe")

    def reload(self) -> dict[str, Any]:
        """Has the daemon read its configuration again, and describes the result."""
        return self._described("Reload")

    def _described(self, call: str) -> dict[str, Any]:
        return {
            "pipelines": [],
            "tables": [],
            **MessageToDict(self._call(call), preserving_proto_field_name=True),
        }

    def _call(self, call: str, **fields: Any) -> Any:
        with _translated_errors():
            return self._calls[call](schema.message(f"{call}Request")(**fields), metadata=self._metadata)

    def _requests(
        self,
        sentences: Iterable[Sentence],
        columns: set[str],
        waiting: deque[Sentence],
        failures: list[Exception],
    ) -> Iterator[Any]:
        """Batches of sentences. gRPC reads these on a thread that would swallow exceptions, so they are kept."""
        new_request = schema.message("AnnotateRequest")
        request, tokens = new_request(**self._choice), 0
        try:
            for sentence in sentences:
                request.sentences.add(**to_columns(sentence, columns))
                waiting.append(sentence)
                tokens += len(sentence) + 1
                if tokens >= _BATCH_TOKENS:
                    yield request
                    request, tokens = new_request(**self._choice), 0
        except Exception as error:  # noqa: BLE001
            failures.append(error)
        yield request


@contextmanager
def serve(config: PathLike = "wordkin.toml", *, pipeline: str = "", version: str = "") -> Iterator[Client]:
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
