import contextlib

import pytest

from codetrial.api.assessment import choose_tier
from codetrial.execution.pytest_runner.host import PytestHost
from codetrial.execution.pytest_runner.runs import ProjectLayout, run_suite
from codetrial.execution.suite_config import SuiteConfig

TESTS = """
import os
from solution import double

def test_right(): assert double(2) == 4
def test_wrong(): assert double(2) == 5
def test_garbles(): os.write(4, b"no frame at all")
def test_after(): assert double(0) == 0
"""


@pytest.mark.slow
def test_a_source_and_its_tests_run_without_the_assessor_and_garbage_costs_one_test():
    project = ProjectLayout(
        name="solution",
        file="solution.py",
        source="def double(n): return 2 * n",
        original="",
        files={},
        suite={"test_it.py": TESTS},
        tests=["test_it.py"],
        aliases=[],
        scripts={},
        path=["."],
    )
    with contextlib.closing(PytestHost(SuiteConfig(choose_tier(None)), seed=0)) as host:
        results = list(run_suite(host, project).results.values())
    assert [each.outcome for each in results] == ["passed", "failed", "exited", "passed"]
    assert "wrote into the channel" in results[2].message
