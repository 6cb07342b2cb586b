"""Runs a task's reference and its mutants on new inputs."""

import contextlib
import dataclasses
import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple

from codetrial.analysis.mutants import Mutant, mutants_of
from codetrial.analysis.syntax import Unparsable
from codetrial.augment import c_coverage
from codetrial.augment.validators import Validators
from codetrial.core import wire
from codetrial.core.task import Task
from codetrial.core.verdict import Fault, Verdict
from codetrial.execution import Caller, Inputs, Worker
from codetrial.judge import OracleError
from codetrial.judge.oracle_runner import OracleRunner
from codetrial.languages.language import Executable
from codetrial.languages.python import toolchain as python
from codetrial.languages.registry import language

TOO_COSTLY = "Exhausted"
"""The fault of a reference that passes its limit of steps or of time."""

_SECONDS = 2.0
_PATIENCE = 4
_NUDGE = 1e-13


class ReferenceRun(NamedTuple):
    arguments: bytes
    answer: bytes
    steps: int = 0
    marks: Sequence[int] = ()
    """Each is four times the number of a branch's outcome, plus roughly how often it came about."""


class MutantRunner(OracleRunner):
    """For a reference in any language. Each of its mutants must be compiled, so there are few."""

    max_mutants = 24
    counts_steps = False

    def objections(self, inputs: Sequence[bytes]) -> list[str | None]:
        """Those of the contract, and then of the task's input validators."""
        objections = super().objections(inputs)
        for number, arguments in enumerate(inputs if self.task.oracle.validators else ()):
            if objections[number] is None:
                objections[number] = self._validators.objection(wire.decode(arguments)[0].encode(errors="replace"))
        return objections

    @functools.cached_property
    def _validators(self) -> Validators:
        return Validators(self.worker, self.task)

    def run(self, inputs: Sequence[bytes], max_steps: int) -> list[ReferenceRun | str]:
        """For each input, how the reference ran or why it gave no answer."""
        return self.run_untraced(inputs)

    def run_untraced(self, inputs: Sequence[bytes]) -> list[ReferenceRun | str]:
        pairs = zip(inputs, self.answers(inputs), strict=True)
        return [ReferenceRun(given, each) if isinstance(each, bytes) else _cause(each) for given, each in pairs]

    def has_hung_too_often(self) -> bool:
        return self.reference.patience <= 0

    def repeated(self, runs: Sequence[ReferenceRun]) -> list[bytes | Fault]:
        """The answers of a fresh process, which takes the inputs in the other order."""
        self.reference.restart()
        patience, self.reference.patience = self.reference.patience, _PATIENCE
        answers = self.answers([run.arguments for run in reversed(runs)])[::-1]
        self.reference.patience = patience
        return answers

    def robust(self, runs: Sequence[ReferenceRun]) -> list[bool]:
        """Whether the answers stand when the inputs' inexact floats are rounded another way."""
        verdicts = [True] * len(runs)
        for direction in 1, -1:
            nudged = {n: wire.encode(_nudged(wire.decode(run.arguments), [direction])) for n, run in enumerate(runs)}
            changed = {n: arguments for n, arguments in nudged.items() if arguments != runs[n].arguments}
            for n, answer in zip(changed, self.answers(list(changed.values())), strict=True):
                verdicts[n] &= not self.mismatch(runs[n].arguments, runs[n].answer, answer)
        return verdicts

    @functools.cached_property
    def mutants(self) -> list[Mutant]:
        reference = self.task.oracle.reference
        return mutants_of(reference, self.max_mutants) if reference and self.max_mutants else []

    def killers(self, mutants: Sequence[Mutant], runs: Sequence[ReferenceRun], most: int) -> list[list[int] | None]:
        """For each mutant, up to `most` of the runs that show it wrong; or None if it is no valid program."""
        return [self._killers(mutant, runs, most) for mutant in mutants]

    def _killers(self, mutant: Mutant, runs: Sequence[ReferenceRun], most: int) -> list[int] | None:
        if isinstance(caller := self.caller(mutant.program, self.target), Fault):
            return None
        found: list[int] = []
        with caller:
            for number, run in enumerate(runs):
                (observed,) = caller([run.arguments])
                if caller.load_fault:
                    return None
                if self.mismatch(run.arguments, run.answer, observed):
                    found.append(number)
                # After a fault it must be started again, which costs more than a hundred calls.
                if len(found) == most or isinstance(observed, Fault):
                    break
        return found


class _CoveredMutantRunner(MutantRunner):
    """For C and C++. The answers still come from the reference as it was written."""

    def run(self, inputs: Sequence[bytes], max_steps: int) -> list[ReferenceRun | str]:
        return [self._marked(run) if isinstance(run, ReferenceRun) else run for run in self.run_untraced(inputs)]

    def _marked(self, run: ReferenceRun) -> ReferenceRun:
        """Each input gets a fresh process, so that the counters start from zero."""
        if not self._counting:
            return run
        reads_stdin = self.task.oracle.reads_stdin
        stdin = wire.decode(run.arguments)[0].encode(errors="replace") if reads_stdin else b""
        with self.worker.start(self._counting, _SECONDS, "probe", stdin) as session:
            session.guest.request(b"" if reads_stdin else Inputs([run.arguments]).frames(), last=True)
            printed = session.guest.wait().stdout
        return run._replace(marks=c_coverage.marks_in(printed.decode(errors="replace")))

    @functools.cached_property
    def _counting(self) -> Executable | None:
        """None where counters cannot stand, as in a `constexpr` function."""
        assert self.task.oracle.reference
        try:
            counted = c_coverage.with_counters(self.task.oracle.reference)
        except Unparsable:
            return None
        built = self.worker.build(counted, dataclasses.replace(self.target, instrumented=False))
        return None if isinstance(built, Fault) else built


class _PythonMutantRunner(MutantRunner):
    max_mutants = 150
    counts_steps = True

    def run(self, inputs: Sequence[bytes], max_steps: int) -> list[ReferenceRun | str]:
        runs: list[ReferenceRun | str] = []
        for given, report in zip(inputs, self._ask([("trace", each, max_steps) for each in inputs]), strict=True):
            match report:
                case (bytes(answer), int(steps), list(marks)):
                    runs.append(ReferenceRun(given, answer, steps, marks))
                case (str(exception), _, _):
                    runs.append(exception)
                case _:
                    runs.append(_cause(report) if isinstance(report, Fault) else "a garbled answer")
        return runs

    def has_hung_too_often(self) -> bool:
        return self._probe.patience <= 0

    def robust(self, runs: Sequence[ReferenceRun]) -> list[bool]:
        """Also when each operation rounds another way, and sets and `random` come out in another order."""
        self._probe.patience = _PATIENCE
        reports = self._ask([("vary", run.arguments, 4 * run.steps + 1000) for run in runs])
        return [
            isinstance(answers, list) and not any(self._is_wrong(run, answer) for answer in answers)
            for run, answers in zip(runs, reports, strict=True)
        ]

    def killers(self, mutants: Sequence[Mutant], runs: Sequence[ReferenceRun], most: int) -> list[list[int] | None]:
        cases = wire.encode([(run.arguments, run.answer, run.steps) for run in runs])
        patience, self._probe.patience = self._probe.patience, len(mutants) + 1
        self._ask([("keep", cases)])
        found = [self._kept_killers(mutant, runs, cases, most) for mutant in mutants]
        self._probe.patience = patience
        return found

    def _kept_killers(self, mutant: Mutant, runs: Sequence[ReferenceRun], cases: bytes, most: int) -> list[int] | None:
        # An answer that differs may still be right, as 1.0 is for 1, and then it must not stop the search.
        for limit in most, len(runs):
            (report,) = self._ask([("differ", mutant.program.source, limit)])
            if isinstance(report, Fault):  # We cannot tell at which case it died, so it steers nothing.
                self._ask([("keep", cases)])
            if not isinstance(report, list):
                return None
            found = list(itertools.islice((n for n, answer in report if self._is_wrong(runs[n], answer)), most))
            if len(found) == most or len(report) < limit:
                break
        return found

    def _is_wrong(self, run: ReferenceRun, answer: bytes | str) -> bool:
        return isinstance(answer, str) or bool(self.mismatch(run.arguments, run.answer, answer))

    def _ask(self, orders: Sequence[tuple[wire.Value, ...]]) -> list[wire.Value]:
        reports = self._probe(list(map(wire.encode, orders)))
        if fault := self._probe.load_fault:
            raise OracleError(f"the reference gets {fault.kind}\n{fault.message.splitlines()[-1]}")
        return [each if isinstance(each, Fault) else _decoded(each) for each in reports]

    @functools.cached_property
    def _probe(self) -> Caller:
        assert self.task.oracle.reference
        executable = python.probe(self.task.oracle.reference.source, self.target)
        return self.enter_context(Caller(self.worker, executable, "probe", 2 * _SECONDS, _PATIENCE))


def reference_seconds(task: Task) -> float:
    """How long the reference may take on a new input. Within a stated limit it must leave room for slower programs."""
    spec, reference = task.spec, task.oracle.reference
    if not (spec.time_limit and reference):
        return _SECONDS
    factor = language(reference.language).time_factor if spec.scales_time_limit else 1
    return min(_SECONDS, spec.time_limit * factor / 2)


def open_mutant_runner(worker: Worker, task: Task, seconds: float = _SECONDS) -> MutantRunner:
    if not task.oracle.reference:
        raise OracleError("it has no reference")
    kind = MutantRunner
    if task.oracle.reference.language == "python":
        kind = _PythonMutantRunner
    elif task.oracle.reference.language in c_coverage.LANGUAGES:
        kind = _CoveredMutantRunner
    return kind(worker, task, seconds, _PATIENCE)


def _decoded(report: bytes) -> wire.Value:
    with contextlib.suppress(wire.WireError):
        return wire.decode(report)
    return None


def _cause(fault: Fault) -> str:
    return fault.kind.value if fault.kind == Verdict.RUNTIME_ERROR else TOO_COSTLY


def _nudged(value: wire.Value, direction: list[int]) -> wire.Value:
    """Up and down by turns, so that differences change too."""
    if isinstance(value, list | tuple):
        return type(value)([_nudged(item, direction) for item in value])
    if isinstance(value, float) and not (value * 1024).is_integer():
        direction[0] *= -1
        return value * (1 + direction[0] * _NUDGE)
    return value
