"""Reads files as people really save them: gzipped or not, with any BOM and any line ends."""

import contextlib
import datetime
import gzip
import io
import json
import logging
import math
import re
import tomllib
import unicodedata
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TextIO, TypeVar

import msgspec

from codetrial.core.dates import parse_date
from codetrial.core.errors import InputError
from codetrial.core.limits import MIB
from codetrial.core.text import storable
from codetrial.tasks import tables

T = TypeVar("T")

MAX_CHARACTERS = 512 * MIB
"""For one line of JSON Lines, and for the whole of any other file."""

_NOT_TEXT = {
    b"PAR1": "a Parquet file",
    b"ARROW1": "an Arrow file",
    b"PK\x03\x04": "a zip archive or a workbook",
    b"SQLite format": "a database",
}
_KINDS = {str: "text", list: "a list", dict: "an object", int: "a whole number", float: "a number"}
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
_UNDECODED = re.compile("[\udc80-\udcff]")


class NotUtf8(InputError):
    pass


@dataclass(frozen=True, slots=True)
class Row:
    """An object from a file, with its keys in lower case and its place for messages."""

    path: Path
    line: int | None
    fields: dict[str, Any]
    as_written: dict[str, Any] = field(default_factory=dict)
    unit: str = "line"
    """What `line` counts. A table has rows."""

    @classmethod
    def of(cls, path: Path, line: int | None, value: object) -> "Row":
        if not isinstance(value, dict):
            raise InputError.at(path, line, f"expected an object, found {json.dumps(value, default=str)[:40]}")
        return cls(path, line, {key.strip().lower(): item for key, item in value.items()}, value)

    def with_fields(self, fields: dict[str, Any]) -> "Row":
        """For reading a nested object, with the same place in messages."""
        return Row(self.path, self.line, fields, self.as_written, self.unit)

    def has(self, *keys: str) -> bool:
        return all(map(self.fields.__contains__, keys))

    def optional(self, key: str, kind: type[T]) -> T | None:
        value = self.fields.get(key)
        if kind is str and isinstance(value, str):
            value = storable(value)
        if value is None or type(value) is kind:
            return value
        if kind in (int, float):  # A table may have turned 7 into "7" or 7.0.
            with contextlib.suppress(ValueError, msgspec.ValidationError):
                return msgspec.convert(value, kind, strict=False)
        raise self.error(f"`{key}` must be {_KINDS.get(kind, kind.__name__)}, not {repr(value)[:40]}")

    def required(self, key: str, kind: type[T]) -> T:
        if (value := self.optional(key, kind)) is None:
            raise self.error(f"`{key}` is missing")
        return value

    def strings(self, key: str) -> list[str]:
        items = self.optional(key, list) or []
        if not all(isinstance(item, str) for item in items):
            raise self.error(f"`{key}` must be a list of text")
        return list(map(storable, items))

    def identifier(self, key: str) -> str:
        """Text or a number, which a spreadsheet may have turned into 7.0."""
        value = self.fields.get(key)
        if type(value) is int or (type(value) is float and value.is_integer()):
            return str(int(value))
        return self.required(key, str).strip()

    def tolerance(self, key: str) -> float | None:
        tolerance = self.optional(key, float)
        if tolerance is not None and not 0 <= tolerance < math.inf:
            raise self.error(f"`{key}` must be zero or more, and finite")
        return tolerance

    def date(self, key: str) -> datetime.date | None:
        try:
            return parse_date(value) if (value := self.fields.get(key)) else None
        except ValueError as error:
            raise self.error(f"`{key}`: {error}") from None

    def error(self, cause: str) -> InputError:
        return InputError.at(self.path, self.line, cause, self.unit)


def read_text(path: Path) -> str:
    with _opened(path) as file:
        return _checked(path, 1, file.read(MAX_CHARACTERS + 1))


def decode_source(data: bytes) -> str:
    """Source code as text, with plain line ends and no BOM. Old projects are in Latin-1, so that is read too."""
    from bs4.dammit import UnicodeDammit  # It takes a tenth of a second to import, and most commands read no source.

    # Latin-1 takes every byte, so its one warning, of replaced characters, is false. It gives that for an empty file.
    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)
    text = UnicodeDammit(data, user_encodings=["utf-8", "latin-1"]).unicode_markup
    return io.StringIO(text, newline=None).read()


def read_source(path: Path) -> str:
    return decode_source(read_bytes(path))


def read_bytes(path: Path) -> bytes:
    """Unpacked, and otherwise as it is."""
    with _opened(path) as file:
        return file.buffer.read()


def first_line(path: Path) -> str:
    """The start of the first line that is not blank."""
    with _opened(path) as file:
        return next(filter(None, map(str.strip, iter(lambda: file.readline(80), ""))), "")


def read_rows(path: Path) -> Iterator[Row]:
    """Those of a table or of JSON Lines, which are streamed, or of a JSON list or indented objects, which are not."""
    if tables.is_table(path):
        return (replace(Row.of(path, *each), unit="row") for each in enumerate(tables.read_table(path), 1))
    return (Row.of(path, line, value) for line, value in read_json_values(path))


def natural_order(name: str) -> str:
    """A key that sorts 2 before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def read_json_values(path: Path) -> Iterator[tuple[int, Any]]:
    """Each with the line on which it begins. A list at the top gives its items."""
    with _opened(path) as file:
        streaming = False
        for number, line in enumerate(iter(lambda: file.readline(MAX_CHARACTERS + 1), ""), 1):
            # A BOM can stand in mid-file, where two files were joined.
            line = _checked(path, number, line).lstrip("\ufeff")
            if line.isspace() or not line:
                continue
            if not streaming and (line.lstrip().startswith("[") or line.strip() == "{"):
                text = _checked(path, number, line + file.read(MAX_CHARACTERS + 1))
                yield from _document_values(path, number, text)
                return
            streaming = True
            with _json_errors(path, number):
                value = _parse(line.rstrip().removesuffix(","))
            yield number, value


def parse_toml(path: Path, text: str) -> Row:
    try:
        return Row.of(path, 1, tomllib.loads(text))
    except RecursionError:
        raise InputError.at(path, None, "the TOML is nested too deeply") from None
    except ValueError as error:
        cause, _, place = str(error).partition(" (at ")
        lines = text.split("\n")
        line, column = map(int, re.findall(r"\d+", place) or [len(lines), 1])
        culprit = _look_alike(lines[line - 1][column - 1 : column])
        raise InputError.at(path, line, f"this is not valid TOML ({cause}){culprit}") from None


def _look_alike(character: str) -> str:
    """Text from a web page or a word processor has spaces and quotes that only look right."""
    name = "" if character.isascii() else unicodedata.name(character, "")
    return name and f"; there is a {name.lower()} here"


def _parse(line: str) -> object:
    try:
        return msgspec.json.decode(line)
    except msgspec.DecodeError:
        return json.loads(line)  # It is slower, but takes NaN and lone surrogates, and says where a fault is.


def _document_values(path: Path, first_line: int, text: str) -> Iterator[tuple[int, Any]]:
    in_list = text.lstrip().startswith("[")
    at = counted = text.index("[") + 1 if in_list else 0
    line, decoder = first_line, json.JSONDecoder()
    while (gap := _BETWEEN_VALUES.match(text, at)) and (at := gap.end()) < len(text):
        line, counted = line + text.count("\n", counted, at), at
        if in_list and text[at] == "]":
            if text[at + 1 :].strip():
                raise InputError.at(path, line, "there is more text after the end of the list")
            return
        with _json_errors(path, first_line):
            value, at = decoder.raw_decode(text, at)
        yield line, value
    if in_list:
        raise InputError.at(path, line + text.count("\n", counted), "the list is never closed; is the file cut short?")


@contextlib.contextmanager
def _json_errors(path: Path, first_line: int) -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        cause = f"this is not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
        culprit = _look_alike(error.doc[error.pos : error.pos + 1])
        raise InputError.at(path, first_line + error.lineno - 1, cause + culprit) from None
    except RecursionError:
        raise InputError.at(path, first_line, "the JSON is nested too deeply") from None
    except ValueError:
        raise InputError.at(path, first_line, "a number has more than 4,300 digits") from None


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    try:
        with open(path, "rb") as raw:
            file: Any = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
            start = file.peek(16)
            if kind := next((kind for mark, kind in _NOT_TEXT.items() if start.startswith(mark)), None):
                raise InputError.at(
                    path, None, f"this is {kind}, and text is wanted here; unpack it, or export what it holds"
                )
            with io.TextIOWrapper(file, json.detect_encoding(start), errors="surrogateescape") as text:
                yield text
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError.at(path, None, "the gzip data is damaged or cut short") from None
    except UnicodeError:
        raise InputError.at(path, None, "the text is not in the encoding that its BOM names") from None
    except OSError as error:
        raise InputError.at(path, None, (error.strerror or str(error)).lower()) from None


def _checked(path: Path, first_line: int, text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise InputError.at(path, first_line, f"more than {MAX_CHARACTERS // MIB} MiB would be read at once")
    if not text.isascii() and (bad := _UNDECODED.search(text)):
        line = first_line + text.count("\n", 0, bad.start())
        raise NotUtf8.at(path, line, f"byte {ord(bad[0]) - 0xDC00:#x} is not UTF-8; save the file as UTF-8")
    return text
