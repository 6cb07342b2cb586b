"""Takes the archive down to small tests that cover the same goals, each for one behaviour."""

import contextlib
import itertools
from collections.abc import Callable, Collection, Sequence

from codetrial.core.wire import Value
from codetrial.inputs.forms import InputForm
from codetrial.inputs.shrinker import StopShrinking, shrink
from codetrial.unittests.generate import naturalness
from codetrial.unittests.generate.archive import Archive, Individual
from codetrial.unittests.generate.backend import SearchBackend
from codetrial.unittests.generate.calls import OMITTED, Call, Operation, OperationParameter, Test, VarRef, without

_MAX_TRIES = 150
_MAX_USUAL, _MAX_PLAINER = 4, 12


def minimised(
    archive: Archive,
    backend: SearchBackend,
    deadline: float,
    favourites: Sequence[Individual] = (),
    goals: Collection[int] | None = None,
) -> list[Test]:
    """A greedy cover of `goals`, or of all. The tests that the deadline overtakes stay as they are.

    The favourites are taken first. A test that ends in an exception is chosen only for goals that no other covers.
    """
    timer, keepers = backend.timer, []
    left = frozenset(archive.best if goals is None else archive.best.keys() & goals)
    waiting = [each for each in favourites if not each.raises]
    candidates = list({id(each): each for each in archive.best.values()}.values())
    while left:
        waiting = [each for each in waiting if each.covered & left]
        candidates = [each for each in candidates if each.covered & left]
        chosen = next(iter(waiting), None) or min(
            candidates, key=lambda each: (each.cost[0], -len(each.covered & left), each.cost)
        )
        # Its calls for the other goals may go, since each of those has a smaller test of its own.
        own = frozenset(goal for goal in chosen.covered & left if archive.best[goal].cost[1] >= chosen.cost[1])
        keeper = _GoalKeeper(backend, chosen, own or chosen.covered & left, deadline)
        with contextlib.suppress(StopShrinking):
            keeper.simplifier.drop_calls()
        keeper.goals = keeper.covered & left
        left -= keeper.goals
        keepers.append(keeper)
    for place, keeper in enumerate(keepers):
        now = timer.now()
        keeper.deadline = min(deadline, now + 3 * (deadline - now) / (len(keepers) - place))
        with contextlib.suppress(StopShrinking):
            keeper.simplifier.simplify_values()
    return [keeper.simplifier.test for keeper in keepers]


class _GoalKeeper:
    """Lets a test be simplified for as long as it covers its goals."""

    def __init__(self, backend: SearchBackend, individual: Individual, goals: frozenset[int], deadline: float) -> None:
        self._backend, self._timer = backend, backend.timer
        self._ending = individual.cost[0]
        self.goals, self.covered, self.deadline = goals, individual.covered, deadline
        self.simplifier = Simplifier(backend.space.operations, individual.test, self._keeps)

    def _keeps(self, test: Test) -> bool:
        if self._timer.now() > self.deadline:
            raise StopShrinking
        if not (trace := self._backend.run([test], self.deadline)[0]):
            return False
        covered = frozenset(goal for goal, distance in trace.distances.items() if not distance)
        ends_well = trace.ending <= self._ending and trace.raised in (None, len(test) - 1)
        if keeps := ends_well and self.goals <= covered:
            self.covered = covered
        return keeps


class Simplifier:
    """Makes `test` smaller and more natural, step by step, while `holds` is true of it."""

    def __init__(self, operations: Sequence[Operation], test: Test, holds: Callable[[Test], bool]) -> None:
        self._operations, self._holds = operations, holds
        self.test = test

    def drop_calls(self) -> None:
        for at in reversed(range(len(self.test))):
            if at < len(self.test):
                self._adopts(without(self.test, [at]))

    def simplify_values(self, tries: int = _MAX_TRIES) -> None:
        at = len(self.test) - 1
        while at >= 0:  # From the end, since leaving out an argument also drops the calls that made it.
            at = self._omit_options(at) - 1
        for at in range(len(self.test)):
            self._simplify(at, tries)

    def _omit_options(self, at: int) -> int:
        """Returns the place where the call now is."""
        for place, parameter in enumerate(self._parameters(at)):
            old = self.test[at].arguments[place]
            if parameter.optional and old is not OMITTED and self._replaces(at, {place: OMITTED}):
                count = len(self.test)
                for earlier in reversed(range(at)) if type(old) is VarRef else ():
                    if not any(earlier in call.needs() for call in self.test):
                        self._adopts(without(self.test, [earlier]))
                at -= count - len(self.test)
        return at

    def _simplify(self, at: int, tries: int) -> None:
        parameters, plain = self._parameters(at), {}
        for place, parameter in enumerate(parameters):
            value = self.test[at].arguments[place]
            has_chars = any("char" in kind.names() for kind in parameter.types)
            if type(value) is not VarRef and not has_chars and not self._is_made_natural(at, place, parameter):
                plain[place] = self.test[at].arguments[place]
        if any(value is not OMITTED and value is not None for value in plain.values()):
            shrink(
                tuple(plain.values()),
                InputForm(None),
                lambda new: self._replaces(at, dict(zip(plain, new, strict=True))),
                tries,
            )
        for place in (place for place in plain if parameters[place].usual):
            for _ in range(_MAX_PLAINER):
                others = itertools.islice(naturalness.plainer(value := self.test[at].arguments[place]), _MAX_PLAINER)
                if not any(each != value and self._replaces(at, {place: each}) for each in others):
                    break

    def _is_made_natural(self, at: int, place: int, parameter: OperationParameter) -> bool:
        value = self.test[at].arguments[place]
        if not parameter.usual or value is OMITTED:
            return False
        if naturalness.is_familiar(parameter, value) and naturalness.of_value(value) < 2 * naturalness.LONG_RUN:
            return True
        if any(self._replaces(at, {place: each}) for each in parameter.usual[:_MAX_USUAL]):
            return True
        if isinstance(value, str | list) and len(value) >= naturalness.LONG_RUN:
            self._replaces(at, {place: ("a" if isinstance(value, str) else value[:1]) * len(value)})
        return naturalness.is_near_familiar(parameter, self.test[at].arguments[place])

    def _parameters(self, at: int) -> Sequence[OperationParameter]:
        return self._operations[self.test[at].operation].parameters

    def _replaces(self, at: int, changes: dict[int, Value]) -> bool:
        operation, arguments = self.test[at]
        changed = Call(operation, tuple(changes.get(place, old) for place, old in enumerate(arguments)))
        return self._adopts((*self.test[:at], changed, *self.test[at + 1 :]))

    def _adopts(self, test: Test) -> bool:
        if holds := bool(test) and self._holds(test):
            self.test = test
        return holds
