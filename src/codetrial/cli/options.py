"""Flags that several commands share."""

import functools
import inspect
import math
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from codetrial.core.errors import InputError
from codetrial.core.limits import MIB, Limits

if TYPE_CHECKING:
    from codetrial.api.options import Options
    from codetrial.sandbox import Tier

TASKS_HELP = "A known name (see `codetrial tasks list`), or a path."
MODEL_HELP = "openai:NAME, anthropic:NAME, local:NAME (a GGUF file or a Hugging Face id) or replay:RUN."
DEFAULT_LIMITS = Limits()
DAY = 86_400
MAX_SEED = 2**31 - 1001
"""A thousand trials from it stay within the 32 bits that models and Java take."""


class Sandbox(StrEnum):
    AUTO = "auto"
    NAMESPACES = "namespaces"
    LANDLOCK = "landlock"
    NONE = "none"

    def tier(self) -> "Tier | None":
        from codetrial.sandbox import Tier

        return None if self == Sandbox.AUTO else Tier(self)


def _a_number(given: float | None) -> float | None:
    if given is not None and math.isnan(given):  # With older releases of Typer it passes any bounds.
        raise typer.BadParameter("it must be a number")
    return given


def number(minimum: float, maximum: float | None, meaning: str, metavar: str = "SECONDS") -> Any:
    return typer.Option(min=minimum, max=maximum, metavar=metavar, callback=_a_number, help=meaning)


def whole(minimum: int, maximum: int | None, meaning: str, *names: str, metavar: str = "N") -> Any:
    return typer.Option(*names, min=minimum, max=maximum, metavar=metavar, help=meaning)


RunArgument = Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")]
TasksArgument = Annotated[str, typer.Argument(metavar="TASKS", help=TASKS_HELP)]
TasksOption = Annotated[str, typer.Option("--tasks", metavar="TASKS", help=TASKS_HELP)]
RunOutOption = Annotated[Path, typer.Option(metavar="RUN", help="The run's folder. An unfinished run goes on.")]
OnlyOption = Annotated[str | None, typer.Option(metavar="ID,..", help="Take only these tasks.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the results as JSON.")]
KOption = Annotated[
    str | None,
    typer.Option("--k", "-k", metavar="K,..", help="For pass@k. By default 1, 10 and 100, as samples allow."),
]
AllowUnlikeOption = Annotated[
    bool, typer.Option("--allow-unlike", help="Compare runs whose tasks or limits differ, and say so.")
]
ForceOption = Annotated[
    bool, typer.Option("--force", help="Overwrite even an input, or a file that this command did not write.")
]
ScanOption = Annotated[
    bool | None,
    typer.Option(
        "--scan/--no-scan", help="Look for weaknesses on every task; or on security scenarios, use only the probes."
    ),
]
NoShrinkOption = Annotated[bool, typer.Option("--no-shrink", help="Show each failing input as it is.")]

JobsOption = Annotated[int | None, whole(1, 1024, "Workers. By default, one for each core.")]
SandboxOption = Annotated[
    Sandbox,
    typer.Option(case_sensitive=False, envvar="CODETRIAL_SANDBOX", help="`auto` takes the strongest that confines."),
]
_PYTHON_HELP = "Run Python on this interpreter, with its packages. By default, on codetrial's own"
PythonOption = Annotated[str | None, typer.Option(metavar="PATH", help=f"{_PYTHON_HELP}, with none.")]
PythonWithPackagesOption = Annotated[str | None, typer.Option(metavar="PATH", help=f"{_PYTHON_HELP}.")]
RayOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Spread the work over this Ray cluster: HOST:PORT, or auto.")
]
TimeLimitOption = Annotated[float, number(0.05, DAY, "The least CPU time for a case. It wins over a task's own.")]
TimeFactorOption = Annotated[float, number(0, 1000, "A case gets at least F times the reference's time.", "F")]
CheckersOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Lay this file's checkers over the tasks with their ids.")
]
PublishedRuleOption = Annotated[
    bool, typer.Option("--published-rule", help="Where several answers are right, accept only the recorded one.")
]

BaseUrlOption = Annotated[
    str | None, typer.Option(metavar="URL", help="Of vLLM, Ollama or the like, such as http://localhost:8000/v1.")
]
TemperatureOption = Annotated[float | None, number(0, 2, "By default, the model's own.", "T")]
MaxTokensOption = Annotated[
    int | None, whole(1, 2**24, "For a reply, with its reasoning. By default, the model's own.")
]
PromptsOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Your own templates and hints, as TOML.")]

SubjectsArgument = Annotated[
    list[str],
    typer.Argument(
        metavar="SUBJECT..",
        help="PLACE or PLACE#NAME. A place is a .py or .java file, a package, a Maven or Gradle project, a jar, "
        "GROUP:ARTIFACT:VERSION, a file of TestEval or HumanEvalPack, `standard` or `bugs`.",
    ),
]
SinceOption = Annotated[
    str | None, typer.Option(metavar="REF", help="Take only the lines that have changed since this Git revision.")
]
ClasspathOption = Annotated[
    list[str] | None,
    typer.Option(metavar="PATH", help="For Java: jars and folders, or @FILE, in place of the build's dependencies."),
]
FixedOption = Annotated[
    str | None,
    typer.Option(metavar="SUBJECT", help="The mended version, for the tests. SUBJECT is then the buggy one."),
]
NoMutationOption = Annotated[bool, typer.Option("--no-mutation", help="Assess without mutation analysis.")]
SuiteMemoryOption = Annotated[int, whole(256, MIB, "For a suite.", metavar="MIB")]


def _running(
    context: typer.Context,
    jobs: JobsOption = None,
    no_sanitize: Annotated[bool, typer.Option("--no-sanitize", help="Build C and C++ without sanitizers.")] = False,
    python: PythonOption = None,
    install_packages: Annotated[
        bool, typer.Option("--install-packages", help="Install the packages that the task file names.")
    ] = False,
    sandbox: SandboxOption = Sandbox.AUTO,
    time_limit: TimeLimitOption = DEFAULT_LIMITS.case_seconds,
    time_factor: TimeFactorOption = DEFAULT_LIMITS.reference_factor,
    sample_time_limit: Annotated[
        float, number(0.05, DAY, "The least CPU time for all of a sample's cases.")
    ] = DEFAULT_LIMITS.sample_seconds,
    memory_limit: Annotated[int, whole(64, MIB, "For a sample.", metavar="MIB")] = DEFAULT_LIMITS.memory_bytes // MIB,
    output_limit: Annotated[int, whole(1, 1024, "For a sample.", metavar="MIB")] = DEFAULT_LIMITS.output_bytes // MIB,
    checkers: CheckersOption = None,
    published_rule: PublishedRuleOption = False,
) -> "Options":
    from codetrial.api.options import Options

    limits = Limits(
        time_limit,
        time_factor,
        sample_time_limit,
        memory_limit * MIB,
        output_limit * MIB,
        overrides_task_time=was_given(context, "time_limit"),
        overrides_task_memory=was_given(context, "memory_limit"),
    )
    return Options(
        sanitize=not no_sanitize,
        jobs=jobs,
        sandbox=sandbox.tier(),
        python=python,
        limits=limits,
        checkers=checkers,
        published_rule=published_rule,
        install_packages=install_packages,
    )


def was_given(context: typer.Context, parameter: str) -> bool:
    source = context.get_parameter_source(parameter)
    return source is not None and source.name != "DEFAULT"


def runs_programs(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the flags for workers, sandbox and limits, which it gets as its parameter `options`."""
    shared = inspect.signature(_running).parameters
    own = [each for each in inspect.signature(command).parameters.values() if each.name != "options"]

    @functools.wraps(command)
    def with_options(**given: Any) -> None:
        command(options=_running(**{name: given.pop(name) for name in shared}), **given)

    parameters = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in (*own, *shared.values())]
    with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_options


def require_model(model: str | None, **flags: object) -> None:
    for name, given in flags.items():
        if given is not None and not model:
            raise InputError(f"--{name.replace('_', '-')} needs --model")


def split_list(text: str | None) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, (text or "").split(","))))


def parse_ks(text: str | None) -> list[int]:
    words = split_list(text)
    if not all(word.isdecimal() and len(word) < 10 and int(word) > 0 for word in words):
        raise InputError(f"--k {text}: give whole numbers above zero, like 1,10")
    return sorted(set(map(int, words)))
