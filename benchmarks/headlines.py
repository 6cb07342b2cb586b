"""Runs the benchmarks behind the README's figures, one after another.

The tools that they stand beside are installed into an environment of their own, in FOLDER.
"""

import argparse
import subprocess
import sys
from pathlib import Path

PEERS = "evalplus==0.3.1", "mutmut==3.10.0", "toolz", "cachetools"


def peers_python(folder: Path) -> Path:
    python = folder / "peers/bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder / "peers"], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS], check=True)
    return python


def commands(folder: Path, python: Path) -> dict[str, list[object]]:
    return {
        "quick": ["speed.py", "quick", "--evalplus-python", python],
        "real": ["speed.py", "real", "--evalplus-python", python],
        "agreement": ["agreement.py"],
        "coverage": ["suite_agreement.py", "libraries"],
        "java-coverage": ["java_suites.py", "agreement"],
        "mutants": ["mutation_speed.py", python, "testeval", "toolz.dicttoolz", "cachetools.func"],
        "generating": ["generating.py", "libraries", folder / "libraries.jsonl", "--seeds", 1],
    }


def main() -> None:
    names = list(commands(Path(), Path()))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="FOLDER", type=lambda text: Path(text).absolute())
    parser.add_argument("--only", choices=names, action="append")
    given = parser.parse_args()
    by_name = commands(given.folder, peers_python(given.folder))
    failed = []
    for name in given.only or names:
        script, *arguments = map(str, by_name[name])
        print(f"\n{name}: {script} {' '.join(arguments)}", flush=True)
        if subprocess.run([sys.executable, Path(__file__).with_name(script), *arguments]).returncode:
            failed.append(name)
    sys.exit(f"These failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
