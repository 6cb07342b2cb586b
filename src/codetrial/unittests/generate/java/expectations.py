"""Writes one assertion, in the JUnit that the project has. PlainValues.java has the kinds of expected value."""

import math
from dataclasses import replace

from codetrial.core.wire import Value
from codetrial.unittests.generate.backend import CandidateAssertion
from codetrial.unittests.generate.java.literals import literal
from codetrial.unittests.generate.java.operations import BOXES, STRING
from codetrial.unittests.generate.java.slots import Slot, Slots
from codetrial.unittests.generate.java.source_file import JunitSource

_TOLERANCES = {"double": 1e-9, "float": 1e-4}
"""The functions of Math may differ in the last place from one machine to another."""
_USUAL_SIZES = 1e-3, 1e3


def assertion(source: JunitSource, slots: Slots, check: CandidateAssertion, actual: str, column: str) -> str:
    """`column` is what a table would call the expected value."""
    kind, value = check.expected
    match kind:
        case "present" | "null":
            return source.call("assertNotNull" if value else "assertNull", actual)
        case "boolean":
            return source.call(f"assert{bool(value)}", actual)
        case "cast":
            whole = replace(check, expected=tuple(value))
            return assertion(source, slots, whole, f"({source.types(value[0])}) {actual}", column)
        case "empty":
            return source.call("assertTrue", f"{actual}.isEmpty()")
        case "instance" if source.since(5, 8):
            return source.call("assertInstanceOf", f"{source.types(value)}.class", actual)
        case "instance":
            return source.call("assertTrue", f"{actual} instanceof {source.types(value)}")
        case "class" | "list" | "set" | "optional" | "property":
            return source.call("assertEquals", _expression(source, kind, value), actual)
        case "enum":
            slot = Slot(value[0], column, _expression(source, kind, value), value[1])
            return source.call("assertEquals", slots.fill(check.about, slot), actual)
    # Before 5.4, a primitive beside a box fits two overloads.
    spelt = BOXES.get(kind, kind) if source.since(5, 4) else kind
    cell = chr(value) if spelt == "char" else None if spelt.endswith("[]") else value
    expected = slots.fill(check.about, Slot(spelt, column, literal(value, spelt, source.types), cell))
    name = "assertArrayEquals" if kind.endswith("[]") else "assertEquals"
    real = kind.removesuffix("[]")
    if real not in _TOLERANCES:
        return source.call(name, expected, actual)
    return source.call(
        name, expected, actual, literal(_tolerance(value, real), real, source.types).replace("e-0", "e-")
    )


def _tolerance(value: Value, kind: str) -> float:
    size = max(
        (abs(each) for each in (value if isinstance(value, list) else [value]) if math.isfinite(each)), default=0
    )
    least, most = _USUAL_SIZES
    if not size or least <= size <= most:
        return _TOLERANCES[kind]
    return float(f"1e{math.floor(math.log10(size)) + round(math.log10(_TOLERANCES[kind]))}")


def _expression(source: JunitSource, kind: str, value: Value) -> str:
    name = source.types
    match kind:
        case "enum":
            return f"{name(value[0])}.{value[1]}"
        case "class":
            return f"{name(value)}.class"
        case "property":
            return f"{name('java.lang/System')}.getProperty({literal(value, STRING, name)})"
        case "empty":
            return f"{name('java.util/Collections')}.emptyList()"
        case "optional":
            return f"{name('java.util/Optional')}." + (f"of({_expression(source, *value)})" if value else "empty()")
        case "list" | "set":
            items = ", ".join(_expression(source, *each) for each in value)
            if len(value) == 1:
                return f"{name('java.util/Collections')}.singleton{'List' if kind == 'list' else ''}({items})"
            listed = f"{name('java.util/Arrays')}.asList({items})"
            return listed if kind == "list" else f"new {name('java.util/HashSet')}<>({listed})"
    return literal(value, BOXES.get(kind, kind), name)


def refusal(source: JunitSource, slots: Slots, thrown: str, code: str, message: str | None, variable: str) -> list[str]:
    """The statements that assert an exception, and its message if that is given."""
    name = source.types(thrown)
    checks = []
    if message:
        expected = slots.fill("message", Slot(STRING, "message", literal(message, STRING, source.types), message))
        checks.append(source.call("assertEquals", expected, f"{variable}.getMessage()") + ";")
    if source.since(4, 13):
        asserted = source.call("assertThrows", f"{name}.class", f"() -> {code}") + ";"
        return [f"{name} {variable} = {asserted}", *checks] if checks else [asserted]
    failure = source.call("fail", f'"Expected {name.rpartition(".")[2]}"')
    caught = [f"    {each}" for each in checks or ["// That is what should happen."]]
    return ["try {", f"    {code};", f"    {failure};", f"}} catch ({name} {variable}) {{", *caught, "}"]
