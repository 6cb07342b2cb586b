"""Generates unit-test suites, trial by trial. With a run, what is done is kept there and not done again."""

import contextlib
import itertools
import os
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec

from codetrial.api.assessment import SuiteEntry, find_entries
from codetrial.api.generation_workers import GenerationJob, in_processes, in_turn, model_identity, on_nodes
from codetrial.api.options import Progress, no_progress
from codetrial.core.digest import digest
from codetrial.core.errors import InputError
from codetrial.core.suites import Subject, Suite
from codetrial.core.text import storable
from codetrial.execution.pool import available_cores
from codetrial.execution.suite_config import SuiteConfig
from codetrial.models import ModelChoice
from codetrial.records import SuiteWriter, write_suites
from codetrial.records.model import Unjudged
from codetrial.unittests.assess.python.project import files_below
from codetrial.unittests.assess.suite_loader import split_spec
from codetrial.unittests.assess.targets import SuiteTarget
from codetrial.unittests.generate.delivery import Delivery
from codetrial.unittests.generate.draft import Draft, GenerationRequest, Method
from codetrial.unittests.generate.generator import RULES, check
from codetrial.unittests.generate.placement import Placement
from codetrial.unittests.generate.project_tests import ProjectTests, folder_of, found_tests, given_tests, with_places

_DEFAULT_SECONDS = {"python": 10.0, "java": 60.0}


@dataclass(frozen=True, kw_only=True)
class GenerationPlan:
    request: GenerationRequest
    """Of the first trial. Each further one has the next seed."""
    seconds: float | None = None
    """In place of the request's. By default, what is usual for the subject's language."""
    trials: int = 1
    model: ModelChoice | None = None
    recorded: str | None = None
    """Suites that stand in for the model's first reply, named as for `tests assess`."""
    ray: str | None = None
    force: bool = False
    """Whether an input, or a file that is not as we generated it, may be replaced."""
    existing: Path | None = None
    """The project's own tests. Only what they miss is then generated."""


@dataclass(frozen=True, slots=True)
class GeneratedSuite:
    target: SuiteTarget
    trial: int
    folder: Path
    outcome: Draft | Unjudged
    destination: Path | None
    """Where a Java suite belongs in its project."""

    def entry(self, generator: str) -> SuiteEntry | None:
        """For the assessor. A generator that wrote nothing scores nothing."""
        if not isinstance(draft := self.outcome, Draft):
            return None
        suite = Suite(draft.as_written or draft.files, generator, self.trial, storable(str(self.folder)))
        return SuiteEntry(self.target.subject, suite, self.target.buggy, lines=self.target.lines)


class _WantedSuite(NamedTuple):
    target: SuiteTarget
    trial: int
    key: str
    """A digest of all that the suite depends on. A run keeps its draft under it."""
    job: GenerationJob


def generate_suites(
    targets: Sequence[SuiteTarget],
    out: Path,
    plan: GenerationPlan,
    config: SuiteConfig,
    run: Path | None = None,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> list[GeneratedSuite]:
    """Each suite is written to `out` as soon as it is ready."""
    _check(plan, targets)
    subjects = [target.subject for target in targets]
    homes = {each: given_tests(each, plan.existing) if plan.existing else found_tests(each) for each in subjects}
    adds = bool(plan.existing) or any(target.lines for target in targets)
    own_folders = _own_folders(homes, out) if plan.existing and out.resolve() == plan.existing.resolve() else None
    delivery = Delivery(
        out, subjects, plan.request.by, plan.trials, _recorded_files(plan), plan.force, adds, own_folders
    )
    wanted = list(_wanted_suites(targets, plan, config, homes, delivery))
    work = {each.key: each.job for each in wanted}
    outcomes: dict[str, Draft | Unjudged] = {}

    def settle(key: str, outcome: Draft | Unjudged) -> None:
        outcomes[key] = outcome
        for each in wanted:
            if each.key == key and isinstance(outcome, Draft):
                delivery.deliver(each.target.subject, each.trial, outcome)
        progress("Generating", len(outcomes), len(work))

    with write_suites(run) if run else contextlib.nullcontext() as writer:
        for key in work:
            if writer and (body := writer.draft(key)):
                settle(key, msgspec.json.decode(body, type=Draft))
        pending = {key: job for key, job in work.items() if key not in outcomes}
        if len(pending) > 1:
            progress("Generating", len(outcomes), len(work))
        with contextlib.closing(_drafts(pending, plan, config, jobs, writer, progress)) as drafts:
            for key, outcome in drafts:
                if writer and isinstance(outcome, Draft):
                    writer.add_draft(key, msgspec.json.encode(outcome).decode())
                settle(key, outcome)
    return [
        GeneratedSuite(
            target, trial, delivery.folder(target.subject, trial), outcomes[key], delivery.destination(target.subject)
        )
        for target, trial, key, _ in wanted
    ]


def _wanted_suites(
    targets: Sequence[SuiteTarget],
    plan: GenerationPlan,
    config: SuiteConfig,
    homes: Mapping[Subject, ProjectTests],
    delivery: Delivery,
) -> Iterator[_WantedSuite]:
    recorded: dict[Subject, list[Suite]] = {}
    for entry in find_entries(targets, [plan.recorded]) if plan.recorded else ():
        recorded.setdefault(entry.subject, []).append(entry.suite)
    for trial, target in itertools.product(range(1, plan.trials + 1), targets):
        subject, home = target.subject, homes[target.subject]
        request = msgspec.structs.replace(
            plan.request,
            seconds=plan.seconds or _DEFAULT_SECONDS[subject.language],
            seed=plan.request.seed + trial - 1,
            only_gaps=bool(plan.existing),
            lines=tuple(sorted(target.lines)) if target.lines else None,
        )
        if subject.language == "python":
            home = with_places(home, subject, delivery.paths(subject, trial))
        suites = recorded.get(subject)
        job = GenerationJob(subject, config, request, suites[(trial - 1) % len(suites)] if suites else None, home)
        given = job.recorded and [*job.recorded.files.items()], [*home.suite.files.items()]
        key = digest(RULES, subject.name, subject.digest, request, given, model_identity(plan.model), config.python)
        yield _WantedSuite(target, trial, key, job)


def _drafts(
    pending: dict[str, GenerationJob],
    plan: GenerationPlan,
    config: SuiteConfig,
    jobs: int | None,
    writer: SuiteWriter | None,
    progress: Progress,
) -> Generator[tuple[str, Draft | Unjudged], None, None]:
    """By their keys, as they are done: on a cluster, in processes, or one after another."""
    if plan.ray is not None and pending:
        return on_nodes(pending, config, plan.ray, jobs)
    workers = 1 if plan.model else min(jobs or available_cores(), len(pending))
    if workers > 1:
        return in_processes(pending, workers)
    return in_turn(pending, config, plan.model, writer, progress)


def _own_folders(homes: Mapping[Subject, ProjectTests], out: Path) -> dict[Subject, Path]:
    """Within the project's folder of tests, where those of each subject are."""
    placement = Placement()
    found = {
        subject: folder_of(home, subject) if subject.language == "python" else placement.java_test_folder(subject)
        for subject, home in homes.items()
    }
    top = Path(os.path.abspath(out))
    return {subject: out / each.relative_to(top) for subject, each in found.items() if each and top in each.parents}


def _recorded_files(plan: GenerationPlan) -> list[Path]:
    if not plan.recorded:
        return []
    _, path = split_spec(plan.recorded)
    return list(files_below(path)) if path.is_dir() else [path]


def _check(plan: GenerationPlan, targets: Sequence[SuiteTarget]) -> None:
    by = plan.request.by
    if by.asks and not (plan.model or plan.recorded):
        raise InputError(f"--by {by} needs a model: give --model SERVICE:NAME, or recorded suites with --suite PATH")
    if not by.asks and (plan.model or plan.recorded or plan.request.rounds or plan.request.signatures):
        raise InputError(
            f"--by {by} asks no model; --model, --suite, --rounds and --signatures are for model and hybrid. "
            "To add to a project's own tests, name them with --existing."
        )
    if by not in (Method.SEARCH, Method.RANDOM) and (plan.existing or any(target.lines for target in targets)):
        raise InputError(f"--by {by} cannot be aimed at what is missing; --existing and --since are for search")
    if plan.model and plan.ray is not None:
        raise InputError(
            "--ray cannot go with --model, whose key stays on this machine. "
            "Record its suites with --by model, then give them to --by hybrid as --suite."
        )
    if by != Method.EVOSUITE and (plan.request.jar or plan.request.jdk):
        raise InputError("--jar and --jdk are for --by evosuite")
    for target in targets:
        check(target.subject, by)
