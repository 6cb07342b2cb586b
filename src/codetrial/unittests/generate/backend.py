"""What a language must do to be searched. Each has a backend in `unittests/generate/<language>/backend.py`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, Protocol, runtime_checkable

from codetrial.core.suites import Subject, Survivor
from codetrial.core.wire import Value
from codetrial.execution.suite_config import SuiteConfig
from codetrial.inputs.constants import Constants
from codetrial.unittests.generate.budget import WorkTimer
from codetrial.unittests.generate.calls import Operation, Test

CAVEAT = "The assertions record what the code does today, bugs included. Read them before you trust them."
"""Every file that a backend writes says so."""


@dataclass(frozen=True, slots=True)
class Goal:
    """One outcome of a condition, or a place to reach, such as the start of a method."""

    line: int
    outcome: str
    """For a model to read beside the line: "true", "false", "entered"."""
    parents: tuple[int, ...] = ()
    """The goals that it is control dependent on. It is sought once any is covered, or at once if there are none."""
    operations: tuple[int, ...] = ()
    """Those that are known to lead to it. If there are none, its parents' are taken."""


@dataclass(frozen=True, slots=True)
class SearchSpace:
    """What the search can call in a subject, what it is to cover, and the values that are worth trying."""

    operations: Sequence[Operation]
    goals: Sequence[Goal]
    constants: Constants
    examples: Sequence[Test] = ()
    """From the subject's documentation."""


class Ending(IntEnum):
    """Of a test, from the most welcome."""

    RETURN = 0
    EXCEPTION = 1
    ACCIDENT = 2
    """An exception that the subject did not mean to raise."""


class Trace(NamedTuple):
    distances: dict[int, float]
    """By goal: 0 if it was covered, or else the least branch distance. One whose condition was not reached has none."""
    raised: int | None = None
    """The call that ended the test with an exception."""
    hints: Sequence[Value] = ()
    """Strings and numbers that the subject compared with. Each need be given only once."""
    is_accident: bool = False
    mismatches: Sequence[tuple[Value, Value]] = ()
    """Pairs of values that an open goal needed to be equal, and that were not."""
    leaves_state: bool = False
    """Whether it changed the subject's global state, and so may clash with other tests."""

    @property
    def ending(self) -> Ending:
        return Ending.RETURN if self.raised is None else Ending.ACCIDENT if self.is_accident else Ending.EXCEPTION


@dataclass(frozen=True, slots=True)
class CandidateAssertion:
    """An assertion that could be made."""

    after: int
    """The call that it follows."""
    about: str
    """What it looks at, in the backend's own notation: a result, a getter's value, a changed argument."""
    expected: Value
    kills: frozenset[int] = frozenset()


@dataclass(frozen=True, slots=True)
class ObservedTest:
    """A test, with what it was seen to do every time."""

    test: Test
    checks: tuple[CandidateAssertion, ...]
    """Of those that follow one call, the most telling comes first."""
    raises: str | None = None
    """What the last call throws."""
    kills: frozenset[int] = frozenset()
    """The mutants that it detects with no check, as one of its calls ends otherwise."""
    covered: frozenset[int] = frozenset()
    """Its goals, from a backend that notes them."""


@dataclass(frozen=True, slots=True)
class Aim:
    """What the project's own tests leave undone."""

    survivors: Sequence[Survivor]
    lines: frozenset[int] | None
    """The engine found the survivors among the mutants of these lines, or of all."""
    goals: frozenset[int]


class SearchBackend(Protocol):
    """Making one loads the subject in a box, or raises InputError. For one thread."""

    @property
    def space(self) -> SearchSpace: ...

    @property
    def timer(self) -> WorkTimer: ...

    def aim_at(self, aim: Aim) -> None:
        """Leave out all other mutants and goals."""

    def read(self, text: str) -> list[Test]:
        """The calls that a file of somebody else's tests makes, as far as they can be made out. It is not run."""

    def run(self, tests: Sequence[Test], deadline: float) -> list[Trace | None]:
        """None for a test that hangs, crashes, exits or has no way to be written, and for those past the deadline.

        Batches hold from one test to some hundreds. Deadlines are by `timer`.
        """

    def examine(self, tests: Sequence[Test], deadline: float) -> list[ObservedTest | None]:
        """None for a test that is flaky or lost. A flaky check is left out. The tests end at the call that raises.

        The deadline cuts short the mutants first. The best tests come first, so a mutant need only be credited to
        the first test that kills it.
        """

    def write(self, cases: Sequence[ObservedTest]) -> dict[str, str]:
        """A suite that makes just these checks, as text by path. See `draft.file_name`."""

    def close(self) -> None: ...


@runtime_checkable
class GuidedBackend(SearchBackend, Protocol):
    """One that tries tests on single mutants. The search does more with it."""

    @property
    def mutants(self) -> Mapping[int, frozenset[int]]:
        """Those that are to be killed, each with the goals that lead to it. With none, any test may kill it."""

    def study(self, tests: Sequence[str]) -> None:
        """Take values for `space`, and a style for `write`, from the texts of the project's own tests."""

    def first_killers(self, tests: Sequence[Test], mutants: Collection[int], deadline: float) -> dict[int, Test]:
        """`examine` credits each of these tests with its kills, and seeks no others."""


def backend_for(subject: Subject, config: SuiteConfig) -> SearchBackend:
    """The imports are late, so that a command loads only the languages that it meets."""
    if subject.language == "java":
        from codetrial.unittests.generate.java.backend import JavaBackend

        return JavaBackend(subject, config)
    from codetrial.unittests.generate.python.backend import PythonBackend

    return PythonBackend(subject, config)
