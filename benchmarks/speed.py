"""codetrial, the real EvalPlus and the bare calls, one after another, with two workers each."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from bare import bare_seconds
from common import HUMANEVAL_PLUS, Row, fresh_folder, gpt_samples, judge, rows, write_rows

WORKERS = 2
SLOW_TASKS = {f"HumanEval/{n}" for n in (15, 24, 25, 32, 36, 59, 83, 94, 96, 100, 116, 130, 139, 145)}


def quick_workload() -> tuple[list[Row], Path]:
    tasks = [task for task in rows(HUMANEVAL_PLUS) if task["task_id"] not in SLOW_TASKS]
    samples = [
        {
            "task_id": task["task_id"],
            "solution": f"{task['prompt']}{task['canonical_solution']}\ncopy_number = {copy}\n",
        }
        for task in tasks
        for copy in range(10)
    ]
    return samples, write_rows(tasks)


def real_workload() -> tuple[list[Row], Path]:
    return gpt_samples(), HUMANEVAL_PLUS


def evalplus(python: Path, samples: list[Row], tasks: Path) -> tuple[float, str]:
    """Its limits are ours: 1 s or four times the reference's for a case, 60 s in all, and 4 GiB."""
    path = write_rows(samples)
    command = [python, "-m", "evalplus.evaluate", "--dataset", "humaneval", "--samples", path, "--parallel", WORKERS]
    command += ["--min-time-limit", 1, "--gt-time-limit-factor", 4]
    environment = {**os.environ, "HUMANEVAL_OVERRIDE_PATH": str(tasks)}
    started = time.perf_counter()
    done = subprocess.run(list(map(str, command)), env=environment, cwd=fresh_folder(), capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr[-2000:])
    scores = [line.split()[-1] for line in done.stdout.splitlines() if "pass@1:" in line]
    return time.perf_counter() - started, scores[-1][:5]


def one_round(samples: list[Row], tasks: Path, flags: tuple[str, ...], evalplus_python: Path | None) -> list[float]:
    """The seconds of codetrial, of the bare calls and, if it is given, of EvalPlus."""
    ours = judge(write_rows(samples), tasks, *flags)
    judged = ours.rows()
    accepted = sum(row["verdict"] == "accepted" for row in judged) / len(judged)
    print(f"codetrial  {ours.seconds:7.2f} s   pass@1 {accepted:.3f}   host {ours.host_bytes / 1e6:.0f} MB", flush=True)
    bare = bare_seconds(judged, tasks, WORKERS)
    print(f"bare calls {bare:7.2f} s", flush=True)
    if not evalplus_python:
        return [ours.seconds, bare]
    theirs, score = evalplus(evalplus_python, samples, tasks)
    print(f"EvalPlus   {theirs:7.2f} s   pass@1 {score}", flush=True)
    return [ours.seconds, bare, theirs]


def main() -> None:
    workloads = {"quick": quick_workload, "real": real_workload}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=workloads)
    parser.add_argument("--evalplus-python", type=Path, help="an interpreter that has evalplus==0.3.1")
    parser.add_argument("--sandbox", default="auto")
    parser.add_argument("--rounds", type=int, default=3, help="a machine's speed drifts, so the tools take turns")
    arguments = parser.parse_args()
    samples, tasks = workloads[arguments.workload]()
    flags = "--jobs", str(WORKERS), "--no-cache", "--sandbox", arguments.sandbox

    # An empty sample of each task makes both tools cache their references' answers.
    warm_up = [{"task_id": task["task_id"], "solution": "pass"} for task in rows(tasks)]
    judge(write_rows(warm_up), tasks, *flags)
    python = arguments.evalplus_python and arguments.evalplus_python.absolute()
    if python:
        evalplus(python, warm_up, tasks)
    print(f"{len(samples)} samples", flush=True)
    rounds = [one_round(samples, tasks, flags, python) for _ in range(arguments.rounds)]
    ours, bare, *theirs = map(statistics.median, zip(*rounds, strict=True))
    print(f"Medians: codetrial takes {ours:.2f} s, which is {ours / bare:.2f} times the bare calls' {bare:.2f} s")
    for seconds in theirs:
        print(f"and {seconds / ours:.1f} times as fast as EvalPlus's {seconds:.2f} s")


if __name__ == "__main__":
    main()
