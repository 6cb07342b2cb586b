"""From a subject to a suite, within a budget: explore, minimise, kill mutants, examine, choose and write."""

import contextlib
import itertools
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Protocol

from codetrial.core.errors import InputError
from codetrial.core.suites import Subject
from codetrial.core.text import count
from codetrial.execution.suite_config import SuiteConfig
from codetrial.unittests.generate.archive import Individual
from codetrial.unittests.generate.backend import (
    CandidateAssertion,
    Goal,
    GuidedBackend,
    ObservedTest,
    SearchBackend,
    backend_for,
)
from codetrial.unittests.generate.budget import SearchBudget
from codetrial.unittests.generate.calls import Operation, Test, only, size
from codetrial.unittests.generate.draft import Draft, GenerationRequest, Method
from codetrial.unittests.generate.dynamosa import DynaMosa, RandomSearch
from codetrial.unittests.generate.gaps import Gaps
from codetrial.unittests.generate.minimiser import minimised
from codetrial.unittests.generate.mutant_search import MutantSearch

_SEARCHING, _MINIMISING, _EXAMINING = 0.66, 0.75, 0.98
"""The shares of the budget by which each step ends."""
_SEARCHING_FOR_GAPS, _KILLING = 0.35, 0.95
_STALL = 0.12
_MIN_GENERATIONS = 20
"""Even with all goals covered: it takes some choice of tests to kill the mutants."""
_SPARES, _NEIGHBOURS = 250, 250


class SeedSource(Protocol):
    """Gives the search tests to start from, and more of them when it stalls. A model is one."""

    def opening(self, backend: SearchBackend) -> list[Test]: ...

    def on_stall(self, backend: SearchBackend, goals: list[Goal]) -> list[Test]: ...


def search(
    subject: Subject,
    config: SuiteConfig,
    request: GenerationRequest,
    seed_source: SeedSource | None = None,
    own_tests: Sequence[str] = (),
    gaps: Gaps | None = None,
) -> Draft:
    """`own_tests` are the texts of the project's tests. With `gaps`, only tests that close one are written."""
    with contextlib.closing(backend_for(subject, config)) as backend:
        if isinstance(backend, GuidedBackend):
            backend.study(own_tests)
        run = _SearchRun(backend, request, gaps)
        if not run.searcher.operators.catalogue.targets:
            raise InputError(f"{subject.place}: {subject.name} has nothing that a test could call")
        run.explore(seed_source, own_tests)
        suite = run.aimed_suite(backend) if isinstance(backend, GuidedBackend) else run.sampled_suite()
        goals = len(run.searcher.archive.best)
        notes = [f"{run.searcher.tried:,} tests were tried, and met {goals:,} of the search's goals."]
        if not goals:
            notes.append("Each hung, crashed, exited, or reached beyond its own folder.")
        if run.lost:
            notes.append(f"Left out, for having nothing to assert that holds every time: {count(run.lost, 'test')}.")
        return Draft(files=backend.write(suite) if suite else {}, notes=tuple(notes))


class _SearchRun:
    def __init__(self, backend: SearchBackend, request: GenerationRequest, gaps: Gaps | None) -> None:
        self._backend, self._gaps, self._seed = backend, gaps, request.seed
        self._goals = backend.space.goals
        self._wanted: frozenset[int] | None = None
        """The goals that need a test of their own, if not all do."""
        if gaps is not None:
            aim = gaps.aim(self._goals)
            backend.aim_at(aim)
            self._wanted = aim.goals
        self._budget = SearchBudget(request.seconds, backend.timer)
        self.searcher = (RandomSearch if request.by == Method.RANDOM else DynaMosa)(backend, request.seed)
        self.lost = 0
        self._favourites: list[Individual] = []
        self._seeds: list[Individual] = []

    def explore(self, seed_source: SeedSource | None, own_tests: Sequence[str]) -> None:
        backend, searcher, budget = self._backend, self.searcher, self._budget
        end = _SEARCHING if self._gaps is None else _SEARCHING_FOR_GAPS
        with budget.stopped():
            advice = seed_source.opening(backend) if seed_source else []
        self._seeds = searcher.seed(backend.space.examples, budget.at(end))
        if isinstance(backend, GuidedBackend):
            ordinary = map(searcher.operators.ordinary, searcher.operators.catalogue.targets)
            self._seeds += searcher.seed(ordinary, budget.at(end))
            self._favourites = list(self._seeds)
        own = searcher.seed((test for text in own_tests for test in backend.read(text)), budget.after(_STALL))
        self._seeds += [*own, *searcher.seed(advice, budget.at(end))]
        searcher.last_gain = budget.timer.now()
        while budget.is_before(end) and (self._has_open_goals() or searcher.generations < _MIN_GENERATIONS):
            searcher.generation(budget.at(end))
            if seed_source and searcher.goals.open and searcher.last_gain < budget.after(-_STALL):
                with budget.stopped():
                    advice = seed_source.on_stall(backend, [self._goals[goal] for goal in searcher.goals.open])
                self._seeds += searcher.seed(advice, budget.at(_MINIMISING))
                searcher.last_gain = budget.timer.now()
        # These inputs have meaning, and so have many near them. They kill mutants that random values let pass.
        parents = itertools.islice(itertools.cycle(self._seeds), _NEIGHBOURS)
        self._seeds += searcher.seed(
            [searcher.operators.mutated(each.test) for each in parents], budget.at(_MINIMISING)
        )

    def sampled_suite(self) -> list[ObservedTest]:
        """For a backend that tries a sample of tests on all of its mutants at once."""
        budget, operations = self._budget, self._backend.space.operations
        needed = self._minimised(budget.after(_MINIMISING - _SEARCHING), self._wanted)
        others = [each for each in (*self._seeds, *self.searcher.archive.spares(_SPARES)) if not each.raises]
        if self._gaps is not None:
            near = self._gaps.goals_of_survivors(self._goals)
            others = [each for each in others if each.covered & near]
        cases = self._backend.examine([*needed, *_spares([each.test for each in others])], budget.at(_EXAMINING))
        steady = list(filter(None, cases[: len(needed)]))
        self.lost = len(needed) - len(steady)
        return self._closing_gaps(select_suite(steady, list(filter(None, cases[len(needed) :])), operations))

    def aimed_suite(self, backend: GuidedBackend) -> list[ObservedTest]:
        """The tests for the goals are tried on the mutants, and the rest of the budget goes to the survivors."""
        budget, archive = self._budget, self.searcher.archive
        needed = self._minimised(budget.after(_STALL), self._wanted)
        met = set(archive.best)
        mutants = MutantSearch(backend, self.searcher, self._seed)
        mutants.credit(needed, max(budget.at(_KILLING), budget.after(_STALL)))
        mutants.run(self._seeds, budget.at(_KILLING))
        late = archive.best.keys() - met
        needed += self._minimised(budget.after(_STALL / 4), late if self._wanted is None else late & self._wanted)
        cases = backend.examine([*needed, *mutants.killers], budget.after(_STALL))
        steady = list(filter(None, cases[: len(needed)]))
        self.lost = len(needed) - len(steady)
        suite = select_suite(steady, list(filter(None, cases[len(needed) :])), backend.space.operations)
        return _without_redundant(suite) if self._gaps is None else self._closing_gaps(suite)

    def _has_open_goals(self) -> bool:
        if self._wanted is None:
            return bool(self.searcher.goals.open)
        return not self._wanted <= self.searcher.archive.best.keys()

    def _minimised(self, deadline: float, goals: Collection[int] | None) -> list[Test]:
        archive = self.searcher.archive
        best = {id(each): each.test for goal, each in archive.best.items() if goals is None or goal in goals}.values()
        # A goal's best test often has calls that serve other goals. One batch finds the parts that do without them.
        parts = [part for test in best for at in range(len(test)) for part in (only(test, at), test[: at + 1])]
        self.searcher.seed(parts, deadline)
        return minimised(archive, self._backend, deadline, self._favourites, goals)

    def _closing_gaps(self, suite: list[ObservedTest]) -> list[ObservedTest]:
        """Without the tests that kill no survivor and add no coverage."""
        if self._gaps is None:
            return suite
        killers, others = list(filter(_kills, suite)), [case for case in suite if not _kills(case)]
        return [*self._gaps.adding_coverage(killers, others, self._backend.write), *killers]


def _spares(tests: list[Test]) -> list[Test]:
    """Each also without the calls that its last one can do without. A mutant is credited to the smallest to kill it."""
    both = (each for test in tests for each in (test, only(test, len(test) - 1)))
    return sorted({repr(each): each for each in both}.values(), key=size)


def _without_redundant(cases: list[ObservedTest]) -> list[ObservedTest]:
    """A test that kills nothing goes if others cover its goals, as when a later test shows what its call changed."""
    for case in [case for case in reversed(cases) if not _kills(case)]:
        rest = [each for each in cases if each is not case]
        if not case.covered.difference(*(each.covered for each in rest)):
            cases = rest
    return cases


def select_suite(
    needed: Sequence[ObservedTest], spares: Sequence[ObservedTest], operations: Sequence[Operation]
) -> list[ObservedTest]:
    """Choose the assertions, and the spare tests, by the mutants that they kill.

    The needed cases all stay, as they cover the goals. A spare stays only if it kills a mutant that they do not.
    """
    dead: set[int] = set()
    cases = [_with_few_checks(case, dead, operations) for case in needed]
    while spares := [case for case in spares if _kills(case) - dead]:
        best = max(spares, key=lambda case: len(_kills(case) - dead))
        cases.append(_with_few_checks(_cut_short(best, dead), dead, operations))
    return cases


def _kills(case: ObservedTest) -> frozenset[int]:
    return case.kills.union(*(check.kills for check in case.checks))


def _cut_short(case: ObservedTest, dead: set[int]) -> ObservedTest:
    """Without the calls that follow its last useful check."""
    if case.kills - dead:
        return case
    last = max(check.after for check in case.checks if check.kills - dead)
    checks = tuple(check for check in case.checks if check.after <= last)
    return case if last == len(case.test) - 1 else ObservedTest(case.test[: last + 1], checks)


def _with_few_checks(case: ObservedTest, dead: set[int], operations: Sequence[Operation]) -> ObservedTest:
    """Beside those that kill, it checks what its last call did: the mutants are only a sample of the faults."""
    kept: list[CandidateAssertion] = []
    tested = [check for check in case.checks if operations[case.test[check.after].operation].is_target]
    if not case.raises and (checks := tested or case.checks):
        kept.append(max(checks, key=lambda check: check.after))
    if not any(check.kills for check in case.checks):
        set_up = {need for call in case.test for need in call.needs()}
        kept += {check.after: check for check in reversed(tested) if check.after not in set_up}.values()
    dead.update(case.kills, *(check.kills for check in kept))
    while useful := [check for check in case.checks if check.kills - dead]:
        kept.append(max(useful, key=lambda check: len(check.kills - dead)))
        dead.update(kept[-1].kills)
    return replace(case, checks=tuple(check for check in case.checks if any(check is each for each in kept)))
