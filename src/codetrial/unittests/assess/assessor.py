"""The steps of an assessment, which are the same for every language.

Tests are taken out of raw replies, mechanical faults are fixed, and the suite is run once with coverage. Further runs
find the tests that are flaky, that depend on their order, or that reject a harmless rewrite of the subject. Flaky and
brittle tests are kept out of the mutation score and of bug detection: one that reads its subject's text or bytecode
would kill every mutant.
"""

from __future__ import annotations

import dataclasses
import re
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from msgspec.structs import replace

from codetrial.analysis import syntax
from codetrial.core.errors import HarnessError
from codetrial.core.suites import Detection, Subject, Suite, SuiteAssessment, TestResult, UnitTestOutcome
from codetrial.core.task import Program
from codetrial.unittests.assess.engine import Engine
from codetrial.unittests.assess.readability import read_tests
from codetrial.unittests.assess.scope import Scope, coverage_within, mutation_within, reaching

if TYPE_CHECKING:
    from tree_sitter import Node

_IDLE = '"".strip()'
"""It does nothing in either language, and neither compiler leaves it out."""

RULES = 7
"""Raise this with any change that can alter an assessment, so that stored ones are not reused."""

_COSTLY = UnitTestOutcome.HUNG, UnitTestOutcome.EXITED, UnitTestOutcome.TAMPERED
_HARMLESS = UnitTestOutcome.PASSED, UnitTestOutcome.SKIPPED


@dataclass(frozen=True, slots=True)
class AssessmentDepth:
    """Which of the costly measures to take."""

    mutation: bool = True
    repeats: int = 3
    """The suite is run so many more times in its own order, and as many in others."""
    lint: bool = True
    seconds: float | None = None
    """The wall time for one suite. When it runs out, repeats and mutants are left untried."""


def assess_suite(
    engine: Engine,
    subject: Subject,
    suite: Suite,
    buggy: Subject | None = None,
    depth: AssessmentDepth | None = None,
    scope: Scope | None = None,
) -> SuiteAssessment:
    """`subject` is taken as right. Only bug detection looks at `buggy`."""
    depth, scope = depth or AssessmentDepth(), scope or Scope()
    started = time.monotonic()
    if depth.seconds is not None:
        scope = dataclasses.replace(scope, deadline=started + depth.seconds)
    scope.progress("Finding the tests", 0, None)
    written = reaching(engine, subject, engine.extract(subject, suite))
    autofixed, mends = engine.autofix(subject, written)
    scope.progress("Running the tests", 0, None)
    first = engine.run(subject, autofixed, cover=True)
    if not (first.coverage and first.passing_coverage):
        raise HarnessError("no coverage was measured")
    reruns = _Reruns(engine, subject, autofixed, first.tests)
    # Mutation analysis says the most, so the repeats leave it half of the time.
    halfway = None if depth.seconds is None else started + depth.seconds / (2 if depth.mutation else 1)
    flaky, order_dependent, repeats = reruns.unsteady(depth.repeats, dataclasses.replace(scope, deadline=halfway))
    steady = [name for name in reruns.passing if name not in flaky]
    brittle = reruns.brittle(steady) if depth.mutation and (buggy or not scope.is_overdue) else None
    trusted = [name for name in steady if name not in (brittle or ())]
    killers = trusted
    if subject.language == "java":  # PIT runs each test alone, so one that needs another would fail on every mutant.
        killers = [name for name in trusted if name not in order_dependent]
    shapes, smells = read_tests(autofixed, subject.language)
    as_written = engine.run(subject, written).tests if mends else first.tests
    detection = reruns.detection(buggy, trusted) if buggy else None
    remarks = (*engine.inspect(subject, autofixed), *smells) if depth.lint else None
    mutation = mutation_within(engine, subject, autofixed, killers, scope) if depth.mutation else None
    unfinished = ["repeats"] if repeats < depth.repeats else []
    if depth.mutation and (not mutation or mutation.untried):
        unfinished.append("mutation")
    return SuiteAssessment(
        as_written=as_written,
        mends=mends,
        tests=first.tests,
        coverage=coverage_within(first.coverage, scope.lines),
        passing_coverage=coverage_within(first.passing_coverage, scope.lines),
        flaky=flaky if repeats else None,
        order_dependent=order_dependent if repeats else None,
        mutation=mutation,
        brittle=brittle,
        detection=detection,
        remarks=remarks,
        shapes=shapes,
        files=autofixed.files,
        changed_lines=None if scope.lines is None else tuple(sorted(scope.lines)),
        unfinished=tuple(unfinished),
    )


class _Reruns:
    """Further runs of a suite, set against its first."""

    def __init__(self, engine: Engine, subject: Subject, suite: Suite, first: Collection[TestResult]) -> None:
        self._engine = engine
        self._subject = subject
        self._suite = suite
        self._costly = [test.name for test in first if test.outcome in _COSTLY]
        self._names = [test.name for test in first if test.outcome not in _COSTLY]
        self._can_run = any(
            test.outcome not in (*_COSTLY, UnitTestOutcome.INVALID, UnitTestOutcome.SKIPPED) for test in first
        )
        self.passing = dict.fromkeys(test.name for test in first if test.outcome == UnitTestOutcome.PASSED)

    def unsteady(self, repeats: int, scope: Scope) -> tuple[tuple[str, ...], tuple[str, ...], int]:
        """The flaky tests, those that depend on the order, and the number of repeats that there was time for."""
        flaky: set[str] = set()
        moved: set[str] = set()
        for number in range(1, repeats + 1) if self._can_run else ():
            if scope.is_overdue:
                repeats = number - 1
                break
            scope.progress("Repeating the tests", number - 1, repeats)
            flaky |= self._changed(repeat=number)
            if changed := self._changed(order=number) - flaky - moved:
                # Chance does not tend to repeat itself, and the effect of an order does.
                again = changed & self._changed(number, repeat=1) & self._changed(number, repeat=2)
                flaky, moved = flaky | changed - again, moved | again
        return tuple(sorted(flaky)), tuple(sorted(moved - flaky)), repeats

    def brittle(self, tests: Collection[str]) -> tuple[str, ...] | None:
        source = self._subject.source and rewritten(Program(self._subject.language, self._subject.source))
        if not source or not (variant := self._engine.variant(self._subject, source)):
            return None
        return tuple(test.name for test in self._failures(variant, tests))

    def detection(self, buggy: Subject, tests: Collection[str]) -> Detection:
        failures = self._failures(buggy, tests)
        if buggy.language == "java":  # A test that does not compile has found a change of interface, and not a bug.
            failures = [test for test in failures if test.outcome != UnitTestOutcome.INVALID]
        by_assertion = tuple(test.name for test in failures if test.outcome == UnitTestOutcome.FAILED)
        return Detection(by_assertion, tuple(test.name for test in failures if test.outcome != UnitTestOutcome.FAILED))

    def _failures(self, subject: Subject, tests: Collection[str]) -> list[TestResult]:
        ran = self._engine.run(subject, self._suite, without=self._costly).tests if tests else ()
        results = {each.name: each for each in ran}
        # A test that fails before it has its parameters has one result for them all.
        found = ((name, results.get(name) or results.get(name.partition("[")[0])) for name in tests)
        return [replace(each, name=name) for name, each in found if each and each.outcome not in _HARMLESS]

    def _changed(self, order: int = 0, repeat: int = 0) -> set[str]:
        results = self._engine.run(self._subject, self._suite, order=order, repeat=repeat, without=self._costly).tests
        passes = {test.name: test.outcome == UnitTestOutcome.PASSED for test in results}
        return {name for name in self._names if passes.get(name, name in self.passing) != (name in self.passing)}


def rewritten(program: Program) -> str | None:
    """The same behaviour from other source, other lines and other bytecode. None if the program cannot be read.

    Each function begins with one more statement, and tokens stand further apart.
    """
    try:
        root = syntax.parse(program)
    except syntax.Unparsable:
        return None
    source = program.source.encode()
    insertions = [(offset, b" ") for offset in _gaps(root, source)]
    for node in syntax.walk(root):
        if node.type == "method_declaration" and (body := node.child_by_field_name("body")):
            insertions.append((body.start_byte + 1, f"\n{_IDLE};".encode()))
        elif node.type == "function_definition" and (body := node.child_by_field_name("body")):
            statements = [each for each in body.named_children if not each.is_extra]
            for first in [each for each in statements if each.children[:1] and each.children[0].type != "string"][:1]:
                margin = source[source.rfind(b"\n", 0, first.start_byte) + 1 : first.start_byte]
                insertions.append((first.start_byte, _IDLE.encode() + (b"; " if margin.strip() else b"\n" + margin)))
    pieces, done = list[bytes](), 0
    for offset, text in sorted(insertions):
        pieces += source[done:offset], text
        done = offset
    comment = "//" if program.language == "java" else "#"
    return f"{b''.join([*pieces, source[done:]]).decode()}\n{comment} Rewritten.\n"


def _gaps(root: Node, source: bytes) -> Iterator[int]:
    """The start of each token that follows another on its line."""
    stack, end = [root], None
    while stack:
        node = stack.pop()
        if node.children and not re.fullmatch("string|string_literal|character_literal", node.type):
            stack += reversed(node.children)
        elif node.type != "line_continuation":
            if end is not None and not source[end : node.start_byte].strip(b" "):
                yield node.start_byte
            end = node.end_byte
