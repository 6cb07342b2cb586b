"""Literals, names and layout, with no JVM."""

import math
import re
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from codetrial.unittests.generate.budget import WorkTimer
from codetrial.unittests.generate.calls import Call
from codetrial.unittests.generate.java import names, titles
from codetrial.unittests.generate.java.backend import Blocklist
from codetrial.unittests.generate.java.casts import ArgumentType, needs_casts
from codetrial.unittests.generate.java.layout import WIDTH, wrapped
from codetrial.unittests.generate.java.literals import literal, narrowed, quoted
from codetrial.unittests.generate.java.operations import STRING, JavaOperation, JavaParameter
from codetrial.unittests.generate.java.seed_parser import parse_seeds

VALUES = {
    STRING: st.text(st.characters(), max_size=8),
    "char": st.text(st.characters(), max_size=2),
    "int": st.integers(),
    "long": st.integers(),
    "double": st.floats(allow_nan=False, allow_infinity=False),
    "byte[]": st.binary(max_size=5),
    "int[][]": st.lists(st.lists(st.integers(), max_size=2), max_size=2),
}


def taking(kind):
    return JavaOperation([], "static", "a/A", "f", (JavaParameter(kind, "", (kind,), kind),), "void", "void")


@pytest.mark.parametrize("kind", VALUES)
@settings(max_examples=25)
@given(data=st.data())
def test_a_literal_reads_back_as_its_value(kind, data):
    value = narrowed(data.draw(VALUES[kind]), kind)
    code = literal(value, kind, names.Types("a", ()))
    assert code.isascii()
    assert parse_seeds(f"class T {{ @Test void t() {{ A.f({code}); }} }}", [taking(kind)]) == [(Call(0, (value,)),)]


@pytest.mark.parametrize(
    ("value", "kind", "code"),
    [
        (2**31, "int", "Integer.MIN_VALUE"),
        (200, "byte", "(byte) -56"),
        (5, "java.lang/Long", "Long.valueOf(5L)"),
        (0.1, "float", "0.1f"),
        (1e300, "float", "Float.POSITIVE_INFINITY"),
        (math.nan, "double", "Double.NaN"),
        ("'", "char", r"'\''"),
        ('\n"\\u0041\U0001f600', STRING, r'"\n\"\\u0041\ud83d\ude00"'),
    ],
)
def test_literals_are_spelt_as_java_has_them(value, kind, code):
    assert literal(narrowed(value, kind), kind, names.Types("a", ())) == code


@settings(max_examples=50)
@given(st.floats(width=32, allow_nan=False, allow_infinity=False))
def test_a_float_keeps_its_bits(number):
    assert struct.pack("<f", float(literal(number, "float", str).removesuffix("f"))) == struct.pack("<f", number)


def test_a_simple_name_goes_to_one_class():
    types = names.Types("shop", {"Process"})
    asked = "java.util/Date", "java.sql/Date[]", "java.lang/Process", "shop/Process", "java.util/Map.Entry", "int"
    assert list(map(types, asked)) == ["Date", "java.sql.Date[]", "java.lang.Process", "Process", "Map.Entry", "int"]
    assert types.imports() == ["java.util.Date", "java.util.Map"]


def test_a_variable_is_no_keyword_and_is_not_taken():
    assert names.variable("java.lang/Class", ()) == "classValue"
    assert names.variable("a/URLReader", ["urlReader"]) == "otherUrlReader"
    assert names.variable("a/Base64", ["base64", "otherBase64"]) == "base64_2"


def test_the_call_that_has_never_ended_well_is_rested():
    blocklist, make, hang = Blocklist(WorkTimer()), Call(0, ()), Call(1, ())
    blocklist.note_success((make,))
    blocklist.note_loss((make, hang, make), seconds=100)
    assert blocklist.blocked() == {1}


def test_namesakes_are_told_apart_by_what_differs():
    details = [["WithText", "WithEmptyName"], ["WithText", "AfterClear"], ["WithText"]]
    chosen = titles.distinct([titles.Title("addRejectsNullKey", each) for each in details])
    assert chosen == ["addRejectsNullKeyAndEmptyName", "addRejectsNullKeyAfterClear", "addRejectsNullKey"]


@pytest.mark.parametrize(
    ("given", "rival", "is_needed"),
    [
        ("null", STRING, True),
        ("null", "int", False),
        ("int", "long", True),
        ("long", "int", False),
        ("char", "int", True),
        ("int", "java.lang/Integer", True),
        (STRING, "java.lang/CharSequence", True),
        (STRING, "char[]", False),
        ("a/Dog", "a/Animal", True),
        ("a/Dog", "a/Cat", False),
    ],
)
def test_a_cast_is_written_only_if_another_overload_would_take_the_argument(given, rival, is_needed):
    operation = replace(taking("java.lang/Object"), rivals=((rival,),))
    assert needs_casts(operation, [ArgumentType(given, {"a/Animal"} if given == "a/Dog" else ())]) == is_needed


@settings(max_examples=40, derandomize=True)
@given(st.lists(st.text(st.sampled_from('a ,("\\\n\u00e9'), max_size=150), min_size=1, max_size=3))
def test_a_long_line_is_broken_and_says_the_same(texts):
    line = f"        assertEquals({', '.join(map(quoted, texts))}, shop.basket().total());"
    lines = wrapped(line)
    assert max(map(len, lines)) <= WIDTH
    joined = re.sub(r'"\n +\+ "', "", "\n".join(lines))
    assert re.sub(r"(,?)\n +", lambda found: found[1] and ", ", joined) == line
