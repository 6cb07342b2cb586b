"""test_cluster.py runs these, cut off from the network. They share one cluster, and the last ones spoil it."""

import os
import shutil
import subprocess
import sys
import time

import psutil
import pytest
from ray_nodes import Nodes, counted, kill
from servers import in_turn, serving
from support import CODETRIAL, TESTS, codetrial, exported, write_rows

from codetrial.core.folders import PACKAGE
from codetrial.tasks.native import TEMPLATE

RIGHT = "def middle(values):\n    return sorted(values)[len(values) // 2]\n"
WEAK = "def middle(values):\n    return values[len(values) // 2]\n"
IN_JAVASCRIPT = "const middle = (values) => values.sort((a, b) => a - b)[values.length >> 1];"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The driver's, which the nodes cannot see."""
    folder = tmp_path_factory.mktemp("driver")
    shutil.copy(TEMPLATE, folder / "tasks.toml")
    return folder


@pytest.fixture(scope="module")
def nodes(folder):
    """The second has no Node.js."""
    with Nodes(hidden=[folder]) as nodes, pytest.MonkeyPatch.context() as patch:
        (bare := nodes.home / "bin").mkdir()
        for name in "bwrap", "bash":
            (bare / name).symlink_to(shutil.which(name))
        nodes.first, nodes.second = nodes.add("first"), nodes.add("second", PATH=str(bare))
        for name, value in (nodes.environment | {"CODETRIAL_CACHE": str(folder / "cache")}).items():
            patch.setenv(name, value)
        yield nodes


def judging(folder, out, solutions, language="python"):
    rows = [{"task_id": "mine/middle", "solution": each, "language": language} for each in solutions]
    return ["judge", write_rows(folder / f"{out}.jsonl", rows), "--tasks", folder / "tasks.toml", "--out", folder / out]


def findings(run):
    return [{key: row[key] for key in row if key not in ("cpu_seconds", "memory_bytes")} for row in exported(run)]


def test_ray_listens_only_on_loopback(nodes):
    listening = {each.laddr.ip for each in psutil.net_connections() if each.status == psutil.CONN_LISTEN}
    assert listening and listening <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}


def test_a_model_is_asked_here_and_its_repairs_are_judged_there(nodes, folder):
    with serving(in_turn("def middle(values): return 0", WEAK)) as server:
        model = "--model", "openai:m", "--base-url", server.url(), "--repair", 1
        codetrial("run", *model, "--tasks", folder / "tasks.toml", "--out", folder / "asked", "--ray", nodes.address)
    assert [row["base_verdict"] for row in exported(folder / "asked")] == ["wrong_answer", "accepted"]
    assert "Expected output: 2" in server.seen[1].texts[-1]
    assert list(nodes.home.glob("*/answers/*")) and not (folder / "cache/answers").exists()


def test_contest_and_practical_tasks_get_the_same_verdicts(nodes, folder):
    for name in "kinds.toml", "kinds-samples.jsonl":
        shutil.copy(TESTS / "frozen/sources" / name, folder)
    package = folder / "packages/twice"
    files = {"problem.yaml": "name: Twice", "data/secret/1.in": "21\n", "data/secret/1.ans": "42\n"}
    for name, text in files.items():
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        (package / name).write_text(text)
    doubling = [{"task_id": "twice", "solution": f"print({factor} * int(input()))"} for factor in (2, 3)]
    jobs = {
        "kinds": (folder / "kinds-samples.jsonl", folder / "kinds.toml"),
        "package": (write_rows(folder / "twice.jsonl", doubling), package),
    }
    for name, (samples, tasks) in jobs.items():
        for where, flags in ("here", []), ("there", ["--ray", nodes.address]):
            codetrial("judge", samples, "--tasks", tasks, "--out", folder / f"{name}-{where}", *flags)
        assert findings(folder / f"{name}-there") == findings(folder / f"{name}-here")
        assert {row["verdict"] for row in exported(folder / f"{name}-there")} == {"accepted", "wrong_answer"}


def test_augmenting_gives_the_same_file(nodes, folder):
    for name, flags in ("here", []), ("there", ["--ray", nodes.address]):
        codetrial("augment", folder / "tasks.toml", "--out", folder / f"{name}.toml", "--cases", 20, *flags)
    assert (folder / "there.toml").read_text() == (folder / "here.toml").read_text() != TEMPLATE.read_text()


def test_tests_are_generated_for_a_package_that_the_nodes_cannot_see(nodes, folder):
    (package := folder / "shop").mkdir()
    (package / "__init__.py").write_text("BULK = 37\n")
    (package / "price.py").write_text("from shop import BULK\ndef price(n: int):\n    return 1 if n > BULK else 2\n")
    flags = "--out", folder / "made", "--seconds", 2, "--trials", 2, "--ray", nodes.address
    codetrial("tests", "generate", package / "price.py", *flags)
    assert list(nodes.home.glob("*/kits/subject-*/**/price.py"))
    for trial in 1, 2:
        suite = folder / f"made/trial-{trial}"
        done = subprocess.run([sys.executable, "-m", "pytest", suite], cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0 and " passed" in done.stdout, done.stdout


def test_a_node_without_the_toolchain_is_refused_and_its_work_done_elsewhere(nodes, folder):
    solutions = [f"{IN_JAVASCRIPT} // {number}" for number in range(40)]
    done = codetrial(*judging(folder, "js", solutions, "javascript"), "--ray", nodes.address)
    assert "is refused: for javascript it has none" in done.stderr
    assert [row["verdict"] for row in exported(folder / "js")] == ["accepted"] * 40


def test_the_verdicts_are_the_same_though_a_node_is_killed(nodes, folder):
    kinds = RIGHT, WEAK, "def middle(values): return 1 / 0", "def middle(:"
    solutions = [f"import time; time.sleep(0.03)\n{kind}\n# {number}" for number in range(40) for kind in kinds]
    codetrial(*judging(folder, "local", solutions), "--no-extract", "--no-shrink")
    command = [*CODETRIAL, *judging(folder, "spread", solutions), "--no-extract", "--no-shrink", "--ray", nodes.address]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as driver:
        while driver.poll() is None and not (counted(folder / "spread", "judgements") and is_working(nodes.second)):
            time.sleep(0.1)
        kill(nodes.second)
        said = driver.communicate(timeout=120)[1]
    assert driver.returncode == 0 and "is lost" in said, said
    assert findings(folder / "spread") == findings(folder / "local") and counted(folder / "spread", "judgements") == 160


def is_working(node):
    return any(process.name() == "bwrap" for process in node.children(recursive=True))


def test_with_no_fit_node_the_run_stops_and_says_why(nodes, folder):
    shutil.copytree(PACKAGE, nodes.home / "other/codetrial")
    with open(nodes.home / "other/codetrial/judge/compare.py", "a") as file:
        file.write("# Another checkout.\n")
    nodes.add("third", PYTHONPATH=str(nodes.home / "other"))
    (folder / "python").symlink_to(os.path.realpath(sys.executable))
    flags = "--ray", nodes.address, "--python", folder / "python"
    said = codetrial(*judging(folder, "unfit", [RIGHT]), *flags, status=1).stderr
    assert "is refused: it has codetrial" in said and "there is no such program" in said and "No node is left" in said
