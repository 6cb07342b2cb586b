"""Makes inputs from a validator in Checktestdata, which is a grammar of them."""

from collections.abc import Iterator, Sequence
from importlib import resources
from random import Random

from codetrial.core import wire
from codetrial.core.contest import CHECKTESTDATA
from codetrial.core.task import Program, Task
from codetrial.core.verdict import Fault
from codetrial.execution import Caller, Worker
from codetrial.inputs.patterns import misspelt
from codetrial.judge.checker_programs import ctd_in_python
from codetrial.languages.language import DriverMode, Target

_SECONDS = 5.0
_SMALL_SCALES = (2, 3, 4, 5, 6, 8, 12, 20, 50, 100)
_LARGE_SCALES = (1000, 1000, 1000, 10_000, 10_000, 100_000, 100_000)
_MAX_WORDS = 200
_MAX_WORD_LENGTH = 40


class GrammarInputs:
    """There are none unless the task has such a validator. The inputs must still pass all of its validators."""

    def __init__(self, worker: Worker, task: Task, rng: Random, named: Sequence[str], base: Sequence[str]) -> None:
        """`named` are the strings in the statement and the reference, and `base` the texts of the base inputs."""
        programs = [tool.program for tool in task.oracle.validators if tool.program.language == CHECKTESTDATA]
        self._source = ctd_in_python(programs[0].source) if programs else None
        self._worker, self._rng = worker, rng
        lines = [line for text in base for line in text.splitlines()[:_MAX_WORDS]]
        seen = {*lines, *(word for line in lines for word in line.split()[:_MAX_WORDS])}
        self._named = list(named[:_MAX_WORDS])
        self._seen = sorted(word for word in seen if 0 < len(word) <= _MAX_WORD_LENGTH)[:_MAX_WORDS]

    def small(self, count: int) -> list[wire.Value]:
        return self._of_scales(self._rng.choices(_SMALL_SCALES, k=count)) if self._source else []

    def large(self) -> Iterator[wire.Value]:
        """Each is made only when it is asked for, and leaves the box free for running the reference."""
        for scale in _LARGE_SCALES:
            yield from self._of_scales([scale])

    def _of_scales(self, scales: Sequence[int]) -> list[wire.Value]:
        if self._source is None:
            return []
        generator = resources.files("codetrial.augment").joinpath("guest/ctd_generator.py").read_text()
        target = Target(DriverMode.FUNCTION, "generate", keep_going=True)
        built = self._worker.build(Program("python", generator), target)
        assert not isinstance(built, Fault)
        orders = [wire.encode((self._source, self._rng.getrandbits(32), scale, self._words())) for scale in scales]
        with Caller(self._worker, built, "program", _SECONDS, patience=2) as caller:
            texts = [wire.decode(each) for each in caller(orders) if isinstance(each, bytes)]
        return [(text,) for text in texts if isinstance(text, str)]

    def _words(self) -> list[list[str]]:
        """Programs look for the words that the task names, and go wrong on those that are nearly such a word."""
        rng = self._rng
        near = [misspelt(rng, word) for word in self._named for _ in range(3)]
        return [self._named, near, self._seen]
