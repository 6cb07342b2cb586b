"""Suites that go into a project: they keep it green, add only what it lacks, and look like its own."""

import re
import subprocess
import sys
import textwrap

import pytest
from support import codetrial

from codetrial.unittests.generate.draft import GenerationRequest, Method
from codetrial.unittests.generate.python.body import literal
from codetrial.unittests.generate.python.style import PytestStyle
from codetrial.unittests.generate.python.tables import without_rows
from codetrial.unittests.generate.search import search

slow = pytest.mark.slow

SETTINGS = '[tool.pytest.ini_options]\npythonpath = ["."]\nfilterwarnings = ["error"]\n'
FEES = """
    def double(x: int) -> int:
        return 2 * x

    def fee(age: int) -> int:
        if age < 0:
            raise ValueError("age must not be negative")
        return 10 if age > 18 else 5
"""


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(textwrap.dedent(text))


def generate(root, *arguments):
    return codetrial("tests", "generate", *arguments, "--seconds", 2, cwd=root).stdout


@slow
def test_the_whole_project_stays_green(tmp_path, plain_pytest):
    source = """
        import warnings

        _names = []

        def register(name: str):
            _names.append(name)
            return len(_names) > 0

        def names():
            return list(_names)

        def old(x: int):
            warnings.warn("old", DeprecationWarning)
            return 2 * x

        class Box:
            def __repr__(self):
                return f"<Box {object()}>"
    """
    own = "from calc import names\ndef test_none_at_first(): assert names() == []"
    write(tmp_path, {"pyproject.toml": SETTINGS, "calc.py": source, "tests/test_calc.py": own})
    said = generate(tmp_path, "calc.py", "--out", "tests/generated")
    text = (tmp_path / "tests/generated/test_calc_generated.py").read_text()
    assert "pytest.warns(DeprecationWarning)" in text
    assert 'startswith("<Box <object object at ")' in text and "len(" not in text
    assert "register(" not in text and "Left out" in said
    assert plain_pytest(tmp_path / "tests").returncode == 0


@slow
def test_only_what_the_suite_misses_is_added_in_its_folder_and_style(tmp_path, plain_pytest):
    own = """
        import unittest

        from shop import fees

        class FeesTest(unittest.TestCase):
            def test_double(self):
                self.assertEqual(fees.double(3), 6, 'twice')
            def test_adult(self):
                self.assertEqual(fees.fee(40), 10, 'the whole fee')
    """
    write(tmp_path, {"pyproject.toml": SETTINGS, "shop/__init__.py": "", "shop/fees.py": FEES})
    write(tmp_path, {"tests/unit/test_fees.py": own})
    command = "shop/fees.py", "--existing", "tests", "--out", "tests"
    said = generate(tmp_path, *command)
    survivors, killed = re.search(r"(?s)and (\d+) mutants survived.*and kill (\d+)", said).groups()
    assert survivors == killed
    text = (path := tmp_path / "tests/unit/test_fees_generated.py").read_text()
    assert "class TestFee(unittest.TestCase)" in text and "from shop import fees" in text
    assert "self.assertRaisesRegex(ValueError, r'^age must not be negative$')" in text
    assert "(18, 5)" in text and "(19, 10)" in text and "double" not in text and "pytest" not in text
    assert plain_pytest(tmp_path / "tests").returncode == 0

    assert "There is nothing to add" in generate(tmp_path, *command)
    assert path.read_text() == text and len(list(path.parent.glob("*.py"))) == 2


@slow
def test_only_changed_lines_get_tests_and_are_assessed(tmp_path):
    write(tmp_path, {"fees.py": FEES.partition("    def fee")[0], "same.py": "def one(): return 1", "tests/notes": ""})
    identity = "-c", "user.name=Ann", "-c", "user.email=ann@example.com", "-c", "commit.gpgsign=false"
    for arguments in ("init",), ("add", "."), ("commit", "-m", "Begin"):
        subprocess.run(["git", *identity, *arguments], cwd=tmp_path, check=True, capture_output=True)
    assert "No subject has changed" in generate(tmp_path, ".", "--since", "HEAD", "--out", "tests")
    write(tmp_path, {"fees.py": FEES})
    assess = "tests", "assess", ".", "--suite", "tests", "--since", "HEAD", "--repeats", 0, "--no-mutation"
    assert "0 of 4 (0.0%)" in codetrial(*assess, cwd=tmp_path).stdout
    generate(tmp_path, ".", "--since", "HEAD", "--out", "tests")
    (path,) = (tmp_path / "tests").glob("*.py")
    assert "fee(" in path.read_text() and "double" not in path.read_text()
    assert "4 of 4 (100.0%)" in codetrial(*assess, cwd=tmp_path).stdout


@slow
def test_stand_ins_reach_code_behind_collaborators_the_clock_and_the_environment(tmp_path, plain_pytest):
    source = """
        import os, time
        from datetime import datetime

        def settle(order, bank):
            if order.total > 100:
                bank.transfer(order.total)

        def is_verbose():
            return 1 if os.environ.get("SHOP_MODE") == "debug" else 0

        def year():
            return datetime.now().year

        class Lease:
            def __init__(self):
                self._start = time.monotonic()
            def state(self):
                if time.monotonic() - self._start > 60:
                    return "expired"
                return "held"
    """
    write(tmp_path, {"shop.py": source})
    said = codetrial("tests", "generate", "shop.py", "--out", "out", "--seconds", 4, cwd=tmp_path).stdout
    text = (tmp_path / "out/test_shop.py").read_text()
    assert "100.0%     100.0%" in said
    assert "bank.transfer.assert_called_once_with(" in text and "year() == 2024" in text and "clock.now += " in text
    assert re.search(r'monkeypatch.setenv\("SHOP_MODE", ', text) and '"debug"' in text
    assert plain_pytest(tmp_path / "out").returncode == 0


@slow
def test_a_docstring_gives_the_ordinary_use_and_no_test_misuses_a_type(module, config):
    source = '''
        import re

        def checked(rule):
            def wrapper(value):
                return bool(rule(value))
            return wrapper

        @checked
        def is_code(value: str):
            """Whether it is a code, such as `KX-20417@north`."""
            return len(value) < 40 and re.fullmatch(r"[A-Z]{2}-[0-9]{5}@[a-z]+", value)

        def shout(text):
            return text.upper()
    '''
    (text,) = search(module(source), config, GenerationRequest(by=Method.SEARCH, seconds=2)).files.values()
    assert '"KX-20417@north"' in text and 'shout("hello") == "HELLO"' in text
    assert "raises" not in text and not re.search(r"is_code\([^\"v]|_\d+\(\):", text)


@slow
def test_a_busy_machine_gives_the_same_suite(module, config):
    subject = module(f"{FEES}\n    def rare(a: int, b: str):\n        return 1 if hash(a) % 9973 == len(b) + 77 else a")
    request = GenerationRequest(by=Method.SEARCH, seconds=1)
    idle = search(subject, config, request)
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as rival:
        try:
            busy = search(subject, config, request)
        finally:
            rival.kill()
    assert busy == idle


def test_a_bad_row_is_cut_from_its_table_alone():
    source = "@pytest.mark.parametrize('x', ['é', 'b', 'c'])\ndef test_a(x): ...\ndef test_b(): ...\n"
    names = [*(f"t.py::test_a[{row}]" for row in "ébc"), "t.py::test_b"]
    files, left = without_rows({"t.py": source}, names, {names[1], names[3]})
    assert "['é', 'c', ]" in files["t.py"] and left == {"t.py::test_b"}


@pytest.mark.parametrize(
    ("value", "text"), [([0] * 151, "[0] * 151"), ("x" + "a" * 64 + "@", "'x' + 'a' * 64 + '@'"), ("aaa", "'aaa'")]
)
def test_a_long_run_is_written_as_a_product(value, text):
    assert literal(value) == text and eval(text) == value


def test_a_style_is_read_from_the_projects_tests():
    text = "import shop\nclass TestFee:\n    def test_a(self) -> None:\n        assert shop.fee('a') == 'b'\n"
    style = PytestStyle.of([text], "shop.fees", {"fee"})
    assert (style.in_classes, style.is_unittest, style.is_annotated, style.quote) == (True, False, True, "single")
    assert (style.homes, style.qualified) == ({"fee": "shop"}, {"shop": "shop"})


@slow
def test_a_changed_copy_is_known_by_what_has_changed(tmp_path):
    source = """
        class Link:
            def __init__(self, scheme: str = "", path: str = ""):
                self.scheme, self.path = scheme, path

            def with_path(self, path: str) -> "Link":
                return Link(self.scheme, path)
    """
    write(tmp_path, {"link.py": source})
    generate(tmp_path, "link.py", "--out", "tests")
    (text,) = (path.read_text() for path in (tmp_path / "tests").glob("test_*.py"))
    assert "test_with_path_returns_object_with_path" in text, text
