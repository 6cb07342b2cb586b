import time
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from codetrial.core.signature import Type
from codetrial.inputs.constants import Constants
from codetrial.unittests.generate.backend import CandidateAssertion, Goal, ObservedTest, SearchSpace, Trace
from codetrial.unittests.generate.budget import WorkTimer
from codetrial.unittests.generate.calls import OMITTED, Call, Operation, OperationParameter, VarRef
from codetrial.unittests.generate.dynamosa import DynaMosa, RandomSearch, fronts, preference_sorting
from codetrial.unittests.generate.minimiser import minimised
from codetrial.unittests.generate.operators import MAX_CALLS, GeneticOperators
from codetrial.unittests.generate.search import select_suite

INT, STR = Type("int"), Type("str")
NO_CONSTANTS = Constants([], [], [])


class Lock:
    """Three nested conditions, `x == 317`, `y == x + 40` and `z == -y`, for the search alone."""

    space = SearchSpace(
        [Operation("open", tuple(OperationParameter(name, (INT,)) for name in "xyz"))],
        [Goal(1, "true"), Goal(2, "true", (0,)), Goal(3, "true", (1,))],
        NO_CONSTANTS,
    )

    def __init__(self):
        self.timer = WorkTimer()

    def run(self, tests, deadline):
        return [self._trace(*test[-1].arguments) for test in tests]

    def _trace(self, x, y, z):
        distances = {}
        for goal, distance in enumerate((abs(x - 317), abs(y - x - 40), abs(z + y))):
            distances[goal] = distance
            if distance:
                break
        return Trace(distances)


def searched(kind):
    searcher = kind(Lock(), 1)
    while searcher.goals.open and searcher.generations < 100:
        searcher.generation(time.monotonic() + 60)
    return searcher.archive


def test_guidance_opens_a_lock_that_chance_does_not():
    assert minimised(searched(DynaMosa), Lock(), time.monotonic() + 60) == [(Call(0, (317, 357, -357)),)]
    assert 1 not in searched(RandomSearch).best


@given(st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=1, max_size=12))
def test_fronts_are_those_of_the_definition(rows):
    expected, left, number = {}, set(range(len(rows))), 0
    while left:
        beaten = {a for a in left for b in left if rows[a] != rows[b] and all(map(int.__le__, rows[b], rows[a]))}
        expected |= dict.fromkeys(left - beaten, number)
        left, number = beaten, number + 1
    assert fronts(list(zip(*rows, strict=True)), len(rows)) == [expected[place] for place in range(len(rows))]


def test_the_closest_to_each_goal_comes_first():
    assert preference_sorting([(2, 2), (1, 1), (1, 1), (0, 9), (9, 0)]) == [3, 4, 1, 0, 2]


def test_every_bred_test_is_well_typed():
    node = frozenset({"Node"})
    plain = [Type("list", (Type("list", (INT,)),)), Type("dict", (STR, Type("float"))), Type("set", (STR,))]
    plain += [Type("list", (Type("char"),)), Type("tuple", (INT, STR)), Type("bytes"), Type("bool"), Type("any")]
    operations = [
        Operation(
            "Node", (OperationParameter("next", classes=node, nullable=True), OperationParameter("n", (INT,))), node
        ),
        Operation(
            "join", (OperationParameter("self", classes=node), OperationParameter("other", classes=node)), node, True
        ),
        *(
            Operation("f", (OperationParameter("a", (kind,)), OperationParameter("b", (STR,), optional=True)))
            for kind in plain
        ),
        Operation("unreachable", (OperationParameter("ghost", classes=frozenset({"Ghost"})),)),
    ]
    kinds = {"int": int, "list": list, "dict": dict, "set": set, "tuple": tuple, "bytes": bytes, "bool": bool}
    operators = GeneticOperators(SearchSpace(operations, [], Constants([7], [0.5], ["x", "key"])), Random(0))
    for _ in range(400):
        test = operators.mutated(operators.crossed(operators.mutated(operators.random()), operators.random()))
        assert 0 < len(test) <= MAX_CALLS
        for at, call in enumerate(test):
            assert operations[call.operation].name != "unreachable"
            for parameter, value in zip(operations[call.operation].parameters, call.arguments, strict=True):
                if type(value) is VarRef:
                    assert value.call < at and operations[test[value.call].operation].makes & parameter.classes
                elif value is None or value is OMITTED:
                    assert parameter.nullable if value is None else parameter.optional
                else:
                    assert isinstance(value, kinds.get(parameter.types[0].name, object))


def test_checks_and_spare_tests_stay_for_what_they_kill():
    def case(number, *kills):
        checks = (CandidateAssertion(0, f"view {at}", 0, frozenset(each)) for at, each in enumerate(kills))
        return ObservedTest((Call(0, (number,)),), tuple(checks))

    suite = select_suite([case(0, {1}, {1}, {2})], [case(1, {2}), case(2, {3}), case(3, {3, 4})], [Operation("f")])
    kept = [(each.test[0].arguments[0], [check.about for check in each.checks]) for each in suite]
    assert kept == [(0, ["view 0", "view 2"]), (3, ["view 0"])]
