"""Adds tests to real Python projects, as their maintainers would, and runs each project's whole suite before and after.

For each module it sets the assessor's pass count against pytest's, and counts the surviving mutants that the new tests
kill. The projects stay in FOLDER with their new tests, and what is done there is not done again. It runs them with no
sandbox.
"""

import argparse
import ast
import json
import os
import random
import re
import subprocess
import sys
import tarfile
from pathlib import Path

from common import CODETRIAL, Row, rows

from codetrial.unittests.generate.draft import is_generated

PROJECTS = {
    "python-dotenv==1.2.5": ("src/dotenv/variables.py", "src/dotenv/parser.py"),
    "pathspec==1.1.1": ("pathspec/pattern.py", "pathspec/gitignore.py"),
    "sqlparse==0.6.1": ("sqlparse/utils.py", "sqlparse/filters/tokens.py"),
    "webcolors==26.12.1": ("src/webcolors/_normalization.py", "src/webcolors/_html5.py"),
    "rfc3986==2.0.0": ("src/rfc3986/normalizers.py", "src/rfc3986/builder.py"),
}
NEEDED = "pytest", "click"


def prepared(folder: Path, requirement: str) -> Path:
    """The project's sources, with a virtual environment beside them."""
    name = requirement.partition("=")[0]
    if not (folder / "env").exists():
        subprocess.run([sys.executable, "-m", "venv", folder / "env"], check=True)
        subprocess.run([folder / "env/bin/pip", "install", "--quiet", *NEEDED], check=True)
    if not (home := folder / name).exists():
        flags = "--quiet", "--no-deps", "--no-binary", name, "--dest", home
        subprocess.run([sys.executable, "-m", "pip", "download", *flags, requirement], check=True)
    if not any(each.is_dir() for each in home.iterdir()):
        with tarfile.open(next(home.glob("*.tar.gz"))) as archive:
            archive.extractall(home, filter="data")
    return next(each for each in home.iterdir() if each.is_dir())


def plain_pytest(project: Path, python: Path, *paths: str) -> dict[str, int]:
    environment = {**os.environ, "PYTHONPATH": str(project / "src")}
    command = [python, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "--continue-on-collection-errors", *paths]
    said = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True).stdout
    counts = re.findall(r"(\d+) (passed|xpassed|failed|error|skipped)", said.strip().rpartition("\n")[2])
    return {outcome: int(number) for number, outcome in counts}


def ours(project: Path, python: Path, *arguments: str) -> str:
    command = [*CODETRIAL, "tests", *arguments, "--python", python, "--jobs", "1"]
    return subprocess.run(command, cwd=project, stdout=subprocess.PIPE, text=True, check=True).stdout


def measure_module(project: Path, python: Path, module: str, seconds: float) -> Row:
    flags = "--suite", "tests", "--json", "--no-lint", "--no-mutation", "--repeats", "0"
    assessed = json.loads(ours(project, python, "assess", module, *flags))
    files = sorted({test["name"].partition("::")[0] for test in assessed["results"]})
    at_home = plain_pytest(project, python, *files)
    # pytest counts apart a test that passes though it was expected to fail.
    row: Row = {"passed": assessed["passed"], "passed_by_pytest": at_home.get("passed", 0) + at_home.get("xpassed", 0)}
    said = ours(project, python, "generate", module, "--existing", "tests", "--out", "tests", "--seconds", str(seconds))
    killed = re.search(r"and kill ([\d,]+)", said)
    row["survivors"] = int(re.findall(r"and ([\d,]+) mutants? survived", said)[0].replace(",", ""))
    return row | {"killed": int(killed[1].replace(",", "")) if killed else 0, "said": said}


def measure(given: argparse.Namespace) -> None:
    results, python = given.folder / "results.jsonl", given.folder / "env/bin/python"
    done = {row["step"] for row in rows(results)} if results.exists() else set()
    for requirement in (each for each in PROJECTS if given.only in each):
        project = prepared(given.folder, requirement)
        for step in f"{requirement} before", *PROJECTS[requirement], f"{requirement} after":
            if step not in done:
                is_module = step.endswith(".py")
                row = (
                    measure_module(project, python, step, given.seconds) if is_module else plain_pytest(project, python)
                )
                with open(results, "a") as file:
                    file.write(json.dumps({"step": step, **row}) + "\n")


def report(folder: Path, sample: int) -> None:
    found = rows(folder / "results.jsonl")
    for row in found:
        print(row["step"], {name: value for name, value in row.items() if name not in ("step", "said")})
    killed, survivors = (sum(row.get(name, 0) for row in found) for name in ("killed", "survivors"))
    print(f"The new tests kill {killed} of {survivors} survivors.")
    functions = []
    for path in sorted(filter(is_generated, folder.glob("*/*/tests/**/*.py"))):
        lines = path.read_text().split("\n")
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.FunctionDef) and node.name.startswith("test"):
                first = min(each.lineno for each in (node, *node.decorator_list))
                functions.append((path.name, "\n".join(lines[first - 1 : node.end_lineno])))
    print(f"They are {len(functions)} functions.")
    for number, (name, text) in enumerate(random.Random(0).sample(functions, min(sample, len(functions))), 1):
        print(f"\n# {number}: {name}\n{text}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).absolute())
    parser.add_argument("--only", default="", help="take one project")
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--sample", type=int, default=0, help="print so many of the new tests, drawn at random")
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    measure(given)
    report(given.folder, given.sample)


if __name__ == "__main__":
    main()
