"""One suite for one subject, by any method. Whatever wrote it, it is validated in the same way."""

import importlib
import time

from msgspec.structs import replace

from codetrial.core.errors import InputError
from codetrial.core.suites import Subject, Suite
from codetrial.core.text import count
from codetrial.execution.suite_config import SuiteConfig
from codetrial.unittests.assess.engine import Engine
from codetrial.unittests.assess.scope import Scope, StepProgress, reaching, unheard
from codetrial.unittests.generate.draft import Draft, GenerationRequest, Method, file_name
from codetrial.unittests.generate.gaps import Gaps
from codetrial.unittests.generate.llm.author import Ask, ModelAuthor
from codetrial.unittests.generate.llm.hybrid import hybrid
from codetrial.unittests.generate.project_tests import ProjectTests
from codetrial.unittests.generate.python.style import PytestStyle, tidied
from codetrial.unittests.generate.search import search
from codetrial.unittests.generate.validation import ValidatedSuite, failures, validated

RULES = 5
"""Raise this with any change that can alter a draft, so that stored ones are not reused."""

_TOOLS = {Method.PYNGUIN: "python", Method.EVOSUITE: "java"}
_SMALLEST_SUITES = {"python": "def test(): pass", "java": "class Trial { @org.junit.jupiter.api.Test void run() {} }"}
_SHARE_OF_SEARCH = {"python": 0.85, "java": 0.8}
"""Of the budget. The rest is for the runs of the finished suite."""


def check(subject: Subject, by: Method) -> None:
    if _TOOLS.get(by, subject.language) != subject.language:
        raise InputError(f"{subject.place}: --by {by} writes tests only for {_TOOLS[by].title()}")


def generate(
    engine: Engine,
    subject: Subject,
    config: SuiteConfig,
    request: GenerationRequest,
    ask: Ask | None,
    recorded: Suite | None,
    home: ProjectTests | None = None,
    progress: StepProgress = unheard,
) -> Draft:
    """`home` has the project's own tests, and the place that the suite will have among them."""
    started = time.monotonic()
    author = ModelAuthor(engine, subject, request, ask, recorded)
    # Before a model is paid, this also finds out whether the subject loads.
    home, notes = _usable(engine, subject, home or ProjectTests(subject.language))
    gaps = None
    if request.only_gaps or request.lines is not None:
        home = home.with_suite(reaching(engine, subject, home.suite))
        lines = None if request.lines is None else frozenset(request.lines)
        gaps = Gaps(
            engine, subject, home if request.only_gaps else home.without(home.own), Scope(lines, None, progress)
        )
        notes.append(str(gaps))
    if gaps is not None and not gaps:
        draft = Draft(files={})
    elif request.by in _TOOLS:
        draft = _by_tool(subject, config, request)
    else:
        request = replace(request, seconds=request.seconds * _SHARE_OF_SEARCH[subject.language])
        progress("Writing tests", 0, None)
        draft = _draft(engine, subject, config, request, author, home, gaps)
    progress("Checking the tests", 0, None)
    suite_result = validated(engine, subject, draft.files, home)
    files, coverage = suite_result.files, suite_result.coverage
    if subject.language == "python" and (request.by not in _TOOLS or suite_result.cut or suite_result.unsafe):
        files = {name: tidied(text, PytestStyle.of(home.texts)) for name, text in files.items()}
    notes += [*dict.fromkeys(author.notes), *draft.notes, *_left_out(suite_result)]
    if gaps is not None:
        coverage, gain = gaps.closed_by(files) if files else (gaps.coverage, None)
        files = files if gain else {}
        notes.append(gain or ("No test was found that adds to them." if gaps else "There is nothing to add."))
    return replace(
        draft,
        files=files,
        tests=suite_result.tests if files else 0,
        coverage=coverage,
        notes=tuple(notes),
        seconds=time.monotonic() - started - author.waited,
        tokens=author.tokens,
    )


def _usable(engine: Engine, subject: Subject, home: ProjectTests) -> tuple[ProjectTests, list[str]]:
    """A project's conftest.py may need what a box lacks, such as a database, and then no test would pass under it."""
    smallest = home.placed({file_name(subject): _SMALLEST_SUITES[subject.language]})
    results = engine.run(subject, home.alone(smallest)).tests
    if subject.language != "python" or not home.suite.files or not failures(results):
        return home, []
    cause = next(test.message for test in results if test.name in failures(results)).partition("\n")[0]
    note = f"The project's own fixtures and tests were left aside, since no test passes under them here ({cause})."
    return home.with_settings_alone(), [note]


def _left_out(suite_result: ValidatedSuite) -> list[str]:
    reasons = {
        "not passing every time": suite_result.cut,
        "being skipped or reaching beyond their own folder": suite_result.unsafe,
        "sharing state with the project's own tests": suite_result.clashing,
    }
    return [f"Left out, for {reason}: {count(number, 'test')}." for reason, number in reasons.items() if number]


def _by_tool(subject: Subject, config: SuiteConfig, request: GenerationRequest) -> Draft:
    tool = importlib.import_module(f"codetrial.unittests.generate.{_TOOLS[request.by]}.{request.by}")
    draft: Draft = tool.generate(subject, config, request)
    return replace(draft, as_written=draft.as_written or draft.files)


def _draft(
    engine: Engine,
    subject: Subject,
    config: SuiteConfig,
    request: GenerationRequest,
    author: ModelAuthor,
    home: ProjectTests,
    gaps: Gaps | None,
) -> Draft:
    if not request.by.asks:
        return search(subject, config, request, own_tests=home.texts, gaps=gaps)
    if request.by == Method.HYBRID:
        return hybrid(engine, subject, config, request, author)
    author.first_tests()
    files = author.files(first_part=1)
    doubts = author.doubts(files, engine.run(subject, Suite(files)).tests)
    return Draft(files=files, as_written=author.as_written() or files, doubts=doubts)
