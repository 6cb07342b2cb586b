"""Runs the search's tests on a Python module. unittests/generate/backend.py says what each step must do."""

import collections
import contextlib
import marshal
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Literal

from msgspec import to_builtins

from codetrial.core.errors import InputError
from codetrial.core.suites import Subject
from codetrial.execution.suite_config import SuiteConfig
from codetrial.inputs.constants import Constants
from codetrial.unittests.assess.python import project, reach, suite_files
from codetrial.unittests.assess.python.mutation import edit_of, mutants_in
from codetrial.unittests.generate.backend import Aim, CandidateAssertion, ObservedTest, SearchSpace, Trace
from codetrial.unittests.generate.budget import WorkTimer
from codetrial.unittests.generate.calls import Test, VarRef
from codetrial.unittests.generate.draft import file_name
from codetrial.unittests.generate.python.process import Observed, SearchProcess
from codetrial.unittests.generate.python.seed_parser import SeedParser
from codetrial.unittests.generate.python.style import PytestStyle
from codetrial.unittests.generate.python.usual_values import informed
from codetrial.unittests.generate.python.writer import PytestWriter

_Traced = tuple[
    list[int],
    list[tuple[int, float]],
    int | None,
    list[int | float | str],
    bool,
    list[tuple[int | str, int | str]],
    bool,
]

_TESTS_PER_WORKER = 2000
_LIMIT_FACTOR, _SHARE_FOR_SLOW_TESTS = 40, 0.15
_ENDING = -1
_SETS = re.compile(r"set\(|\{[^:{}]*\bfor\b|\{[^:{}]*,[^:{}]*\}|hash\(")
_LIFETIMES = re.compile(r"weakref|Weak[A-Z]|__del__")
_MAX_VARIANTS = 5
_MIN_SECONDS = 2.0
"""For checking the assertions, without which all that went before would be lost."""
_VARIANT_SECONDS, _BYTE_SECONDS = 0.15, 0.2e-6
_TESTS_PER_MUTANT, _TESTS_PER_IMPORT = 60, 150
_MUTANTS_PER_REQUEST = 25
"""A mutant that ends its worker takes the results of the others in its request with it."""
_MAX_CALLERS = 30


class PythonBackend:
    """The search's backend for Python. Tests run in batches, in a box that has the instrumented module loaded.

    To check the assertions, further boxes run them again with other hash seeds, dates and time zones.
    """

    def __init__(self, subject: Subject, config: SuiteConfig) -> None:
        self._subject, self._config = subject, config
        self.timer = WorkTimer()
        self._process = SearchProcess(subject, config, timer=self.timer)
        self._loaded = self._process.loaded
        self._reader = SeedParser(self._loaded.operations, self._loaded.forms)
        self._documented = [*self._reader.examples_in(subject.source), *self._examples_in_readme()]
        self._called = self._calls_in_project()
        self._known = bytearray(len(self._loaded.goals))
        self._wasted_seconds = 0.0
        self._since_refresh = 0
        self._observed: dict[str, Observed | None] = {}
        self._kills: dict[tuple[str, str], set[int]] = collections.defaultdict(set)
        """By a test and the text of its check, which is empty for the way that it ends."""
        self._is_aimed = False
        self.study([])
        self._set_mutants(None, None)

    def study(self, tests: Sequence[str]) -> None:
        loaded, source = self._loaded, self._subject.source
        seeds = [*self._documented, *(test for text in tests for test in self.read(text)), *self._called]
        numbers = Constants.of(source)
        constants = Constants(numbers.integers, numbers.floats, list(loaded.strings))
        examples = [*self._documented, *self._called]
        self.space = SearchSpace(informed(loaded.operations, seeds, source), loaded.goals, constants, examples)
        self._style = PytestStyle.of(tests, self._subject.name, loaded.exports)

    def aim_at(self, aim: Aim) -> None:
        self._set_mutants({each.number for each in aim.survivors}, aim.lines)

    def read(self, text: str) -> list[Test]:
        return self._reader.tests_in(text)

    def run(self, tests: Sequence[Test], deadline: float) -> list[Trace | None]:
        self._since_refresh += len(tests)
        if self._since_refresh > _TESTS_PER_WORKER:
            self._process.refresh()
            self._since_refresh = 0
        encoded = list(map(_encoded, tests))
        self.timer.charge(_BYTE_SECONDS * sum(map(len, encoded)))
        traced = self._trace(encoded, 1, deadline)
        traces = [self._noted(each) for each in traced]
        # Most slow tests never end. Some get a longer try, for as long as that takes a small share or pays.
        for place in (place for place, each in enumerate(traced) if each == "slow"):
            now = self.timer.now()
            if self._wasted_seconds < _SHARE_FOR_SLOW_TESTS * now:
                covered = sum(self._known)
                traces[place] = self._noted(self._trace([encoded[place]], _LIMIT_FACTOR, deadline)[0])
                if sum(self._known) == covered:
                    self._wasted_seconds += self.timer.now() - now
        return traces

    def first_killers(self, tests: Sequence[Test], mutants: Collection[int], deadline: float) -> dict[int, Test]:
        self._is_aimed = True
        now = self.timer.now()
        observed = self._observe(tests, deadline if len(tests) == 1 else now + (deadline - now) / 2)
        sound = [(test, seen) for test, seen in zip(tests, observed, strict=True) if seen]
        sound = [pair for pair in sound if not pair[1].is_accident or len(tests) > 1]
        killers, waiting = {}, list(mutants)
        for start in range(0, len(waiting), _MUTANTS_PER_REQUEST):
            trials = {each: self._reaching(each, sound) for each in waiting[start : start + _MUTANTS_PER_REQUEST]}
            trials = {mutant: places for mutant, places in trials.items() if places}
            cases = {place: _sent(sound[place][1]) for places in trials.values() for place in places}
            items = [(self._edits[mutant], places) for mutant, places in trials.items()]
            results = self._process.each("mutate", items, tuple[int, list[int]], deadline, cases=cases)
            for mutant, found in zip(trials, results, strict=True):
                if found and found[0] in cases:
                    killers[mutant], seen = sound[found[0]]
                    for check in found[1]:
                        text = seen.checks[check] if 0 <= check < len(seen.checks) else ""
                        self._kills[repr(killers[mutant]), text].add(mutant)
        return killers

    def examine(self, tests: Sequence[Test], deadline: float) -> list[ObservedTest | None]:
        self._process.refresh()
        if not self._is_aimed:
            self.first_killers(tests, list(self.mutants), deadline)
        observed = self._observe(tests, max(deadline, self.timer.now() + _MIN_SECONDS))
        steady = {place: seen for place, seen in enumerate(observed) if seen}
        self._drop_dependent(steady, deadline)
        self._drop_flaky(steady, deadline)
        cases: list[ObservedTest | None] = [None] * len(tests)
        for place, seen in steady.items():
            test, key = tests[place], repr(tests[place])
            kills = [frozenset(self._kills.get((key, text), ())) for text in ("", *seen.checks)]
            checks = (CandidateAssertion(len(test) - 1, text, None, kills[n]) for n, text in enumerate(seen.checks, 1))
            if seen.checks or seen.raises or any(at == len(test) - 1 for at, _ in seen.warns):
                cases[place] = ObservedTest(test, tuple(checks), seen.raises, kills[0], frozenset(seen.hits))
        return cases

    def write(self, cases: Sequence[ObservedTest]) -> dict[str, str]:
        keeps_alive = bool(_LIFETIMES.search(self._subject.source))
        writer = PytestWriter(self.space, self._loaded, self._style, keeps_alive)
        seen = [(case, observed) for case in cases if (observed := self._observed[repr(case.test)])]
        return {file_name(self._subject): writer.suite(self._subject.name, seen)}

    def close(self) -> None:
        self._process.close()

    def _examples_in_readme(self) -> list[Test]:
        root = suite_files.project_root(self._subject)
        texts = (project.text_of(path) or "" for path in sorted(root.glob("README*") if root else ()) if path.is_file())
        return [test for text in texts for test in self._reader.examples_in_prose(text)]

    def _calls_in_project(self) -> list[Test]:
        subject = self._subject
        files = project.surroundings(Path(subject.path[0]), subject.name, True, subject.digest)
        names = reach.public_names(subject.name, subject.source)
        code = (text for name, text in files.items() if name.endswith(".py") and not project.is_for_tests(name))
        texts = (text.decode(errors="replace") for text in code)
        last = subject.name.rpartition(".")[2]
        callers = [text for text in texts if last in text and names & reach.names_taken(text)][:_MAX_CALLERS]
        return [test for text in callers for test in self._reader.calls_in(text)]

    def _set_mutants(self, numbers: Collection[int | None] | None, lines: frozenset[int] | None) -> None:
        found = enumerate(mutants_in(self._subject.source, lines))
        edits = [edit_of(number, mutant) for number, mutant in found if numbers is None or number in numbers]
        Random(0).shuffle(edits)  # A deadline then leaves a fair sample.
        edits.sort(key=lambda edit: edit[1] not in self._loaded.reach)  # Those that need an import cost the most.
        self._edits = {edit[0]: edit for edit in edits}
        self.mutants = {edit[0]: self._loaded.reach.get(edit[1], frozenset()) for edit in edits}

    def _reaching(self, mutant: int, cases: Sequence[tuple[Test, Observed]]) -> list[int]:
        """The first ones, and a spread of the rest."""
        if len(cases) == 1:  # Its assertion may run the mutant where its calls do not, as `str(result)` can.
            return [0]
        goals = self.mutants[mutant]
        places = [place for place, (_, seen) in enumerate(cases) if not goals or not goals.isdisjoint(seen.hits)]
        # Tests that take the same path to the same result are unlikely to differ on a mutant.
        kinds = {(len(cases[at][1].hits), *cases[at][1].checks[:1]): at for at in reversed(places)}
        firsts = set(kinds.values())
        places.sort(key=lambda at: at not in firsts)
        half = (_TESTS_PER_MUTANT if goals else _TESTS_PER_IMPORT) // 2
        return places[:half] + places[half :: max(1, len(places) // half - 1)]

    def _trace(self, tests: list[bytes], limit_factor: int, deadline: float) -> list[_Traced | str | None]:
        kind = _Traced | Literal["slow"]
        return self._process.each("run", tests, kind, deadline, known=bytes(self._known), limit_factor=limit_factor)

    def _noted(self, traced: _Traced | str | None) -> Trace | None:
        if not isinstance(traced, tuple):
            return None
        hits, nearest, raised, hints, is_accident, mismatches, leaves_state = traced
        for goal in hits if not is_accident else ():
            self._known[goal] = 1
        return Trace(dict(nearest) | dict.fromkeys(hits, 0), raised, hints, is_accident, mismatches, leaves_state)

    def _observe(self, tests: Sequence[Test], deadline: float) -> list[Observed | None]:
        keys = list(map(repr, tests))
        new = {key: _encoded(test) for key, test in zip(keys, tests, strict=True) if not self._observed.get(key)}
        for key, seen in zip(new, self._process.each("observe", list(new.values()), Observed, deadline), strict=True):
            self._observed[key] = seen
            if seen:
                seen.test = new[key]
        return [self._observed[key] for key in keys]

    def _drop_dependent(self, steady: dict[int, Observed], deadline: float) -> None:
        """Each is run on the subject as it was imported, without what other tests and mutants left in it."""
        self._process.refresh()
        cases = list(map(_sent, steady.values()))
        failures = self._process.each("verify", cases, set[int], deadline + _MIN_SECONDS, alone=True)
        for place, failed in zip(list(steady), failures, strict=True):
            _drop(steady, place, failed or set())

    def _drop_flaky(self, steady: dict[int, Observed], deadline: float) -> None:
        """Each is run again in other orders, on other days and with other hash seeds."""
        for variant, other in enumerate(self._variants(), 1):
            places = Random(variant).sample(list(steady), len(steady))
            cases = [_sent(steady[place]) for place in places]
            failures = other.each("verify", cases, set[int], max(deadline, self.timer.now()) + _MIN_SECONDS)
            for place, failed in zip(places, failures, strict=True):
                _drop(steady, place, {_ENDING} if failed is None else failed)
            if self.timer.now() > deadline:
                break

    def _variants(self) -> Iterator[SearchProcess]:
        for variant in range(1, 1 + (_MAX_VARIANTS if _SETS.search(self._subject.source) else 1)):
            self.timer.charge(_VARIANT_SECONDS)
            try:
                other = SearchProcess(self._subject, self._config, variant, self.timer)
            except InputError:  # A subject that does not load on another day is left to the validation.
                continue
            with contextlib.closing(other):
                yield other


def _drop(steady: dict[int, Observed], place: int, failed: set[int]) -> None:
    if _ENDING in failed:
        del steady[place]
    else:
        steady[place].checks = [each for n, each in enumerate(steady[place].checks) if n not in failed]


def _sent(observed: Observed) -> object:
    return to_builtins(observed, builtin_types=[bytes]) | {"hits": None}


def _encoded(test: Test) -> bytes:
    """Each call is its operation, its arguments, and the places of those that stand for an earlier result."""
    calls = []
    for operation, arguments in test:
        results = [place for place, each in enumerate(arguments) if type(each) is VarRef]
        calls.append((operation, [each.call if type(each) is VarRef else each for each in arguments], results))
    return marshal.dumps(calls, 2)
