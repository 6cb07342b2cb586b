"""Time per sample, on one worker, beside compiling and running each one plainly with the same flags.

codetrial runs all of HumanEval+'s cases, and its time includes the command's start-up. The plain way runs the
published test, which has only the base cases. Usage: languages.py [LANGUAGE].. [--memory [--jobs=N]]

Plain Rust is `rustc` with no flags, which does not optimise. Plain Go is `go test` with a warm cache and no `vet`.
 Plain TypeScript is the pinned `tsc`, with no types of Node.js to load.
"""

import functools
import itertools
import json
import os
import resource
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy
from common import DATA, HUMANEVAL_PLUS, fresh_folder, judge, judge_command, lasting_megabytes, rows, write_rows
from speed import SLOW_TASKS

from codetrial.core import folders
from codetrial.core.limits import Limits
from codetrial.core.task import Task
from codetrial.judge.pipeline import extract_program
from codetrial.languages.go.source import GoFile, Import
from codetrial.languages.java import flags as java
from codetrial.languages.javascript import node as javascript
from codetrial.languages.language import BuildOptions
from codetrial.languages.registry import language
from codetrial.languages.typescript.packages import TYPESCRIPT
from codetrial.tasks import load_tasks

SAMPLES = {"c": 160, "cpp": 24, "java": 160, "javascript": 400, "typescript": 160, "go": 120, "rust": 120}
TRIED, PLAIN = 30, 12
ROUNDS = 3
"""The two ways take turns and each gives its median, since a machine's speed drifts."""
MEMORY_SAMPLES = 2000
JOBS = [each for each in sys.argv if each.startswith("--jobs=")]


class Solution(NamedTuple):
    task_id: str
    source: str
    with_test: str


def published(name: str) -> list[Solution]:
    if name == "c":
        entry_points = {task["task_id"]: task["entry_point"] for task in rows(HUMANEVAL_PLUS)}
        tasks = [(f"HumanEval/{task['task_id']}", task) for task in rows(DATA / "humaneval-c/decompile-eval.json")]
        return [
            Solution(key, task["c_func"].replace("func0", entry_points[key]), f"{task['c_func']}\n{task['c_test']}")
            for key, task in tasks
            if task["type"] == "O0" and "*func0" not in task["c_func"].replace(" ", "")
        ]
    if name in ("typescript", "go", "rust"):
        return with_multipl_e_tests(name)
    solutions = []
    for task in rows(DATA / "humanevalpack" / name.replace("javascript", "js") / "humanevalpack.jsonl"):
        source = task["prompt"] + task["canonical_solution"]
        solutions.append(Solution(f"HumanEval/{task['task_id'].split('/')[1]}", source, f"{source}\n{task['test']}"))
    return solutions


def with_multipl_e_tests(name: str) -> list[Solution]:
    """Models' programs, each with a test that needs no library."""
    folder = DATA / "multipl-e"
    if name == "typescript":
        details = json.loads((folder / "qwen2.5-coder-1.5b-humaneval-ts-details.json").read_text())
        tasks = rows(folder / "humaneval-ts.jsonl")
        sources = [details[task["name"]][0][1]["code"].removesuffix(task["tests"]) for task in tasks]
    elif name == "rust":
        tasks = rows(folder / "reflexion-gpt4-humaneval-rs.jsonl")
        sources = [task["solution"] for task in tasks]
    else:
        path = folder / "sandboxfusion-humaneval-go.jsonl"
        tasks = rows(path)
        asked = zip(tasks, load_tasks(str(path)), strict=True)
        sources = [as_test_file(task["gpt_solution"], read) for task, read in asked]
    return [
        Solution(f"HumanEval/{task['name'].split('_')[1]}", source, f"{source}\n{task.get('tests') or task['test']}")
        for task, source in zip(tasks, sources, strict=True)
    ]


def as_test_file(reply: str, task: Task) -> str:
    """The Go program in a reply, with the imports that it and MultiPL-E's test use."""
    file = GoFile.of(extract_program(task, "go", task.spec.prompts["go"], reply, "reply").code or "")
    imports = file.with_imports(file.imports).imports | {Import.of("fmt"), Import.of("testing")}
    return GoFile(file.body, imports).text("main_test.go")


@functools.cache
def tsc() -> Path:
    folder = fresh_folder()
    with tarfile.open(folders.cache() / "npm" / TYPESCRIPT.path) as archive:
        archive.extractall(folder, filter="data")
    return folder / "package" / "lib" / "tsc.js"


def as_samples(name: str, solutions: list[Solution], count: int) -> list[dict[str, str]]:
    copies = zip(range(count), itertools.cycle(solutions))
    return [{"task_id": each.task_id, "language": name, "solution": f"{each.source}\n// {n}\n"} for n, each in copies]


def accepted(name: str) -> list[Solution]:
    """Of an even spread, those that pass every case: a failure would stop early, and flatter us."""
    solutions = [each for each in published(name) if each.task_id not in SLOW_TASKS]
    solutions = solutions[:: max(1, len(solutions) // TRIED)]
    judged = judge(write_rows(as_samples(name, solutions, len(solutions))), HUMANEVAL_PLUS).rows()
    return [each for each, row in zip(solutions, judged, strict=True) if row["verdict"] == "accepted"][:PLAIN]


def plain_commands(name: str) -> tuple[str, list[list[str]]]:
    memory = Limits().memory_bytes
    if name == "java":
        compile_ = ["javac", *java.COMPILER_FLAGS, "Main.java"]
        return "Main.java", [compile_, ["java", *java.runtime_flags(memory), "Main"]]
    if name == "javascript":
        return "main.js", [["node", *javascript.runtime_flags(memory), "main.js"]]
    if name == "typescript":
        return "main.ts", [["node", str(tsc()), "--target", "esnext", "main.ts"], ["node", "main.js"]]
    if name == "go":
        return "main_test.go", [["go", "test", "-c", "-vet=off", "-o", "main", "main_test.go"], ["./main"]]
    if name == "rust":
        return "main.rs", [[str(language(name).find(BuildOptions()).rustc.path), "main.rs"], ["./main"]]
    compiler = language(name).find(BuildOptions()).compiler
    return f"main.{name}", [[str(compiler.path), *compiler.flags, f"main.{name}", "-lm"], ["./a.out"]]


def clocks() -> numpy.ndarray:
    """The time that has passed, and the CPU time of all ended children. Only the second holds on a busy machine."""
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return numpy.array([time.perf_counter(), used.ru_utime + used.ru_stime])


def plain_seconds(name: str, solutions: list[Solution]) -> numpy.ndarray:
    filename, commands = plain_commands(name)
    environment = {"PATH": os.environ["PATH"], "ASAN_OPTIONS": "detect_leaks=0", "HOME": str(Path.home())}
    seconds = []
    # The first is not counted, since it fills the caches.
    for number, solution in enumerate([solutions[0], *solutions]):
        folder = fresh_folder()
        (folder / filename).write_text(f"{solution.with_test}\n// {number}\n")
        started = clocks()
        if not any(
            subprocess.run(each, cwd=folder, env=environment, capture_output=True).returncode for each in commands
        ):
            seconds.append(clocks() - started)
    return numpy.mean(seconds[1:], axis=0)


def compare_speed(name: str, solutions: list[Solution]) -> None:
    samples = as_samples(name, solutions, SAMPLES[name])
    rounds = []
    for _ in range(ROUNDS):
        started = clocks()
        judged = judge(write_rows(samples), HUMANEVAL_PLUS, "--jobs", "1", "--no-cache")
        rounds.append(((clocks() - started) / len(samples), plain_seconds(name, solutions)))
    cases = sum(row["cases_passed"] for row in judged.rows()) / len(samples)
    print(f"{name}: {len(samples)} copies of {len(solutions)} solutions, {cases:.0f} cases each")
    for clock, ours, plain in zip(("time", "CPU"), *numpy.median(rounds, axis=0), strict=True):
        figures = f"codetrial {1000 * ours:.0f} ms, plain {1000 * plain:.0f} ms"
        print(f"  {clock}: {figures}: {plain / ours:.2f} times as fast", flush=True)


def watch_memory(name: str, solutions: list[Solution]) -> None:
    samples = write_rows(as_samples(name, solutions, MEMORY_SAMPLES))
    quarters = lasting_megabytes(judge_command(samples, HUMANEVAL_PLUS, fresh_folder(), *JOBS))
    print(f"{name}: peak MB in each quarter of {MEMORY_SAMPLES} samples:", *map(max, quarters), flush=True)


for chosen in [name for name in SAMPLES if name in sys.argv] or SAMPLES:
    (watch_memory if "--memory" in sys.argv else compare_speed)(chosen, accepted(chosen))
