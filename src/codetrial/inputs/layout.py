"""Learns the format of a standard input from examples, so that its counts stay true when it is changed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from codetrial.core.wire import Value

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")
_REAL = re.compile(r"-?[0-9]{1,15}\.[0-9]{1,9}")
_MAX_PARTS = 7
_MAX_TRIES = 3000
_MAX_WIDTH = 6

_Lines = list[list[str]]


class _Count(NamedTuple):
    """An earlier number of the record, plus an offset."""

    place: int
    offset: int = 0


class _LineGroup(NamedTuple):
    lines: _Count | str
    """A count, "one", or "rest"."""
    width: _Count | int | Literal["own"] | None
    """Of each line, in tokens. With "own", a line begins with the number of those that follow. None is any."""


class _LayoutMismatch(ValueError):
    pass


@dataclass(frozen=True, slots=True)
class Layout:
    """The format of a standard input, as groups of lines whose height and width may be given by earlier numbers."""

    parts: tuple[_LineGroup, ...]
    repeats: bool
    """Whether the first line gives a number of records, which then follow."""

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Layout":
        """The first layout that reads every text. Those that explain a length by a count are tried first."""
        examples = [_lines(text) for text in sorted(set(texts), key=lambda text: (len(text), text))[:30]]
        tries = iter(range(_MAX_TRIES))
        for rest in False, True:
            for part_count in range(1, _MAX_PARTS + 1):
                for repeats in False, True:
                    first_line = 1 if repeats else 0
                    starts = [(lines, first_line, ()) for lines in examples if lines[:first_line] != [["0"]]]
                    for parts, _ in zip(_layouts(starts, part_count, rest), tries, strict=False):
                        layout = cls(parts, repeats)
                        if all(layout._records(lines) is not None for lines in examples):
                            return layout
            tries = iter(range(_MAX_TRIES))
        return cls((_LineGroup("rest", None),), False)

    def read(self, text: str) -> list[tuple[Value, ...]] | None:
        return self._records(_lines(text))

    def write(self, records: Sequence[Value]) -> str:
        rows = [[len(records)]] if self.repeats else []
        for record in records:
            fields = iter(record)
            for lines, width in self.parts:
                if lines == "one":
                    block = [[next(fields) for _ in range(width)] if isinstance(width, int) else next(fields)]
                else:
                    block = [[row] if width == 1 else row for row in next(fields)]
                rows += [[len(row), *row] for row in block] if width == "own" else block
        return "".join(" ".join(map(_spelled, row)) + "\n" for row in rows)

    def _records(self, lines: _Lines) -> list[tuple[Value, ...]] | None:
        records, at = [], int(self.repeats)
        try:
            (count,) = map(_value, lines[0]) if self.repeats else (1,)
            for _ in range(count if type(count) is int and count <= len(lines) + 1 else -1):
                record: tuple[Value, ...] = ()
                for part in self.parts:
                    at, record = _read(part, lines, at, record)
                records.append(record)
        except (ValueError, IndexError):
            return None
        return records if at >= len(lines) and len(records) == count else None


def _layouts(
    states: list[tuple[_Lines, int, tuple[Value, ...]]], parts: int, rest: bool
) -> Iterator[tuple[_LineGroup, ...]]:
    """Those of exactly so many parts that read the start of each example."""
    if not parts:
        yield ()
        return
    if not states or all(at >= len(lines) for lines, at, _ in states):
        return
    places = [place for place, value in enumerate(states[0][2]) if type(value) is int]
    counts = [_Count(place, offset) for offset in (0, -1, 1) for place in places]
    lines, at, _ = max(states, key=lambda state: len(state[0]) - state[1])
    fixed = [len(lines[at])] if 0 < len(lines[at]) <= _MAX_WIDTH else []
    widths: list[_Count | int | Literal["own"] | None] = [*counts, *fixed, "own", *([None] if rest else [])]
    heights: list[_Count | str] = [*counts, "one", *(["rest"] if rest and parts == 1 else [])]
    for part in (_LineGroup(height, width) for height in heights for width in widths):
        try:
            after = [(lines, *_read(part, lines, at, record)) for lines, at, record in states]
        except _LayoutMismatch:
            continue
        yield from ((part, *others) for others in _layouts(after, parts - 1, rest))


def _read(part: _LineGroup, lines: _Lines, at: int, record: tuple[Value, ...]) -> tuple[int, tuple[Value, ...]]:
    def counted(count: _Count) -> int:
        number = record[count.place]
        if type(number) is not int or number + count.offset < 0:
            raise _LayoutMismatch
        return number + count.offset

    if isinstance(part.lines, _Count):
        height = counted(part.lines)
    elif part.lines == "one":
        height = 1
    else:
        height = len(lines) - at
    width = counted(part.width) if isinstance(part.width, _Count) else part.width
    block = lines[at : at + height]
    if not block and height == 1 and width == 0:
        block = [[]]  # An empty last line may be missing.
    if width == "own":
        if any(line[:1] != [str(len(line) - 1)] for line in block):
            raise _LayoutMismatch
        block, width = [line[1:] for line in block], None
    if len(block) != height or any(width not in (None, len(line)) for line in block):
        raise _LayoutMismatch
    rows = [list(map(_value, line)) for line in block]
    if part.lines == "one":
        return at + 1, (*record, *rows[0]) if isinstance(part.width, int) else (*record, rows[0])
    if isinstance(part.width, int):
        return at + height, (*record, [row[0] if width == 1 else tuple(row) for row in rows])
    return at + height, (*record, rows)


def _lines(text: str) -> _Lines:
    return [line.split() for line in text.rstrip().split("\n")] if text.strip() else []


def _value(token: str) -> Value:
    if _INTEGER.fullmatch(token):
        return int(token)
    return float(token) if _REAL.fullmatch(token) else token


def _spelled(value: Value) -> str:
    if type(value) is not float:
        return str(value)
    digits = f"{value:.9f}".rstrip("0").removesuffix(".")
    return digits + ".0" if value.is_integer() else digits
