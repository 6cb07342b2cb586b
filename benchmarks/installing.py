"""Installs codetrial outside the clone, from a wheel and from a git URL, and uses each as a new user would.

Each runs the demo, and judges real samples, a contest problem, and a task that needs a library.
"""

import argparse
import functools
import os
import subprocess
import sys
import time
from pathlib import Path

from common import DATA, fresh_folder, write_rows

CLONE = Path(__file__).resolve().parents[1]
SAMPLES = DATA / "gpt-samples-with-verdicts/GPT-4-Reflexion-Human-Python3-0-1.jsonl"
TASKS = DATA / "humanevalplus/v0.1.10/HumanEvalPlus-Mini.jsonl.gz"

WITH_A_LIBRARY = {
    "format": "codetrial-tasks/1",
    "id": "mean",
    "packages": ["pandas==2.2.3"],
    "reference": "def mean(table): return table['x'].mean()",
    "unit_tests": "import pandas\ndef test_mean(): assert mean(pandas.DataFrame({'x': [1, 2]})) == 1.5",
}


def jobs(package: Path) -> dict[str, list[object]]:
    """The contest problem's first accepted solution in Python is judged, and then the library task's reference."""
    solution = min(package.glob("submissions/accepted/*.py")).read_text()
    of_contest = write_rows([{"task_id": package.name, "solution": solution}])
    of_library = write_rows([{"task_id": "mean", "solution": WITH_A_LIBRARY["reference"]}])
    library = write_rows([WITH_A_LIBRARY])
    return {
        "demo": ["demo"],
        "samples": ["judge", SAMPLES, "--tasks", TASKS, "--out", "samples"],
        "contest": ["judge", of_contest, "--tasks", package, "--out", "contest"],
        "library": ["judge", of_library, "--tasks", library, "--out", "library", "--install-packages"],
    }


def run(folder: Path, user: str | None, *command: object) -> str:
    """With a home and a cache of its own, as on a new machine."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment |= {"HOME": str(folder), "CODETRIAL_CACHE": str(folder / "cache")}
    words = list(map(str, command))
    done = subprocess.run(words, cwd=folder, env=environment, user=user, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command}: {done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package", metavar="PACKAGE", type=lambda text: Path(text).absolute(), help="a Kattis package")
    parser.add_argument("pythons", nargs="+", metavar="PYTHON")
    parser.add_argument("--source", choices=("wheel", "git"), action="append", help="by default, both")
    parser.add_argument("--user", help="for root: install and judge as this user")
    given = parser.parse_args()
    run(built := fresh_folder(), None, "git", "clone", CLONE, "clone")
    run(built, None, sys.executable, "-m", "pip", "wheel", "--no-deps", "./clone")
    sources = {"wheel": next(built.glob("*.whl")), "git": f"git+{(built / 'clone').as_uri()}"}
    for python in given.pythons:
        for source in given.source or sources:
            folder, commands = fresh_folder(), jobs(given.package)
            if given.user:
                run(folder, None, "chown", "-R", given.user, folder.parent)
            as_user, started = functools.partial(run, folder, given.user), time.monotonic()
            as_user(python, "-m", "venv", "venv")
            as_user("venv/bin/pip", "install", sources[source])
            print(f"{as_user(python, '--version').strip()}, {source}: {time.monotonic() - started:.0f} s to install")
            for name, words in commands.items():
                started, printed = time.monotonic(), as_user("venv/bin/codetrial", *words)
                scores = [" ".join(line.split()[1:3]) for line in printed.splitlines() if line.startswith("pass@1")]
                outcome = f"pass@1 {scores[0]}" if scores else printed.strip().splitlines()[-1]
                print(f"  {name}: {time.monotonic() - started:.0f} s, {outcome}", flush=True)


if __name__ == "__main__":
    main()
