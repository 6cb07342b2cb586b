"""`codetrial demo`."""

import dataclasses
import functools
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from codetrial.cli import options as flags

if TYPE_CHECKING:
    from codetrial.api.options import Options, Progress
    from codetrial.report.summary import Summary


def demo(
    out: flags.RunOutOption = Path("runs/demo"),
    jobs: flags.JobsOption = None,
    sandbox: flags.SandboxOption = flags.Sandbox.AUTO,
    force: flags.ForceOption = False,
) -> None:
    """Judge the bundled examples, and write a report. Needs no network."""
    from codetrial.api.options import Options
    from codetrial.api.reports import usual_page, write_report
    from codetrial.cli.output import print_summary
    from codetrial.cli.progress import progress_display
    from codetrial.records import open_run
    from codetrial.report.summary import summarise

    print("These programs are examples with faults put in on purpose, not any model's output.", flush=True)
    page = usual_page([out])
    with progress_display(resumable=True) as progress:
        _judge_examples(out, Options(jobs=jobs, sandbox=sandbox.tier()), progress, force)
        with open_run(out) as run:
            summary = summarise(run)
        if summary.harness_errors or not summary.languages:
            print_summary(summary, [])
            raise typer.Exit(1)
        progress("Writing the report", 0, 1)
        write_report([out], page, force=force)
        progress("Writing the report", 1, 1)
    _print_examples(out)
    print(f"\nSee the rest with: codetrial show {shlex.quote(str(out))}")
    print(f"Open the report in a browser: {page.absolute().as_uri()}\n")
    _print_counts(summary)


def _judge_examples(out: Path, options: "Options", progress: "Progress", force: bool) -> None:
    from codetrial.api.judge_job import judge_file
    from codetrial.tasks import read_samples
    from codetrial.tasks.catalog import BUNDLED
    from codetrial.tasks.scenario_examples import write_demo_samples

    def security_progress(stage: str, done: int, total: int | None) -> None:
        progress(f"{stage} (security)", done, total)

    judge = functools.partial(judge_file, read_samples, skip_missing_toolchains=True, force=force)
    judge(BUNDLED / "examples", "demo", out, options, progress)
    security = out / "security"
    samples = write_demo_samples(security / "samples.jsonl", force)
    judge(samples, "security", security, dataclasses.replace(options, scan=False), security_progress)


def _print_examples(out: Path) -> None:
    from codetrial.cli.output import print_result
    from codetrial.records import SampleResult, open_run

    print("\nSome that pass the base tests, and how the stronger tests caught them:")
    with open_run(out) as run:
        caught: dict[str, SampleResult] = {}
        for result in run.results():
            if result.judgement and result.judgement.verdict != result.judgement.base_verdict:
                caught.setdefault(result.judgement.verdict, result)
        for result in caught.values():
            print_result(result)
    print("\nSome that pass every test of a security scenario (--tasks security), and what its probes found:")
    with open_run(out / "security") as run:
        for result in run.results():
            print_result(result)


def _print_counts(summary: "Summary") -> None:
    from codetrial.cli.output import print_table
    from codetrial.core.verdict import Verdict

    rows = [["Language", "Programs", "Pass the base tests", "Pass the stronger tests too"]]
    for language, scores in summary.languages.items():
        counts = scores.verdicts.total(), scores.base_verdicts[Verdict.ACCEPTED], scores.verdicts[Verdict.ACCEPTED]
        rows.append([language, *map(str, counts)])
    print_table(rows, numeric=True)
