"""The search on Java classes, with the real JDK and sandbox."""

import contextlib
import functools
import os
import re
import socket
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import pytest
from support import missing_tool

from codetrial.core.errors import InputError
from codetrial.core.suites import Suite, UnitTestOutcome
from codetrial.execution.suite_config import SuiteConfig
from codetrial.unittests.assess.java import maven
from codetrial.unittests.assess.java.engine import JavaEngine
from codetrial.unittests.generate.calls import Call, VarRef
from codetrial.unittests.generate.draft import GenerationRequest, Method
from codetrial.unittests.generate.dynamosa import DynaMosa
from codetrial.unittests.generate.java import evosuite
from codetrial.unittests.generate.java.backend import JavaBackend
from codetrial.unittests.generate.llm.author import ModelAuthor
from codetrial.unittests.generate.minimiser import minimised
from codetrial.unittests.generate.search import search, select_suite
from codetrial.unittests.generate.validation import validated

pytestmark = pytest.mark.slow

ZOO = str(Path(__file__).with_name("zoo"))


@pytest.fixture(scope="module")
def config(make_worker, java_tools):
    return SuiteConfig(make_worker().config.tier)


@pytest.fixture(scope="module")
def engine(config):
    with contextlib.closing(JavaEngine(config)) as engine:
        yield engine


@pytest.fixture(scope="module")
def backends(engine, config):
    with contextlib.ExitStack() as stack:
        yield functools.cache(
            lambda name: stack.enter_context(contextlib.closing(JavaBackend(*engine.find(ZOO, name), config)))
        )


def later():
    return time.monotonic() + 300


def call(backend, name, *arguments):
    return Call([each.name for each in backend.space.operations].index(name), arguments)


def test_a_searched_suite_compiles_passes_and_covers_a_class_of_java_17(engine, backends):
    backend, (gate,) = backends("Gate"), engine.find(ZOO, "Gate")
    searcher = DynaMosa(backend, seed=0)
    while searcher.goals.open and searcher.generations < 60:
        searcher.generation(later())
    cases = backend.examine(minimised(searcher.archive, backend, later()), later())
    files = backend.write(list(filter(None, cases)))  # With every check that could be made.
    run = engine.run(gate, Suite(files), cover=True)
    assert [test for test in run.tests if test.outcome != UnitTestOutcome.PASSED] == []
    assert run.coverage.missed_lines == ()
    text = files["zoo/GateTest.java"]
    assert "new Gate.Day(1234)" in text
    assert "void feeRejectsNegativeAge()" in text
    assert "codetrial" not in text
    assert max(map(len, text.splitlines())) <= 120


def test_a_check_is_credited_with_the_mutants_that_it_kills(backends):
    backend = backends("Gate")
    tests = backend.read("class T { @Test void t() { new Gate().admit(null, Gate.Door.SOUTH); } }")
    (case,) = backend.examine(tests[:1], later())
    checks = {check.about: check for check in case.checks}
    assert checks["2"].expected == ("java.lang/String", "south")
    assert checks["0.getVisitors()"].expected == ("int", 1)
    assert checks["0.getVisitors()"].kills - checks["2"].kills
    assert checks["2"].kills - checks["0.getVisitors()"].kills


def test_an_array_that_is_changed_in_place_is_checked(backends):
    backend = backends("Gate")
    (case,) = backend.examine([(call(backend, "close", [True, False]),)], later())
    assert """
    void closeChangesDoors() {
        boolean[] doors = {true, false};
        Gate.close(doors);

        assertArrayEquals(new boolean[] {false, true}, doors);
    }""" in "".join(backend.write([case]).values())


def test_only_what_is_the_same_every_time_and_everywhere_is_checked(backends):
    backend = backends("Fickle")
    names = "clock", "serial", "identity", "price", "epoch", "chance", "steady"
    cases = backend.examine([(call(backend, name),) for name in names], later())
    assert [[check.expected for check in case.checks] for case in cases] == [*[[]] * 6, [("int", 42)]]
    assert cases[-1].checks[0].kills


def test_a_calendar_is_steady_only_if_it_is_set_before_it_is_read(backends):
    backend = backends("Fickle")
    cases = backend.examine([(call(backend, "year", is_set),) for is_set in (True, False)], later())
    assert [[check.expected for check in case.checks] for case in cases] == [[("int", 1970)], []]


def test_a_result_that_is_a_system_property_is_compared_with_that_property(backends):
    backend = backends("Fickle")
    (text,) = backend.write(backend.examine([(call(backend, "system"),)], later())).values()
    assert 'assertEquals(System.getProperty("os.name"), Fickle.system());' in text


def test_the_same_seed_gives_the_same_suite_however_slow_the_machine_is(engine, config, monkeypatch):
    (gate,) = engine.find(ZOO, "Gate")
    request = GenerationRequest(by=Method.SEARCH, seconds=2)
    idle = search(gate, config, request)
    run = JavaBackend.run
    monkeypatch.setattr(JavaBackend, "run", lambda *given: (time.sleep(0.02), run(*given))[1])
    assert search(gate, config, request) == idle and idle.files


@pytest.mark.parametrize("name", ["spin", "sleep", "grind", "exit", "exitUnseen", "recurse"])
def test_a_call_that_hangs_or_exits_loses_one_test(backends, name):
    backend = backends("Wild")
    tame = (call(backend, "tame"),)
    before, lost, after = backend.run([tame, (call(backend, name),), tame], later())
    assert lost is None
    assert before == after
    assert 0 in after.distances.values()


def test_no_file_or_socket_is_reached(backends, tmp_path):
    backend, marker = backends("Wild"), tmp_path / "marker"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        calls = ("write", str(marker)), ("writeUnseen", str(marker)), ("connectUnseen", listener.getsockname()[1])
        fenced, *refused = backend.run([(call(backend, *each),) for each in calls], later())
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert fenced is None
    assert [trace.raised for trace in refused] == [0, 0]
    assert not marker.exists()


@pytest.mark.parametrize("name", ["scan", "delete"])
def test_a_file_is_guarded_from_a_scanner_and_a_method_reference(backends, tmp_path, name):
    backend = backends("Wild")
    assert backend.run([(call(backend, name, str(tmp_path / "marker")),)], later()) == [None]


def test_an_inherited_overload_gets_the_casts_that_it_needs(engine, backends):
    backend = backends("Heir")
    picks = [number for number, each in enumerate(backend.space.operations) if each.name == "pick"]
    tests = [(call(backend, "Heir"), Call(pick, (VarRef(0), None))) for pick in picks]
    cases = backend.examine(tests, later())
    files = backend.write([replace(case, test=test) for case, test in zip(cases, tests, strict=True)])
    assert "pick((String) null)" in "".join(files.values())
    run = engine.run(*engine.find(ZOO, "Heir"), Suite(files))
    assert [test.outcome for test in run.tests] == [UnitTestOutcome.PASSED] * 2


def pen_suite(backend):
    """From tests as a search finds them: with odd values, calls that do not matter, and several purposes."""
    pen, odd = call(backend, "Pen", 77_001), call(backend, "ArrayList", ["\x00Q", "~~", ""])
    builder = call(backend, "Builder")
    tests = [
        (pen, call(backend, "length", "zq\x7f"), odd, call(backend, "addAll", VarRef(0), VarRef(2))),
        (call(backend, "Pen", -5), odd, call(backend, "addAll", VarRef(0), VarRef(1))),
        (builder, call(backend, "room", VarRef(0), -913)),
        *((call(backend, "label", text),) for text in ("", "#\x01kkk]", "\x02")),
    ]
    cases = backend.examine(tests, later())
    return backend.write(select_suite(cases, [], backend.space.operations))


def test_tests_are_written_as_a_person_would_write_them(engine, backends):
    backend = backends("Pen")
    assert {"hashCode", "setUsualRoom"}.isdisjoint(each.name for each in backend.space.operations)
    files = pen_suite(backend)
    text = re.sub(r"\s+", " ", files["zoo/PenTest.java"])
    assert (
        "void addAllUpdatesAnimals() { Pen<String> pen = new Pen<>(10); "
        'pen.addAll(Arrays.asList("beta", "gamma")); assertEquals(Arrays.asList("beta", "gamma"), pen.getAnimals()); }'
    ) in text
    assert 'assertEquals("The pen is full", thrown.getMessage());' in text
    assert "new Pen.Builder().room(2).build();" in text
    assert 'Arguments.of("", "nameless")' in text and "assertEquals(expected, Pen.label(name));" in text
    assert '@CsvSource({ "alpha, 5", ' in text
    assert "SuppressWarnings" not in text and "\\u000" not in text
    run = engine.run(*engine.find(ZOO, "Pen"), Suite(files))
    assert {test.outcome for test in run.tests} == {UnitTestOutcome.PASSED}


def test_a_crash_is_not_pinned_for_its_own_sake(backends):
    backend = backends("Pen")
    assert backend.write(backend.examine([(call(backend, "length", None),)], later())) == {}


def test_a_project_of_junit_4_gets_tests_that_its_junit_compiles(config, tmp_path):
    old_junit = maven.fetch(maven.Coordinate.parse("junit:junit:4.12"))
    config = replace(config, classpath=(str(old_junit),))
    with contextlib.closing(JavaEngine(config)) as engine:
        (pen,) = engine.find(ZOO, "Pen")
        with contextlib.closing(JavaBackend(pen, config)) as backend:
            files = pen_suite(backend)
        assert {test.outcome for test in engine.run(pen, Suite(files)).tests} == {UnitTestOutcome.PASSED}
    (tmp_path / "PenTest.java").write_text(files["zoo/PenTest.java"])
    javac = "javac", "-Xlint:rawtypes,unchecked", "-Werror", "-cp", ":".join(pen.path), "PenTest.java"
    subprocess.run(javac, cwd=tmp_path, check=True)


def test_a_class_that_cannot_be_loaded_is_explained(backends):
    with pytest.raises(InputError, match=r'zoo\.Broken cannot be loaded: .*NumberFormatException.*"many"'):
        backends("Broken")


def test_a_method_too_large_for_probes_does_not_stop_the_search(engine, config, tmp_path):
    steps = "n = n * 3 + 1;" * 5000
    (path := tmp_path / "Huge.java").write_text(f"class Huge {{ static int f(int n) {{ {steps} return n; }} }}")
    with contextlib.closing(JavaBackend(*engine.find(str(path), None), config)) as backend:
        large, small = backend.run([(call(backend, "f", 1),), (call(backend, "Huge"),)], later())
    assert (large.distances, large.raised) == ({}, None)
    assert small.distances == {0: 0, 1: 0}


def test_a_models_tests_are_read_as_calls(backends):
    backend = backends("Gate")
    tests = backend.read("""class GateTest {
        private Gate gate;
        @BeforeEach void setUp() { gate = new Gate(); }
        @Test void day() { assertEquals("x", gate.admit(new Gate.Day(0x10), Gate.Door.NORTH)); gate.invented(); }
        @Test void fees() { assertThrows(Exception.class, () -> Gate.fee('\\n', "a" + "b", "c")); }
        @Test void prices() { Gate.total(Arrays.asList(1.5, -2), null); }
    }""")
    shown = [[(backend.space.operations[each.operation].name, *each.arguments) for each in test] for test in tests]
    assert [("Gate",), ("Day", 16), ("NORTH",), ("admit", VarRef(0), VarRef(1), VarRef(2))] in shown
    assert [("fee", "\n", ["ab", "c"])] in shown
    assert [("ArrayList", [1.5, -2.0]), ("total", VarRef(0), None)] in shown
    assert None not in backend.run(tests, later())


def test_the_proof_cuts_only_the_tests_that_fail_or_do_not_compile(engine):
    text = """package zoo; import org.junit.jupiter.api.*;
    class GateTest {
        @Test void right() { Gate.fee(1); }
        @Test void invented() { Gate.invented(); }
        @Nested class Fees { @Test void wrong() { Gate.fee(-1); } }
    }"""
    suite_result = validated(engine, *engine.find(ZOO, "Gate"), {"zoo/GateTest.java": text})
    assert (suite_result.tests, suite_result.cut) == (1, 2)
    assert re.findall(r"void (\w+)", suite_result.files["zoo/GateTest.java"]) == ["right"]


def test_a_reply_of_several_classes_keeps_them_apart(engine):
    test = "class %s { @org.junit.jupiter.api.Test void t() { Gates.open(); } }"
    helper = "class Gates { static Gate open() { return new Gate(); } }"
    blocks = test % "EdgeTest", test % "GateTest", test % "LateTest" + test % "GatePart3Test", helper
    reply = "".join(f"```java\npackage zoo;\n{block}\n```\n" for block in blocks)
    (gate,) = engine.find(ZOO, "Gate")
    author = ModelAuthor(engine, gate, GenerationRequest(by=Method.MODEL), None, Suite({"reply.md": reply}))
    author.first_tests()
    files = author.files(first_part=1)
    assert list(files) == [f"zoo/{name}.java" for name in ("GateTest", "GateTests", "GatePart3Test", "Gates")]
    assert [each.outcome for each in engine.run(gate, Suite(files)).tests] == [UnitTestOutcome.PASSED] * 4


def test_evosuite_says_what_it_lacks(engine, config, tmp_path):
    (gate,) = engine.find(ZOO, "Gate")
    with pytest.raises(InputError, match=r"built for Java 17, and EvoSuite 1\.0\.6 reads nothing newer than Java 8"):
        evosuite.generate(gate, config, GenerationRequest(by=Method.EVOSUITE))
    with pytest.raises(InputError, match="this is not EvoSuite's jar"):
        evosuite.generate(gate, config, GenerationRequest(by=Method.EVOSUITE, jar=gate.path[0]))
    with pytest.raises(InputError, match="this is not a JDK"):
        evosuite.generate(gate, config, GenerationRequest(by=Method.EVOSUITE, jdk=str(tmp_path)))


def test_evosuite_writes_plain_junit(engine, config, tmp_path):
    if not (jdk := os.environ.get("CODETRIAL_TEST_JDK_8")):
        missing_tool("CODETRIAL_TEST_JDK_8 does not name a JDK 8")
    release = "<properties><maven.compiler.release>8</maven.compiler.release></properties>"
    (tmp_path / "pom.xml").write_text(
        f"<project>{release}<build><sourceDirectory>.</sourceDirectory></build></project>"
    )
    (tmp_path / "Fee.java").write_text("package p; public interface Fee { int on(int n); }")
    methods = "public static int net(Fee fee) { return fee.on(1); } public static boolean isUp(int n) { return n > 0; }"
    (tmp_path / "Till.java").write_text(f"package p; public class Till {{ {methods} }}")
    (subject,) = engine.find(str(tmp_path), "Till")
    order = GenerationRequest(by=Method.EVOSUITE, seconds=3, jdk=jdk)
    run = engine.run(subject, Suite(evosuite.generate(subject, config, order).files), cover=True)
    assert {test.outcome for test in run.tests} == {UnitTestOutcome.PASSED}  # One with a mock of Fee would not compile.
    assert run.passing_coverage.branches.part
    order = GenerationRequest(by=Method.EVOSUITE, jdk=jdk, jar=str(maven.cached_path(evosuite.RELEASE)))
    with pytest.raises(InputError, match="built for Java 17, and a JDK 8 reads nothing newer"):
        evosuite.generate(*engine.find(ZOO, "Gate"), config, order)
