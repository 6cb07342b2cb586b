"""Checkers and interactors by the Kattis and testlib conventions: their command lines, and what their exits mean."""

import math
import re
import sys
from contextlib import AbstractContextManager
from typing import NamedTuple

from codetrial.core.contest import CHECKTESTDATA, Convention, Flags, TaskProgram
from codetrial.core.task import Program
from codetrial.core.text import shorten
from codetrial.core.verdict import Fault
from codetrial.execution import DriverSession, Worker, task_programs
from codetrial.execution.session import explain
from codetrial.judge.comparator import ORACLE_SECONDS, SHOWN, OracleError
from codetrial.languages.language import Executable
from codetrial.sandbox import ExitInfo, Streams

KATTIS_ACCEPTED, KATTIS_REJECTED = 42, 43
_TESTLIB_REJECTIONS = (1, 2, 4, 8)
"""A wrong answer, a presentation error, extra output, and output that ends too soon."""
_TESTLIB_POINTS = 7
_INPUT, _ANSWER, _OUTPUT, _FEEDBACK = "case.in", "case.ans", "case.out", "feedback/"


class CheckerResult(NamedTuple):
    is_accepted: bool
    message: str = ""
    has_failed: bool = False
    """Whether the checker crashed or hung, and so gave no verdict."""
    share: float | None = None
    """The part of the case's points that it awards, if it says."""
    points: float | None = None
    """The same, as a number of points."""


class CheckerProgram:
    """A built checker or interactor. It is started afresh for each case, so nothing carries over."""

    def __init__(self, worker: Worker, tool: TaskProgram, role: str) -> None:
        """`role` is what messages call it. Raises OracleError if it does not compile."""
        self._worker = worker
        self._tool = tool
        self._built = _build(worker, tool, role)
        self._role = role

    def check(self, given: bytes, answer: bytes, output: bytes, flags: Flags) -> CheckerResult:
        if self._tool.convention == Convention.KATTIS:
            starting = self._start(given, answer, flags, stdin=output)
        else:
            starting = self._start(given, answer, flags, stdin=b"", output=output)
        with starting as session:
            ending = task_programs.wait(session, ORACLE_SECONDS)
        return self.result_of(ending)

    def start_interaction(
        self, given: bytes, answer: bytes, flags: Flags, streams: Streams, seconds: float
    ) -> AbstractContextManager[DriverSession]:
        return self._start(given, answer, flags, stdin=streams, seconds=seconds)

    def result_of(self, ending: ExitInfo) -> CheckerResult:
        """Call it before the program is started again, since it reads the files that were left."""
        if not ending.exceeded:
            is_kattis = self._tool.convention == Convention.KATTIS
            if result := self._kattis_result(ending) if is_kattis else _testlib_result(ending):
                return result
        cause = explain(ending, self._worker.limits).message.replace(" before it gave a result", "")
        return CheckerResult(False, f"The {self._role} failed: {shorten(cause, SHOWN)}", has_failed=True)

    def written_output(self) -> bytes:
        """What a testlib interactor has left for the checker."""
        return self._file(_OUTPUT)

    def _start(
        self,
        given: bytes,
        answer: bytes,
        flags: Flags,
        stdin: bytes | Streams,
        output: bytes | None = None,
        seconds: float = ORACLE_SECONDS,
    ) -> AbstractContextManager[DriverSession]:
        files = {_INPUT: given, _ANSWER: answer}
        if self._tool.convention == Convention.KATTIS:
            files[f"{_FEEDBACK}.empty"] = b""
            arguments = _INPUT, _ANSWER, _FEEDBACK, *flags
        else:
            arguments = _INPUT, _OUTPUT, _ANSWER, *flags
        if output is not None:
            files[_OUTPUT] = output
        return task_programs.start(self._worker, self._tool, self._built, arguments, files, seconds, stdin)

    def _kattis_result(self, ending: ExitInfo) -> CheckerResult | None:
        if ending.status == KATTIS_REJECTED:
            return CheckerResult(False, _as_message(self._file(f"{_FEEDBACK}judgemessage.txt") or ending.stderr))
        if ending.status == KATTIS_ACCEPTED:
            share, points = (_as_number(self._file(f"{_FEEDBACK}{name}.txt")) for name in ("score_multiplier", "score"))
            return CheckerResult(True, share=share, points=points)
        return None

    def _file(self, name: str) -> bytes:
        return self._worker.box("task_program", self._built.language).scratch.read(name) or b""


class InputValidator:
    """A program that reads an input, and says whether it is valid."""

    def __init__(self, worker: Worker, tool: TaskProgram) -> None:
        """Raises OracleError if it does not compile."""
        if tool.program.language == CHECKTESTDATA:
            tool = TaskProgram(Program("python", ctd_in_python(tool.program.source)))
        self._worker = worker
        self._tool = tool
        self._built = _build(worker, tool, "input validator")

    def objection(self, given: bytes, flags: Flags) -> str | None:
        return self.objection_in(self.run(given, flags, ORACLE_SECONDS))

    def run(self, given: bytes, flags: Flags, seconds: float) -> ExitInfo:
        with task_programs.start(self._worker, self._tool, self._built, flags, {}, seconds, given) as session:
            return task_programs.wait(session, seconds)

    def objection_in(self, ending: ExitInfo) -> str | None:
        valid_status = KATTIS_ACCEPTED if self._tool.convention == Convention.KATTIS else 0
        if ending.status == valid_status and not ending.exceeded:
            return None
        return _as_message(ending.stderr or ending.stdout).rpartition("\n")[2]


def ctd_in_python(source: str) -> str:
    """A Checktestdata program as one in Python that needs no packages. Raises OracleError if it does not parse."""
    # On import, the library lifts the interpreter's limit on the digits of a number, which protects the host.
    max_digits = sys.get_int_max_str_digits()
    from checktestdata.parser import ParserException, parse
    from checktestdata.tokenizer import EOFException, UnexpectedTokenException, UnknownTokenException, tokenize

    sys.set_int_max_str_digits(max_digits)
    syntax_errors = ParserException, EOFException, UnexpectedTokenException, UnknownTokenException
    try:
        return str(parse(tokenize(source.encode())).python_code(standalone=True))
    except (*syntax_errors, ValueError, TypeError, RecursionError) as error:
        raise OracleError(f"its input validator does not parse: {shorten(str(error), SHOWN)}") from None


def _build(worker: Worker, tool: TaskProgram, role: str) -> Executable:
    built = task_programs.build(worker, tool)
    if isinstance(built, Fault):
        raise OracleError(f"its {role} does not compile:\n{built.message}")
    return built


def _testlib_result(ending: ExitInfo) -> CheckerResult | None:
    if ending.status == 0:
        return CheckerResult(True)
    # An uncaught exception also ends a program with status 1, but testlib's own verdicts begin with their names.
    is_crash = re.search(rb"^(?:Traceback|Exception in thread)", ending.stderr, re.MULTILINE)
    if ending.status in _TESTLIB_REJECTIONS and not is_crash:
        return CheckerResult(False, _as_message(ending.stderr))
    if ending.status == _TESTLIB_POINTS and (found := re.search(rb"points (\S+)", ending.stderr)):
        points = _as_number(found[1]) or 0.0
        return CheckerResult(points > 0, _as_message(ending.stderr), points=points)
    return None


def _as_message(text: bytes) -> str:
    return shorten(text.decode(errors="replace").strip(), SHOWN)


def _as_number(text: bytes) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return max(0.0, number) if math.isfinite(number) else None
