"""Names each test for what is called, what comes of it, and when: `parseRejectsEmptyText`.

Tests that would share a name are told apart by what differs between them, and not by a number.
"""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from codetrial.core.wire import Value
from codetrial.unittests.generate.backend import CandidateAssertion
from codetrial.unittests.generate.calls import VarRef
from codetrial.unittests.generate.java import names
from codetrial.unittests.generate.java.cases import JavaCase, split
from codetrial.unittests.generate.java.operations import JavaOperation, JavaParameter, simple_name

_MAX_DETAILS = 3
_MAX_MESSAGE_WORDS = 8
_PHRASE = re.compile(r"[A-Za-z]{2,12}( [A-Za-z]{1,12})?")
_REFUSALS = re.compile("IllegalArgument|NullPointer|NumberFormat|IndexOutOfBounds|Arithmetic|Parse|Invalid")
_OUTCOME = re.compile("Returns|Throws|Rejects|Accepts|Sets|Updates|Changes|Creates|Leaves|DoesNotThrow")
_PLACEHOLDER = re.compile("Alpha|Beta|Gamma|Delta|HelloWorld")
"""These values mean nothing, so they name a test only if nothing else tells it apart."""
_NOUNS = {"String": "Text", "CharSequence": "Text", "Int": "Number", "Long": "Number", "Object": "Value"}
_NUMBERS = "Int", "Integer", "Long", "Short", "Double", "Float"
_SHORT_FORMS = {"str": "Text", "obj": "Object", "val": "Value", "len": "Length", "buf": "Buffer", "idx": "Index"}


class Title(NamedTuple):
    stem: str
    details: Sequence[str]
    """What could be added, each beginning with `With`, `After` or `Giving`, the most telling first."""


def distinct(titles: Sequence[Title]) -> list[str]:
    chosen: list[list[str]] = [[] for _ in titles]
    for _ in range(_MAX_DETAILS):
        namesakes = defaultdict(list)
        for at, title in enumerate(titles):
            namesakes[_joined(title.stem, chosen[at])].append(at)
        for group in namesakes.values():
            shared = set.intersection(*(set(titles[at].details) for at in group))
            for at in group:
                chosen[at] += [each for each in titles[at].details if each not in shared and each not in chosen[at]][:1]
    found: list[str] = []
    for title, details in zip(titles, chosen, strict=True):
        found.append(names.unique(_joined(title.stem, details), found))
    return found


def _joined(stem: str, details: Sequence[str]) -> str:
    """`WithA` and `WithB` make `WithAAndB`."""
    for detail in details:
        outcome = _OUTCOME.search(stem)
        links = re.findall(
            "(With|For|Rejects|Accepts|After|Giving)(?=[A-Z0-9])", stem[outcome.start() if outcome else 0 :]
        )
        last = {"For": "With", "Rejects": "With", "Accepts": "With"}.get(links[-1], links[-1]) if links else "none"
        stem += f"And{detail.removeprefix(last)}" if detail.startswith(last) else detail
    return stem


def for_test(case: JavaCase, operations: Sequence[JavaOperation], columns: Collection[str] = ()) -> Title:
    """The values in a table's `columns` differ from row to row, so its name says nothing of them."""
    return _Description(case, operations, columns).title()


def feature(check: CandidateAssertion) -> str:
    """What it asks for, such as `Width` or `OptionsSize`."""
    steps = re.findall(r"\.([\w$]+)", check.about)
    kept = [each for each in steps if each != "toString"] or ["text"] * len(steps)
    return "".join(_words(re.sub(r"^(get|is|has|to)(?=[A-Z])", "", each)) for each in kept)


class _Description:
    def __init__(self, case: JavaCase, operations: Sequence[JavaOperation], columns: Collection[str]) -> None:
        self._case = case
        self._operations = [operations[call.operation] for call in case.test]
        self._columns = columns
        targets = [at for at, each in enumerate(self._operations[: case.focus + 1]) if each.is_target]
        self._focus = case.focus if case.raises or not targets else targets[-1]
        self._tested = self._operations[self._focus]

    def title(self) -> Title:
        own = list(self._arguments(self._focus, is_notable=True))
        # A constant, such as a locale, is seldom the point where an argument beside it is null or empty.
        own.sort(key=lambda words: not words.startswith(("Null", "Empty", "Negative", "Zero", "Blank")))
        others = [at for at in reversed(range(len(self._operations))) if at != self._focus]
        steps = [_step(self._operations[at]) for at in others if self._is_step(at)]
        details = [f"With{each}" for each in own] + steps
        details += [f"With{each}" for at in others for each in self._arguments(at, is_notable=True)]
        stem = self._action() + self._outcome(own)
        if own and not (self._case.raises and self._names_a_constant(own[0])):
            is_said = stem.endswith((own[0], re.sub("(True|False)$", r"To\1", own[0])))
            stem += "" if is_said else f"For{own[0]}"
        elif steps and (self._case.raises or not self._tested.parameters[1:]) and "When" not in stem:
            stem += steps[0]
        elif column := self._column():
            stem += f"ForEach{column}" if not re.search("Given|Sets|Rejects", stem) else ""
        details += [f"With{_noun(each)}" for each in self._tested.parameters[self._tested.has_receiver :]]
        details += [f"With{_type_words(it.type)}" for it in self._tested.parameters[self._tested.has_receiver :]]
        for at in others:
            maker = self._operations[at]
            details += [f"With{_noun(each)}" for each in maker.parameters[maker.has_receiver :] if each.name]
        details += [f"Giving{_extent(each.expected)}" for each in self._case.checks[:1] if not self._columns]
        details += [f"With{each}" for at in (self._focus, *others) for each in self._arguments(at, is_notable=False)]
        details += [f"With{_type_words(self._operations[at].returns)}" for at in self._case.test[self._focus].needs()]
        details += [f"With{_type_words(self._operations[at].returns)}" for at in others if not self._is_step(at)]
        details += [f"Giving{feature(each)}{self._expected(each)}" for each in self._case.checks[:1]]
        details.append(f"In{_words(simple_name(self._tested.owner))}")
        details.sort(key=lambda detail: bool(_PLACEHOLDER.search(detail)))
        return Title(stem, [each for each in dict.fromkeys(details) if re.sub("^(With|Giving)", "", each) not in stem])

    def _action(self) -> str:
        operation = self._tested
        if operation.kind == "assign":
            return f"setting{_words(operation.name)}"
        if operation.kind in ("new", "stub"):
            nested = operation.owner.rpartition("/")[2].partition(".")[2]
            return f"new{_words(nested)}" if nested else "constructor"
        return operation.shown_name

    def _is_step(self, at: int) -> bool:
        """Whether it brings an object into some state before the call that is tested."""
        operation = self._operations[at]
        is_used = any(at in call.needs() for call in self._case.test)
        is_fluent = operation.returns == operation.owner
        return at < self._focus and operation.has_receiver and (is_fluent or not is_used)

    def _outcome(self, own: Sequence[str]) -> str:
        case = self._case
        if case.raises:
            if own and _REFUSALS.search(case.raises) and not self._names_a_constant(own[0]):
                return f"Rejects{own[0]}"
            if _REFUSALS.search(case.raises) and self._column():
                return f"RejectsInvalid{self._column()}"
            is_explained = any(not self._names_a_constant(each) for each in own)
            if (cause := _cause(case.message or "")) and "message" not in self._columns and not is_explained:
                return f"ThrowsWhen{cause}"
            return f"Throws{_words(simple_name(case.raises))}"
        if not case.checks:
            return f"Accepts{own[0]}" if own else "DoesNotThrow"
        if case.changes_nothing:
            shown = feature(case.checks[0])
            return f"Leaves{shown if shown not in ('', 'Text', 'Empty') else 'State'}Unchanged"
        return self._result(case.checks[0])

    def _names_a_constant(self, words: str) -> bool:
        """Beside other arguments, a constant is no more likely than they are to be what was refused."""
        constants = (_words(each.name.lower()) for each in self._operations if each.kind == "constant")
        return words in constants and len(self._tested.parameters) - self._tested.has_receiver > 1

    def _result(self, check: CandidateAssertion) -> str:
        holder, question = split(check)
        value, what = self._expected(check), feature(check)
        if holder != str(self._focus):
            if question == "[]":
                call, _, place = holder.partition(":")
                changed = _noun(self._operations[int(call)].parameters[int(place)]) if place else "Contents"
                return f"Changes{changed}"
            what = what or _words(re.sub("^get(?=[A-Z])", "", self._operations[int(holder)].shown_name))
            what = _type_words(self._operations[int(holder)].returns) if what in ("Text", "Size") else what
            is_state = isinstance(check.expected[1], bool | None) or check.expected[0] == "enum"
            if is_state and value:
                return f"Sets{what}To{value}"
            return f"Sets{what}" if self._echo(check) and not self._tested.name.startswith("set") else f"Updates{what}"
        made = _type_words(self._tested.returns)
        if self._tested.kind in ("new", "stub"):
            return f"Sets{what}" if what != "Text" else f"Creates{made}"
        if question:
            shown = (
                ""
                if what == "Text"
                else f"With{what}{value}"
                if value
                else f"WithGiven{what}"
                if self._echo(check)
                else ""
            )
            return f"Returns{made}{shown}"
        if echoed := self._echo(check):
            return f"Returns{echoed[1]}Unchanged" if echoed[0] == self._focus else f"ReturnsGiven{echoed[1]}"
        return f"Returns{value or self._noun_of_result(made)}"

    def _noun_of_result(self, made: str) -> str:
        asked = re.fullmatch("(?:get|compute|calculate|find)([A-Z].*)", self._tested.name)
        return "Expected" + (_words(asked[1]) if asked else "Value" if made in _NUMBERS else _NOUNS.get(made, made))

    def _echo(self, check: CandidateAssertion) -> tuple[int, str] | None:
        """The call that was given the very value which is expected, and what it calls that."""
        kind, expected = check.expected
        if check.about in self._columns or not expected or isinstance(expected, bool):
            return None
        for at, call in reversed(list(enumerate(self._case.test))):
            for place, (value, parameter) in enumerate(
                zip(call.arguments, self._operations[at].parameters, strict=True)
            ):
                if (
                    f"{at}:{place}" not in self._columns
                    and value == (chr(expected) if kind == "char" else expected)
                    and not isinstance(value, bool)
                    and (at == self._focus or isinstance(value, str) or self._is_asked_for(_noun(parameter), check))
                ):
                    return at, _noun(parameter)
        return None

    def _is_asked_for(self, noun: str, check: CandidateAssertion) -> bool:
        """A small number is often equal to an earlier argument by chance, so the names must agree too."""
        return noun.lower() in f"{self._tested.name} {check.about}".lower()

    def _expected(self, check: CandidateAssertion) -> str:
        """Empty unless a word says it."""
        match check.expected:
            case _ if check.about in self._columns:
                return ""
            case "cast", _:
                return ""
            case "same", _:
                return "Itself"
            case "property", _:
                return "SystemProperty"
            case "present", _:
                return ""
            case "enum", [_, constant]:
                return _words(constant.lower())
            case "class" | "instance", name:
                return _type_words(name)
            case ("empty", _) | (_, "" | []):
                return "Empty"
            case _, None | bool():
                return "Null" if check.expected[1] is None else str(check.expected[1])
            case "int" | "long" | "double", 0 | 1 | -1:
                return ("Zero", "One", "MinusOne")[int(check.expected[1])]
            case "int" | "long", int(number) if number < 0:
                return "Negative"
            case "java.lang/String", str(text) if _PHRASE.fullmatch(text) and not self._is_made_of_arguments(text):
                return _words(text.lower())
        return ""

    def _is_made_of_arguments(self, text: str) -> bool:
        given = (value for call in self._case.test for value in call.arguments if isinstance(value, str) and value)
        return any(each.lower()[:3] in text.lower() or text.lower() in each.lower() for each in given)

    def _column(self) -> str:
        places = [key.split(":") for key in self._columns if re.fullmatch(r"\d+:\d+", key)]
        nouns = [_noun(self._operations[int(at)].parameters[int(place)]) for at, place in places]
        return "And".join(list(dict.fromkeys(nouns))[-2:])

    def _arguments(self, at: int, is_notable: bool) -> Iterator[str]:
        operation = self._operations[at]
        for place, (value, parameter) in enumerate(
            zip(self._case.test[at].arguments, operation.parameters, strict=True)
        ):
            if f"{at}:{place}" in self._columns:
                continue
            if type(value) is VarRef:
                words = self._made(at, place, value.call) if is_notable else ""
            else:
                words = (_notable if is_notable else _ordinary)(value, _noun(parameter))
            if words:
                yield words

    def _made(self, user: int, place: int, at: int) -> str:
        maker, arguments = self._operations[at], self._case.test[at].arguments
        if place and self._operations[user].has_receiver and self._case.test[user].arguments[0] == VarRef(at):
            return "Itself"
        if VarRef(at) in self._case.test[user].arguments[:place] and maker.kind != "constant":
            return f"Same{_noun(self._operations[user].parameters[place])}"
        if maker.kind == "constant":
            return _words(maker.name.lower())
        if maker.kind == "class":
            return f"{_type_words(maker.owner)}Class"
        if maker.kind in ("collection", "map", "array") and arguments in ((), ([],)):
            return f"Empty{_noun(self._operations[user].parameters[place])}"
        return ""


def _extent(expected: tuple[str, Value]) -> str:
    """Of a collection or an array. Empty for anything else."""
    kind, value = expected
    return _ordinary(value, "") if value and (kind in ("list", "set") or kind.endswith("[]")) else ""


def _step(operation: JavaOperation) -> str:
    if "Builder" in operation.owner:
        return f"With{_words(re.sub('^(set|with)(?=[A-Z])', '', operation.name))}"
    return f"After{_words(operation.name)}"


def _cause(message: str) -> str:
    """The first clause of an exception's message, if that is a few plain words."""
    clause = re.split(r"[:;,(]|\.(?: |$)", re.sub(r" ?(['\"]).*?\1", "", message))[0].strip()
    is_fit = re.fullmatch(r"[A-Za-z-]+( [A-Za-z-]+)+", clause) and len(clause.split()) <= _MAX_MESSAGE_WORDS
    return _words(clause) if is_fit else ""


def _notable(value: Value, noun: str) -> str:
    """Of a value that is not an ordinary one."""
    if value is None:
        return f"Null{noun}"
    if isinstance(value, bool):
        return "" if noun == "Boolean" else f"{noun}{value}"
    if isinstance(value, float) and not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity"
    if value in (2**31 - 1, 2**63 - 1, -(2**31), -(2**63)):
        return f"{'Largest' if value > 0 else 'Smallest'}{noun}"
    if isinstance(value, int | float):
        return f"Negative{noun}" if value < 0 else f"Zero{noun}" if value == 0 else ""
    if not value:
        return f"Empty{noun}"
    if isinstance(value, str) and len(value) > 1:
        return f"Blank{noun}" if value.isspace() else "" if value.isascii() else f"NonAscii{noun}"
    return _character(value) if isinstance(value, str) and not value.isalnum() else ""


def _ordinary(value: Value, noun: str) -> str:
    if isinstance(value, list):
        return f"{len(value)}{noun if noun.endswith('s') else 'Items'}" if value[1:] else "OneItem"
    if isinstance(value, int | float) and not isinstance(value, bool) and value > 0:
        return f"Large{noun}" if value >= 10_000 else f"{noun}{value:g}".replace(".", "Point").replace("-", "")
    if not isinstance(value, str) or not value:
        return ""
    if marks := [each for each in value if not each.isalnum() and each != " "]:
        return f"{_character(marks[0])}In{noun}"
    if _PHRASE.fullmatch(value) and not value.isupper():
        return f"{noun}{_words(value)}"
    if value.isdigit() or value.isupper():
        return f"Numeric{noun}" if value.isdigit() else f"UpperCase{noun}"
    return f"Short{noun}" if len(value) < 3 else f"Mixed{noun}"


def _character(mark: str) -> str:
    usual = {"\n": "Newline", "\r": "CarriageReturn", "\t": "Tab", ".": "Dot", "/": "Slash", "\\": "Backslash"}
    usual |= {"-": "Hyphen", '"': "Quote", "_": "Underscore", "#": "Hash", "@": "AtSign"}
    if not mark.isascii():
        return "NonAsciiCharacter"
    return usual.get(mark) or _words(unicodedata.name(mark, "control character").lower())


def _noun(parameter: JavaParameter) -> str:
    name = re.sub(r"^p(?=[A-Z])|\d+$", "", parameter.name)
    if len(name) > 2:
        return _SHORT_FORMS.get(name) or _words(name)
    words = _type_words(parameter.type)
    return _NOUNS.get(words, words)


def _type_words(spelling: str) -> str:
    return _words(simple_name(spelling)) + "Array" * spelling.endswith("[]")


def _words(text: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z\d]+", text))
