"""The structure of a task's inputs: which sizes go together, and what values stand where.

An input, or one test of it, is a record of fields. `Structure` learns from the base records what kind each field is,
and builds a record of any size by a `Recipe`. It knows no rules. Whoever can ask the contract widens its ranges, and
finds the recipes whose inputs are valid.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from random import Random
from typing import NamedTuple

from codetrial.core.wire import Value
from codetrial.inputs import patterns
from codetrial.inputs.shapes import SEQUENCES

MAX_ITEMS = 1_000_000
_MAX_COLUMNS = 5
_MIN_MISSPELT = 4
_SHARES = ("all", "all", "all", "one less", "half", "any", "any", "least")


class Kind(Enum):
    SCALAR = auto()
    LIST = auto()
    ROWS = auto()
    """Of a few columns each, such as edges, intervals or queries."""
    MATRIX = auto()
    BINARY_TREE = auto()
    """Its values in level order, with None for a missing child."""
    OTHER = auto()
    """It is copied from a base record."""


_SHAPES = {
    Kind.ROWS: patterns.ROWS,
    Kind.MATRIX: (*patterns.GRIDS, "numbers", "numbers"),
    Kind.BINARY_TREE: patterns.BINARY_TREES,
}


class Size(NamedTuple):
    field: int
    measure: str
    """An integer's "value", a list's "length", the "width" of a matrix, or the longest "text" in a field."""


@dataclass(slots=True)
class Slot:
    """The numbers or the strings of one field, or of one of its columns."""

    examples: list[Value]
    type: type
    low: int = 0
    high: int = 0
    alphabet: list[str] = field(default_factory=list)
    limits: list[Size | None] = field(default_factory=list)
    """The sizes that its numbers seem to stay within, as vertices do within their count. None is its own range."""


@dataclass(frozen=True, slots=True)
class Recipe:
    """The choices that make an input of any size. One that gives a valid small input mostly gives a valid large one."""

    shares: dict[Size, str]
    shapes: dict[int, str]
    """By field, the pattern of its rows or cells."""
    patterns: dict[tuple[int, int], str]
    limits: dict[tuple[int, int], Size | None]


class Structure:
    def __init__(self, records: Sequence[Value], words: Sequence[str], trees: Collection[int] = ()) -> None:
        """`words` are the strings that the task names, and `trees` the fields that are declared to be binary trees."""
        self.records, self._words = records, words
        fields = enumerate(zip(*records, strict=True))
        self.kinds = [Kind.BINARY_TREE if place in trees else _kind(values) for place, values in fields]
        self.slots: dict[tuple[int, int], Slot] = {}
        for place in range(len(self.kinds)):
            if not self._add_slots(place):
                self.kinds[place] = Kind.OTHER
        self._measured = [dict(self._measures(record)) for record in records]
        self.ties = self._ties()
        """For each size, the one that it follows and by how much it is greater. A free size follows itself."""
        self.least = {size: min(each[size] for each in self._measured) for size in self.free_sizes()}
        self.most = {size: max(each[size] for each in self._measured) for size in self.free_sizes()}

    def free_sizes(self) -> list[Size]:
        return [size for size, (leader, _) in self.ties.items() if leader == size]

    def add_size(self, place: int) -> None:
        """Take that integer field as a size, although it counts nothing in the input."""
        size = Size(place, "value")
        values = [record[place] for record in self.records]
        self.ties[size] = size, 0
        self.least[size], self.most[size] = min(values), max(values)

    def sizes_above(self, key: tuple[int, int]) -> list[Size]:
        """Those that no number of the slot passes in any base record."""
        greatest = [max(self.values_in(record, key), default=0) for record in self.records]
        candidates = [size for size in self._measured[0] if size.measure != "text" and size != (key[0], "value")]
        pairs = list(zip(greatest, self._measured, strict=True))
        return [size for size in candidates if all(value <= each[size] for value, each in pairs)]

    def greatest_measure(self, size: Size) -> int:
        return max(each[size] for each in self._measured)

    def values_in(self, record: Value, key: tuple[int, int]) -> list[Value]:
        place, column = key
        match self.kinds[place]:
            case Kind.SCALAR:
                return [record[place]]
            case Kind.ROWS:
                return [row[column] for row in record[place]]
            case Kind.MATRIX:
                return [cell for row in record[place] for cell in row]
            case Kind.BINARY_TREE:
                return [node for node in record[place] or () if node is not None]
        return list(record[place])

    def with_value(self, record: Value, key: tuple[int, int], at: int, value: Value) -> Value:
        """The record with another value in the place of `values_in(record, key)[at]`."""
        place, column = key
        held = record[place]
        match self.kinds[place]:
            case Kind.LIST:
                value = _replaced(held, at, value)
            case Kind.ROWS:
                value = _replaced(held, at, _replaced(held[at], column, value))
            case Kind.MATRIX:
                row, column = [(row, column) for row, cells in enumerate(held) for column in range(len(cells))][at]
                value = _replaced(held, row, _replaced(held[row], column, value))
            case Kind.BINARY_TREE:
                value = _replaced(held, [at for at, node in enumerate(held) if node is not None][at], value)
        return _replaced(record, place, value)

    def recipe(self, rng: Random) -> Recipe:
        shapes = {place: rng.choice(_SHAPES.get(kind, _SHAPES[Kind.MATRIX])) for place, kind in enumerate(self.kinds)}
        return Recipe(
            {size: rng.choice(_SHARES) for size in self.free_sizes()},
            shapes,
            {
                key: rng.choice((*patterns.TEXTS, "seen", "words") if slot.type is str else patterns.NUMBERS)
                for key, slot in self.slots.items()
            },
            {key: rng.choice(slot.limits) for key, slot in self.slots.items() if slot.limits},
        )

    def build(self, rng: Random, recipe: Recipe, most: dict[Size, int]) -> Value | None:
        """A record whose free sizes are at most these, or None if it would have too many items."""
        free = {size: _share(rng, recipe.shares[size], min(self.least[size], top), top) for size, top in most.items()}
        sizes = {size: max(0, free[leader] + gap) for size, (leader, gap) in self.ties.items()}
        if sum(self._items(place, sizes) for place in range(len(self.kinds))) > MAX_ITEMS + 10:
            return None
        builder = _Builder(self, rng, recipe, sizes, self._words)
        # An integer may limit a field that stands before it.
        order = sorted(range(len(self.kinds)), key=lambda place: self.kinds[place] != Kind.SCALAR)
        fields = {place: builder.field(place) for place in order}
        return tuple(fields[place] for place in range(len(self.kinds)))

    def _items(self, place: int, sizes: dict[Size, int]) -> int:
        count = sum(key[0] == place for key in self.slots)
        for measure in "length", "width", "text":
            count *= sizes.get(Size(place, measure), 1)
        return count

    def _add_slots(self, place: int) -> bool:
        """False if its values are not all numbers, or all strings."""
        if self.kinds[place] == Kind.OTHER:
            return False
        rows = [row for record in self.records for row in record[place]] if self.kinds[place] == Kind.ROWS else []
        slots = {}
        for column in range(len(rows[0]) if rows else 1):
            values = [value for record in self.records for value in self.values_in(record, (place, column))]
            types = set(map(type, values))
            if types == {str}:
                slots[place, column] = Slot(values, str, alphabet=sorted(set("".join(values))) or ["a"])
            elif types and types <= {int, float} and all(abs(value) < 2**200 for value in values):
                kind = float if float in types else int
                slots[place, column] = Slot(values, kind, int(min(values)), -int(-max(values) // 1))
            else:
                return False
        self.slots |= slots
        return True

    def _measures(self, record: Value) -> Iterator[tuple[Size, int]]:
        for place, (kind, value) in enumerate(zip(self.kinds, record, strict=True)):
            if kind == Kind.OTHER:
                continue
            if kind == Kind.BINARY_TREE:
                yield Size(place, "length"), len(self.values_in(record, (place, 0)))
            elif kind != Kind.SCALAR:
                yield Size(place, "length"), len(value)
            if kind == Kind.MATRIX:
                yield Size(place, "width"), max(map(len, value), default=0)
            if kind in (Kind.SCALAR, Kind.LIST) and self.slots[place, 0].type is str:
                yield Size(place, "text"), max(map(len, self.values_in(record, (place, 0))), default=0)
            elif kind == Kind.SCALAR and self.slots[place, 0].type is int:
                yield Size(place, "value"), value

    def _ties(self) -> dict[Size, tuple[Size, int]]:
        """Two sizes are tied if they differ by the same -1, 0 or 1 in every base record."""
        ties: dict[Size, tuple[Size, int]] = {}
        for size in sorted(self._measured[0], key=lambda size: size.measure == "value"):
            found = []
            for leader in dict.fromkeys(leader for leader, _ in ties.values()):
                gaps = {each[size] - each[leader] for each in self._measured}
                # One or two examples agree by chance too often for a gap between two lengths to mean much.
                # But a tree has one edge less than it has vertices.
                has_rows = Kind.ROWS in (self.kinds[size.field], self.kinds[leader.field])
                allowed = (-1, 0, 1) if size.measure == "value" or has_rows or len(self._measured) > 2 else (0,)
                if len(gaps) == 1 and min(gaps) in allowed:
                    found.append((leader, min(gaps)))
            if found:
                ties[size] = min(found, key=lambda tie: abs(tie[1]))
            elif size.measure != "value":
                ties[size] = size, 0
        return ties


class _Builder:
    """Makes the fields of one record."""

    def __init__(
        self, structure: Structure, rng: Random, recipe: Recipe, sizes: dict[Size, int], words: Sequence[str]
    ) -> None:
        self._structure, self._rng, self._recipe, self._sizes, self._words = structure, rng, recipe, sizes, words

    def field(self, place: int) -> Value:
        rng, structure = self._rng, self._structure
        model = rng.choice(structure.records)[place]
        length = self._sizes.get(Size(place, "length"), 1)
        match structure.kinds[place]:
            case Kind.SCALAR:
                return self._scalar(place)
            case Kind.LIST if structure.slots[place, 0].type is str and self._recipe.shapes[place] != "numbers":
                width, alphabet = self._sizes[Size(place, "text")], structure.slots[place, 0].alphabet
                rows = patterns.grid(rng, self._recipe.shapes[place], length, width, alphabet)
                return type(model)(map("".join, rows))
            case Kind.LIST:
                return type(model)(self._column((place, 0), length))
            case Kind.ROWS:
                row_type = next(type(record[place][0]) for record in structure.records if record[place])
                return type(model)(map(row_type, self._rows(place, length)))
            case Kind.MATRIX:
                return self._matrix(place, length, self._sizes[Size(place, "width")])
            case Kind.BINARY_TREE:
                return patterns.binary_tree(rng, self._recipe.shapes[place], self._column((place, 0), length))
        return model

    def _scalar(self, place: int) -> Value:
        size, key = Size(place, "value"), (place, 0)
        if size in self._sizes:
            return self._sizes[size]
        slot = self._structure.slots[key]
        if slot.type is not int:
            return self._column(key, 1)[0]
        low, high = self._range(key)
        pattern = self._recipe.patterns[key]
        if pattern in ("random", "small", "greatest", "extremes", "near ties"):
            value = patterns.numbers(self._rng, pattern, 1, low, high)[0]
        else:
            # Near the sizes, as a count of steps is, or else of any magnitude.
            near = self._rng.choice([*self._sizes.values(), 2 ** self._rng.randint(0, high.bit_length())])
            value = min(high, max(low, self._rng.randint(near // 2, near)))
        self._sizes[size] = value
        return value

    def _range(self, key: tuple[int, int]) -> tuple[int, int]:
        slot, limit = self._structure.slots[key], self._recipe.limits.get(key)
        if not limit or limit not in self._sizes:
            return slot.low, slot.high
        # What counts from 0 ends before its size.
        return slot.low, max(slot.low, self._sizes[limit] - (1 if slot.low <= 0 else 0))

    def _column(self, key: tuple[int, int], count: int) -> list[Value]:
        rng, slot, pattern = self._rng, self._structure.slots[key], self._recipe.patterns[key]
        if slot.type is int:
            return patterns.numbers(rng, pattern, count, *self._range(key))
        if slot.type is float:
            return [each / 100 for each in patterns.numbers(rng, pattern, count, 100 * slot.low, 100 * slot.high)]
        if pattern == "seen":
            return rng.choices(slot.examples, k=count)
        length = self._sizes.get(Size(key[0], "text")) or max(map(len, slot.examples))
        return [self._text(slot, pattern, length if count == 1 else rng.randint(1, length or 1)) for _ in range(count)]

    def _text(self, slot: Slot, pattern: str, length: int) -> str:
        if pattern != "words":
            return "".join(patterns.symbols(self._rng, pattern, length, slot.alphabet))
        words = [word for word in (*self._words, *slot.examples) if word and set(word) <= set(slot.alphabet)]
        pieces = [word[self._rng.randrange(2) :][: self._rng.randint(2, 8)] for word in words] + slot.alphabet[:4]
        # Misspelt, a shorter word or an example is only noise, which would crowd out the pieces that matter.
        misspelt = (patterns.misspelt(self._rng, word) for word in self._words if len(word) >= _MIN_MISSPELT)
        pieces += [word for word in misspelt if set(word) <= set(slot.alphabet)]
        return "".join(self._rng.choices(list(filter(None, pieces)), k=length))[:length]

    def _rows(self, place: int, count: int) -> list[Value]:
        shape, slots = self._recipe.shapes[place], self._structure.slots
        keys = [key for key in slots if key[0] == place]
        columns = [self._column(key, count) for key in keys]
        integers = [key for key in keys if slots[key].type is int]
        # The pair is the first two columns that stay within a size, as in a query `2 left right`.
        pair = [key[1] for key in sorted(integers, key=lambda key: not self._recipe.limits.get(key))[:2]]
        if len(pair) == 2 and (shape in patterns.GRAPHS or "intervals" in shape):
            low, high = self._range((place, pair[1]))
            low = min(low, slots[place, pair[0]].low)
            if shape in patterns.GRAPHS:
                vertices = high - low + 1 if self._recipe.limits.get((place, pair[1])) else min(high - low, count) + 1
                ends = [(low + one, low + other) for one, other in patterns.edges(self._rng, shape, count, vertices)]
            else:
                ends = [(min(both), max(both)) for both in zip(columns[pair[0]], columns[pair[1]], strict=True)]
            if shape == "short intervals":
                ends = [(start, min(high, start + self._rng.randint(1, 3))) for start, _ in ends]
            for side, column in enumerate(pair):
                columns[column][: len(ends)] = [both[side] for both in ends]
        rows = list(zip(*columns, strict=True))
        if shape == "distinct rows":
            spare = zip(*(self._spread(key, 2 * count) for key in keys), strict=True)
            rows = list({row[:2]: row for row in (*rows, *spare)}.values())[:count]
        return sorted(rows) if shape == "sorted rows" else rows

    def _spread(self, key: tuple[int, int], count: int) -> list[Value]:
        if self._structure.slots[key].type is int:
            return patterns.numbers(self._rng, "random", count, *self._range(key))
        return self._column(key, count)

    def _matrix(self, place: int, height: int, width: int) -> list[list[Value]]:
        slot, shape = self._structure.slots[place, 0], self._recipe.shapes[place]
        if slot.type is str:
            return patterns.grid(self._rng, shape, height, width, sorted(set(slot.examples)))
        if slot.type is int and shape not in ("numbers", "random"):
            return patterns.grid(self._rng, shape, height, width, self._range((place, 0)))
        cells = self._column((place, 0), height * width)
        return [cells[row * width : (row + 1) * width] for row in range(height)]


def _kind(values: Sequence[Value]) -> Kind:
    if all(type(value) in (int, float, str) for value in values):
        return Kind.SCALAR
    if not all(isinstance(value, SEQUENCES) for value in values):
        return Kind.OTHER
    items = [item for value in values for item in value]
    if not items or not all(isinstance(item, SEQUENCES) for item in items):
        return Kind.LIST
    widths = set(map(len, items))
    return Kind.ROWS if len(widths) == 1 and 0 < min(widths) <= _MAX_COLUMNS else Kind.MATRIX


def _share(rng: Random, share: str, least: int, most: int) -> int:
    shares = {"all": most, "one less": most - 1, "half": most // 2, "any": rng.randint(least, most), "least": least}
    return max(least, shares[share])


def _replaced(items: Value, at: int, item: Value) -> Value:
    return type(items)([*items[:at], item, *items[at + 1 :]])
