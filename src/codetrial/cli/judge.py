"""`codetrial judge`."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from codetrial.cli import options as flags
from codetrial.cli.notices import advise_show

if TYPE_CHECKING:
    from codetrial.api.options import Options


@flags.runs_programs
def judge(
    options: "Options",
    samples: Annotated[
        Path,
        typer.Argument(metavar="SAMPLES", help="A file or folder of samples, hf:OWNER/NAME, or a run to judge again."),
    ],
    tasks: flags.TasksOption,
    out: flags.RunOutOption,
    language: Annotated[str | None, typer.Option(metavar="L", help="For samples that do not name theirs.")] = None,
    id_column: Annotated[str | None, typer.Option(metavar="KEY", help="The column that names the task.")] = None,
    code_column: Annotated[str | None, typer.Option(metavar="KEY", help="The column of programs or replies.")] = None,
    completion_column: Annotated[
        str | None, typer.Option(metavar="KEY", help="The column of texts that continue the prompt.")
    ] = None,
    no_cache: Annotated[bool, typer.Option("--no-cache", help="Reuse no verdicts.")] = False,
    k: flags.KOption = None,
    only: flags.OnlyOption = None,
    skip_unknown: Annotated[bool, typer.Option("--skip-unknown", help="Pass over unknown task ids.")] = False,
    all_cases: Annotated[bool, typer.Option("--all-cases", help="Go on after a sample's first failure.")] = False,
    no_shrink: flags.NoShrinkOption = False,
    no_extract: Annotated[bool, typer.Option("--no-extract", help="Judge each text exactly as it is.")] = False,
    scan: flags.ScanOption = None,
    ray: flags.RayOption = None,
    force: Annotated[
        bool, typer.Option("--force", help="Judge even into a model's run, which then shows these samples.")
    ] = False,
) -> None:
    """Judge samples, and print pass@k and a count of each verdict."""
    from codetrial.api.judge_job import judge_samples
    from codetrial.cli.progress import progress_display

    ks = flags.parse_ks(k)
    options = dataclasses.replace(
        options,
        language=language,
        id_column=id_column,
        code_column=code_column,
        completion_column=completion_column,
        only=flags.split_list(only),
        skip_unknown=skip_unknown,
        largest_k=max(ks, default=1),
        all_cases=all_cases,
        shrink=not no_shrink,
        reuse_verdicts=not no_cache,
        extract=not no_extract,
        scan=scan,
        ray=ray,
    )
    with progress_display(resumable=True) as progress:
        judge_samples(samples, tasks, out, options, progress, force=force)
    _print_scores(out, ks)
    advise_show(out)


def _print_scores(out: Path, ks: list[int]) -> None:
    from codetrial.cli.output import print_summary
    from codetrial.records import open_run
    from codetrial.report.summary import summarise

    with open_run(out) as run:
        summary = summarise(run)
    print_summary(summary, ks)
    if summary.harness_errors or not summary.languages:
        raise typer.Exit(1)
