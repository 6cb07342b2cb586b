"""How many of a package's wrong solutions `augment` rejects, from only its samples, its validators and one solution.

    python benchmarks/strengthening_contests.py even|odd FOLDER.. [--only ID,ID] [--budget SECONDS] [--given N]

The packages are numbered from 1 in the order of their names. The time limit is derived from that one solution.
The times are CPU times, so on a busy machine they still hold, given a budget that is not used up.
"""

import argparse
import resource
import statistics
from collections import Counter

from common import CODETRIAL, fresh_folder, judge, timed, write_rows
from msgspec.structs import replace

from codetrial.core.contest import ContestOracle, Label, Solution
from codetrial.core.task import Origin, Task
from codetrial.tasks import load_tasks
from codetrial.tasks.writer import write_tasks


def weakened(task: Task, count: int) -> tuple[Task, list[Solution]]:
    """The task as the generator sees it, and the solutions that it does not see."""
    oracle = task.oracle
    assert isinstance(oracle, ContestOracle)
    accepted = [each for each in oracle.solutions if each.label == Label.ACCEPTED]
    given = tuple(sorted(accepted, key=lambda each: each.program != oracle.reference)[:count])
    samples = tuple(case for case in oracle.cases if case.origin == Origin.EXAMPLE)
    others = [each for each in oracle.solutions if each not in given]
    return replace(task, oracle=replace(oracle, cases=samples, solutions=given)), others


def cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", choices=["even", "odd"])
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--only", default="")
    parser.add_argument("--budget", default="120")
    parser.add_argument("--given", type=int, default=1, help="the accepted solutions that the generator sees")
    arguments = parser.parse_args()
    tasks = sorted((task for folder in arguments.folders for task in load_tasks(folder)), key=lambda task: task.id)
    totals: Counter[str] = Counter()
    seconds, peak = [], 0
    for task in tasks[1::2] if arguments.half == "even" else tasks[::2]:
        if arguments.only and task.id not in arguments.only.split(","):
            continue
        weak, others = weakened(task, arguments.given)
        if not weak.oracle.cases:
            print(f"{task.id} is left out: it has no sample cases", flush=True)
            continue
        folder = fresh_folder()
        write_tasks([weak], folder / "weak.jsonl")
        started = cpu_seconds()
        command = [*CODETRIAL, "augment", str(folder / "weak.jsonl"), "--out", str(folder / "strong.jsonl")]
        peak = max(peak, timed([*command, "--jobs", "1", "--budget", arguments.budget], with_boxes=True)[1])
        seconds.append(cpu_seconds() - started)
        added = len(load_tasks(str(folder / "strong.jsonl"))[task.id].oracle.cases) - len(weak.oracle.cases)
        samples = [
            {"task_id": task.id, "language": each.program.language, "solution": each.program.source} for each in others
        ]
        rows = judge(write_rows(samples), folder / "strong.jsonl", "--no-shrink", "--jobs", "1").rows()
        misjudged = []
        for solution, row in zip(others, rows, strict=True):
            if row["base_verdict"] == "accepted":
                kind = "right" if solution.label == Label.ACCEPTED else "wrong"
                as_labelled = (row["verdict"] == "accepted") == (kind == "right")
                totals[kind] += 1
                totals[f"{kind} as labelled"] += as_labelled
                if not as_labelled:
                    misjudged.append(f"{solution.name} gets {row['verdict']}")
        print(f"{task.id}: {added} cases in {seconds[-1]:.0f} s; {dict(totals)} so far; {misjudged}", flush=True)
    print(f"Rejected: {totals['wrong as labelled']} of the {totals['wrong']} wrong or slow that pass the samples")
    print(f"Accepted: {totals['right as labelled']} of the {totals['right']} other right ones that pass the samples")
    print(f"{len(seconds)} problems, {statistics.median(seconds):.0f} s at the median, at most {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
