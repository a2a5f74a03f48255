"""Sentences as Python holds them, to and from the daemon's columns."""

import copy
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

Sentence = Sequence[str] | Sequence[Mapping[str, Any]]
"""Words, or tokens with the fields of CoNLL-U in lower case, as in a `conllu.TokenList`."""

_RANGE_OR_EMPTY_NODE = re.compile(r"\d+(-\d+|\.[1-9]\d*)")


def copied(sentence: Sentence) -> Any:
    """A copy whose tokens are dicts. A token list stays one, with its metadata."""
    if isinstance(sentence, str | bytes | Mapping):
        raise TypeError(
            "give a list of sentences, each a list of words or tokens; for a string, use annotate_text"
        )
    tokens = [_copied_token(token) for token in sentence]
    metadata = getattr(sentence, "metadata", None)
    kind: Any = type(sentence)
    return tokens if metadata is None else kind(tokens, copy.copy(metadata))


def _copied_token(token: str | Mapping[str, Any]) -> dict[str, Any]:
    if isinstance(token, str):
        token = {"form": token}
    if not isinstance(token, Mapping):
        raise TypeError(f"a token must be a str or a dict, and not {token!r}")
    if "form" not in token:
        raise TypeError(f"a token needs the key 'form', and this one has {list(token)}")
    if not isinstance(token["form"], str) or not token["form"]:
        raise TypeError(f"a token's form must be a word as a str, and not {token['form']!r}")
    twin: dict[str, Any] = copy.copy(token) if isinstance(token, dict) else dict(token)
    twin.update((name, value.copy()) for name, value in token.items() if isinstance(value, dict | list | set))
    return twin


def _words(tokens: Iterable[Any]) -> list[Any]:
    return [token for token in tokens if _is_word(token.get("id"))]


def _is_word(id: Any) -> bool:
    """Multiword ranges and empty nodes are not. `conllu` holds their IDs as tuples."""
    return not (
        isinstance(id, tuple | list)
        or (isinstance(id, str | float) and _RANGE_OR_EMPTY_NODE.fullmatch(str(id)))
    )


def _column_cell(name: str, value: Any) -> str:
    """A column's value. Only an item inside one may be of any type, since it comes back untouched."""
    if isinstance(value, Real) and not isinstance(value, bool) and float(value).is_integer():
        return str(int(float(value)))
    is_list = isinstance(value, Mapping | list | tuple | set) and name in ("feats", "deps", "misc")
    if value is None or isinstance(value, str) or is_list:
        return _cell(value)
    raise TypeError(f"{name} cannot be {value!r}; give a str, or None where there is no value")


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bytes | bytearray) or (isinstance(value, Real) and math.isnan(value)):
        raise TypeError(f"a value cannot be {value!r}; give a str, or None where there is no value")
    if isinstance(value, Mapping):
        return "|".join(
            _cell(name) if item == "" else f"{_cell(name)}={_cell(item) or '_'}"
            for name, item in value.items()
        )
    if isinstance(value, list | tuple | set):
        return "|".join(
            _dependency(*item) if isinstance(item, tuple) and len(item) == 2 else _cell(item)
            for item in value
        )
    return "" if value is None else str(value)


def _dependency(label: str, head: Any) -> str:
    return f"{''.join(map(str, head)) if isinstance(head, tuple) else head}:{label}"


def to_columns(tokens: Iterable[Any], names: Iterable[str]) -> dict[str, list[str]]:
    """The named columns that the tokens have."""
    words = _words(tokens)
    return {
        name: [_column_cell(name, word.get(name)) for word in words]
        for name in names
        if any(name in word for word in words)
    }


def _value(name: str, cell: str, old: Any) -> Any:
    if cell == "_" and name not in ("form", "lemma"):
        return cell if isinstance(old, str) else None
    if name in ("feats", "misc") and not isinstance(old, str):
        return _items(cell, old if isinstance(old, Mapping) else {})
    return int(cell) if name == "head" and cell.isdigit() and not isinstance(old, str) else cell


def _items(cell: str, old: Mapping[str, Any]) -> dict[str, Any]:
    """An item that comes back as it was sent keeps its old value, whatever its type."""
    sent = {piece: (name, value) for name, value in old.items() for piece in _cell({name: value}).split("|")}
    return dict(sent.get(piece) or piece.partition("=")[::2] for piece in cell.split("|"))


def set_columns(tokens: Iterable[Any], written: Any) -> None:
    """Gives the tokens the columns of a reply."""
    words = _words(tokens)
    for field, cells in written.ListFields():
        for word, cell in zip(words, cells, strict=True):
            word[field.name] = _value(field.name, cell, word.get(field.name))
