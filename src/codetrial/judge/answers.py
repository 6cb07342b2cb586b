"""A task's expected values and its reference's times, in a file of the cache."""

import contextlib
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from codetrial.core import folders
from codetrial.core.checksums import CHECKSUM, ChecksumWriter, is_intact
from codetrial.core.errors import StorageError
from codetrial.core.limits import MIB, Limits
from codetrial.core.verdict import Complexity
from codetrial.execution import TimeBudget

_INLINE_BYTES = 16 * 1024
_FOOTER = struct.Struct("<Q")
_Index = TypeVar("_Index")


class Span(msgspec.Struct, frozen=True, array_like=True):
    start: int
    size: int


class Answers(msgspec.Struct):
    """Large values stay on disk until they are needed: those of two HumanEval+ tasks come to 237 MB."""

    values: list[bytes | Span] = []
    calls: list[bytes] = []
    """For a task with a test in place of cases: the arguments with which it called the reference."""
    baseline: bytes = b""
    """For tests that share the sample's process: what their grader learned from the reference's run."""
    slow_cases: dict[int, float] = {}
    seconds: float = 0.0
    memory_bytes: int = 0
    complexity: Complexity | None = None
    """The reference's. It is kept here so that no worker measures it again."""
    size: int = 0
    path: str = ""
    are_right: bool = True
    """False if the task's checker rejects one of them, as where they only fill the place of an answer."""
    time_limits: dict[str, float] = {}
    """By language, for a task whose limit is derived from its accepted solutions."""

    @staticmethod
    def load(path: Path) -> "Answers | None":
        if answers := _read_index(path, Answers):
            answers.path = str(path)
        return answers

    @staticmethod
    def reference_seconds(path: Path) -> float | None:
        """None unless the file is there and whole."""
        timing = _read_index(path, _Timing)
        return timing.seconds if timing else None

    def budget(self, limits: Limits) -> TimeBudget:
        return TimeBudget(lambda case: limits.for_case(self.slow_cases.get(case, 0.0)), limits.for_sample(self.seconds))

    def only(self, cases: list[int]) -> "Answers":
        slow = {place: self.slow_cases[case] for place, case in enumerate(cases) if case in self.slow_cases}
        values, size = [self.values[case] for case in cases], sum(map(self.size_of, cases))
        return msgspec.structs.replace(self, values=values, slow_cases=slow, size=size)

    def size_of(self, case: int) -> int:
        value = self.values[case]
        return len(value) if isinstance(value, bytes) else value.size

    def value(self, case: int) -> bytes:
        value = self.values[case]
        if isinstance(value, bytes):
            return value
        with open(self.path, "rb") as file:
            file.seek(value.start)
            return file.read(value.size)


class _Timing(msgspec.Struct):
    seconds: float


def _read_index(path: Path, kind: type[_Index]) -> _Index | None:
    if not is_intact(path):
        return None
    try:
        with open(path, "rb") as file:
            end = file.seek(-_FOOTER.size - CHECKSUM.size, 2)
            start = file.seek(_FOOTER.unpack(file.read(_FOOTER.size))[0])
            return msgspec.msgpack.decode(file.read(end - start), type=kind)
    except (OSError, ValueError, OverflowError, msgspec.MsgspecError):
        return None


class Recorder:
    def __init__(self, file: ChecksumWriter, path: Path, max_bytes: float) -> None:
        self.answers = Answers(path=str(path))
        self._file, self._max_bytes = file, max_bytes

    def add(self, value: bytes, seconds: float = 0.0) -> None:
        answers = self.answers
        if seconds:
            answers.slow_cases[len(answers.values)] = seconds
        answers.size += len(value)
        if answers.size > self._max_bytes:
            raise StorageError(f"the task's answers take more than {self._max_bytes / MIB:g} MiB")
        if len(value) <= _INLINE_BYTES:
            answers.values.append(value)
        else:
            answers.values.append(Span(self._file.size, len(value)))
            self._file.write(value)


@contextlib.contextmanager
def recording(path: Path, max_bytes: float) -> Iterator[Recorder]:
    with folders.replacing(path) as file:
        writer = ChecksumWriter(file)
        recorder = Recorder(writer, path, max_bytes)
        yield recorder
        writer.write(msgspec.msgpack.encode(recorder.answers) + _FOOTER.pack(writer.size))
        writer.finish()
