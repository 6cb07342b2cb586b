"""A task together with what is worked out once for all of its samples."""

import functools
import math
import threading
import time
from pathlib import Path

import msgspec

from codetrial.analysis import complexity
from codetrial.core import folders
from codetrial.core.checksums import CHECKSUM, ChecksumWriter, is_intact
from codetrial.core.digest import digest
from codetrial.core.errors import HarnessError
from codetrial.core.task import Program, Task
from codetrial.core.verdict import Complexity, Fault, ReferenceFigures
from codetrial.execution import Inputs, ProgramRun, RuntimeConfig, TimeBudget, Worker
from codetrial.judge.answers import Answers, recording
from codetrial.judge.comparator import ORACLE_SECONDS, OracleError
from codetrial.judge.graders import grader_for
from codetrial.judge.task_in_language import Inexpressible, TaskInLanguage, needs_translation
from codetrial.judge.translation import Translation, translate
from codetrial.languages.registry import LANGUAGES, language

RULES = 4
"""Raise this with any change that can alter an answer or a verdict, so that stored ones are not reused."""

_RERUN_BUDGET = TimeBudget(lambda _: 2.0, ORACLE_SECONDS)
_PAUSE_FACTOR = 20


class PreparedTask:
    """Runs the task's reference when that is first needed, and keeps the answers in a file of the cache.

    No caller has to prepare it: every method that needs the answers does. Threads may share it, each with its own
    worker. The methods raise OracleError if the task cannot be judged fairly.
    """

    def __init__(
        self, task: Task, config: RuntimeConfig, folder: Path | None = None, max_answer_bytes: float = math.inf
    ) -> None:
        self.task = task
        self._config = config
        self._folder = folder or folders.cache() / "answers"
        self._max_answer_bytes = max_answer_bytes
        self._lock = threading.Lock()
        self._answers: Answers | None = None
        self._variants: dict[str, TaskInLanguage] = {}
        self._last_failure: str | None = None
        self._next_try = 0.0

    def reference_seconds(self, worker: Worker) -> float:
        """The reference's CPU time on all cases. This does not load the answers into memory."""
        with self._lock:
            seconds = Answers.reference_seconds(self._answers_path())
            return self._record_answers(worker).seconds if seconds is None else seconds

    def in_language(self, worker: Worker, language_name: str) -> TaskInLanguage:
        """Raises Inexpressible if the language cannot take the task."""
        if variant := self._variants.get(language_name):
            return variant
        with self._lock:
            if not self._answers:
                self._answers = Answers.load(self._answers_path()) or self._first_to_record(worker)
            if language_name not in self._variants:
                self._variants[language_name] = self._make_variant(worker, self._answers, language_name)
            return self._variants[language_name]

    def starter_code(self, worker: Worker, language_name: str) -> str:
        """The code that a solution begins with: the published one, or else one made from the signature."""
        spec = self.task.spec
        signature = spec.signature
        if language_name != "python" or spec.language:
            signature = self.in_language(worker, language_name).task.spec.signature
        if language_name in spec.prompts:
            return spec.prompts[language_name]
        return language(language_name).starter(signature) if signature and self.task.oracle.calls_entry_point else ""

    def reference_figures(self, answers: Answers) -> ReferenceFigures | None:
        if not (reference := self.task.oracle.reference):
            return None
        seconds = round(answers.seconds, 4)
        return ReferenceFigures(reference.language, seconds, answers.memory_bytes, answers.complexity)

    @property
    def loaded_answers(self) -> Answers | None:
        return self._answers

    def forget(self) -> None:
        """Let go of the answers, so that they are read or recorded afresh."""
        with self._lock:
            self._answers = None
            self._variants = {}

    def _first_to_record(self, worker: Worker) -> Answers:
        """The samples of one task reach several processes at once. One runs the reference, and the others wait."""
        with folders.taking_turns(self._answers_path()):
            return Answers.load(self._answers_path()) or self._record_answers(worker)

    def _record_answers(self, worker: Worker) -> Answers:
        if reason := self.task.why_withheld:
            raise OracleError(reason)
        started = time.monotonic()
        if self._last_failure and started < self._next_try:
            raise OracleError(self._last_failure)
        try:
            with recording(self._answers_path(), self._max_answer_bytes) as recorder:
                grader_for(TaskInLanguage.for_reference(self.task)).record_answers(worker, recorder)
                if reference := self.task.oracle.reference:
                    recorder.answers.complexity = measure_complexity(reference)
        except OracleError as error:
            # A reference can fail for a passing reason, such as a machine under load. So the next sample tries again.
            # After that the tries are spaced out, so that a broken task takes little of the workers' time.
            if self._last_failure:
                self._next_try = time.monotonic() + _PAUSE_FACTOR * (time.monotonic() - started)
            self._last_failure = None if worker.is_interrupted else str(error)
            raise
        self._last_failure = None
        return recorder.answers

    def _make_variant(self, worker: Worker, answers: Answers, language_name: str) -> TaskInLanguage:
        task = self.task
        if task.only_language not in (None, language_name):
            subject = "its test" if task.oracle.in_process_test else "it"
            raise Inexpressible(f"{subject} is written in {task.only_language}")
        if task.oracle.runs_program and not (task.oracle.reads_stdin or LANGUAGES[language_name].has_function_driver):
            raise Inexpressible(f"{language_name} takes only standard-input tasks")
        if answers.baseline and language_name != "python":
            raise Inexpressible("its test passes Python's objects or shares files")
        variant = TaskInLanguage.of(task, language_name, answers)
        if needs_translation(task, language_name):
            return variant.translated(self._translation(worker, answers, language_name))
        return variant

    def _translation(self, worker: Worker, answers: Answers, language_name: str) -> Translation:
        path = self._answers_path().with_suffix(f".{language_name}")
        if is_intact(path):
            return msgspec.msgpack.decode(path.read_bytes()[: -CHECKSUM.size], type=Translation)
        rerun = functools.partial(self._rerun_reference, worker)
        translation = translate(self.task, answers, language(language_name), rerun)
        with folders.replacing(path) as file:
            writer = ChecksumWriter(file)
            writer.write(msgspec.msgpack.encode(translation))
            writer.finish()
        return translation

    def _rerun_reference(self, worker: Worker, inputs: list[bytes]) -> list[bytes | None]:
        """The reference's results for other inputs, with None where it fails."""
        results: list[bytes | None] = []
        if inputs and (reference := self.task.oracle.reference):
            target = grader_for(TaskInLanguage.for_reference(self.task)).target(keep_going=True)
            built = worker.build(reference, target)
            if isinstance(built, Fault):
                raise HarnessError(f"the reference of {self.task.id} no longer builds: {built.message}")
            for batch in ProgramRun(worker, built, _RERUN_BUDGET).observe(Inputs(inputs), urgent=True):
                results += [each if isinstance(each, bytes) else None for each in batch]
        return results + [None] * (len(inputs) - len(results))

    def _answers_path(self) -> Path:
        languages = sorted({"python", *(program.language for program in self.task.oracle.own_programs())})
        identities = [self._config.identity(name) for name in languages]
        # A reference that uses files or sockets may pass in one tier, and fail in another.
        place = self._config.tier, self._config.environment_identity(self.task.oracle.environment)
        return self._folder / digest(RULES, complexity.RULES, identities, place, self.task.digest)


def measure_complexity(program: Program, compiles: bool = True) -> Complexity | None:
    try:
        return complexity.measure(program, compiles).program
    except complexity.Unparsable:
        return None
