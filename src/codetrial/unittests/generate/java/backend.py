"""Runs the search's tests on a Java class. generate/backend.py says what each step must do."""

import contextlib
import struct
from collections import Counter
from collections.abc import Sequence

import msgspec

from codetrial.core.errors import HarnessError, InputError
from codetrial.core.suites import Subject
from codetrial.core.text import shorten
from codetrial.execution.suite_config import SuiteConfig
from codetrial.sandbox import LimitExceeded
from codetrial.unittests.generate.backend import Aim, ObservedTest, SearchSpace, Trace
from codetrial.unittests.generate.budget import WorkTimer
from codetrial.unittests.generate.calls import Test
from codetrial.unittests.generate.draft import file_name
from codetrial.unittests.generate.java.assertions import JavaAssertionFinder
from codetrial.unittests.generate.java.jvm import PRIMARY_FLAGS, TEST_SECONDS, VARIED_FLAGS, LostJob, SearchJvm, plain
from codetrial.unittests.generate.java.operations import JavaSearchSpace
from codetrial.unittests.generate.java.seed_parser import parse_seeds
from codetrial.unittests.generate.java.simplifier import Simplifier
from codetrial.unittests.generate.java.survivors import SurvivorSearch
from codetrial.unittests.generate.java.writer import written

_DESCRIBE_SECONDS = 20.0
_Answer = tuple[bytes, int | None, list[str]]

_PAUSE_FACTOR, _MAX_LOSSES = 4, 10


class JavaBackend:
    """The search's backend for Java. Tests run by reflection in one warm JVM, so none is compiled until the end.

    To find the assertions, a second JVM runs them again in another locale and time zone.
    """

    def __init__(self, subject: Subject, config: SuiteConfig) -> None:
        self._subject = subject
        self._config = config
        self.timer = WorkTimer()
        self._blocklist = Blocklist(self.timer)
        self._read: list[Test] = []
        self._aim: Aim | None = None
        self._jvm = SearchJvm(subject, config, PRIMARY_FLAGS, self.timer)
        try:
            self._java_space = self._find()
        except BaseException:
            self.close()
            raise
        self._jvm.recipes = [operation.recipe for operation in self._java_space.operations]
        self._space = self._java_space.space(subject.source)

    @property
    def space(self) -> SearchSpace:
        return self._space

    def aim_at(self, aim: Aim) -> None:
        self._aim = aim

    def run(self, tests: Sequence[Test], deadline: float) -> list[Trace | None]:
        traces: list[Trace | None] = [None] * len(tests)
        waiting = list(range(len(tests)))
        while waiting:
            if blocked := self._blocklist.blocked():
                waiting = [at for at in waiting if blocked.isdisjoint([call.operation for call in tests[at]])]
            jobs = [("trace", plain(tests[at])) for at in waiting]
            answers = self._jvm.ask(jobs, TEST_SECONDS, deadline, until_loss=True)
            for at, answer in zip(waiting, answers, strict=False):
                if type(answer) is LostJob:
                    self._blocklist.note_loss(tests[at], answer.seconds)
                elif trace := answer and self._trace(answer, len(tests[at])):
                    self._blocklist.note_success(tests[at][: trace.raised])
                    traces[at] = trace
            del waiting[: len(answers)]
        return traces

    def examine(self, tests: Sequence[Test], deadline: float) -> list[ObservedTest | None]:
        varied = SearchJvm(self._subject, self._config, VARIED_FLAGS, self.timer, self._jvm.recipes)
        with contextlib.closing(varied):
            simplifier = Simplifier(self._java_space.operations, self._jvm, self._read)
            survivors = SurvivorSearch(self._space, self._jvm)
            finder = JavaAssertionFinder(self._java_space, self._jvm, varied, self._covered, survivors, simplifier)
            if aim := self._aim:
                other_goals = set(range(len(self._space.goals))) - aim.goals
                finder.skip(other_goals, self._java_space.mutants_unlike(aim.survivors))
            return finder.cases(tests, deadline)

    def write(self, cases: Sequence[ObservedTest]) -> dict[str, str]:
        text = written(self._subject, self._java_space, cases)
        return {file_name(self._subject): text} if text else {}

    def read(self, text: str) -> list[Test]:
        """The calls that a JUnit file makes, as far as the search could make them too."""
        tests = parse_seeds(text, self._java_space.operations)
        self._read += tests
        return tests

    def close(self) -> None:
        self._jvm.close()

    def _covered(self, test: Test) -> frozenset[int]:
        (answer,) = self._jvm.ask([("trace", plain(test))], TEST_SECONDS)
        trace = self._trace(answer, len(test))
        return frozenset(goal for goal, distance in trace.distances.items() if not distance) if trace else frozenset()

    def _find(self) -> JavaSearchSpace:
        (answer,) = self._jvm.ask([("describe",)], _DESCRIBE_SECONDS)
        if isinstance(answer, LostJob) and (ending := answer.ending):
            if b"codetrial.SearchServer" in ending.stderr:
                raise HarnessError(f"{self._subject.name} cannot be analysed: {ending.stderr.decode(errors='replace')}")
            hangs = ending.exceeded in (LimitExceeded.CPU, LimitExceeded.IDLE)
            answer = f"its initialiser {f'takes over {_DESCRIBE_SECONDS:g} s' if hangs else 'ends the JVM'}"
        if isinstance(answer, str):
            raise InputError(f"{self._subject.place}: {self._subject.name} cannot be loaded: {shorten(answer, 400)}")
        try:
            return msgspec.convert(answer, JavaSearchSpace)
        except msgspec.ValidationError as error:
            raise HarnessError(f"{self._subject.name} cannot be analysed: {error}") from None

    def _trace(self, answer: object, calls: int) -> Trace | None:
        try:
            pairs, raised, hints = msgspec.convert(answer, _Answer)
            distances = dict(struct.iter_unpack("<If", pairs))
        except (msgspec.ValidationError, struct.error):
            return None
        is_sound = max(distances, default=-1) < len(self._java_space.goals) and 0 <= (raised or 0) < calls
        return Trace(distances, raised, hints) if is_sound else None


class Blocklist:
    """Keeps an operation that hangs or crashes from using up the search's time.

    A costly loss blocks one operation for some multiple of that cost, and for longer each time.
    """

    def __init__(self, timer: WorkTimer) -> None:
        self._timer = timer
        self._successes: Counter[int] = Counter()
        self._losses: Counter[int] = Counter()
        self._until: dict[int, float] = {}

    def blocked(self) -> set[int]:
        now = self._timer.now()
        return {operation for operation, until in self._until.items() if until > now}

    def note_success(self, test: Test) -> None:
        self._successes.update([call.operation for call in test])

    def note_loss(self, test: Test, seconds: float) -> None:
        """A dead JVM cannot say which call it was in, so the one that has least often ended well is blamed."""
        suspect = min((call.operation for call in reversed(test)), key=self._successes.__getitem__)
        self._losses[suspect] = min(self._losses[suspect] + 1, _MAX_LOSSES)
        self._until[suspect] = self._timer.now() + seconds * _PAUSE_FACTOR * self._losses[suspect]
