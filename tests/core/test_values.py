"""The codec, the literals, the comparison and the estimator."""

import ast
import contextlib
import itertools
import math
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codetrial.core import literals, wire
from codetrial.core.signature import Signature
from codetrial.core.task import Comparison
from codetrial.judge.compare import difference
from codetrial.stats import pass_at_k

scalars = st.one_of(
    st.none(), st.booleans(), st.integers(), st.integers(-(2**900), 2**900), st.floats(allow_nan=False),
    st.text(st.characters()), st.binary(), st.complex_numbers(allow_nan=False),
)  # fmt: skip
numbers = st.lists(st.integers(-9, 9).flatmap(lambda n: st.sampled_from([[n] * 9, [n / 2] * 9, [n << 40]])))
values = st.recursive(
    scalars | numbers.map(lambda runs: list(itertools.chain(*runs))),
    lambda inner: st.one_of(
        st.lists(inner),
        st.lists(inner).map(tuple),
        st.sets(scalars),
        st.frozensets(scalars),
        st.dictionaries(scalars, inner),
    ),
    max_leaves=12,
)


def read(text):
    return literals.evaluate(ast.parse(text, mode="eval").body)


@given(values)
def test_values_survive_the_wire(value):
    assert literals.spell(wire.decode(wire.encode(value))) == literals.spell(value)


@given(values)
def test_values_survive_being_spelled(value):
    assert wire.encode(read(literals.spell(value))) == wire.encode(value)


@given(values, st.data())
def test_damaged_bytes_decode_or_are_refused(value, data):
    encoded = bytearray(wire.encode(value))
    with pytest.raises(wire.WireError):
        wire.decode(bytes(encoded[: data.draw(st.integers(0, len(encoded) - 1))]))
    encoded[data.draw(st.integers(0, len(encoded) - 1))] = data.draw(st.integers(0, 255))
    with contextlib.suppress(wire.WireError):
        literals.spell(wire.decode(bytes(encoded)), 100)


def test_a_run_of_numbers_stops_at_the_end_of_its_list():
    value = (list(range(10)), *range(20))
    assert wire.decode(wire.encode(value)) == value


@pytest.mark.parametrize(
    ("encoded", "said"),
    [
        (b"[\1\0\0\0" * 500 + b"N", "nested"),
        (b"[\xff\xff\xff\x7f", "cut short"),
        (b"<\1\0\0\0[\0\0\0\0", "mutable"),
        (b"<" + wire.encode([n * (2**61 - 1) for n in range(2000)])[1:], "hashes"),
        (wire.encode(compile("1", "", "eval")), "not plain data"),
    ],
    ids=range(5),
)
def test_hostile_values_are_refused(encoded, said):
    with pytest.raises(wire.WireError, match=said):
        wire.decode(encoded)


def test_special_numbers_are_spelled_and_read():
    assert literals.spell(read("[nan, -inf, float('inf'), 1+2j]")) == "[nan, -inf, inf, complex(1.0, 2.0)]"
    assert read(literals.spell(7**9000)) == 7**9000
    assert literals.spell(list(range(10**5)), 10) == "[0, 1, 2, …"


@pytest.mark.parametrize(
    ("actual", "expected", "tolerance", "same"),
    [
        (True, 1.0, None, True),
        ((1,), [1], None, False),
        ([[0.5 + 1e-7]], [[0.5]], None, True),
        (0.5 + 1e-5, 0.5, None, False),
        (0.5 + 1e-5, 0.5, 1e-4, True),
        (0.5 + 1e-7, 0.5, 0.0, False),
        (1e12 + 1e4, 1e12, None, True),
        (10**12 + 1, 10**12, 1e-4, False),
        (3.0000000001, 3, None, False),
        (math.nan, 1.0, None, False),
        ([math.nan], [float("nan")], None, True),
        (1e308, math.inf, None, False),
        (10**400, 1.0, None, False),
        ({"a": 1}, {"b": 1}, None, False),
        (frozenset({1}), {1}, None, True),
    ],
    ids=range(15),
)
def test_equality(actual, expected, tolerance, same):
    assert (difference(actual, expected, Comparison.EQUAL, tolerance) is None) == same


def test_a_difference_is_located():
    assert difference({"a": [1, 2]}, {"a": [1, 3]}, Comparison.EQUAL, None) == "At ['a'][1]: expected 3, got 2."


@given(st.lists(values, max_size=4), st.randoms(use_true_random=False))
def test_order_does_not_matter_where_the_task_says_so(items, random):
    shuffled = random.sample(items, len(items))
    assert difference(shuffled, items, Comparison.UNORDERED, None) is None
    assert difference(tuple(shuffled * 2), items, Comparison.SET, None) is None
    assert difference([*shuffled, "odd one"], items, Comparison.SET, None) is not None
    assert difference([*shuffled, None], items, Comparison.UNORDERED, None) is not None


def test_presence():
    match = wire.Opaque("<re.Match>")
    right = [difference(actual, match, Comparison.PRESENCE, None) is None for actual in (True, 0, match, False, None)]
    assert right == [True, True, True, False, False]


def test_a_signature_reads_back_as_written():
    text = "f(a: list[tuple[int, str]], b: dict[str, set[long]], c: tuple[char, ...]) -> float | None"
    assert str(Signature.parse(text)) == text
    assert str(Signature.parse("def f(a: Optional[List[int]], b):")) == "f(a: list[int] | None, b: any) -> any"


@given(st.integers(1, 9), st.data())
def test_pass_at_k_is_the_mean_over_all_draws(n, data):
    passed, k = data.draw(st.integers(0, n)), data.draw(st.integers(1, n))
    draws = [min(draw) < passed for draw in itertools.combinations(range(n), k)]
    assert pass_at_k(n, passed, k) == pytest.approx(sum(draws) / len(draws))


def test_pass_at_k_is_refused_above_n():
    with pytest.raises(ValueError, match="pass@4"):
        pass_at_k(3, 3, 4)


_NUMBERS_OF_ALL_SIZES = st.floats(allow_nan=False) | st.integers(0, 90).flatmap(lambda n: st.integers(-(2**n), 2**n))


@given(st.lists(_NUMBERS_OF_ALL_SIZES, min_size=1, max_size=6), st.integers(1, 40), st.data())
def test_runs_of_numbers_decode_as_they_do_one_by_one_even_when_damaged(numbers, repeats, data):
    def outcome(encoded):
        try:
            return literals.spell(wire.decode(encoded))
        except wire.WireError as error:
            return str(error)

    whole = wire.encode(numbers * repeats)
    assert wire.encode(wire.decode(whole)) == whole
    at = data.draw(st.integers(0, len(whole) - 1))
    damaged = whole[:at] + data.draw(st.sampled_from([b"\0\0", b"\xff\xff", b"c\0", b"r\0"])) + whole[at + 2 :]
    in_runs = outcome(damaged)
    with mock.patch.object(wire, "_SHORTEST_RUN", math.inf):
        assert outcome(damaged) == in_runs
