"""Takes samples into a run one at a time, so that no number of them fills the memory."""

import contextlib
import datetime
import functools
import hashlib
import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from codetrial.analysis.extraction import Extraction
from codetrial.api.environments import install_environments
from codetrial.api.options import Options, Progress
from codetrial.api.runtime import ToolchainProblems
from codetrial.core.digest import digest
from codetrial.core.errors import HarnessError, InputError
from codetrial.core.task import Program, Task
from codetrial.core.text import count, storable
from codetrial.core.version import VERSION
from codetrial.execution import Pool, RuntimeConfig, Worker
from codetrial.judge import Form, Inexpressible, OracleError, Pipeline
from codetrial.judge.pipeline import needs_starter_code
from codetrial.languages.registry import language_named
from codetrial.records import Manifest, RunWriter, SampleRecord, Source, TaskRecord
from codetrial.report.summary import require_samples
from codetrial.tasks import SampleText, TaskSet


class _PlacedText(NamedTuple):
    """A sample's text, with all that is needed to extract its program."""

    task: Task
    language: str
    prompt: str
    text: str
    form: Form | None
    """None for a program that was extracted before."""
    place: str


class SampleLoader:
    """Finds each sample's task and program, and writes them to the run under the key of their judgement.

    With `skipped_toolchains`, it passes over the samples whose toolchain does not work here.
    """

    def __init__(
        self,
        path: Path,
        tasks: TaskSet,
        pipeline: Pipeline,
        pool: Pool,
        options: Options,
        skipped_toolchains: ToolchainProblems | None,
    ) -> None:
        self._path = path
        self._tasks = tasks
        self._pipeline = pipeline
        self._pool = pool
        self._options = options
        self._skipped_toolchains = skipped_toolchains
        self._unknown = 0
        self._in_other_language = 0
        self.used_tasks: dict[str, Task] = {}
        self.counts: Counter[tuple[str, str]] = Counter()
        """The number of samples for each task id and language."""
        self._prompt = functools.cache(self._find_prompt)

    def record(self, samples: Iterable[SampleText], run: RunWriter, progress: Progress) -> None:
        content, keys = hashlib.sha256(), hashlib.sha256()
        counts = self.counts
        for number, record in enumerate(self._records(samples, progress), 1):
            run.add_sample(record, self._options.reuse_verdicts)
            content.update(msgspec.msgpack.encode((record.task_id, record.language, record.text)))
            keys.update(f"{record.key} {record.place}".encode())
            counts[record.task_id, record.language] += 1
            progress("Reading samples", number, None)
        if not counts:
            narrowed = " of these tasks" if self._unknown or self._options.only else ""
            raise InputError.at(self._path, None, f"it holds no samples{narrowed}")
        for (task_id, _), number in counts.items():
            require_samples(self._options.largest_k, {task_id: number})
        if self._in_other_language:
            logging.getLogger(__name__).warning(
                "Found code in another language than was asked for in %s, whose verdict is no_code. "
                "Name the language with --language, or in each sample.",
                count(self._in_other_language, "sample"),
            )
        source = Source(storable(str(self._path)), content.hexdigest()[:32], counts.total())
        manifest = make_manifest(source, self._tasks, self._pool.config, self._options)
        manifest = msgspec.structs.replace(manifest, unknown_samples=self._unknown)
        used = {task_id for task_id, _ in counts}
        tasks = [task_record(task) for task in self._tasks if task.id in used]
        run.seal(manifest, tasks, digest(keys.digest(), tasks, msgspec.structs.replace(manifest, started=None)))

    def _records(self, samples: Iterable[SampleText], progress: Progress) -> Iterator[SampleRecord]:
        """The workers extract the programs, which takes far longer than to record them."""
        extract = functools.partial(_extract, self._pipeline)
        for text, found in self._pool.map_in_order(extract, self._texts(samples, progress)):
            self._in_other_language += bool(found.note_on_language)
            key = self._pipeline.key(text.task, Program(text.language, found.code or ""))
            yield SampleRecord(text.task.id, text.language, text.place, text.text, found.code, found.notes, key)

    def _texts(self, samples: Iterable[SampleText], progress: Progress) -> Iterator[_PlacedText]:
        options = self._options
        only = {task.id for task in self._tasks.chosen(options.only)}
        for sample in samples:
            tasks = self._tasks.find_all(sample.task_name)
            if not tasks and options.skip_unknown:
                self._unknown += 1
            elif not tasks:
                raise sample.error(f"{self._tasks.lacks(sample.task_name)}; --skip-unknown passes over such samples")
            for task in (each for each in tasks if each.id in only):
                language = self._language(sample, task)
                if task.id not in self.used_tasks:
                    install_environments([task], options, progress)
                    self.used_tasks[task.id] = task
                if not (self._skipped_toolchains and self._skipped_toolchains.of(task, language)):
                    yield self._placed(sample, task, language)

    def _language(self, sample: SampleText, task: Task) -> str:
        try:
            return language_of(task, sample.language, self._options)
        except ValueError as error:
            raise sample.error(str(error)) from None

    def _placed(self, sample: SampleText, task: Task, language: str) -> _PlacedText:
        form = None if sample.is_program else form_of(sample)
        prompt = self._prompt(task.id, language, form) if form else ""
        return _PlacedText(task, language, prompt, sample.text, form, storable(sample.place_in(self._path)))

    def _find_prompt(self, task_id: str, language: str, form: Form) -> str:
        task, pipeline = self._tasks[task_id], self._pipeline
        if not needs_starter_code(task, language, form):
            return task.spec.prompts.get(language, "")
        with contextlib.suppress(Inexpressible, OracleError, HarnessError):  # Judging will report it.
            return self._pool.call(lambda worker: pipeline.tasks.get(task).starter_code(worker, language))
        return ""


def _extract(pipeline: Pipeline, _: Worker, text: _PlacedText) -> Extraction:
    if not text.form:
        return Extraction(text.text or None)
    return pipeline.extract(text.task, text.language, text.prompt, text.text, text.form)


def form_of(sample: SampleText) -> Form:
    if sample.continues_prompt:
        return "completion"
    return "reply" if sample.is_reply else "solution"


def language_of(task: Task, named: str | None, options: Options) -> str:
    """Raises ValueError for a language that we do not judge."""
    return language_named(named or task.spec.language or options.language or own_language(task))


def own_language(task: Task) -> str:
    return task.only_language or "python"


def make_manifest(samples: Source, tasks: TaskSet, config: RuntimeConfig, options: Options) -> Manifest:
    return Manifest(
        codetrial=VERSION,
        started=datetime.datetime.now(datetime.UTC).replace(microsecond=0),
        samples=samples,
        tasks=Source(storable(tasks.name), tasks.digest, len(tasks)),
        sandbox=config.tier.value,
        toolchains=config.versions(),
        limits=config.limits,
        extracts=options.extract,
        all_cases=options.all_cases,
        reuses_verdicts=options.reuse_verdicts,
        python=options.python,
        scans=bool(options.scan),
        python_packages=config.interpreter.packages,
        environments=config.environments_in_use(),
        wanted_tasks=tuple(task.id for task in tasks.chosen(options.only) if task.oracle.runs_program),
    )


def task_record(task: Task) -> TaskRecord:
    oracle = task.oracle
    return TaskRecord(
        task.id,
        oracle.has_plus_cases,
        oracle.in_process_test is not None,
        task.date,
        task.difficulty,
        task.tags,
        task.errata,
        task.number,
        oracle.scenario.cwe if oracle.scenario else None,
        not oracle.runs_program,
    )
