"""The messages and calls of `wordkin.v1`, taken from the program so that the two cannot drift apart."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import Message

from .program import run

PACKAGE = "wordkin.v1"


@cache
def _pool() -> Any:
    pool: Any = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(run(["proto", "--descriptors"]).stdout).file:
        pool.Add(file)
    return pool


def message(name: str) -> Any:
    """A message's class."""
    return message_factory.GetMessageClass(_pool().FindMessageTypeByName(f"{PACKAGE}.{name}"))


def as_dict(message: Any) -> dict[str, Any]:
    """Every field, set or not, as plain Python. Protobuf's own conversion makes strings of large integers."""
    return {name: _plain(getattr(message, name)) for name in message.DESCRIPTOR.fields_by_name}


def _plain(value: Any) -> Any:
    if isinstance(value, Message):
        return as_dict(value)
    if isinstance(value, Mapping):
        return dict(value)
    return value if isinstance(value, str | int) else [_plain(item) for item in value]


def calls(channel: grpc.Channel) -> dict[str, Any]:
    """Each call by its name."""
    service = _pool().FindServiceByName(f"{PACKAGE}.Wordkin")
    return {
        method.name: (channel.stream_stream if method.name.endswith("Stream") else channel.unary_unary)(
            f"/{service.full_name}/{method.name}",
            request_serializer=message(method.input_type.name).SerializeToString,
            response_deserializer=message(method.output_type.name).FromString,
        )
        for method in service.methods
    }
