from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codetrial.core import wire
from codetrial.core.signature import Signature
from codetrial.core.task import FunctionOracle, Spec, StdioOracle, Task
from codetrial.inputs import patterns
from codetrial.inputs.climbing import climbed
from codetrial.inputs.constants import Constants
from codetrial.inputs.forms import InputForm, form_of
from codetrial.inputs.layout import Layout
from codetrial.inputs.shrinker import complexity, shrink
from codetrial.inputs.space import InputSpace
from codetrial.tasks.examples import calls_in

STDIO = Task("t", Spec(""), StdioOracle())
FUNCTION = Task("t", Spec("f"), FunctionOracle())
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=8)
values = st.recursive(
    scalars | st.sets(st.integers(), max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


def typed(signature):
    signature = Signature.parse(signature)
    return Task("t", Spec(signature.name, signature=signature), FunctionOracle())


def grown(base, task=FUNCTION, count=400, usual=False, seed=0):
    rng = Random(seed)
    space, found = InputSpace(task, base, Constants.of(), rng), list(base)
    for _ in range(count):
        if (child := space.near(rng.choice(found))) and (not usual or space.keeps_invariants(child)):
            found.append(child)
    return found[len(base) :]


@given(st.lists(st.tuples(values, values), min_size=1, max_size=3), st.integers(0, 99))
def test_any_base_inputs_can_be_grown_and_stay_as_they_were(base, seed):
    before = wire.encode(base)
    children = grown(base, count=20, seed=seed)
    space = InputSpace(FUNCTION, base, Constants.of(), Random(seed))
    children += [space.large(base[0], 30, 0), space.large(base[0], 0, 10**12)]
    assert all(len(child) == 2 and isinstance(space.features(child), set) for child in children)
    assert all(map(space.keeps_invariants, base))
    assert wire.encode(base) == before


def test_boundaries_and_structure_are_reached():
    lists = [items for (items,) in grown([([3, 1, 2],), ([5, 9],)])]
    assert all(type(item) is int for items in lists for item in items)
    assert [] in lists
    assert any(len(items) > 2 and len(set(items)) == 1 for items in lists)
    assert any(len(set(items)) > 3 and items == sorted(items, reverse=True) for items in lists)
    assert any(len(items) > 1 and max(items) < 0 for items in lists)


def test_a_declared_type_speaks_where_the_base_inputs_do_not():
    lists = [items for (items,) in grown([([],)], typed("f(words: list[str])"))]
    assert {type(item) for items in lists for item in items} == {str}


def test_with_no_contract_the_habits_of_the_base_inputs_are_kept():
    base = [(3, [1, 4, 9], 0, "ab"), (2, [2, 7], 1, "abba"), (4, [1, 2, 5, 6], 2, "b")]
    children = grown(base, count=3000, usual=True)
    assert len({wire.encode(child) for child in children}) > 100
    for size, items, index, word in children:
        assert size == len(items) > index >= 0
        assert items == sorted(set(items)) and items[0] > 0
        assert word and set(word) <= {"a", "b"}


def test_a_few_stray_base_inputs_break_no_habit():
    base = [("ab" * size, "ba" * size, size) for size in range(1, 25)] + [("abc", "a", -1)]
    children = grown(base[:-1], count=300)
    space = InputSpace(FUNCTION, base, Constants.of(), Random(0))
    usual = list(filter(space.keeps_invariants, children))
    assert usual and all(len(one) == len(other) and number > 0 for one, other, number in usual)


def test_floats_stay_small_enough_to_add_to():
    space = InputSpace(FUNCTION, [([1.5, 2.0], 3)], Constants.of(), Random(0))
    children = [space.large(([1.5, 2.0], 3), 0, 10**18) for _ in range(50)]
    assert max(abs(number) for _, number in children) > 10**17
    assert all(abs(item) < 10**8 for items, _ in children for item in items)


def test_trees_have_one_spelling():
    for (tree,) in grown([([1, None, 2, 3],), ([4, 5, 6],)], typed("f(root: TreeNode)")):
        assert not tree or None not in (tree[0], tree[-1])
        assert all(place <= 2 * sum(node is not None for node in tree[:place]) for place in range(len(tree)))


def test_a_class_gets_other_sequences_of_calls():
    spec = typed("Stack(size: int)\npush(value: int) -> None\npop() -> int")
    children = grown([((2,), [("push", (7,)), ("pop", ())])], spec)
    assert {(name, len(given)) for _, calls in children for name, given in calls} == {("push", 1), ("pop", 0)}
    assert max(len(calls) for _, calls in children) > 5


@pytest.mark.parametrize(
    ("texts", "records"),
    [
        (["3\n5 1 4\n", "1\n7"], [(3, [5, 1, 4])]),
        (["3 9\n1 2\n2 3\n", "2 4\r\n1 2\r\n"], [(3, 9, [(1, 2), (2, 3)])]),
        (["2 3\n1 0 1\n0 0 1\n", "1 2\n1 1\n"], [(2, 3, [[1, 0, 1], [0, 0, 1]])]),
        (["2\n2\n1 2\n3\n4 5 6\n", "1\n1\n8\n"], [(2, [1, 2]), (3, [4, 5, 6])]),
        (["2\nab\ncd\n", "1\nx\n"], [("ab",), ("cd",)]),
        (["2 7\n1 2\n3 1 4 5\n", "1 3\n0\n"], [(2, 7, [[2], [1, 4, 5]])]),
        (["some words here\n", "007 more\n"], [(["some", "words", "here"],)]),
    ],
)
def test_the_layout_of_a_standard_input_is_learnt(texts, records):
    layout = Layout.of(texts)
    assert layout.read(texts[0]) == records
    assert layout.write(records) == texts[0]


@given(st.lists(st.text("0123 -.a\n", max_size=20), min_size=1, max_size=3))
def test_every_text_has_a_layout_that_keeps_its_tokens(texts):
    layout = Layout.of(texts)
    for text in texts:
        assert layout.read(layout.write(layout.read(text))) == layout.read(text)
        assert len(layout.write(layout.read(text)).split()) == len(text.split())


def test_the_counts_in_a_standard_input_stay_true():
    texts = {text for (text,) in grown([("2\n2\n1 2\n3\n4 5 6\n",), ("1\n1\n8\n",)], STDIO)}
    assert len(texts) > 100
    for text in texts:
        tests, *lines = text.split("\n")[:-1]
        assert len(lines) == 2 * int(tests)
        assert list(map(int, lines[::2])) == [len(line.split()) for line in lines[1::2]]


@pytest.mark.parametrize(
    ("start", "holds", "simplest"),
    [
        (([40, -7, 12, 12, 93],), lambda xs: len(set(xs)) < len(xs), ([0, 0],)),
        ((987_654_321,), lambda n: n >= 1000, (1000,)),
        ((-98_765,), lambda n: n < 0, (-1,)),
        (("Some Longer Text, here",), lambda text: "," in text, (",",)),
        (("(()())((()))",), lambda text: "((" in text and text.count("(") == text.count(")"), ("(())",)),
        ((4, [5, 6, -3, 8]), lambda n, xs: n == len(xs) and min(xs, default=0) < 0, (1, [-1])),
        (([[1, 2], [3, -4]],), lambda rows: len(set(map(len, rows))) == 1 and min(sum(rows, [0])) < 0, ([[-1]],)),
        (({"key": 3.14159, "other": 1.0},), lambda table: any(x % 1 for x in table.values()), ({"": 0.5},)),
    ],
)
def test_the_exact_shrunk_example(start, holds, simplest):
    assert shrink(start, InputForm(None), lambda given: holds(*given), 2000) == simplest


def test_a_standard_input_shrinks_within_its_layout():
    form = form_of(STDIO, [("3\n5 1 4\n",), ("1\n7\n",)])
    assert shrink(("4\n8 9 -12 3\n",), form, lambda given: "-" in given[0], 500) == ("1\n-1\n",)


@given(st.tuples(values, values), st.integers(2, 5))
def test_shrinking_keeps_the_property_and_never_complicates(start, modulus):
    def holds(given):
        return len(wire.encode(given)) % modulus == len(wire.encode(start)) % modulus

    result = shrink(start, InputForm(None), holds, 200)
    assert holds(result)
    assert complexity(result) <= complexity(start)


def test_words_that_a_statement_quotes_are_constants():
    text = "Print ``yes'' or ``\\texttt{no}'' for each \u201cpea soup\u201d."
    assert Constants.of(text).strings == ["no", "pea soup", "yes"]


def test_constants_come_from_prose_and_code():
    found = Constants.of('"""At most 2 * 10^5 items, or 1_000."""', "if grade > 3.7 or mark == 'A\\n': x2 = 10**9")
    assert found.integers == [1000, 200_000, 10**9]
    assert 3.7 in found.floats
    assert found.strings == ["A\n"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (">>> f([1], ')')\n    [2]\n", [2]),
        ("f([1], ')') == True\n", True),
        ("f([1], ')') should return \"no\".", "no"),
        ("f([1], ')') ➞ 3 (the third)", 3),
        ("f([1], ')')  # returns (1, 2)", (1, 2)),
        ("def f(a, b): f([1], ')') is a call", ...),
    ],
)
def test_examples_are_read_from_a_statement(text, expected):
    (case,) = calls_in(text, "f")
    assert wire.decode(case.arguments) == ([1], ")")
    assert case.expected == (None if expected is ... else wire.encode(expected))


@given(st.sampled_from(patterns.BINARY_TREES), st.integers(0, 40), st.integers())
def test_a_binary_tree_holds_its_values_in_order(shape, count, seed):
    level_order = iter(patterns.binary_tree(Random(seed), shape, range(count)))
    root = [next(level_order, None)]
    nodes = [root]
    for node in nodes:
        if node[0] is not None:
            node += [next(level_order, None)], [next(level_order, None)]
            nodes += node[1:]

    def in_order(node):
        return [] if node[0] is None else [*in_order(node[1]), node[0], *in_order(node[2])]

    assert in_order(root) == list(range(count)) and not list(level_order)


@given(st.integers())
def test_numbers_that_depend_on_each_other_are_raised_to_their_bounds(seed):
    def is_valid(record):
        prime, rest = record
        return 0 <= rest < prime <= 10**6 and all(prime % each for each in range(2, int(prime**0.5) + 1))

    records = list(climbed([(7, 3)], [0, 10**6, 10**9], is_valid, Random(seed)))
    assert all(map(is_valid, records)) and any(prime == 999_983 and rest > 800_000 for prime, rest in records)


@given(st.integers())
def test_a_negative_number_may_bound_another(seed):
    def is_valid(record):
        return record[1] <= record[0] <= -5

    records = list(climbed([(-5, -10)], [], is_valid, Random(seed)))
    assert records and set(records) == {(-5, -5)}
