"""`codetrial gate`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from codetrial.cli.options import AllowUnlikeOption, RunArgument
from codetrial.core.errors import InputError

if TYPE_CHECKING:
    from codetrial.report.gate import Gate, GateResult

app = typer.Typer()

FAILED = 3
"""The exit status. 1 is for a harness error, and 2 for bad input."""


SuiteNameOption = Annotated[
    str | None, typer.Option("--suite", metavar="NAME", help="Of a run with several suites for a subject, this one.")
]


@app.command()
def gate(
    folder: RunArgument,
    least: Annotated[str | None, typer.Option("--min", metavar="SCORE", help="Fail under this: 0.8 or 80%.")] = None,
    against: Annotated[Path | None, typer.Option(metavar="RUN", help="Fail if worse than this run.")] = None,
    k: Annotated[int, typer.Option("--k", "-k", min=1, metavar="K", help="The score is pass@k.")] = 1,
    base: Annotated[bool, typer.Option("--base", help="Score on the base tests alone.")] = False,
    allow_unlike: AllowUnlikeOption = False,
    ignore_incomplete: Annotated[
        bool, typer.Option("--ignore-incomplete", help="Leave out the tasks or subjects that have no result.")
    ] = False,
    min_lines: Annotated[str | None, typer.Option(metavar="SHARE", help="For suites: the least line coverage.")] = None,
    min_branches: Annotated[
        str | None, typer.Option(metavar="SHARE", help="For suites: the least branch coverage.")
    ] = None,
    min_mutation: Annotated[
        str | None, typer.Option(metavar="SHARE", help="For suites: the least mutation score.")
    ] = None,
    allow_failing: Annotated[
        bool, typer.Option("--allow-failing", help="For suites: pass even if some tests fail.")
    ] = False,
    suite: SuiteNameOption = None,
) -> None:
    """For CI: exit with status 3 if a run's score is too low, or its unit tests fail or miss too much."""
    threshold = None if least is None else _parse_score("--min", least)
    given = {"lines": min_lines, "branches": min_branches, "mutation": min_mutation}
    thresholds = {name: _parse_score(f"--min-{name}", text) for name, text in given.items() if text is not None}

    from codetrial.cli.output import say
    from codetrial.records import read_suites
    from codetrial.records.suites import is_empty_run
    from codetrial.report.gate import Gate

    # `tests assess --since` leaves an empty run if nothing has changed. An empty run of samples must never pass.
    asks_about_suites = bool(thresholds) or (least is None and against is None)
    if read_suites(folder) or (asks_about_suites and is_empty_run(folder)):
        from codetrial.api.suite_gate import gate_suites

        if least is not None or base or k != 1:
            advice = "give --min-lines, --min-branches or --min-mutation"
            raise InputError.at(folder, None, f"a run of unit-test suites has no pass@k; {advice}")
        results = gate_suites(
            folder,
            thresholds,
            against,
            suite,
            allow_failing=allow_failing,
            allow_unlike=allow_unlike,
            ignore_incomplete=ignore_incomplete,
        )
    elif thresholds or allow_failing or suite:
        raise InputError.at(folder, None, "this run holds no unit-test suites; give --min SCORE or --against RUN")
    else:
        results = _gate_samples(Gate(k, base, ignore_incomplete), folder, threshold, against, allow_unlike)
    for passed, reason in results:
        text = reason.replace("\n", "\n  ")
        say(f"{'PASS' if passed else 'FAIL'}: {text}", colour="green" if passed else "red")
    if not all(result.passed for result in results):
        raise typer.Exit(FAILED)


def _gate_samples(
    rules: "Gate", folder: Path, threshold: float | None, against: Path | None, allow_unlike: bool
) -> list["GateResult"]:
    if threshold is None and not against:
        raise InputError("give --min SCORE, --against RUN, or both")
    run = rules.read(folder)
    results = [] if threshold is None else [rules.at_least(run, threshold)]
    results += [rules.against(run, rules.read(against), allow_unlike)] if against else []
    return results


def _parse_score(flag: str, text: str) -> float:
    if given := re.fullmatch(r"(\d+\.?\d*|\.\d+) ?(%?)", text.strip(), re.ASCII):
        score = float(given[1]) / (100 if given[2] else 1)
        if score <= 1:
            return score
    raise InputError(f"{flag} {text.strip()[:40]}: give a share from 0 to 1, like 0.8, or a percentage, like 80%")
