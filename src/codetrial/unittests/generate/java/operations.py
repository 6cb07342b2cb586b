"""What the guest finds in a subject, and the same in the search's terms. SpaceDescription.java writes it."""

import math
import re
from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, Struct

from codetrial.core.signature import Type
from codetrial.core.suites import Survivor
from codetrial.inputs.constants import Constants
from codetrial.unittests.generate.backend import Goal, SearchSpace
from codetrial.unittests.generate.calls import Operation, OperationParameter

_PIT_KINDS = {"removed call": "call", " return ": "result", "boundary": "boundary", "conditional": "condition"}
"""By words in PIT's description of a mutant."""

Spelling = Annotated[str, Meta(pattern=r"\A([\w$.]+/)?[\w$.]+(\[\])*\Z")]
"""A type, with a slash after its package: `java.util/Map.Entry[]`."""
SourceType = Annotated[str, Meta(pattern=r"\A[\w$./\[\]<>?, ]+\Z")]
"""The same with its type arguments: `java.util/List<? extends java.lang/Number>`."""
Name = Annotated[str, Meta(pattern=r"\A[\w$]*\Z")]

STRING = "java.lang/String"
BOXES = {
    f"java.lang/{box}": {"Integer": "int", "Character": "char"}.get(box, box.lower())
    for box in ("Boolean", "Character", "Byte", "Short", "Integer", "Long", "Float", "Double")
}
PRIMITIVES = frozenset(BOXES.values())
NON_ASCII = "caf\u00e9 \U0001f600"
"""With a character that takes two of Java's."""
_FORMATS = (
    *(
        "Hello, World",
        "two words\nand a second line",
        "12",
        "-1.5e3",
        "0x1F",
        "1/2",
        "UTF-8",
        "en_US",
        "a.b.C",
        "a/b.txt",
    ),
    *(
        "2020-01-31",
        "2020-01-31T12:30:45Z",
        "yyyy-MM-dd",
        "HH:mm:ss",
        "%s and %d",
        "[a-z]+",
        "key=value",
        "--key=value",
    ),
    NON_ASCII,
    *('a,b\n1,"2"\n', '{"a": [1, true, null, "b"]}', '<a b="c">d</a>', "<?a?><!-- b --><c/>&amp;"),
)
"""Java's types do not say what a string means, so each is also tried in the formats that programs often read."""
_COMMENT = re.compile(r"/\*\*.*?\*/", re.DOTALL)
_MAX_EXAMPLES = 100
_TYPES = {"boolean": "bool", "char": "char", "long": "long", "float": "float", "double": "float", STRING: "str"}


class JavaParameter(Struct, frozen=True, array_like=True):
    """A parameter."""

    type: Spelling
    wanted: str
    """As it stands in the `makes` of whatever can be given here. Empty if only a literal can."""
    literals: tuple[Spelling, ...]
    declared: SourceType
    name: Name = ""
    """Empty if the class file does not have it."""


class Override(Struct, frozen=True, array_like=True):
    returns: SourceType
    name: Name
    parameters: tuple[SourceType, ...]


class JavaOperation(Struct, frozen=True):
    """An operation, with all that it takes to write it."""

    recipe: list[str | list[str]]
    """For Step.java."""
    kind: Literal[
        "new", "static", "call", "constant", "assign", "class", "array", "collection", "map", "lambda", "stub"
    ]
    owner: Spelling
    name: Name
    """An array or a collection is called `literal` if all its items come in one argument."""
    parameters: tuple[JavaParameter, ...]
    returns: Spelling
    declared: SourceType
    """The type of a variable that holds its result."""
    supertypes: frozenset[str] = frozenset()
    """Of its result, with the result's own type."""
    makes: frozenset[str] = frozenset()
    is_target: bool = True
    is_hidden: bool = False
    """Whether the result's own type cannot be named, so that `returns` is a supertype."""
    is_public: bool = True
    is_deprecated: bool = False
    is_generic: bool = False
    is_variadic: bool = False
    can_spread: bool = False
    """Whether its last argument can be written as a list of items."""
    rivals: tuple[tuple[Spelling, ...], ...] = ()
    """The parameters of the overloads that javac might choose in its place."""
    throws: Literal["", "Exception", "Throwable"] = ""
    overrides: tuple[Override, ...] = ()
    """The methods that a lambda or a stub must have."""
    reaches: frozenset[str] = frozenset()

    @property
    def has_receiver(self) -> bool:
        return self.kind in ("call", "assign")

    @property
    def shown_name(self) -> str:
        return self.name if self.kind in ("static", "call", "constant", "assign") else simple_name(self.owner)


class _Goal(Struct, frozen=True, array_like=True):
    method: str
    line: int
    outcome: str
    parents: tuple[int, ...]

    @property
    def is_branch(self) -> bool:
        return self.outcome.startswith(("goes on", "caught"))


class _Mutant(Struct, frozen=True, array_like=True):
    line: int
    kind: str


class JavaSearchSpace(Struct, frozen=True):
    operations: tuple[JavaOperation, ...]
    goals: tuple[_Goal, ...]
    constants: tuple[int | float | str, ...]
    generic: frozenset[str]
    """The types that have type parameters."""
    mutants: tuple[_Mutant, ...] = ()
    """Apart from those of jumps."""

    def mutants_unlike(self, survivors: Iterable[Survivor]) -> set[int]:
        """Those of our mutants that stand for none of these of PIT's. Probes.java and Trace.java number them."""
        wanted = {(each.line, _kind_of(each.change)) for each in survivors}
        places = {-2 - place: (each.line, each.kind) for place, each in enumerate(self.mutants)}
        for number, goal in enumerate(self.goals):
            places |= {2 * number: (goal.line, "condition"), 2 * number + 1: (goal.line, "boundary")}
        return {mutant for mutant, place in places.items() if place not in wanted}

    def space(self, source: str) -> SearchSpace:
        leading = {
            method: tuple(number for number, operation in enumerate(self.operations) if method in operation.reaches)
            for method in {goal.method for goal in self.goals}
        }
        goals = [Goal(goal.line, goal.outcome, goal.parents, leading[goal.method]) for goal in self.goals]
        documented = Constants.of(*_COMMENT.findall(source)).strings
        examples = *_FORMATS, *[each for each in documented if "://" not in each][:_MAX_EXAMPLES]
        return SearchSpace([_operation(operation, examples) for operation in self.operations], goals, self._constants())

    def _constants(self) -> Constants:
        integers = [each for each in self.constants if type(each) is int]
        floats = [each for each in self.constants if type(each) is float and math.isfinite(each)]
        # In a class file, a character is only a number.
        characters = [chr(each) for each in integers if each in (9, 10, 13) or 32 <= each < 0x2100]
        strings = [each for each in self.constants if type(each) is str and each]
        return Constants(sorted(integers), sorted(floats), sorted({*strings, *characters}))


def _kind_of(change: str) -> str:
    return next((kind for words, kind in _PIT_KINDS.items() if words in change), "arithmetic")


def erasure(declared: str) -> str:
    return re.sub("<.*>", "", declared)


def simple_name(spelling: str) -> str:
    return spelling.rpartition("/")[2].rpartition(".")[2]


def _operation(operation: JavaOperation, examples: tuple[str, ...]) -> Operation:
    parameters = tuple(
        OperationParameter(
            "",
            tuple(kind for each in parameter.literals for kind in _types(each)),
            frozenset(filter(None, [parameter.wanted])),
            nullable=parameter.type not in PRIMITIVES
            and operation.name != "literal"
            and (operation.is_target or not parameter.literals),
            examples=examples if parameter.type in (STRING, "java.lang/CharSequence") else (),
        )
        for parameter in operation.parameters
    )
    return Operation(operation.shown_name, parameters, operation.makes, operation.has_receiver, operation.is_target)


def _types(spelling: str) -> list[Type]:
    if spelling.endswith("[]"):
        as_list = Type("list", (_types(spelling[:-2])[0],))
        return [as_list, Type("bytes")] if spelling == "byte[]" else [as_list]
    return [Type(_TYPES.get(BOXES.get(spelling, spelling), "int"))]
