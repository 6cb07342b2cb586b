"""Names each test for its behaviour: what is called, what comes of it, and in which circumstance.

A name takes one circumstance, the most telling. It takes more only to differ from another test's.
"""

import ast
import builtins
import collections
import contextlib
import itertools
import keyword
import re
from collections.abc import Container, Iterator, Sequence

from codetrial.core.wire import Value
from codetrial.unittests.generate.backend import Goal, ObservedTest
from codetrial.unittests.generate.calls import OMITTED, Call, Operation, VarRef
from codetrial.unittests.generate.python.driver.notation import HOLE, hole

Cases = Sequence[ObservedTest]
"""Those of one test function: one, or the rows of a table."""

_RESULTS = {
    r"\0 is (True|False|None)": r"returns_\1",
    r"not \0": "is_falsy",
    r"\0 is \x01r\d+\x02": "returns_itself",
    r"\0 == (\d{1,4})": r"returns_\1",
    r"\0 == -(\d{1,4})": r"returns_minus_\1",
    r"\0 == b?''": "returns_empty_text",
    r"\0 == (\[\]|\{\}|\(\)|set\(\))": "returns_empty",
    r"\0 == \x01[^\x02]*\x02\.(\w+)": r"returns_\1",
    r"\0 == \x01[^\x02]*:(\w+)\x02\(.*": r"returns_\1",
    r"isinstance\(\0, \x01[^\x02]*:(\w+)\x02\)": r"returns_\1",
    r"\0( == ['\"]|\.startswith).*": "returns_text",
    r"\0 == b['\"].*": "returns_bytes",
    r"\0\[\d+\].*": "returns_items",
    r"(sorted\(\0\)|list\(\0\)|\0) == \[.*": "returns_items",
    r"\0 == \(.*": "returns_tuple",
    r"(dict\(\0\)|\0) == \{(.*:.*|\})": "returns_mapping",
    r"\0 == \{[^:]+": "returns_set",
    r"\0 == (pytest.approx\()?-?\d.*": "returns_number",
    r"\0\.(\w+).*": r"returns_object_with_\1",
}
_SPECIAL = {
    "eq": "equality",
    "ne": "inequality",
    "lt": "less_than",
    "le": "at_most",
    "gt": "greater_than",
    "ge": "at_least",
    "getitem": "lookup",
    "setitem": "item_assignment",
    "delitem": "item_deletion",
    "contains": "membership",
    "iter": "iteration",
    "len": "length",
    "bool": "truth",
    "neg": "negation",
    "get": "reading",
    "set": "assignment",
    "enter": "entering",
    "exit": "leaving",
    "add": "addition",
    "sub": "subtraction",
    "mul": "multiplication",
    "truediv": "division",
}
_SIGNS = {ast.Lt: ("is_below", "is_at_least"), ast.LtE: ("is_at_most", "is_above"), ast.Eq: ("is", "is_not")}
_SIGNS |= {ast.Gt: ("is_above", "is_at_most"), ast.GtE: ("is_at_least", "is_below"), ast.NotEq: ("is_not", "is")}
_SIGNS |= {ast.Is: ("is", "is_not"), ast.IsNot: ("is_not", "is"), ast.In: ("is_in", "is_not_in")}
_SIGNS |= {ast.NotIn: ("is_not_in", "is_in")}
_MARKS = {" ": "space", ".": "dot", ",": "comma", ":": "colon", ";": "semicolon", "/": "slash", "\\": "backslash"}
_MARKS |= {"-": "hyphen", "_": "underscore", "@": "at_sign", "#": "hash", "%": "percent", "*": "star", "+": "plus"}
_MARKS |= {"=": "equals_sign", "?": "question_mark", "!": "exclamation_mark", "\n": "newline"}
_LONGEST_PHRASE = 36
_MESSAGE_WORDS = 6


def snake_case(name: str) -> str:
    parted = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name)
    return re.sub(r"[\W_]+", "_", parted).strip("_").lower()


class FunctionNamer:
    def __init__(
        self, operations: Sequence[Operation], goals: Sequence[Goal], groups: Sequence[Cases], idle: Container[int]
    ) -> None:
        """`idle` are the places of the groups whose last call changes nothing."""
        self._idle = idle
        self._operations, self._goals, self._groups = operations, goals, groups
        self._owners = {owner_of(each) for each in operations if each.is_target and each.has_receiver}

    def names(self, with_owners: bool) -> list[str]:
        """One for each group, and no two alike."""
        stems = [
            f"test_{self._subject(each, with_owners)}_{'changes_nothing' if at in self._idle else self._outcome(each)}"
            for at, each in enumerate(self._groups)
        ]
        circumstances = [list(dict.fromkeys(self._circumstances(each))) for each in self._groups]
        chosen = [[*itertools.islice(self._telling(each), 1)] for each in self._groups]
        names: list[str] = []
        for place, stem in enumerate(stems):
            rivals = [at for at in range(place) if stems[at] == stem]
            known = {each for at in rivals for each in circumstances[at]}
            spare = sorted((each for each in circumstances[place] if each not in chosen[place]), key=known.__contains__)
            ways = itertools.chain(
                [chosen[place]],
                ([each] for each in spare if each not in known),
                ([*chosen[place], each] for each in spare),
                map(list, itertools.combinations(circumstances[place], 2)),
                ([*chosen[place], f"example_{number}"] for number in itertools.count(2)),
            )
            names.append(next(name for way in ways if (name := _joined(stem, way)) not in names))
        return names

    def _subject(self, cases: Cases, with_owners: bool) -> str:
        operation = self._operations[cases[0].test[-1].operation]
        is_special = operation.name.startswith("__")
        name = _spoken(operation)
        has_owner = operation.has_receiver and with_owners and (is_special or len(self._owners) > 1)
        return snake_case(f"{owner_of(operation)}_{name}" if has_owner else name)

    def _outcome(self, cases: Cases) -> str:
        if raised := cases[0].raises:
            return snake_case("raises_" + re.split("[:.]", raised)[-1])
        last = len(cases[0].test) - 1
        if self._operations[cases[0].test[-1].operation].name == "__hash__":
            return "is_same_for_equal_objects"
        abouts = [next((check.about for check in case.checks), "") for case in cases]
        if not abouts[0]:
            return "warns"
        if hole(f"r{last}") not in abouts[0]:
            return _effect(abouts[0])
        if self._operations[cases[0].test[-1].operation].name[0].isupper():
            attribute = re.match(rf"{hole(f'r{last}')}\.(\w+)", abouts[0])
            return f"sets_{attribute[1]}" if attribute else "is_created"
        for pattern, words in _RESULTS.items():
            found = [re.fullmatch(pattern.replace(r"\0", hole(f"r{last}")), each, re.DOTALL) for each in abouts]
            if all(found) and len(said := {each.expand(words) for each in found if each}) == 1:
                return snake_case(said.pop())
        return "returns_expected_value"

    def _telling(self, cases: Cases) -> Iterator[str]:
        """What a reader would want in the name even if no other test were like it."""
        if cases[0].raises:
            # Of several conditions any may be the cause, and the message says which.
            if len(self._own_conditions(cases)) > 1:
                yield from _message(cases)
            yield from self._conditions(cases, of_parameters=True)
        yield from self._options(cases, cases[0].test[-1])
        yield from self._steps(cases)
        if len(cases) == 1:
            yield from self._qualities(cases, len(cases[0].test) - 1)
            yield from self._conditions(cases, of_parameters=True)

    def _circumstances(self, cases: Cases) -> Iterator[str]:
        yield from self._telling(cases)
        for at in reversed(range(len(cases[0].test))):
            yield from self._options(cases, cases[0].test[at])
            yield from self._qualities(cases, at)
        yield from _message(cases)
        yield from self._conditions(cases, of_parameters=False)
        makers = (self._operations[call.operation] for call in reversed(cases[0].test[:-1]))
        yield from (f"with_{snake_case(each.name)}" for each in makers if not each.has_receiver)
        for check in cases[0].checks[1:]:
            yield from (f"and_{name}" for name in re.findall(r"\x02\.(\w+)", check.about)[:1])
        plain = [each for each in cases[0].test[-1].arguments if type(each) is not VarRef and each is not OMITTED]
        yield from (f"for_{type(each).__name__}" for each in plain)
        yield from (f"for_{words}" for each in plain if len(cases) == 1 and (words := _constant(each)))

    def _options(self, cases: Cases, call: Call) -> Iterator[str]:
        given = zip(self._operations[call.operation].parameters, call.arguments, strict=True)
        names = [each.name for each, value in given if each.optional and each.name and value is not OMITTED]
        if names:
            yield "with_" + "_and_".join(names[:2])
        yield from (f"with_{name}" for name in names[2:])

    def _steps(self, cases: Cases) -> Iterator[str]:
        for call in reversed(cases[0].test[:-1]):
            operation = self._operations[call.operation]
            if operation.has_receiver or operation.prepares:
                yield f"after_{snake_case(_spoken(operation))}"

    def _qualities(self, cases: Cases, at: int) -> Iterator[str]:
        for place, parameter in enumerate(self._operations[cases[0].test[at].operation].parameters):
            qualities = {_quality(case.test[at].arguments[place]) for case in cases if at < len(case.test)}
            if parameter.name and len(qualities) == 1 and (quality := qualities.pop()):
                yield f"when_{parameter.name}_is_{quality}"

    def _own_conditions(self, cases: Cases) -> set[int]:
        """Those that all these cases meet, and that no case meets which ends without an exception."""
        calm = (case.covered for group in self._groups for case in group if not case.raises)
        shared = frozenset.intersection(*(case.covered for case in cases)).difference(*calm)
        return {goal for goal in shared if self._goals[goal].outcome.startswith(("true", "false"))}

    def _conditions(self, cases: Cases, of_parameters: bool) -> Iterator[str]:
        """Those that all these cases meet and few others of the same call do, from the last in the source."""
        operation = cases[0].test[-1].operation
        others = [case for group in self._groups for case in group if case.test[-1].operation == operation]
        counts = collections.Counter(goal for case in others for goal in case.covered)
        shared = frozenset.intersection(*(case.covered for case in cases))
        names = {each.name for each in self._operations[operation].parameters}
        for goal in sorted(shared, key=lambda goal: (counts[goal], -self._goals[goal].line, -goal)):
            found = re.fullmatch(r"(true|false) for `(.*)`", self._goals[goal].outcome)
            is_its_own = counts[goal] == len(cases) < len(others)
            if found and (not of_parameters or (is_its_own and _speaks_of(found[2], names))):
                with contextlib.suppress(SyntaxError):
                    phrase = _phrase(ast.parse(found[2], mode="eval").body, found[1] == "true")
                    yield from [f"when_{phrase}"] if phrase and len(phrase) <= _LONGEST_PHRASE else ()


def owner_of(operation: Operation) -> str:
    return min(operation.parameters[0].classes).rpartition(".")[2] if operation.has_receiver else ""


def _spoken(operation: Operation) -> str:
    if not operation.name.startswith("__"):
        return operation.name
    name = operation.name.strip("_")
    is_reflected = name.startswith("r") and name[1:] in _SPECIAL
    return f"reflected_{_SPECIAL[name[1:]]}" if is_reflected else _SPECIAL.get(name, name)


def _joined(stem: str, circumstances: Sequence[str]) -> str:
    words = [stem, *circumstances]
    for at in range(2, len(words)):
        for opening in "with_", "when_", "after_":
            if words[at - 1].startswith(opening) and words[at].startswith(opening):
                words[at] = "and_" + words[at].removeprefix(opening)
    return snake_case("_".join(words))


def _effect(about: str) -> str:
    if called := re.search(r"\.(\w+)\.call_", about):
        return f"calls_{called[1]}"
    if changed := re.search(rf"{HOLE.pattern}\.(\w+)", about):
        return f"sets_{changed[2]}"
    return "changes_its_argument" if "\x01a" in about else "leaves_expected_contents"


def _message(cases: Cases) -> Iterator[str]:
    """The words that the messages of their exceptions begin with."""
    if cases[0].raises and all(case.checks for case in cases):
        texts = (re.findall(r"\b[A-Za-z]{2,}\b", case.checks[0].about.partition(" == ")[2]) for case in cases)
        common = itertools.takewhile(lambda words: len(set(words)) == 1, zip(*texts, strict=False))
        if words := [each[0] for each in common][:_MESSAGE_WORDS]:
            yield "saying_" + "_".join(words)


def _speaks_of(condition: str, parameters: set[str]) -> bool:
    """Whether a caller could understand it: it names a parameter, and no local variable."""
    code = re.sub(r"""'[^']*'|"[^"]*\"""", "", condition)
    variables = {name for name in re.findall(r"(?<![\w.])[a-z_]\w*", code) if not keyword.iskeyword(name)}
    return bool(variables & parameters) and variables <= parameters | set(dir(builtins))


def _phrase(condition: ast.expr, holds: bool) -> str | None:
    """In words, for a condition that is simple enough to have any."""
    parts: list[str | None]
    match condition:
        case ast.Compare(ast.Constant() as part, [ast.In() | ast.NotIn() as sign], [whole]):
            parts = [_noun(whole), "has" if holds == isinstance(sign, ast.In) else "has_no", _noun(part)]
        case ast.Compare(left, [ast.Lt()], [ast.Constant(0)]):
            parts = [_noun(left), "is_negative" if holds else "is_not_negative"]
        case ast.Compare(left, [sign], [right]) if not isinstance(left, ast.Constant):
            parts = [_noun(left), _SIGNS[type(sign)][not holds], _noun(right)]
        case ast.Call(ast.Name("isinstance"), [thing, ast.Attribute(_, "__class__") | ast.Call(ast.Name("type"))]):
            parts = [_noun(thing), "has", "same_type" if holds else "another_type"]
        case ast.Call(ast.Name("isinstance"), [thing, kind]):
            parts = [_noun(thing), "is" if holds else "is_not", _noun(kind)]
        case ast.Call(ast.Attribute(thing, "startswith" | "endswith" as method), [part]):
            verb = method.removesuffix("swith")
            parts = [_noun(thing), f"{verb}s_with" if holds else f"does_not_{verb}_with", _noun(part)]
        case ast.Call(ast.Attribute(thing, method), []) if method.startswith("is"):
            parts = [_noun(thing), "is" if holds else "is_not", method[2:]]
        case _:
            parts = [_noun(condition), "is_set" if holds else "is_not_set"]
    return snake_case("_".join(map(str, parts))) if all(parts) and parts[0] != parts[-1] else None


def _noun(node: ast.expr) -> str | None:
    match node:
        case ast.Name(name) | ast.Attribute(_, name):
            return name
        case ast.Call(ast.Name("len"), [inner]) if noun := _noun(inner):
            return f"{noun}_length"
        case ast.Call(ast.Attribute(owner, "count"), [part]) if _noun(owner) and (noun := _noun(part)):
            return f"{noun}_count"
        case ast.Constant(value):
            return _constant(value)
    return None


def _constant(value: Value) -> str | None:
    if isinstance(value, str):
        return _MARKS.get(value) or (value if re.fullmatch("[A-Za-z0-9]{1,12}", value) else None if value else "empty")
    if isinstance(value, int) and abs(value) < 10**7:
        return str(value).replace("-", "minus_")
    return "none" if value is None else None


def _quality(value: Value) -> str:
    if value is None or isinstance(value, bool):
        return str(value)
    if isinstance(value, int | float):
        return "zero" if value == 0 else "negative" if value < 0 else ""
    return "empty" if isinstance(value, str | bytes | list | tuple | set | dict) and not value else ""
