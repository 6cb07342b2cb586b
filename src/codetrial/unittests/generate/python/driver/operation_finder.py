"""Finds what a test can call in a module, and what makes the arguments."""

from __future__ import annotations

import ast
import contextlib
import enum
import functools
import inspect
import re
import sys
from collections.abc import Iterator
from keyword import iskeyword
from types import ModuleType
from typing import Any

from codetrial.execution.pytest_runner.driver.instruments import FUNCTIONS, first_line

from .annotations import AnnotationReader, key_of
from .entries import ANY, AcceptedTypes, PythonOperation
from .notation import filled, hole, reference
from .type_guesser import TypeGuesser

_BINARY = "add + sub - mul * truediv / floordiv // mod % pow ** matmul @ and & or | xor ^ lshift << rshift >>"
_COMPARING = "eq == ne != lt < le <= gt > ge >="
_SPECIAL = {
    **{name: f"{name}($0)" for name in ("len", "str", "repr", "bool", "int", "float", "abs", "bytes")},
    "hash": "hash($0) == hash($1)",
    **{name: f"{name}($0)" for name in ("iter", "next", "reversed", "round", "complex")},
    **{name: f"$0 {sign} $1" for name, sign in re.findall(r"(\w+) (\S+)", f"{_BINARY} {_COMPARING}")},
    **{f"r{name}": f"$1 {sign} $0" for name, sign in re.findall(r"(\w+) (\S+)", _BINARY)},
    "neg": "-$0",
    "pos": "+$0",
    "invert": "~$0",
    "contains": "$1 in $0",
    "format": "format($0, $1)",
    "getitem": "$0[$1]",
    "setitem": "$0[$1] = $2",
    "delitem": "del $0[$1]",
    "call": "$0($*)",
}
"""How the special methods are called. The others go by their names."""
_NOT_CALLED = re.compile(
    r"__(init|new|del|post_init|init_subclass|class_getitem|subclasshook|set_name|[gs]etattr\w*)__"
)
_MAX_HELPERS, _MAX_HELPER_METHODS = 24, 12
_SPARE_PLACES = 3
"""For `*args`."""


class OperationFinder:
    """Lists a module's functions, constructors and methods in `entries`, with what each parameter takes."""

    def __init__(self, module: ModuleType, tree: ast.Module) -> None:
        self._module, self._reader = module, AnnotationReader()
        functions = [each for each in ast.walk(tree) if isinstance(each, FUNCTIONS)]
        self._nodes = {first_line(each): each for each in functions}
        self._tops = {each.name: each for each in tree.body if isinstance(each, (*FUNCTIONS, ast.ClassDef))}
        loads = (each for function in functions for each in ast.walk(function))
        self._used = {getattr(each, "id", None) or getattr(each, "attr", "") for each in loads}
        self._own = list(dict.fromkeys(self._classes_in(module)))
        self._guesser = TypeGuesser(tree, vars(module), self._own, self._reader)
        self._for_typing = _names_for_typing(module, tree)
        self.entries: list[PythonOperation] = []

        for name, thing in list(vars(module).items()):
            # A decorated function may be a wrapper, whose own definition says nothing of it.
            node = (self._tops.get(name) if callable(thing) else None) or self._node_of(thing)
            if node and not isinstance(thing, type) and name.isidentifier() and self._is_wanted(name):
                self._add(name, f"{hole(f'{module.__name__}:{name}')}({hole('*')})", thing, node)
        for cls in self._own:
            self._add_class(cls)
        for place, cls in enumerate(self._reader.classes):  # It grows meanwhile.
            if cls not in self._own and place < _MAX_HELPERS + len(self._own):
                for each in [cls, *type.__subclasses__(cls)[:4]]:
                    self._add_class(each, is_helper=True)
        self.entries += [entry for makers in self._reader.makers.values() for entry in makers]

    def _is_wanted(self, name: str) -> bool:
        """A private function is tested through those that use it, if any do."""
        return not name.startswith("_") or name.endswith("__") or (name not in self._used and "__" not in name)

    def _classes_in(self, owner: Any) -> Iterator[type]:
        prefix = f"{owner.__qualname__}." if isinstance(owner, type) else ""
        for name, thing in list(vars(owner).items()):
            if isinstance(thing, type) and (thing.__module__, thing.__qualname__) == (
                self._module.__name__,
                prefix + name,
            ):
                yield thing
                yield from self._classes_in(thing)

    def _node_of(self, function: Any) -> Any:
        with contextlib.suppress(Exception):
            code = inspect.unwrap(function).__code__
            if code.co_filename == self._module.__file__:
                return self._nodes.get(code.co_firstlineno)
        return None

    def _add_class(self, cls: Any, is_helper: bool = False) -> None:
        if not (name := reference(cls)) or (is_helper and cls in self._own):
            return
        if issubclass(cls, enum.Enum):
            self._reader.instance(cls)
        elif not _is_interface(cls):
            node = self._node_of(cls.__init__) or self._node_of(cls.__new__)
            entry = self._add(cls.__name__, f"{name}({hole('*')})", cls, node)
            entry.makes = [key_of(base) for base in cls.__mro__[:-1]]
            entry.is_target = not is_helper and bool(node or self._node_of(getattr(cls, "__post_init__", None)))
        members = dict(vars(cls))
        for base in cls.__mro__[1:-1] if not is_helper else ():  # They bring it into states that its own methods meet.
            inherited = [each for each in vars(base).items() if base not in self._own and not each[0].startswith("_")]
            members = {**dict(inherited[:_MAX_HELPER_METHODS]), **members}
        wanted = [each for each in members if self._is_wanted(each) and not _NOT_CALLED.fullmatch(each)]
        for each in [each for each in wanted if each[0] != "_"][:_MAX_HELPER_METHODS] if is_helper else wanted:
            if each.isidentifier():
                self._add_member(cls, name, each, members[each])

    def _add_member(self, cls: type, owner: str, name: str, member: Any) -> None:
        def add(text: str, function: Any, count: int | None = None) -> None:
            if (node := self._node_of(function)) or (inspect.isfunction(function) and not name.startswith("_")):
                text = re.sub(r"\$(.)", lambda found: hole(found[1]), text)
                self._add(name, text, function, node, cls, count)

        if isinstance(member, (staticmethod, classmethod)):
            function = getattr(cls, name)
            if (node := self._node_of(member.__func__)) or isinstance(member, classmethod):
                entry = self._add(name, f"{owner}.{name}({hole('*')})", function, node)
                entry.makes = entry.makes or self._made_by(function, node, cls)
        elif isinstance(member, property):
            if self._node_of(member.fget):
                add(f"$0.{name}", member.fget, 0)
            add(f"$0.{name} = $1", member.fset, 1)
            add(f"del $0.{name}", member.fdel, 0)
        elif isinstance(member, functools.cached_property):
            add(f"$0.{name}", member.func, 0)
        elif name.startswith("__") and (text := _SPECIAL.get(name[2:-2])):
            add(text, member, None if "$*" in text else text.count("$") - 1)
        else:
            add(f"$0.{name}($*)", member)

    def _add(
        self, name: str, text: str, function: Any, node: Any, owner: Any = None, count: int | None = None
    ) -> PythonOperation:
        """With an `owner` it is a method. `count` is that of the operands, if it is not written as a call."""
        entry = PythonOperation(name, text, has_receiver=bool(owner), is_target=bool(node), node=node)
        entry.is_statement = not isinstance(ast.parse(filled(text, lambda _: "x")).body[0], ast.Expr)
        returns = (each for each in ast.walk(node) if isinstance(each, ast.Return)) if node else ()
        declared = getattr(node, "returns", None)  # An abstract method has only this to show that it has a result.
        has_result = declared is not None and getattr(declared, "value", True) is not None
        entry.may_return_none = not owner or has_result or any(each.value for each in returns)
        try:
            parameters = list(inspect.signature(function).parameters.values())
        except (TypeError, ValueError):
            parameters = []
        if owner and parameters and parameters[0].kind != inspect.Parameter.VAR_POSITIONAL:
            del parameters[0]
        for each in parameters:
            self._add_parameter(entry, each, {**self._for_typing, **_names_around(function)})
        if count is not None:
            entry.parameters, entry.keywords = (
                [*entry.parameters, AcceptedTypes([ANY]), AcceptedTypes([ANY])][:count],
                [],
            )
            for accepted in entry.parameters:
                accepted.optional = False
                if name == "__hash__":  # A hash itself is no part of the behaviour, and differs between machines.
                    accepted.types, accepted.classes, accepted.name = [], [key_of(owner)], "other"
                elif name.strip("_") in f"{_BINARY} {_COMPARING}".split():
                    accepted.classes.append(key_of(owner))
        if owner:
            entry.parameters.insert(0, AcceptedTypes(classes=[key_of(owner)], name="self"))
        entry.makes = [] if entry.is_statement else self._made_by(function, node, owner)
        self.entries.append(entry)
        return entry

    def _add_parameter(self, entry: PythonOperation, parameter: inspect.Parameter, names: dict[str, Any]) -> None:
        default = ... if parameter.default is parameter.empty else parameter.default
        annotation = parameter.annotation
        if annotation is parameter.empty:
            annotation = _annotation_in(entry.node, parameter.name)
        accepted = None if annotation is None else self._reader.read(annotation, names)
        is_many = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        if not accepted or (not accepted.classes and all(each == ANY for each in accepted.types)):
            accepted = self._guesser.guess(None if is_many else entry.node, parameter.name, default)
        elif not is_many:
            accepted = self._with_usage(accepted, entry.node, parameter.name)
        keywords = [parameter.name if parameter.kind != parameter.POSITIONAL_ONLY else ""]
        if parameter.kind == parameter.VAR_POSITIONAL:
            keywords = [""] * _SPARE_PLACES
        elif is_many:
            keys = [
                *_keys_of(entry.node, parameter.name),
                *(each.name for each in self._guesser.keys_of(entry.node, parameter.name)),
            ]
            keywords = [each for each in dict.fromkeys(keys) if _is_name(each) and each not in entry.keywords]
        for keyword in keywords:
            is_optional = is_many or default is not ...
            nullable = accepted.nullable or default is None
            entry.parameters.append(
                AcceptedTypes(accepted.types, list(accepted.classes), nullable, is_optional, keyword, accepted.keys)
            )
            entry.keywords.append(keyword)
            if entry.positional == len(entry.keywords) - 1:
                entry.positional += parameter.kind not in (parameter.KEYWORD_ONLY, parameter.VAR_KEYWORD)
        if default is not ... and not _has_spare_places(entry.node) and keywords[:1] != [""]:
            entry.positional = min(entry.positional, len(entry.keywords) - 1)  # An option reads better by its name.

    def _with_usage(self, accepted: AcceptedTypes, node: Any, name: str) -> AcceptedTypes:
        """An annotation does not say which keys a dict should have, nor how to make an object of an interface."""
        if any(each["name"] == "dict" for each in accepted.types):
            accepted.keys = self._guesser.keys_of(node, name)
        classes = [each for each in self._reader.classes if key_of(each) in accepted.classes]
        is_beyond_reach = (_is_interface(each) or not self._is_near(each) for each in classes)
        if any(is_beyond_reach) and not accepted.types:
            return AcceptedTypes.either(filter(None, [accepted, self._guesser.stand_in_for(node, name)]))
        return accepted

    def _is_near(self, cls: type) -> bool:
        return cls.__module__.partition(".")[0] == self._module.__name__.partition(".")[0]

    def _made_by(self, function: Any, node: Any, owner: Any) -> list[str]:
        """The subject's own classes that it says it returns, or is seen to."""
        annotation = (
            getattr(function, "__annotations__", {}).get("return", "") if not isinstance(function, type) else ""
        )
        said = annotation if isinstance(annotation, str) else getattr(annotation, "__name__", "")
        names = set() if "[" in said else set(re.findall(r"\w+", said))
        for each in ast.walk(node) if node else ():
            if isinstance(each, ast.Return) and isinstance(each.value, ast.Call):
                names.add(getattr(each.value.func, "id", None) or getattr(each.value.func, "attr", ""))
        made = [cls for cls in self._own if cls.__name__ in names]
        made += [owner] if owner and names & {"cls", "Self", "__class__", owner.__name__} else []
        return [key_of(base) for cls in made for base in cls.__mro__[:-1]]


def _is_interface(cls: type) -> bool:
    return inspect.isabstract(cls) or getattr(cls, "_is_protocol", False)


def _annotation_in(node: Any, name: str) -> str | None:
    """As it was written. A decorator's wrapper may have lost it."""
    for each in (*node.args.args, *node.args.kwonlyargs) if node and hasattr(node, "args") else ():
        if each.arg == name and each.annotation and hasattr(ast, "unparse"):
            return ast.unparse(each.annotation)
    return None


def _names_for_typing(module: ModuleType, tree: ast.Module) -> dict[str, Any]:
    """Those that are bound only `if TYPE_CHECKING`, for the annotations that use them."""
    names = dict(vars(module))
    for node in tree.body:
        for statement in node.body if isinstance(node, ast.If) and "TYPE_CHECKING" in ast.dump(node.test) else ():
            with contextlib.suppress(Exception):
                exec(compile(ast.Module([statement], []), "<typing>", "exec"), names)
    return names


def _names_around(function: Any) -> dict[str, Any]:
    return getattr(sys.modules.get(getattr(function, "__module__", "")), "__dict__", {})


def _has_spare_places(node: Any) -> bool:
    return bool(node and node.args.vararg)


def _keys_of(node: Any, name: str) -> list[str]:
    """Those that are looked for in `**name`."""
    keys: list[Any] = []
    for each in ast.walk(node) if node else ():
        parts = [
            getattr(part, "value", part) if isinstance(part, ast.Attribute) else part
            for part in ast.iter_child_nodes(each)
        ]
        if any(isinstance(part, ast.Name) and part.id == name for part in parts):
            keys += [part.value for part in parts if isinstance(part, ast.Constant)][:1]
    return keys


def _is_name(key: object) -> bool:
    return isinstance(key, str) and key.isidentifier() and not iskeyword(key)
