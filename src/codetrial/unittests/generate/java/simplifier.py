"""Rewrites what the search found as a person would have written it: one behaviour to a test, with ordinary values.

Each step is tried in the JVM, and is kept only if the test still covers the goals and shows the mutants that it is
there for. So an odd value stays just where the code cares about it.
"""

import contextlib
import functools
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from codetrial.core.wire import Value
from codetrial.unittests.generate.calls import Call, Test, VarRef, without
from codetrial.unittests.generate.java import natural_values
from codetrial.unittests.generate.java.jvm import TEST_SECONDS, SearchJvm, plain
from codetrial.unittests.generate.java.literals import narrowed, type_of
from codetrial.unittests.generate.java.operations import JavaOperation, JavaParameter

_MAX_MUTANTS = 12
_MAX_MAKERS = 8
_MAX_TRIES = 150
_MAX_EXAMPLES, _LONGEST_EXAMPLE = 8, 40
Place = tuple[int, int]
"""A call, and one of its arguments."""


@dataclass(frozen=True, slots=True)
class Purpose:
    raises: bool
    goals: Collection[int] = ()
    mutants: Collection[int] = ()


class _OutOfTries(Exception):
    pass


class Simplifier:
    def __init__(self, operations: Sequence[JavaOperation], jvm: SearchJvm, examples: Sequence[Test]) -> None:
        """The `examples` are somebody's own tests, whose values mean more than any that we could make up."""
        self._given: dict[tuple[str, str], list[Value]] = defaultdict(list)
        for call in (call for test in examples for call in test):
            for value, parameter in zip(call.arguments, operations[call.operation].parameters, strict=True):
                known = self._given[parameter.name, parameter.type]
                is_fit = parameter.name and type(value) in (str, int, float) and 0 < len(str(value)) <= _LONGEST_EXAMPLE
                if is_fit and value not in known:
                    known.append(value)
        self._operations = operations
        self._jvm, self.timer = jvm, jvm.timer
        self.simple_makers = functools.cache(self._simple_makers)

    def simplified(self, test: Test, purpose: Purpose, deadline: float) -> Test:
        """Calls that it can do without are dropped whatever the time."""
        edit = _Edit(self, test, purpose)
        with contextlib.suppress(_OutOfTries):
            edit.drop_calls()
            edit.deadline = deadline
            edit.simplify_objects()
            edit.simplify_values()
            edit.drop_calls()
        return edit.test

    def keeps(self, test: Test, purpose: Purpose) -> bool:
        mutants = sorted(purpose.mutants)[:_MAX_MUTANTS]
        job = "keeps", plain(test), purpose.raises, sorted(purpose.goals), mutants
        return self._jvm.ask([job], 2 * TEST_SECONDS)[0] is True

    def operation(self, call: Call) -> JavaOperation:
        return self._operations[call.operation]

    def examples(self, parameter: JavaParameter) -> list[Value]:
        """What was given to parameters of this name and type."""
        return self._given[parameter.name, parameter.type][:_MAX_EXAMPLES]

    def usual_call(self, number: int, given: Sequence[Value] = (), turn: int = 0) -> Call:
        """With ordinary literals after the `given` arguments."""
        rest = enumerate(self._operations[number].parameters[len(given) :], turn)
        usual = (natural_values.usual(each.literals[0], each.name, its_turn) for its_turn, each in rest)
        return Call(number, (*given, *usual))

    def _simple_makers(self, wanted: str) -> list[int]:
        """Those that need only literals, the plainest first."""
        found = [
            number
            for number, each in enumerate(self._operations)
            if wanted in each.makes and not each.has_receiver and all(it.literals for it in each.parameters)
        ]

        return sorted(found, key=lambda number: _oddness(self._operations[number]))[:_MAX_MAKERS]


def _oddness(maker: JavaOperation) -> tuple[bool, bool, bool, int]:
    return maker.is_deprecated, maker.kind == "stub", not maker.is_public, len(maker.parameters)


class _Edit:
    def __init__(self, simplifier: Simplifier, test: Test, purpose: Purpose) -> None:
        self.test = test
        self._simplifier = simplifier
        self._purpose = purpose
        self.deadline = math.inf
        self._refused: set[str] = set()

    def drop_calls(self) -> None:
        for at in reversed(range(len(self.test))):
            if at < len(self.test) and not self._adopts(without(self.test, [at])):
                self._bypass(at)

    def _bypass(self, at: int) -> None:
        """A step of a chain, such as a builder's setter, can go if the next step takes its receiver."""
        call = self.test[at]
        operation = self._simplifier.operation(call)
        if not operation.has_receiver or type(receiver := call.arguments[0]) is not VarRef:
            return
        if self._simplifier.operation(self.test[receiver.call]).declared == operation.declared:
            self._adopts(without(self._replaced(VarRef(at), receiver), [at]))

    def simplify_objects(self) -> None:
        """A null gives way to a value, and an object to one that is made in a plainer way."""
        for from_end in range(1, len(self.test) + 1):
            for place in range(len(self.test[-from_end].arguments) if from_end <= len(self.test) else 0):
                self._simplify_argument(len(self.test) - from_end, place)

    def _simplify_argument(self, at: int, place: int) -> None:
        value, parameter = self.test[at].arguments[place], self._parameter((at, place))
        is_receiver = place == 0 and self._simplifier.operation(self.test[at]).has_receiver
        is_object = value is None or type(value) is VarRef
        if (
            parameter.literals
            and not is_receiver
            and (is_object or (parameter.literals[1:] and type(value) is not str))
        ):
            usual = natural_values.usual(parameter.literals[0], parameter.name, place)
            changed = self._with_value([(at, place)], usual)
            if self._adopts(_without_unused(changed, [value.call] if type(value) is VarRef else [])):
                return
        if type(value) is VarRef:
            self._simplify_maker(value.call, parameter.wanted)
        elif value is None:
            for number in self._simplifier.simple_makers(parameter.wanted)[:2]:
                places = {old: old + (old >= at) for old in range(len(self.test))}
                call, *later = (each.renumbered(places) for each in self.test[at:])
                call = Call(call.operation, (*call.arguments[:place], VarRef(at), *call.arguments[place + 1 :]))
                if self._adopts((*self.test[:at], self._simplifier.usual_call(number, turn=place), call, *later)):
                    return

    def _simplify_maker(self, at: int, wanted: str) -> None:
        old = self.test[at]
        maker = self._simplifier.operation(old)
        users = [
            (self._parameter((user, place)).wanted)
            for user, call in enumerate(self.test)
            for place, value in enumerate(call.arguments)
            if value == VarRef(at)
        ]
        for number in self._simplifier.simple_makers(wanted):
            new = self._simplifier.usual_call(number, turn=at)
            other = self._simplifier.operation(new)
            is_plainer = _oddness(other) < _oddness(maker) or (bool(old.needs()) and not other.is_deprecated)
            if not is_plainer or not other.makes.issuperset(users):
                continue
            # Its own arguments may be what matters, as when a deprecated factory has a successor.
            is_alike = [type(each) for each in new.arguments] == [type(each) for each in old.arguments]
            for call in [new, Call(number, old.arguments)] if is_alike else [new]:
                if self._adopts(_without_unused((*self.test[:at], call, *self.test[at + 1 :]), old.needs())):
                    return

    def simplify_values(self) -> None:
        """Equal values are first changed together, as the test may rely on their being equal."""
        places = [
            (at, place)
            for at, call in enumerate(self.test)
            for place, value in enumerate(call.arguments)
            if value is not None and type(value) is not VarRef
        ]
        done: set[Place] = set()
        for turn, place in enumerate(places):
            if place in done:
                continue
            alike = [
                it for it in places if (self._value(it), self._kind(it)) == (self._value(place), self._kind(place))
            ]
            if alike[1:] and self._value(place) not in ("", 0, []) and self._replace(alike, turn):
                done.update(alike)
            elif not self._replace([place], turn):
                if alike[1:] and self._replace(alike, turn):
                    done.update(alike)
                else:
                    self._trim(place)

    def _replace(self, places: Sequence[Place], turn: int) -> bool:
        old, kind = self._value(places[0]), self._kind(places[0])
        parameter = self._parameter(places[0])
        for new in *self._simplifier.examples(parameter), *natural_values.replacements(old, kind, parameter.name, turn):
            if new == old or self._adopts(self._with_value(places, new)):
                return True
        return False

    def _trim(self, place: Place) -> None:
        value = self._value(place)
        if not isinstance(value, str | list) or self._kind(place) == "char":
            return
        if isinstance(value, str) and natural_values.is_plain_text(value):
            return
        for start, end in natural_values.cuts(len(value)):
            value = self._value(place)
            if end <= len(value) and end - start < len(value):
                self._adopts(self._with_value([place], value[:start] + value[end:]))
        if isinstance(value, str):
            self._smooth(self._value(place), lambda text: self._with_value([place], text))
        else:
            self._simplify_items(place)

    def _smooth(self, text: str, test_with: Callable[[str], Test]) -> None:
        changed = None
        for start, end, new in natural_values.smoothings(text):
            if start != changed and self._adopts(test_with(text[:start] + new + text[end:])):
                text, changed = text[:start] + new + text[end:], start

    def _simplify_items(self, place: Place) -> None:
        kind = self._kind(place)[:-2]
        for turn, item in enumerate(self._value(place)[:8]):

            def test_with(new: Value, turn: int = turn) -> Test:
                items = self._value(place)
                return self._with_value([place], [*items[:turn], new, *items[turn + 1 :]])

            choices = list(natural_values.replacements(item, kind, "", turn))[:3]
            if not any(new == item or self._adopts(test_with(new)) for new in choices) and isinstance(item, str):
                self._smooth(item, test_with)

    def _value(self, place: Place) -> Value:
        return self.test[place[0]].arguments[place[1]]

    def _parameter(self, place: Place) -> JavaParameter:
        return self._simplifier.operation(self.test[place[0]]).parameters[place[1]]

    def _kind(self, place: Place) -> str:
        return type_of(self._value(place), self._parameter(place).type)

    def _with_value(self, places: Sequence[Place], value: Value) -> Test:
        def arguments(at: int, call: Call) -> Iterator[Value]:
            for place, old in enumerate(call.arguments):
                yield narrowed(value, self._parameter((at, place)).type) if (at, place) in places else old

        return tuple(Call(call.operation, tuple(arguments(at, call))) for at, call in enumerate(self.test))

    def _replaced(self, old: VarRef, new: VarRef) -> Test:
        return tuple(
            Call(operation, tuple(new if each == old else each for each in arguments))
            for operation, arguments in self.test
        )

    def _adopts(self, test: Test) -> bool:
        if self._simplifier.timer.now() > self.deadline or len(self._refused) > _MAX_TRIES:
            raise _OutOfTries
        if not test or repr(test) in self._refused:
            return False
        if self._simplifier.keeps(test, self._purpose):
            self.test = test
            return True
        self._refused.add(repr(test))
        return False


def _without_unused(test: Test, suspects: Collection[int]) -> Test:
    """Less those of the suspects whose results nothing takes any more, and likewise what only they took."""
    waiting, gone = set(suspects), set[int]()
    for at in reversed(range(len(test))):
        if at in waiting and all(at not in call.needs() for user, call in enumerate(test) if user not in gone):
            gone.add(at)
            waiting.update(test[at].needs())
    return without(test, gone)
