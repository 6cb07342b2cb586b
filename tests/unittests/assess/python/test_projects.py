"""A project's own tests: its paths and settings, the tests that reach a module, changed lines and the time budget."""

import subprocess
import textwrap
from pathlib import Path

import pytest

from codetrial.core.errors import InputError
from codetrial.core.suites import Survivor
from codetrial.report.suites.survivors import by_importance
from codetrial.unittests.assess.assessor import AssessmentDepth, assess_suite
from codetrial.unittests.assess.changes import Changes
from codetrial.unittests.assess.python import project
from codetrial.unittests.assess.python.settings import PytestSettings
from codetrial.unittests.assess.scope import Scope
from codetrial.unittests.assess.suite_loader import load_suites
from codetrial.unittests.assess.targets import SuiteTarget

slow = pytest.mark.slow

DOUBLE = "def double(x):\n    return 2 * x\n"


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(textwrap.dedent(text))


def subject_at(path):
    return project.find(str(path), None, ())[0]


@pytest.fixture
def assess(tmp_path, engines):
    def assessment(files, module, mutation=False, scope=None, seconds=None):
        write(tmp_path, files)
        subject = subject_at(tmp_path / module)
        ((_, suite),) = load_suites(str(tmp_path / "tests"), [SuiteTarget(subject)])
        return assess_suite(engines(), subject, suite, None, AssessmentDepth(mutation, 0, False, seconds), scope)

    return assessment


def outcomes(assessment):
    return {test.name.rpartition("::")[2]: str(test.outcome) for test in assessment.tests}


@slow
def test_tests_find_the_files_that_they_find_at_home(assess):
    tests = """
        from pathlib import Path
        from pkg.calc import double
        from support import TWO

        ROOT = Path(__file__).resolve().parents[1]

        def test_source_folder():
            assert double(int((ROOT / "src" / "pkg" / "data.txt").read_text())) == 42
        def test_listed_folder():
            assert [each.name for each in (ROOT / "docs" / "examples").iterdir()] == ["unnamed" + ".txt"]
        def test_working_folder(answer):
            assert open("LICENSE").read() == answer * TWO
        def test_another_interpreter(tmp_path):
            import subprocess, sys
            subprocess.run([sys.executable, "-c", "import pkg.calc, pytest"], cwd=tmp_path, check=True)
    """
    files = {
        "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["src", "tools"]',
        "conftest.py": "import pytest\n@pytest.fixture\ndef answer(): return 'a'",
        "src/pkg/__init__.py": "",
        "src/pkg/calc.py": DOUBLE,
        "src/pkg/data.txt": "21",
        "LICENSE": "aa",
        "tools/support.py": "TWO = 2",
        "docs/examples/unnamed.txt": "",
        "tests/test_calc.py": tests,
    }
    found = assess(files, "src/pkg/calc.py")
    assert found.passed == len(found.tests) == 4 and not found.mends
    assert found.tests[0].name == "tests/test_calc.py::test_source_folder"


@slow
def test_the_projects_settings_decide_what_runs_and_what_passes(assess):
    settings = """
        [pytest]
        addopts = --cov=calc -n 4 --strict-markers -m "not slow" --ignore tests/old --level 3 --import-mode=importlib
        python_files = check_*.py
        python_classes = *Checks
        filterwarnings = error
        markers = slow: it takes long
        timeout = 10
    """
    tests = """
        import pytest, warnings
        from calc import double

        class DoubleChecks:
            @pytest.mark.timeout(1)
            def test_option(self, request):
                assert double(request.config.getoption("--level")) == 6
        def test_warning():
            warnings.warn("old")
        @pytest.mark.slow
        def test_slow(): ...
    """
    conftest = "collect_ignore = ['check_gone.py']\ndef pytest_addoption(parser): parser.addoption('--level', type=int)"
    unwanted = dict.fromkeys(("tests/old/check_a.py", "tests/check_gone.py"), "import calc\ndef test_unwanted(): ...")
    files = {"pytest.ini": settings, "calc.py": DOUBLE, "tests/check_calc.py": tests, "tests/conftest.py": conftest}
    assert outcomes(assess(files | unwanted, "calc.py")) == {"test_option": "passed", "test_warning": "raised"}


@slow
def test_a_projects_commands_can_be_run_and_a_file_can_skip_itself(assess):
    tests = """
        import subprocess
        from calc import double

        def test_command():
            assert subprocess.run(["twice"], capture_output=True).stdout == b"%d\\n" % double(2)
    """
    files = {
        "pyproject.toml": '[project.scripts]\ntwice = "calc:main"',
        "calc.py": f"{DOUBLE}\ndef main(): print(double(2))\n",
        "tests/test_calc.py": tests,
        "tests/test_extra.py": "import calc, pytest\npytest.importorskip('not_installed')\ndef test_extra(): pass",
    }
    assert outcomes(assess(files, "calc.py")) == {"test_command": "passed", "test_extra": "skipped"}


@slow
def test_a_skipped_subtest_does_not_skip_its_test(assess):
    tests = """
        import unittest
        from calc import double

        class Doubling(unittest.TestCase):
            def test_each(self):
                for number in 1, 2:
                    with self.subTest(number):
                        if number == 2:
                            self.skipTest("not here")
                        self.assertEqual(double(number), 2)
            def test_none(self):
                self.skipTest("not here")
    """
    found = assess({"calc.py": DOUBLE, "tests/test_calc.py": tests}, "calc.py")
    assert outcomes(found) == {"test_each": "passed", "test_none": "skipped"}


@slow
def test_a_mutant_that_warns_is_killed_where_warnings_are_errors(assess):
    files = {
        "setup.cfg": "[tool:pytest]\nfilterwarnings = error",
        "calc.py": "import warnings\ndef check(old):\n    if old:\n        warnings.warn('old')\n",
        "tests/test_calc.py": "from calc import check\ndef test_new(): check(False)",
    }
    survivors = assess(files, "calc.py", mutation=True).mutation.survivors
    assert [each.change for each in survivors if each.line == 3] == ["`old` became `(False)`"]


def test_settings_are_carried_over_without_those_of_absent_plugins(tmp_path):
    text = '[tool.pytest]\nstrict = true\nminversion = "9"\naddopts = ["-Werror", "--cov", "-k", "a or b"]\n'
    write(tmp_path, {"pyproject.toml": text + 'pythonpath = ["my src", "../outside"]'})
    carried = PytestSettings.of({"pytest.ini": PytestSettings.nearest(tmp_path).as_ini(tmp_path, [])})
    assert carried.words("addopts")[:2] == ["-Werror", "-ka or b"]
    assert carried.words("pythonpath") == ["my src"]
    assert carried.values["strict_markers"] == "true" and not {"minversion", "strict"} & carried.values.keys()


def test_settings_that_cannot_be_read_are_named(tmp_path):
    write(tmp_path, {"pyproject.toml": "[tool.pytest"})
    with pytest.raises(InputError, match=r"pyproject\.toml.*settings cannot be read"):
        PytestSettings.nearest(tmp_path)


@slow
def test_only_the_files_that_reach_the_module_are_run(assess):
    def calling(expression):
        return f"import shop\ndef test_it():\n    assert shop.{expression}\n"

    files = {
        "pyproject.toml": "",
        "shop/__init__.py": "from .till import total, cached\nfrom .label import label\nfrom .other import greet",
        "shop/tax.py": "RATE = 2\ndef taxed(x):\n    return x + 1\n",
        "shop/till.py": """
            import functools
            from .tax import taxed
            def total(x): return taxed(x)
            @functools.cache
            def cached(): return taxed(1)
        """,
        "shop/label.py": "from . import tax\nTEXT = f'{tax.RATE}%'\ndef label(): return TEXT",
        "shop/other.py": "def greet(): return 'hello'",
        **dict.fromkeys(("tests/test_cache_a.py", "tests/test_cache_b.py"), calling("cached() == 2")),
        "tests/test_call.py": calling("total(1) == 2"),
        "tests/test_constant.py": calling("label() == '2%'"),
        "tests/test_broken.py": "import shop\nraise OSError\ndef test_it(): ...",
        "tests/test_exit.py": "import os, shop\ndef test_it(): os._exit(0)",
        "tests/test_unrelated.py": calling("greet()"),
    }
    steps = []
    found = assess(files, "shop/tax.py", mutation=True, scope=Scope(progress=lambda *step: steps.append(step)))
    ran = [Path(test.name.partition("::")[0]).stem.removeprefix("test_") for test in found.tests]
    assert sorted(ran) == ["broken", "cache_a", "cache_b", "call", "constant", "exit"]
    assert not found.mutation.survivors
    assert steps[-1] == ("Trying mutants", found.mutation.detected.whole, found.mutation.detected.whole)


@slow
def test_only_the_given_lines_are_measured(assess):
    source = f"{DOUBLE}def sign(x):\n    if x < 0:\n        return -1\n    return 1\n"
    files = {"calc.py": source, "tests/test_calc.py": "from calc import sign\ndef test_it(): assert sign(5) == 1"}
    found = assess(files, "calc.py", mutation=True, scope=Scope(frozenset({4, 5})))
    assert (found.coverage.lines.share, found.coverage.branches.share, found.coverage.missed_lines) == (0.5, 0.5, (5,))
    assert {each.line for each in (*found.mutation.survivors, *found.mutation.detected_mutants)} == {4, 5}


@slow
def test_a_time_budget_leaves_mutants_untried_and_says_so(assess):
    source = "def total(x):\n    return " + " + ".join(f"x // {n}" for n in range(100, 160))
    tests = "import time\nfrom calc import total\ndef test_it():\n    time.sleep(0.1)\n    total(1)"
    found = assess({"calc.py": source, "tests/test_calc.py": tests}, "calc.py", mutation=True, seconds=4)
    assert found.unfinished == ("mutation",) and found.passed == 1
    assert found.mutation is None or found.mutation.untried > 100


def test_changes_are_taken_from_where_the_work_forked(tmp_path):
    def git(*arguments):
        identity = "-c", "user.name=Ann", "-c", "user.email=ann@example.com", "-c", "commit.gpgsign=false"
        subprocess.run(["git", *identity, *arguments], cwd=tmp_path, check=True, capture_output=True)

    def commit(text):
        write(tmp_path, {"src/calc.py": text, "src/same.py": DOUBLE})
        git("add", ".")
        git("commit", "-m", "Work")

    git("init", "-b", "main")
    commit("a = 1\nb = 2\nc = 3\nd = 4\n")
    git("branch", "work")
    commit("a = 100\nb = 2\nc = 3\nd = 4\n")
    git("checkout", "work")
    write(tmp_path, {"src/calc.py": "a = 1\r\nnew = 0\r\nb = 2\r\nd = 4\r\n", "src/new.py": DOUBLE})
    lines = {
        name: Changes("main").lines_of(subject_at(tmp_path / f"src/{name}.py")) for name in ("calc", "same", "new")
    }
    assert lines == {"calc": {2, 4}, "same": set(), "new": {1, 2}}
    for revision in "nowhere", "--all":
        with pytest.raises(InputError, match="no such revision"):
            Changes(revision).lines_of(subject_at(tmp_path / "src/calc.py"))


def test_faults_of_logic_come_before_wording_and_each_line_before_any_twice():
    source = "__all__ = ['f']\nraise Error('no funds')\nif a < b or c:\n    d = e + 1\n"
    survivors = [
        Survivor(1, "`__all__ = ['f']` became `pass`", True),
        Survivor(2, "`no funds` became `no fundsX`", True),
        Survivor(3, "`<` became `<=`", True),
        Survivor(3, "`or` became `and`", True),
        Survivor(4, "`+` became `-`", False),
    ]
    assert [survivors.index(each) for each in by_importance(survivors, source)] == [3, 4, 2, 1, 0]
