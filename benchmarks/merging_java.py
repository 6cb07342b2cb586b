"""Adds tests to classes of real Java projects, and counts the mutants of PIT that only the new tests kill.

Each CLASS is a source file under a project's src/main/java, and its new tests go into that module's src/test/java. What
RESULTS already has is not done again. Afterwards, run the project's own build to see that it stays green.
"""

import argparse
import json
import random
import re
import subprocess
from pathlib import Path

from common import CODETRIAL, Row, rows


def tests_folder(source: Path) -> Path:
    return Path(str(source).partition("/src/main/java/")[0], "src/test/java")


def measure(source: Path, seconds: float) -> Row:
    tests = tests_folder(source)
    before = set(tests.rglob("*.java"))
    command = [*CODETRIAL, "tests", "generate", source, "--existing", tests, "--out", tests, "--seconds", str(seconds)]
    said = subprocess.run([*command, "--jobs", "1"], stdout=subprocess.PIPE, text=True, check=True).stdout
    survivors, killed = re.search(r"and (\d+) mutants? survived", said), re.search(r"and kill (\d+)", said)
    return {
        "class": str(source),
        "survivors": int(survivors[1]) if survivors else 0,
        "killed": int(killed[1]) if killed else 0,
        "said": said,
        "suites": [path.read_text() for path in set(tests.rglob("*.java")) - before],
    }


def report(found: list[Row], sample: int) -> None:
    for row in found:
        print(f"{Path(row['class']).stem}: {row['killed']} of {row['survivors']}")
    killed, survivors = (sum(row[name] for row in found) for name in ("killed", "survivors"))
    suites = (suite for row in found for suite in row["suites"])
    methods = [each for suite in suites for each in re.split(r"\n(?=    @(?:Test|ParameterizedTest)\b)", suite)[1:]]
    print(f"The new tests are {len(methods)} methods, and kill {killed} of {survivors} survivors.")
    for number, method in enumerate(random.Random(0).sample(methods, min(sample, len(methods))), 1):
        print(f"// {number}\n{method}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", metavar="RESULTS", type=Path)
    parser.add_argument("classes", metavar="CLASS", nargs="*", type=lambda text: Path(text).absolute())
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--sample", type=int, default=0, help="print so many of the new tests, drawn at random")
    given = parser.parse_args()
    done = {row["class"] for row in rows(given.results)} if given.results.exists() else set()
    for source in (each for each in given.classes if str(each) not in done):
        row = measure(source, given.seconds)
        with open(given.results, "a") as file:
            file.write(json.dumps(row) + "\n")
    report(rows(given.results), given.sample)


if __name__ == "__main__":
    main()
