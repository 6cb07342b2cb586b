"""`codetrial serve` on loopback: its latency when idle, its throughput beside the command line's, and a long storm."""

import argparse
import asyncio
import contextlib
import itertools
import json
import os
import re
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from random import Random

import psutil
from common import CODETRIAL, Row, judge, rows, write_rows
from speed import WORKERS, quick_workload

from codetrial.sandbox.fork_server import linux
from codetrial.tasks.native import FORMAT

CLIENTS = 64
ADOPT_ORPHANS = 36  # PR_SET_CHILD_SUBREAPER
SMALL = {"task_id": "HumanEval/53", "solution": "def add(x, y):\n    return x + y\n"}
FLAGS = "--jobs", str(WORKERS)
HOSTILE = [
    ("while True: pass", "time_limit"),
    ("__import__('time').sleep(600)", "time_limit"),
    ("__import__('os').abort()", "runtime_error"),
    ("__import__('os')._exit(0)", "runtime_error"),
    ("while True: print('x' * 10**5)", "output_limit"),
    ("bytearray(10**10)", "memory_limit"),
    ("[__import__('os').fork() or __import__('time').sleep(600) for _ in range(3)] and 1 / 0", "runtime_error"),
]

Post = Callable[[Row], Awaitable[Row]]


@contextlib.contextmanager
def serving(tasks: Path) -> Iterator[tuple[psutil.Process, int]]:
    command = [*CODETRIAL, "serve", "--port", "0", "--tasks", str(tasks), *FLAGS]
    environment = {**os.environ, "CODETRIAL_TOKEN": ""}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield psutil.Process(process.pid), int(re.findall(r":(\d+) ", process.stderr.readline())[0])
        finally:
            process.terminate()
            print(process.stderr.read(), end="")


async def connect(port: int) -> tuple[Post, asyncio.StreamWriter]:
    """Bare HTTP, since the clients share the cores with the service."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)

    async def post(batch: Row) -> Row:
        body = json.dumps(batch).encode()
        head = (
            f"POST /judge HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
        )
        writer.write(head.encode() + b"\r\n\r\n" + body)
        answer = await reader.readuntil(b"\r\n\r\n")
        return json.loads(await reader.readexactly(int(re.findall(rb"content-length: (\d+)", answer)[0])))

    return post, writer


def send_all(port: int, work: Iterator[tuple[Row, str]], clients: int) -> tuple[Counter[str], list[float], float]:
    """Each batch is of one sample, and comes with the verdict that it must get."""
    tally: Counter[str] = Counter()
    seconds = []

    async def client() -> None:
        post, writer = await connect(port)
        for batch, wanted in work:
            started = time.perf_counter()
            try:
                verdict = (await asyncio.wait_for(post(batch), 100))["results"][0]["verdict"]
            except (OSError, EOFError, KeyError):
                tally["lost"] += 1
                post, writer = await connect(port)
                continue
            seconds.append(time.perf_counter() - started)
            tally["right" if verdict == wanted else f"{verdict} for {wanted}"] += 1
        writer.close()

    async def everyone() -> None:
        await asyncio.gather(*(client() for _ in range(clients)))

    began = time.perf_counter()
    asyncio.run(everyone())
    return tally, seconds, time.perf_counter() - began


def accepted(samples: list[Row]) -> Iterator[tuple[Row, str]]:
    return (({"tasks": [], "samples": [sample]}, "accepted") for sample in samples)


def one_of_each(samples: list[Row]) -> list[Row]:
    return list({sample["task_id"]: sample for sample in samples}.values())


def mixture(samples: list[Row], tasks: Path) -> Iterator[tuple[Row, str]]:
    """Of each ten, one is hostile, one is wrong and one brings a new task. No two are the same program."""
    entry_points, rng = {task["task_id"]: task["entry_point"] for task in rows(tasks)}, Random(0)
    hostile = itertools.cycle(HOSTILE)
    for number in itertools.count():
        sample, verdict, inline = rng.choice(samples), "accepted", []
        if number % 10 < 2:
            body, verdict = ("return object()", "wrong_answer") if number % 10 else next(hostile)
            sample = {**sample, "solution": f"def {entry_points[sample['task_id']]}(*given):\n    {body}\n"}
        elif number % 10 == 2:
            name, cases = f"new/{number}", [f"f({number}) == {-number}"]
            inline = [{"format": FORMAT, "id": name, "signature": "f(n: int) -> int", "base": cases}]
            sample = {"task_id": name, "solution": "def f(n): return -n\n"}
        sample = {**sample, "solution": f"{sample['solution']}request_number = {number}\n"}
        yield {"tasks": inline, "samples": [sample]}, verdict


def compare(name: str, port: int, work: list[tuple[Row, str]], tasks: Path) -> None:
    """Both get the same samples. The command's start is left out of its time, as the service's is."""
    tally, _, served = send_all(port, iter(work), CLIENTS)
    tasks = write_rows([*rows(tasks), *(task for batch, _ in work for task in batch["tasks"])])
    start, whole = (
        judge(write_rows(each), tasks, *FLAGS, "--no-cache", "--no-shrink").seconds
        for each in ([SMALL], [batch["samples"][0] for batch, _ in work])
    )
    print(f"{name}, {len(work):,} from {CLIENTS} clients: {dict(tally)}")
    print(f"  service {served:.2f} s; command {whole:.2f} s, of which {start:.2f} s to start")
    print(f"  throughput: {(whole - start) / served:.0%} of the command line's", flush=True)


def speed(samples: list[Row], tasks: Path, mixed: int) -> None:
    def with_pauses() -> Iterator[tuple[Row, str]]:
        for each in accepted([SMALL] * 200):
            time.sleep(0.02)
            yield each

    with serving(tasks) as (_, port):
        tally, waits, _ = send_all(port, with_pauses(), 1)
        cuts = [1000 * each for each in statistics.quantiles(waits, n=20)]
        print(f"idle: {cuts[9]:.1f} ms at the median, {cuts[18]:.1f} ms at the 95th percentile   {dict(tally)}")
        compare("right programs", port, list(accepted(samples)), tasks)
        compare("the storm's mixture", port, list(itertools.islice(mixture(samples, tasks), mixed)), tasks)


def storm(samples: list[Row], tasks: Path, seconds: float) -> None:
    memory: list[list[int]] = [[] for _ in range(6)]

    def work(process: psutil.Process, started: float) -> Iterator[tuple[Row, str]]:
        for each in mixture(samples, tasks):
            if (elapsed := time.monotonic() - started) >= seconds:
                return
            with_workers = sum(member.memory_info().rss for member in [process, *process.children()])
            memory[int(len(memory) * elapsed / seconds)].append(with_workers)
            yield each

    def census(process: psutil.Process) -> str:
        boxes = process.children(recursive=True)
        megabytes = sum(each.memory_info().rss for each in boxes) / 1e6
        return f"{len(boxes)} processes of {megabytes:.0f} MB, {process.num_fds()} open files"

    linux.call("prctl", ADOPT_ORPHANS, 1, 0, 0, 0)  # So that a process which got away is still counted.
    with serving(tasks) as (process, port):
        send_all(port, accepted(one_of_each(samples)), WORKERS)
        before = census(process)
        tally, _, took = send_all(port, work(process, time.monotonic()), CLIENTS)
        time.sleep(0.5)
        after = census(process)
    left = sum(each.status() != psutil.STATUS_ZOMBIE for each in psutil.Process().children(recursive=True))
    lost, wrong = tally["lost"], tally.total() - tally["right"] - tally["lost"]
    print(f"storm: {tally.total():,} requests in {took:.0f} s, {wrong} wrong verdicts, {lost} lost   {dict(tally)}")
    print("  peak MB in each sixth, with its workers:", *(f"{max(part, default=0) / 1e6:.1f}" for part in memory))
    print(f"  its boxes before: {before}; after: {after}; {left} processes once it has stopped")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed", "storm"])
    parser.add_argument("--seconds", type=float, default=120, help="of the storm")
    parser.add_argument("--samples", type=int, default=1500, help="right programs")
    parser.add_argument("--mixed", type=int, default=700, help="samples of the storm's mixture, for `speed`")
    arguments = parser.parse_args()
    samples, tasks = quick_workload()
    samples = samples[: arguments.samples]
    Random(0).shuffle(samples)
    judge(write_rows([SMALL, *one_of_each(samples)]), tasks, *FLAGS)  # Puts the references' answers in the cache.
    if arguments.part == "speed":
        speed(samples, tasks, arguments.mixed)
    else:
        storm(samples, tasks, arguments.seconds)


if __name__ == "__main__":
    main()
