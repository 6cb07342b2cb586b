"""Generates pytest suites by several methods in turn, and sets them side by side.

Each result is added to the file RESULTS as it comes, with the suite itself, and what is there is not done again.
Coverage is of branches, by coverage.py, on the files that were written.
"""

import argparse
import contextlib
import functools
import json
import os
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

import psutil
from common import DATA, Row, fresh_folder, rows

from codetrial.api import assessment
from codetrial.core.chat import Request, Sampling
from codetrial.core.suites import Subject, Suite, UnitTestOutcome
from codetrial.execution.suite_config import SuiteConfig
from codetrial.models import ModelChoice, connect
from codetrial.stats.effects import vargha_delaney
from codetrial.unittests.assess.engine import Engine, engine_for
from codetrial.unittests.generate.draft import GenerationRequest, Method
from codetrial.unittests.generate.generator import generate
from codetrial.unittests.generate.llm.author import Ask

PROGRAMS = DATA / "testeval/leetcode-py.jsonl"
LLAMA = DATA / "testeval-llm-tests/totalcov_llama3_format.jsonl"
LIBRARIES = [
    "blinker.base",
    "charset_normalizer.utils",
    "flask.config",
    "httpx2._urlparse",
    "idna.core",
    "itsdangerous.signer",
    "jsonschema._utils",
    "msgpack.ext",
    "prometheus_client.parser",
    "werkzeug.datastructures.range",
]
"""From the development environment. Pynguin imports none of these libraries itself."""
METHODS = {"testeval": "search,pynguin", "libraries": "search,pynguin"}
METHODS |= {"hybrid": "hybrid,union", "model": "model,hybrid"}
OURS_FIRST = ["hybrid", "search", "union", "model", "random", "pynguin"]


@functools.cache
def config() -> SuiteConfig:
    return SuiteConfig(assessment.choose_tier(None), test_seconds=2)


def cpu_seconds() -> float:
    """Of this process and all below it, ended or not."""
    total = 0.0
    for process in psutil.Process(), *psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def trial(
    engine: Engine, subject: Subject, method: str, request: GenerationRequest, recorded: Suite | None, ask: Ask | None
) -> Row:
    before = cpu_seconds()
    draft = generate(engine, subject, config(), request, ask, recorded if request.by.asks else None)
    row: Row = {"seconds": draft.seconds, "cpu_seconds": cpu_seconds() - before, "load": os.getloadavg()[0]}
    row |= {"tests": draft.tests, "doubts": len(draft.doubts), "notes": draft.notes, "files": draft.files}
    files = draft.as_written or draft.files  # Pynguin and a model are credited with their failing tests too.
    if method == "model":
        files = row["as_written"] = engine.autofix(subject, Suite(files))[0].files
    if method == "union" and recorded:
        mended = engine.autofix(subject, engine.extract(subject, recorded))[0]
        files = files | {"test_recorded.py": "\n".join(mended.files.values())}
    run = engine.run(subject, Suite(files), cover=True)
    row["outcomes"] = Counter(test.outcome for test in run.tests)
    for name, coverage in ("all", run.coverage), ("passing", run.passing_coverage):
        row[name] = coverage.lines.share if coverage.branches.share is None else coverage.branches.share
    if recorded:
        passing = [test.name for test in run.tests if test.outcome == UnitTestOutcome.PASSED]
        row |= {"mutation": engine.mutate(subject, Suite(files), passing).detected.share, "tests": len(passing)}
    return row


def measure(given: argparse.Namespace) -> None:
    programs = [f"{PROGRAMS}#{row['task_num']}" for row in rows(PROGRAMS) if row["task_num"] % 2 == given.tuning]
    names = LIBRARIES if given.study == "libraries" else programs
    targets = assessment.find_subjects(names[:: given.every], config())
    entries = assessment.find_entries(targets, [str(LLAMA)]) if given.study == "hybrid" else []
    recorded = {entry.subject: entry.suite for entry in entries}
    done = {(row["subject"], row["method"], row["seed"]) for row in results(given)}
    with contextlib.ExitStack() as stack:
        engine = stack.enter_context(contextlib.closing(engine_for("python", config())))
        sampling = Sampling(temperature=0, max_tokens=given.max_tokens)
        model = given.model and stack.enter_context(connect(ModelChoice(given.model, None, sampling)))
        ask = model and functools.cache(lambda messages: model.ask(Request(messages)))
        for seed in range(given.seeds):
            for subject in (target.subject for target in targets):
                for method in (given.methods or METHODS[given.study]).split(","):
                    if (subject.name, method, seed) not in done:
                        request = GenerationRequest(
                            by=Method(method.replace("union", "search")), seconds=given.seconds, seed=seed
                        )
                        row = {"study": given.study, "subject": subject.name, "method": method, "seed": seed}
                        row |= {"budget": given.seconds, "model": given.model, "path": subject.path[0]}
                        row |= trial(engine, subject, method, request, recorded.get(subject), ask)
                        with open(given.results, "a") as file:
                            file.write(json.dumps(row) + "\n")
                        print(subject.name, method, seed, f"{row['all']:.1%}", file=sys.stderr)


def results(given: argparse.Namespace) -> list[Row]:
    found = rows(given.results) if given.results.exists() else []
    return [
        row
        for row in found
        if (row["study"], row["budget"], row.get("model")) == (given.study, given.seconds, given.model)
    ]


def report(found: list[Row]) -> None:
    """Only of the trials that every method has."""
    trials = defaultdict(dict)
    for row in found:
        trials[row["subject"], row["seed"]][row["method"]] = row
    methods = sorted({row["method"] for row in found}, key=OURS_FIRST.index)
    whole = [each for each in trials.values() if len(each) == len(methods)]
    print(f"{len(whole)} trials on {len({each[methods[0]]['subject'] for each in whole})} subjects")
    fields = [field for field in ("all", "passing", "mutation") if field in found[0]]
    for method in methods:
        shares = [f"{field} {fmean(each[method][field] for each in whole):.1%}" for field in fields]
        others = "tests", "doubts", "seconds", "cpu_seconds", "load"
        means = [f"{field} {fmean(each[method][field] for each in whole):.1f}" for field in others]
        longest, empty = (
            max(each[method]["seconds"] for each in whole),
            sum(not each[method]["files"] for each in whole),
        )
        print(f"{method}: {', '.join(shares + means)}, longest {longest:.1f} s, no suite {empty}")
    for method in methods[1:]:
        for field in fields:
            ours, theirs = ([each[name][field] for each in whole] for name in (methods[0], method))
            ahead, behind = (sum(map(compare, ours, theirs)) for compare in (float.__gt__, float.__lt__))
            effect = vargha_delaney(ours, theirs).value
            print(f"{methods[0]} against {method}, {field}: A12 {effect:.2f}, ahead {ahead}, behind {behind}")
    for subject in dict.fromkeys(row["subject"] for row in found if row["study"] != "testeval"):
        own = [each for each in whole if each[methods[0]]["subject"] == subject]
        print(" ", subject, *(f"{name} {fmean(each[name]['all'] for each in own):.1%}" for name in methods if own))


def run_plainly(found: list[Row]) -> None:
    """Our suites, three times under pytest itself. This runs the public programs with no sandbox."""
    folder, ours = fresh_folder(), [row for row in found if row["method"] != "pynguin"]
    for number, row in enumerate(ours):
        for name, text in row["files"].items():
            (folder / f"test_{number}_{name}").write_text(text)
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join({row["path"] for row in ours})}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--assert=plain"]
    for _ in range(3):
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        print(f"{len(ours)} suites:", *done.stdout.strip().splitlines()[-10 if done.returncode else -1 :], sep="\n  ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=METHODS)
    parser.add_argument("results", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take only every so-manyth subject")
    parser.add_argument("--tuning", action="store_true", help="take TestEval's odd-numbered programs")
    parser.add_argument("--seeds", type=int, default=3, help="0 to report on what is there")
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--methods", help="such as search,random,pynguin")
    parser.add_argument("--model", help="SERVICE:NAME, for the studies of a model")
    parser.add_argument("--max-tokens", type=int, default=600)
    parser.add_argument("--pytest", action="store_true", help="also run the suites under plain pytest")
    given = parser.parse_args()
    if given.seeds and given.study == "model" and not given.model:
        parser.error("this study needs --model")
    if given.seeds:
        measure(given)
    report(found := results(given))
    if given.pytest:
        run_plainly(found)


if __name__ == "__main__":
    main()
