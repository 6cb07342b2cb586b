"""Builds inputs from their structure, up to the bounds that the task's contract or validators hold them to.

The bounds are found by asking. A bound is nearly always one of the task's own constants, so each of those is tried in a
base input's place, and then as a size. That works alike for a contract that was written, one that was read from the
statement, and a validator in any language.
"""

import dataclasses
import string
from collections.abc import Callable, Iterator, Sequence
from random import Random

from codetrial.core.wire import Value
from codetrial.inputs.climbing import climbed
from codetrial.inputs.constants import Constants
from codetrial.inputs.forms import InputForm, Record
from codetrial.inputs.structure import MAX_ITEMS, Kind, Recipe, Size, Slot, Structure

_RECORDS_LEARNT_FROM = 30
_RECIPES_TRIED = 90
_SMALL_SCALES = (1, 2, 3, 3, 4, 4, 5, 5, 6, 7, 8, 10, 12, 16, 25, 40)
_USUAL_LEVELS = (10, 40, 300)
_HARD_SHAPES = (
    {Kind.ROWS: "path", Kind.MATRIX: "winding", Kind.BINARY_TREE: "zigzag"},
    {Kind.ROWS: "star", Kind.MATRIX: "one symbol", Kind.BINARY_TREE: "balanced"},
)
"""Those with the longest routes, and those with the most neighbours."""
_CHARACTER_CLASSES = (string.ascii_lowercase, string.ascii_uppercase, string.digits)


class StructuredInputs:
    def __init__(
        self,
        form: InputForm,
        base: Sequence[Value],
        constants: Constants,
        is_valid: Callable[[Value], bool],
        rng: Random,
    ) -> None:
        """`base` are valid inputs, whose records must all have the same fields."""
        self._form, self._is_valid, self._rng = form, is_valid, rng
        self._constants = constants.integers
        records = [record.values for arguments in base for record in form.split(arguments) or ()]
        trees = [place for place, kind in enumerate(form.types("")) if kind.name == "TreeNode"]
        self._structure = Structure(records[:_RECORDS_LEARNT_FROM], constants.strings, trees)
        self._recipes: list[Recipe] = []
        self._at_bound: set[Size] = set()

    def learn_ranges(self) -> None:
        structure = self._structure
        scalars = [key for key in structure.slots if structure.kinds[key[0]] == Kind.SCALAR]
        for key, slot in structure.slots.items():
            if slot.type is str:
                self._widen_alphabet(key, slot)
            elif Size(key[0], "value") not in structure.ties:
                self._widen_range(key, slot, structure.records)
        for key in scalars:
            slot = structure.slots[key]
            if slot.type is int and Size(key[0], "value") not in structure.ties:
                self._classify_integer(key, slot, scalars)
        for size in structure.free_sizes():
            structure.least[size] = min(structure.least[size], 1)
        for _ in range(_RECIPES_TRIED):
            recipe = self._varied() if self._recipes and self._rng.random() < 0.5 else structure.recipe(self._rng)
            if self._admits(recipe, structure.most):
                self._recipes.append(recipe)

    def learn_sizes(self, up_to: int, has_time: Callable[[], bool]) -> None:
        """Raises the sizes step by step, together and then each alone, until the next step is refused."""
        most = self._structure.most
        stated = [number for number in self._constants if _USUAL_LEVELS[0] < number <= MAX_ITEMS]
        for level in sorted({*_USUAL_LEVELS, *sorted(stated, key=_roundness)[-8:]}):
            rising = [size for size in most if size not in self._at_bound and most[size] < level - self._lead(size)]
            if level > up_to or not rising or not has_time():
                continue
            # A count may be one more than the length that it is tied to.
            together = {size: level - self._lead(size) for size in rising}
            if self._reaches(most | together):
                most |= together
                continue
            for size in rising:
                if len(rising) > 1 and self._reaches(most | {size: together[size]}):
                    most[size] = together[size]
                else:
                    self._at_bound.add(size)

    def small(self, count: int) -> Iterator[Value]:
        """Not all of them are valid."""
        rng = self._rng
        for _ in range(count if self._recipes else 0):
            tests = rng.choice((1, 2, 5, 10)) if self._form.fixed is not None else 1
            most = self._scaled(rng.choice(_SMALL_SCALES))
            recipe = self._varied()
            yield self._joined([self._structure.build(rng, recipe, most) for _ in range(tests)])

    def great_numbers(self) -> Iterator[Value]:
        """Where an input is only a few numbers: valid ones near their bounds, those with the most digits first."""
        if set(self._structure.kinds) == {Kind.SCALAR}:
            records = climbed(self._structure.records, self._constants, self._admits_record, self._rng)
            yield from (self._joined([record]) for record in sorted(records, key=lambda each: -len(repr(each))))

    @property
    def greatest_size(self) -> int:
        return max(self._structure.most.values(), default=0) if self._recipes else 0

    def large(self, scale: int) -> Iterator[Value]:
        """Inputs whose sizes are at most `scale`, each by a recipe as unlike those before it as can be."""
        most, used = self._scaled(scale), set[object]()
        recipes = [*self._recipes, *(self._greatest(recipe) for recipe in self._recipes[:10])]
        if not recipes:
            return
        first = [max(recipes, key=lambda recipe: _promise(set(), recipe))]
        hardest = self._greatest(first[0])
        if not self._admits(hardest, self._scaled(min(scale, 40))):  # Its numbers may have to be distinct or sorted.
            hardest = _at_full_size(first[0])
        first += [self._shaped(hardest, shapes) for shapes in _HARD_SHAPES]
        while recipes:
            if first:
                recipe = first.pop(0)
            else:
                recipe = max(recipes, key=lambda recipe: _promise(self._choices(recipe) - used, recipe))
                recipes.remove(recipe)
            if self._choices(recipe) <= used and first:
                continue
            # An invalid small input costs far less to find than an invalid large one.
            if self._admits(recipe, self._scaled(min(scale, 40))):
                used |= self._choices(recipe)
                yield self._joined([self._structure.build(self._rng, recipe, most)])

    def many_tests(self) -> Iterator[Value]:
        """Where an input holds several tests: as many small ones as it may, by each count that the task names."""
        counts = [number for number in self._constants if 10 < number <= 10_000]
        for count in counts[::-1] if self._form.fixed is not None else ():
            tests = [self._form.split(each) for each in self.small(60) if each is not None and self._is_valid(each)]
            records = [record.values for each in tests for record in each or ()]
            if records:
                yield self._joined(self._rng.choices(records, k=count))

    def _widen_range(self, key: tuple[int, int], slot: Slot, records: Sequence[Value]) -> None:
        magnitudes = {number + step for number in (0, *self._constants) for step in (-1, 0, 1)}
        candidates = sorted({sign * number for number in magnitudes for sign in (1, -1)})
        slot.high = self._furthest(key, records, [slot.high, *(each for each in candidates if each > slot.high)], max)
        lower = [slot.low, *(each for each in reversed(candidates) if each < slot.low)]
        slot.low = self._furthest(key, records, lower, min)
        sizes = self._structure.sizes_above(key) if slot.type is int and slot.low >= -1 else []
        # If it could be raised far beyond the base inputs' sizes, then none of those is its limit.
        measures = list(map(self._structure.greatest_measure, sizes))
        if sizes and slot.high <= max(measures) + 1:
            slot.limits = [*sizes, None] if slot.high < min(measures) - 1 else [*sizes]

    def _furthest(
        self, key: tuple[int, int], records: Sequence[Value], steps: list[int], end: Callable[..., Value]
    ) -> int:
        """By bisection, the last of the steps that may stand in the place of the slot's least or greatest number."""
        structure, slot = self._structure, self._structure.slots[key]
        filled = [(record, values) for record in records if (values := structure.values_in(record, key))][:2]
        admitted, refused = 0, len(steps)
        while refused - admitted > 1:
            middle = (admitted + refused) // 2
            value = slot.type(steps[middle])
            changed = (structure.with_value(each, key, values.index(end(values)), value) for each, values in filled)
            if any(self._is_valid(self._joined([record])) for record in changed):
                admitted = middle
            else:
                refused = middle
        return steps[admitted]

    def _classify_integer(self, key: tuple[int, int], slot: Slot, scalars: list[tuple[int, int]]) -> None:
        """An integer that counts nothing may still be a size, as the number of vertices is. Or another may bound it."""
        structure = self._structure
        others = [other for other in structure.slots if other not in scalars]
        if any(Size(key[0], "value") in structure.slots[other].limits for other in others):
            structure.add_size(key[0])
            return
        for other in scalars:
            if other != key and structure.slots[other].type is int and Size(other[0], "value") not in structure.ties:
                raised = [
                    structure.with_value(each, other, 0, structure.slots[other].high) for each in structure.records
                ]
                self._widen_range(key, slot, raised)

    def _widen_alphabet(self, key: tuple[int, int], slot: Slot) -> None:
        structure = self._structure
        record = max(structure.records, key=lambda record: len("".join(structure.values_in(record, key)[:1])))
        texts = structure.values_in(record, key)
        for members in _CHARACTER_CLASSES if texts and texts[0] else ():
            changed = (structure.with_value(record, key, 0, texts[0][:-1] + each) for each in (members[-1], members[1]))
            if all(self._is_valid(self._joined([each])) for each in changed):
                slot.alphabet = sorted({*slot.alphabet, *members})

    def _varied(self) -> Recipe:
        """A recipe that has worked, with some choices made afresh."""
        rng = self._rng
        known, fresh = rng.choice(self._recipes), self._structure.recipe(rng)
        parts = zip(_parts(known), _parts(fresh), strict=True)
        return Recipe(*({key: rng.choice((old, old, new))[key] for key in old} for old, new in parts))

    def _greatest(self, recipe: Recipe) -> Recipe:
        """With numbers whose sums overflow."""
        slots = self._structure.slots
        great = {key: "near ties" for key, slot in slots.items() if slot.type is int and not slot.limits}
        return _at_full_size(dataclasses.replace(recipe, patterns=recipe.patterns | great))

    def _shaped(self, recipe: Recipe, by_kind: dict[Kind, str]) -> Recipe:
        kinds = self._structure.kinds
        shapes = {place: by_kind.get(kinds[place], by_kind[Kind.MATRIX]) for place in recipe.shapes}
        return dataclasses.replace(recipe, shapes=shapes)

    def _choices(self, recipe: Recipe) -> set[object]:
        kinds = self._structure.kinds
        shapes = [(place, shape) for place, shape in recipe.shapes.items() if kinds[place] in _HARD_SHAPES[0]]
        return {*shapes, *recipe.patterns.items()}

    def _scaled(self, scale: int) -> dict[Size, int]:
        """The greatest size becomes `scale`. The others keep their proportion to it, unless they would get tiny."""
        most = self._structure.most
        greatest = max([1, *most.values()])
        return {size: min(top, scale, max(_SMALL_SCALES[-1], top * scale // greatest)) for size, top in most.items()}

    def _lead(self, size: Size) -> int:
        return max(gap for leader, gap in self._structure.ties.values() if leader == size)

    def _reaches(self, most: dict[Size, int]) -> bool:
        full = map(_at_full_size, self._recipes)
        for tries, recipe in enumerate(each for each in full if self._admits(each, self._scaled(40))):
            if self._admits(recipe, most):
                # Those that work at one size are the likeliest to work at the next.
                self._recipes.insert(0, recipe)
                return True
            if tries >= (1 if max(most.values()) > 5000 else 8):
                break
        return False

    def _admits(self, recipe: Recipe, most: dict[Size, int]) -> bool:
        arguments = self._joined([self._structure.build(self._rng, recipe, most)])
        return arguments is not None and self._is_valid(arguments)

    def _admits_record(self, record: Value) -> bool:
        return self._is_valid(self._joined([record]))

    def _joined(self, records: Sequence[Value]) -> Value | None:
        return None if None in records else self._form.join([Record("", values) for values in records])


def _at_full_size(recipe: Recipe) -> Recipe:
    return dataclasses.replace(recipe, shares=dict.fromkeys(recipe.shares, "all"))


def _parts(recipe: Recipe) -> list[dict[Value, Value]]:
    return [recipe.shares, recipe.shapes, recipe.patterns, recipe.limits]


def _promise(new_choices: set[object], recipe: Recipe) -> int:
    return len(new_choices) + 2 * sum(share in ("all", "one less") for share in recipe.shares.values())


def _roundness(number: int) -> int:
    return -len(str(number).rstrip("0"))
