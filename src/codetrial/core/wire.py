"""Plain data as bytes, and frames of such bytes. docs/protocol.md gives the format.

The format is the plain-data part of marshal's version 2, so that a Python guest encodes at C speed with
nothing installed. What a guest sends goes through `decode`, since marshal is not safe on hostile bytes. All that
`decode` leaves to marshal is a short run of numbers, once a pattern has shown that it is nothing else.
"""

import functools
import marshal
import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

Value: TypeAlias = Any

MAX_BYTES = 32 * 2**20
MAX_DEPTH = 200
MAX_ITEMS = 8_000_000

OPAQUE_TAG = b"opaque"
"""Longer than the other tags, so that a large value can be searched for it without being decoded."""

KEYWORDS = b"**"
"""A test's keyword arguments travel as a last argument: a dict with this one key."""

HEADER = struct.Struct("<cI")
_INT = struct.Struct("<i").unpack_from
_FLOAT = struct.Struct("<d").unpack_from
_COMPLEX = struct.Struct("<dd").unpack_from
_DIGITS = [struct.Struct(f"<{count}H").unpack_from for count in range(33)]
_CONSTANTS = {ord("N"): None, ord("T"): True, ord("F"): False}
_COLLECTIONS = {ord("["): list, ord("("): tuple, ord("<"): set, ord(">"): frozenset}
_SHORTEST_RUN, _LONGEST_RUN = 8, 64
_NUMBERS = [b"i....", b"g........"] + [
    # A long integer has digits of 15 bits, of which the last is not 0.
    re.escape(struct.pack("<ci", b"l", size)) + rb".[\x00-\x7f]" * abs(size) + rb"(?<!\x00\x00)"
    for size in (3, 4, 5, -3, -4, -5)
]


class WireError(ValueError):
    """Bytes that are not a value, or are one past the limits."""


@dataclass(frozen=True, slots=True, eq=False)
class Opaque:
    """An object that is not plain data. It equals nothing; only its description left the box."""

    description: str


@dataclass(frozen=True, slots=True)
class Digest:
    """Stands for a value of more than MAX_BYTES. It equals only the digest of an identical value."""

    size: int
    sha256: bytes


def encode(value: Value) -> bytes:
    return marshal.dumps(value, 2)


def relay(value: Value) -> bytes:
    """Encode a decoded value for another guest, which sees `...` in place of each opaque object."""

    def plain(part: Value) -> Value:
        if isinstance(part, dict):
            return {plain(key): plain(item) for key, item in part.items()}
        if isinstance(part, list | tuple | set | frozenset):
            return type(part)(map(plain, part))
        return ... if isinstance(part, Opaque | Digest) else part

    try:
        return encode(value)
    except ValueError:
        return encode(plain(value))


def encode_list(encoded_items: Sequence[bytes]) -> bytes:
    return HEADER.pack(b"[", len(encoded_items)) + b"".join(encoded_items)


def encode_tuple(*encoded_items: bytes) -> bytes:
    return HEADER.pack(b"(", len(encoded_items)) + b"".join(encoded_items)


def frame(kind: bytes, payload: bytes) -> bytes:
    return HEADER.pack(kind, len(payload)) + payload


def decode(data: bytes, max_items: int = MAX_ITEMS) -> Value:
    try:
        value, end = _Decoder(data, max_items).read(0, 0)
    except (IndexError, struct.error):
        raise WireError("the value is cut short") from None
    except UnicodeDecodeError:
        raise WireError("a string is not UTF-8") from None
    except TypeError:
        raise WireError("a key or a set member is a mutable collection") from None
    if end != len(data):
        raise WireError("the value's length is wrong")
    return value


class _Decoder:
    def __init__(self, data: bytes, max_items: int) -> None:
        self.data = data
        self.max_items = self.items_left = max_items

    def read(self, at: int, depth: int) -> tuple[Value, int]:
        data = self.data
        tag = data[at]
        at += 1
        if tag == 0x69:  # i
            return _INT(data, at)[0], at + 4
        if tag == 0x67:  # g
            return _FLOAT(data, at)[0], at + 8
        if tag in _CONSTANTS:
            return _CONSTANTS[tag], at
        if tag == 0x75 or tag == 0x73:  # u, s
            end = at + 4 + self._size(at)
            raw = data[at + 4 : end]
            return (raw.decode("utf-8", "surrogatepass") if tag == 0x75 else raw), end
        if tag == 0x6C:  # l
            (signed_size,) = _INT(data, at)
            size = abs(signed_size)
            magnitude = _join_digits(data, at + 4, size)
            return (-magnitude if signed_size < 0 else magnitude), at + 4 + 2 * size
        if tag == 0x79:  # y
            return complex(*_COMPLEX(data, at)), at + 16
        if tag == 0x68 and not depth:  # h
            return Digest(*struct.unpack_from("<Q32s", data, at)), at + 40
        if data.startswith(OPAQUE_TAG, at - 1):
            at += len(OPAQUE_TAG) - 1
            end = at + 4 + self._size(at)
            return Opaque(data[at + 4 : end].decode(errors="replace")), end
        if depth >= MAX_DEPTH:
            raise WireError(f"the value is nested more than {MAX_DEPTH} deep")
        if tag in _COLLECTIONS:
            items, at = self._items(at + 4, self._size(at), depth + 1)
            if tag in b"<>":
                _refuse_hash_flood(items)
            return (items if tag == 0x5B else _COLLECTIONS[tag](items)), at
        if tag == 0x7B:  # {
            return self._mapping(at, depth + 1)
        raise WireError("the value is not plain data")

    def _size(self, at: int) -> int:
        size: int = _INT(self.data, at)[0]
        if not 0 <= size <= len(self.data) - at - 4:
            raise WireError("the value is cut short")
        return size

    def _spend(self, count: int) -> None:
        self.items_left -= count
        if self.items_left < 0:
            raise WireError(f"the value has more than {self.max_items:,} items")

    def _items(self, at: int, count: int, depth: int) -> tuple[list[Value], int]:
        self._spend(count)
        items: list[Value] = []
        while (missing := count - len(items)) > 0:
            # Long results are mostly numbers, and a call for each would take four times as long.
            length = min(missing, _LONGEST_RUN)
            if length >= _SHORTEST_RUN and (run := _run_of_numbers(length).match(self.data, at)):
                items += marshal.loads(HEADER.pack(b"[", length) + run[0])
                at = run.end()
                continue
            for _ in range(length):
                item, at = self.read(at, depth)
                items.append(item)
        return items, at

    def _mapping(self, at: int, depth: int) -> tuple[dict[Value, Value], int]:
        keys, values = [], []
        while self.data[at] != 0x30:  # 0
            self._spend(2)
            key, at = self.read(at, depth)
            value, at = self.read(at, depth)
            keys.append(key)
            values.append(value)
        _refuse_hash_flood(keys)
        return dict(zip(keys, values, strict=True)), at + 1


@functools.cache
def _run_of_numbers(length: int) -> re.Pattern[bytes]:
    return re.compile(b"(?:%b){%d}" % (b"|".join(_NUMBERS), length), re.DOTALL)


def _join_digits(data: bytes, at: int, count: int) -> int:
    """Join 15-bit digits by halves; one by one would take quadratic time."""
    if count >= len(_DIGITS):
        half = count // 2
        return _join_digits(data, at, half) | _join_digits(data, at + 2 * half, count - half) << 15 * half
    number = 0
    for digit in _DIGITS[count](data, at)[::-1]:
        number = number << 15 | digit
    return number


def _refuse_hash_flood(keys: list[Value]) -> None:
    """Integers can be chosen to share one hash, and a table of those takes quadratic time to build."""
    if len(keys) > 1000 and len(set(map(hash, keys))) * 100 < len(keys):
        raise WireError("nearly all keys share their hashes")
