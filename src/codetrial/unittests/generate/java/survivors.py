"""Spends the time that is left on the mutants which tests have run and not killed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Set
from random import Random

from codetrial.unittests.generate.backend import SearchSpace
from codetrial.unittests.generate.calls import Test
from codetrial.unittests.generate.dynamosa import BREEDING_SECONDS
from codetrial.unittests.generate.java.jvm import TEST_SECONDS, SearchJvm, plain
from codetrial.unittests.generate.operators import GeneticOperators

_BATCH = 25
_MAX_TRIES = 1500
"""For one mutant. Many change nothing at all, and must not hold up every search until its deadline."""
_MAX_LOSSES = 3
_MAX_PARENTS = 30
_MAX_CALLS = 10
_MAX_CHARACTERS = 1200


class SurvivorSearch:
    """A random walk for each mutant, among the tests in which it changes a value or a jump, until one shows that."""

    def __init__(self, space: SearchSpace, jvm: SearchJvm) -> None:
        self._rng = Random(0)
        self._operators = GeneticOperators(space, self._rng)
        self._jvm = jvm
        self._parents: dict[int, list[Test]] = {}
        self._tries: Counter[int] = Counter()

    def note(self, test: Test, spared: Iterable[int]) -> None:
        for mutant in spared:
            parents = self._parents.setdefault(mutant, [])
            parents.append(test)
            if len(parents) > _MAX_PARENTS:
                del parents[self._rng.randrange(1, len(parents))]

    def killers(self, dead: Set[int], deadline: float) -> Iterator[Test]:
        """The mutants take turns. The caller may add to `dead` between one test and the next."""
        while waiting := [each for each in self._parents if each not in dead and self._tries[each] < _MAX_TRIES]:
            for mutant in waiting:
                if self._jvm.timer.now() > deadline:
                    return
                if mutant not in dead and (killer := self._killer(mutant, deadline)):
                    # If it cannot be written after all, few others will be better.
                    self._tries[mutant] += _MAX_TRIES // _MAX_LOSSES
                    yield killer

    def _killer(self, mutant: int, deadline: float) -> Test | None:
        children = (self._child(self._rng.choice(self._parents[mutant])) for _ in range(_BATCH))
        tests = [each for each in children if len(each) <= _MAX_CALLS and len(repr(each)) <= _MAX_CHARACTERS]
        self._tries[mutant] += _BATCH
        self._jvm.timer.charge(_BATCH * BREEDING_SECONDS)
        answers = self._jvm.ask([("shows", plain(each), mutant) for each in tests], TEST_SECONDS, deadline, True)
        for test, answer in zip(tests, answers, strict=False):
            if answer == "killed":
                return test
            if answer == "spared":
                self.note(test, [mutant])
            elif answer not in ("missed", None):
                self._tries[mutant] += _MAX_TRIES // _MAX_LOSSES
        return None

    def _child(self, parent: Test) -> Test:
        """A mutant often shows only with more in the object, or only in a later call."""
        roll = self._rng.random()
        if roll < 0.2:
            return self._operators.extended(parent, ())
        if roll < 0.4 and parent[1:]:
            at = self._rng.randrange(len(parent) - 1)
            places = {old: old + (old > at) for old in range(len(parent))}
            parent = (*parent[: at + 1], parent[at], *(call.renumbered(places) for call in parent[at + 1 :]))
        return self._operators.mutated(parent)
