"""DynaMOSA, after Panichella, Kifetew and Tonella: "Automated Test Case Generation as a Many-Objective Optimisation
Problem with Dynamic Selection of the Targets", IEEE Transactions on Software Engineering, 2018.
"""

import functools
import itertools
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from random import Random

from codetrial.unittests.generate.archive import Archive, Individual
from codetrial.unittests.generate.backend import Goal, SearchBackend
from codetrial.unittests.generate.calls import Test
from codetrial.unittests.generate.operators import GeneticOperators
from codetrial.unittests.generate.substitution import substituted

_MAX_LEVELS = 12

POPULATION = 50
_OFFSPRING = 100
_NEWCOMERS = 0.2
_FROM_ARCHIVE = 0.2
_CROSSOVER = 0.15
_EXTENSION = 0.35
_SUBSTITUTION = 0.15
_CALLS_FOR_STATE = 3
"""A test that leaves global state behind counts as so much longer."""
_SMALL_ENOUGH, _LARGEST = 400, 6000
"""In characters. Preferring the very smallest tests would leave nothing to mutate."""
BREEDING_SECONDS, _RANKING_SECONDS = 90e-6, 1.5e-6
"""What an idle machine takes to make one test, and to rank it by one goal."""

Row = tuple[float, ...]


class Goals:
    """The goals that are being sought, and how far a test is from each."""

    def __init__(self, goals: Sequence[Goal], usable: Container[int]) -> None:
        self._goals, self._usable = goals, usable
        self._children: list[list[int]] = [[] for _ in goals]
        for number, goal in enumerate(goals):
            for parent in goal.parents:
                self._children[parent].append(number)
        self._covered: set[int] = set()
        self.open = dict.fromkeys(number for number, goal in enumerate(goals) if set(goal.parents) <= {number})
        """Those that are not covered, though one that they depend on is."""
        self._ancestors = functools.cache(self._levels)
        self.operations = functools.cache(self._operations)

    def cover(self, covered: Iterable[int]) -> None:
        """UPDATE-TARGETS in the paper."""
        covered = list(covered)
        self._covered.update(covered)
        for goal in covered:
            self.open.pop(goal, None)
            self.open.update((child, None) for child in self._children[goal] if child not in self._covered)

    def fitness(self, goal: int, distances: dict[int, float]) -> float:
        """The approach level, plus the normalised branch distance where the test turned away. Less is better."""
        for level, ancestors in enumerate(self._ancestors(goal)):
            if reached := [distances[each] for each in ancestors if each in distances]:
                return level + 1 - 1 / (1 + min(reached))
        return _MAX_LEVELS

    def _levels(self, goal: int) -> list[list[int]]:
        levels, seen = [[goal]], {goal}
        while len(levels) < _MAX_LEVELS:
            if not (above := sorted({parent for each in levels[-1] for parent in self._goals[each].parents} - seen)):
                break
            levels.append(above)
            seen.update(above)
        return levels

    def _operations(self, goal: int) -> list[int]:
        """Those that lead to it, as far as is known."""
        named = (self._goals[each].operations for level in self._ancestors(goal) for each in level)
        return [operation for operation in next(filter(None, named), ()) if operation in self._usable]


class RandomSearch:
    """The baseline: the same tests, values and archive, and no guidance."""

    def __init__(self, backend: SearchBackend, seed: int) -> None:
        self._backend, self._rng = backend, Random(seed)
        self.operators = GeneticOperators(backend.space, self._rng)
        self.goals = Goals(backend.space.goals, self.operators.catalogue.depths)
        self.archive = Archive(self._rng)
        self.generations = self.tried = 0
        self.timer = backend.timer
        self.last_gain = self.timer.now()
        self._seen: set[int] = set()

    def generation(self, deadline: float) -> None:
        self.generations += 1
        self.timer.charge(_OFFSPRING * BREEDING_SECONDS)
        self._evaluated((self.operators.random() for _ in range(_OFFSPRING)), deadline)

    def seed(self, tests: Iterable[Test], deadline: float) -> list[Individual]:
        return self._evaluated(tests, deadline)

    def _evaluated(self, tests: Iterable[Test], deadline: float) -> list[Individual]:
        """Those that are new and run to an end. The archive and the goals are brought up to date."""
        new, sizes = [], []
        for test in tests:
            text = repr(test)
            key = hash(text)
            if len(text) <= _LARGEST and key not in self._seen:
                self._seen.add(key)
                new.append(test)
                sizes.append(len(text))
        self.tried += len(new)
        individuals = []
        for test, size, trace in zip(new, sizes, self._backend.run(new, deadline) if new else [], strict=True):
            if trace:
                distances, raised = trace.distances, trace.raised
                test = test if raised is None else test[: raised + 1]
                covered = frozenset([goal for goal, distance in distances.items() if not distance])
                cost = trace.ending, len(test) + _CALLS_FOR_STATE * trace.leaves_state, size
                individuals.append(Individual(test, distances, covered, cost, trace.mismatches))
                self.operators.values.learn(trace.hints)
                if gained := self.archive.add(individuals[-1]):
                    self.goals.cover(gained)
                    self.last_gain = self.timer.now()
        return individuals


class DynaMosa(RandomSearch):
    """A genetic search with one objective for each open goal.

    A goal opens only once a branch that it depends on is covered. Each generation makes offspring from the population
    and the archive, runs them in one batch, and keeps those that come nearest to some open goal.
    """

    def __init__(self, backend: SearchBackend, seed: int) -> None:
        super().__init__(backend, seed)
        self._population: list[Individual] = []
        """The best first."""
        self._has_state = (
            sum(backend.space.operations[each].has_receiver for each in self.operators.catalogue.targets) > 3
        )

    def generation(self, deadline: float) -> None:
        """One turn of the paper's main loop. With no population yet, all the offspring are random."""
        self.generations += 1
        self.timer.charge(_OFFSPRING * BREEDING_SECONDS)
        wanted = [operation for goal in self.goals.open for operation in self.goals.operations(goal)]
        offspring = self._evaluated((self._child(wanted) for _ in range(_OFFSPRING)), deadline)
        self._select(offspring)

    def seed(self, tests: Iterable[Test], deadline: float) -> list[Individual]:
        seeds = self._evaluated(tests, deadline)
        self._select(seeds)
        return seeds

    def _child(self, wanted: list[int]) -> Test:
        rng, operators = self._rng, self.operators
        if not (self._population and self.goals.open) or rng.random() < _NEWCOMERS:
            return operators.random(wanted)
        parent = self._parent()
        if self._has_state and rng.random() < _EXTENSION:
            base = self.archive.any_path() if rng.random() < 0.6 else parent
            return operators.extended(base.test[: -1 if base.raises else None], wanted)
        test, operators.values.distances = parent.test, parent.distances
        if (
            parent.mismatches
            and rng.random() < _SUBSTITUTION
            and (changed := substituted(test, parent.mismatches, rng))
        ):
            return changed
        if rng.random() < _CROSSOVER:
            test = operators.crossed(test, self._parent().test)
        return operators.mutated(test, wanted)

    def _parent(self) -> Individual:
        rng = self._rng
        if rng.random() < _FROM_ARCHIVE:
            return self.archive.any_path()
        winner = min(rng.random(), rng.random(), rng.random())  # A tournament of three.
        return self._population[int(winner * len(self._population))]

    def _select(self, offspring: list[Individual]) -> None:
        # Offspring win ties with their parents, so the population drifts over a plateau.
        pool = sorted(
            [*offspring, *self._population], key=lambda each: (each.cost[1] // 4, each.cost[2] // _SMALL_ENOUGH)
        )
        goals, fitness = list(self.goals.open), self.goals.fitness
        self.timer.charge(len(pool) * (5 + len(goals)) * _RANKING_SECONDS)
        for each in pool:
            each.fitness.update({goal: fitness(goal, each.distances) for goal in goals if goal not in each.fitness})
        rows = [tuple(map(each.fitness.__getitem__, goals)) for each in pool]
        self._population = [pool[place] for place in preference_sorting(rows)[:POPULATION]]


def preference_sorting(rows: Sequence[Row]) -> list[int]:
    """The places of the rows, best first. Of two that tie, the earlier wins.

    First comes the closest to each objective, and then the others by non-dominated front. In place of the paper's
    crowding distance, a row that repeats an earlier one goes behind all that do not.
    """
    columns = list(dict.fromkeys(zip(*rows, strict=True)))
    preferred = {column.index(min(column)) for column in columns}
    seen: Counter[Row] = Counter()
    keys = []
    for place, (row, front) in enumerate(zip(rows, fronts(columns, len(rows)), strict=True)):
        keys.append((place not in preferred, seen[row], front))
        seen[row] += 1
    return sorted(range(len(rows)), key=keys.__getitem__)


def fronts(columns: Sequence[Row], count: int) -> list[int]:
    """For each row, the number of its front. Sets of rows are bit masks, which saves comparing every pair."""
    no_worse = [(1 << count) - 1] * count
    equal = [(1 << count) - 1] * count
    for column in columns:
        so_far = 0
        for _, tied in itertools.groupby(sorted(range(count), key=column.__getitem__), column.__getitem__):
            places = list(tied)
            mask = sum(1 << place for place in places)
            so_far |= mask
            for place in places:
                no_worse[place] &= so_far
                equal[place] &= mask
    numbers = [0] * count
    left = (1 << count) - 1
    waiting = list(range(count))
    while waiting := [place for place in waiting if no_worse[place] & ~equal[place] & left]:
        left = sum(1 << place for place in waiting)
        for place in waiting:
            numbers[place] += 1
    return numbers
