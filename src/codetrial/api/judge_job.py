"""Judges a file of samples into a run."""

import contextlib
import functools
import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from codetrial.api.environments import require_working_environment, run_references
from codetrial.api.options import DEFAULT_OPTIONS, Options, Progress, no_progress
from codetrial.api.runs import Run
from codetrial.api.runtime import MANY_SAMPLES, ToolchainProblems, make_pipeline, open_pool, overlay_of, runtime_config
from codetrial.api.sample_loader import SampleLoader
from codetrial.api.sources import is_run
from codetrial.core.errors import HarnessError, InputError
from codetrial.core.task import Program, Task
from codetrial.core.verdict import Judgement
from codetrial.execution import Pool, Worker
from codetrial.judge import Inexpressible, Job, Pipeline, unjudged_reason
from codetrial.records import RunWriter, Step, open_run, write_run
from codetrial.tasks import SampleText, TaskSet, TaskSource, find_shards, load_tasks, path_of, read_samples
from codetrial.tasks.samples import Columns, has_task_folders, read_sample_files, with_task_ids

_PROGRAMS_PER_SCAN = 500
"""How many programs the static analysers get at once."""


class _Pending(NamedTuple):
    """A distinct program that has no verdict yet."""

    key: str
    job: Job
    toolchain_problem: str | None


def judge_samples(
    samples: str | os.PathLike[str],
    tasks: TaskSource,
    out: str | os.PathLike[str],
    options: Options = DEFAULT_OPTIONS,
    progress: Progress = no_progress,
    *,
    force: bool = False,
) -> Run:
    """Judge a file or folder of samples, a data set of the hub or another run into `out`, as `codetrial judge` does.

    Everything is read and checked before anything is judged. A run that was cut short is taken up again.
    A model's run is refused without `force`, since it would no longer show the model's samples.
    """
    path, columns = Path(samples), Columns(options.id_column, options.code_column, options.completion_column)
    judge = functools.partial(judge_file, tasks=tasks, out=Path(out), options=options, progress=progress, force=force)
    if found := find_shards(os.fspath(samples)):
        return judge(lambda _: read_sample_files(found.files, columns), found.folder)
    if is_run(path) and not has_task_folders(path):
        if os.path.exists(out) and path.samefile(out):
            raise InputError.at(path, None, "to judge a run's samples again, give another --out")
        return judge(_samples_of_run, path)
    return judge(functools.partial(read_samples, columns=columns), path)


def _samples_of_run(folder: Path) -> Iterator[SampleText]:
    """The programs of its first attempts, as they were extracted then. Only those are in the scores."""
    with open_run(folder) as run:
        for result in run.results():
            if (sample := result.sample).step != Step.PLANNED:
                code, number = sample.code or "", result.position + 1
                yield SampleText(
                    sample.task_id, code, False, sample.language, folder, number, is_program=True, unit="sample"
                )


def judge_file(
    read: Callable[[Path], Iterable[SampleText]],
    samples: Path,
    tasks: TaskSource,
    out: Path,
    options: Options,
    progress: Progress,
    skip_missing_toolchains: bool = False,
    force: bool = False,
) -> Run:
    if not samples.exists():
        raise InputError.at(samples, None, "no such file or folder")
    with ThreadPoolExecutor(1) as meanwhile:  # Trying the sandbox is mostly waiting.
        trying = meanwhile.submit(runtime_config, options, [path_of(tasks), samples, out])
        task_set = overlay_of(options).on_set(load_tasks(tasks))
        config = trying.result()
    pipeline = make_pipeline(config, options)
    with write_run(out) as run, contextlib.ExitStack() as opened:
        if not force and (model := run.model()):
            cause = f"this run shows the samples of {model}, and these would take their place"
            raise InputError.at(out, None, f"{cause}; give another --out, or --force")
        texts = iter(with_task_ids(read(samples), task_set))
        first = list(itertools.islice(texts, MANY_SAMPLES))
        pool = opened.enter_context(open_pool(config, options, is_large=len(first) == MANY_SAMPLES))
        problems = ToolchainProblems(pipeline, pool)
        loader = SampleLoader(samples, task_set, pipeline, pool, options, problems if skip_missing_toolchains else None)
        loader.record(itertools.chain(first, texts), run, progress)

        counts = run.pending_counts()
        task_ids, failures = _prepare(run, pool, pipeline, [task_set[task_id] for task_id in counts], progress)
        require_working_environment(loader.used_tasks.values(), failures)
        total = sum(counts[task_id] for task_id in task_ids)
        for task_id, language in loader.counts:
            if task_id in counts and task_id not in failures:
                problems.of(task_set[task_id], language)  # Later, the question would wait behind many samples.
        pending = _pending(run, pipeline, problems, task_set, task_ids)
        done = 0
        for batch in pool.map_batches(_judge, pending):
            with run.together():
                for each, outcome in batch:
                    _record(run, each.key, outcome)
            progress("Judging", done := done + len(batch), total)
        run.finish()
    return Run(out)


def _prepare(
    run: RunWriter, pool: Pool, pipeline: Pipeline, tasks: list[Task], progress: Progress
) -> tuple[list[str], dict[str, str]]:
    """Runs every reference before any sample, so that a task is withheld as a whole.

    Returns the ids of the tasks to judge, slowest first, so that no worker is left with a long one at the end. With
    them come the reasons for the others.
    """
    seconds, failures = {}, {}
    for task, outcome in run_references(pool, pipeline, tasks, progress):
        if isinstance(outcome, Exception):
            failures[task.id] = str(outcome)
            for program in run.pending(task.id):
                run.add_unjudged(program.key, unjudged_reason(outcome), str(outcome))
        else:
            seconds[task.id] = outcome
    return sorted(seconds, key=seconds.__getitem__, reverse=True), failures


def _pending(
    run: RunWriter, pipeline: Pipeline, problems: ToolchainProblems, tasks: TaskSet, task_ids: list[str]
) -> Iterator[_Pending]:
    """Read from the run as they are needed, so that no number of them fills the memory."""
    records = itertools.chain.from_iterable(map(run.pending, task_ids))
    batch_size = _PROGRAMS_PER_SCAN if pipeline.security and any(map(pipeline.security.applies_to, tasks)) else 1
    while batch := list(itertools.islice(records, batch_size)):
        jobs = pipeline.jobs([(tasks[each.task_id], Program(each.language, each.code or "")) for each in batch])
        for record, job in zip(batch, jobs, strict=True):
            yield _Pending(record.key, job, problems.of(tasks[record.task_id], record.language))


def _record(run: RunWriter, key: str, outcome: Judgement | Exception) -> None:
    if isinstance(outcome, Judgement):
        run.add_judgement(key, outcome)
    else:
        run.add_unjudged(key, unjudged_reason(outcome), str(outcome))


def _judge(worker: Worker, pending: _Pending) -> Judgement | Exception:
    if pending.toolchain_problem:
        return HarnessError(pending.toolchain_problem)
    try:
        return pending.job(worker)
    except Inexpressible as error:
        return error
