"""Sentences as Python holds them, to and from the daemon's columns."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

Sentence = Sequence[str] | Sequence[Mapping[str, Any]]
"""Words, or tokens with the fields of CoNLL-U in lower case, as in a `conllu.TokenList`."""


def _as_tokens(sentence: Sentence) -> list[Any]:
    if isinstance(sentence, str):
        raise TypeError("a sentence is a list of words or tokens; for a string, use annotate_text")
    return [{"form": token} if isinstance(token, str) else token for token in sentence]


def _words(tokens: Iterable[Any]) -> list[Any]:
    """Leaves out multiword ranges and empty nodes."""
    return [token for token in tokens if str(token.get("id", 0)).isdigit()]


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Mapping):
        return "|".join(
            name if item == "" else f"{name}={_cell(item) or '_'}" for name, item in value.items()
        )
    if isinstance(value, list):
        return "|".join(
            f"{''.join(map(str, head)) if isinstance(head, tuple) else head}:{label}" for label, head in value
        )
    return "" if value is None else str(value)


def to_columns(sentence: Sentence, names: Iterable[str]) -> dict[str, list[str]]:
    """The named columns that the sentence has."""
    words = _words(_as_tokens(sentence))
    return {
        name: [_cell(word.get(name)) for word in words]
        for name in names
        if any(name in word for word in words)
    }


def _value(name: str, cell: str, old: Any) -> Any:
    if cell == "_" and name not in ("form", "lemma"):
        return cell if isinstance(old, str) else None
    if name in ("feats", "misc") and not isinstance(old, str):
        return dict(item.partition("=")[::2] for item in cell.split("|"))
    return int(cell) if name == "head" and cell.isdigit() and not isinstance(old, str) else cell


def with_columns(sentence: Sentence, written: Any) -> Any:
    """A copy of the sentence with the columns of a reply. A token list stays one, with its metadata."""
    tokens = [copy.copy(token) if isinstance(token, dict) else dict(token) for token in _as_tokens(sentence)]
    words = _words(tokens)
    for field, cells in written.ListFields():
        for word, cell in zip(words, cells, strict=True):
            word[field.name] = _value(field.name, cell, word.get(field.name))
    metadata = getattr(sentence, "metadata", None)
    kind: Any = type(sentence)
    return tokens if metadata is None else kind(tokens, copy.copy(metadata))
