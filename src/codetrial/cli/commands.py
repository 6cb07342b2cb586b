"""Gathers the commands, and turns their errors into messages.

Commands import what they need late, so that --help is instant.
"""

import gc
import logging
import os
import sys
import warnings
from typing import Annotated, NoReturn

import typer

from codetrial.cli import (
    augment,
    bigcodebench,
    complexity,
    demo,
    doctor,
    dropins,
    gate,
    judge,
    livecodebench,
    report,
    run,
    runs,
    scan,
    serve,
    tasks,
    tests_assess,
    tests_generate,
)
from codetrial.cli.notices import WarningHandler, print_problem
from codetrial.core.errors import CodetrialError, InputError
from codetrial.core.version import VERSION

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in demo.demo, doctor.doctor, judge.judge:
    app.command()(command)
for module in run, runs, report, augment, complexity, scan:
    app.add_typer(module.app)
app.add_typer(tasks.app, name="tasks")
tests = typer.Typer(no_args_is_help=True, help="Assess and generate unit tests.")
app.add_typer(tests, name="tests")
for module in tests_assess, tests_generate:
    tests.add_typer(module.app)
for module in serve, gate, dropins, livecodebench:
    app.add_typer(module.app)
app.add_typer(bigcodebench.app, name="bigcodebench")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"codetrial {VERSION}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Put model-written code on trial."""


def run_command() -> None:
    gc.set_threshold(100_000)  # Loading tasks makes a million objects and no cycles.
    warnings.filterwarnings("ignore", module="<unknown>")  # The parser's remarks on the code in a task file.
    logging.getLogger("codetrial").addHandler(WarningHandler())
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        try:
            app(prog_name="codetrial")
        finally:
            gc.freeze()  # The collection at exit would walk every case of every task.
            sys.stdout.flush()
    except CodetrialError as error:
        _fail(str(error), 2 if isinstance(error, InputError) else 1)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Or Python tries the output again as it exits.
        if isinstance(error, BrokenPipeError):
            sys.exit(1)
        _fail(f"{error.filename or 'cannot go on'}: {error.strerror or error}", 1)


def _fail(message: str, status: int) -> NoReturn:
    print_problem(message)
    sys.exit(status)
