"""A million samples in one run, while workers, their sandboxes and the command itself are killed at random.

Each sample is written to get a known verdict. Afterwards every one must be in the run once, with that verdict.
"""

import argparse
import contextlib
import json
import random
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import psutil
from common import CODETRIAL, Row, fresh_folder, judge_command, peak_bytes, write_rows

TASKS = 100
BODIES = [
    *[("accepted", "return n + {task}")] * 5,
    *[("wrong_answer", "return n - 1")] * 2,
    ("runtime_error", "return n // 0"),
    ("runtime_error", "raise SystemExit"),
    ("compile_error", "return n +"),
]
WORKER_KILLS_PER_COMMAND_KILL = 15


def task_rows() -> Iterator[Row]:
    for number in range(TASKS):
        cases = [f"f({n}) == {n + number}" for n in range(3)]
        yield {"format": "codetrial-tasks/1", "id": f"add/{number}", "signature": "f(n: int) -> int", "base": cases}


def sample(position: int, distinct: int) -> tuple[Row, str]:
    """The sample at that place in the file, and the verdict that it must get."""
    program = position % distinct
    task, (verdict, body) = program % TASKS, BODIES[program // TASKS % len(BODIES)]
    source = f"program = {program}\ndef f(n):\n    {body.format(task=task)}\n"
    return {"task_id": f"add/{task}", "solution": source}, verdict


def query(run: Path, text: str) -> int:
    """0 while the run cannot be read yet."""
    address = f"{(run / 'run.sqlite').as_uri()}?mode=ro"
    with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(address, uri=True)) as database:
        return database.execute(text).fetchone()[0] or 0
    return 0


def judge_with_kills(command: list[str], run: Path, distinct: int, command_kills: int) -> None:
    """Each kill comes when a random number of verdicts has been recorded."""
    rng = random.Random(0)
    victims = ["command"] * command_kills + ["worker", "sandbox"] * (WORKER_KILLS_PER_COMMAND_KILL * command_kills // 2)
    plan = sorted((rng.randrange(1, distinct * 9 // 10), victim) for victim in victims)
    killed: Counter[str] = Counter()
    status, peak, judged_before = None, 0, 0
    while status is None or status < 0:
        with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None:
                time.sleep(0.5)
                with contextlib.suppress(psutil.Error, OSError):
                    peak = max(peak, peak_bytes(process.pid))
                    judged = query(run, "SELECT max(rowid) FROM judgements")
                    if plan and judged >= plan[0][0] and judged > judged_before:
                        victim = plan[0][1]
                        rng.choice(candidates(process, victim)).kill()
                        killed[victim] += 1
                        judged_before = judged
                        del plan[0]
        status = process.returncode
    print(f"Killed: {dict(killed)}. The last command ended with status {status}; the peak was {peak / 1e6:.0f} MB.")


def candidates(command: psutil.Process, victim: str) -> list[psutil.Process]:
    if victim == "command":
        return [command]
    workers = [each for each in command.children() if "subprocess_worker" in " ".join(each.cmdline())]
    found = workers if victim == "worker" else [box for worker in workers for box in worker.children()]
    if not found:
        raise psutil.NoSuchProcess(0)
    return found


def check(run: Path, count: int, distinct: int) -> bool:
    wrong = rows = 0
    with subprocess.Popen([*CODETRIAL, "export", str(run)], stdout=subprocess.PIPE) as exporting:
        for position, line in enumerate(exporting.stdout):
            row, (given, verdict) = json.loads(line), sample(position, distinct)
            wrong += (row["task_id"], row["code"], row["verdict"]) != (given["task_id"], given["solution"], verdict)
            rows += 1
    stored = {table: query(run, f"SELECT count(*) FROM {table}") for table in ("samples", "judgements", "setbacks")}
    print(f"{rows:,} rows are exported, of which {wrong:,} are not as expected. The run holds {stored}.")
    return not wrong and rows == stored["samples"] == count and stored["judgements"] == distinct


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=1_000_000)
    parser.add_argument("--distinct", type=int, help="so many programs, which then repeat; by default all differ")
    parser.add_argument("--command-kills", type=int, default=4)
    given = parser.parse_args()
    distinct, run, started = given.distinct or given.samples, fresh_folder(), time.monotonic()
    samples = write_rows(sample(position, distinct)[0] for position in range(given.samples))
    command = judge_command(samples, write_rows(task_rows()), run, "--no-extract", "--no-shrink", "--jobs", "2")
    judge_with_kills(command, run, distinct, given.command_kills)
    print(f"{given.samples:,} samples, of {distinct:,} distinct programs, in {time.monotonic() - started:.0f} s")
    sys.exit(not check(run, given.samples, distinct))


if __name__ == "__main__":
    main()
