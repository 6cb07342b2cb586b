"""Runs in a box: writes inputs by a Checktestdata program, which is a grammar of them.

The program comes translated into Python. Each of its commands that would read a token is replaced by one that writes
it.
"""

import contextlib
import importlib
import re
import sys
from fractions import Fraction
from random import Random
from typing import Any

_TRIES = 20
_MAX_TOKENS = 30_000
_MAX_SMALL_SCALE = 100
_SHORT_TEXT = 20
_PRINTABLE = [chr(code) for code in range(32, 127)]


class _Refused(Exception):
    pass


class _Writer:
    def __init__(
        self, library: dict[str, Any], rng: Random, scale: int, counts: set[str], words: list[list[str]]
    ) -> None:
        self.tokens: list[str] = []
        self._words = words
        self._written: list[str] = []
        self._library, self._rng, self._scale, self._counts = library, rng, scale, counts
        self._styles: dict[int, int] = {}
        self._alphabets: dict[tuple[str, ...], list[str]] = {}

    def commands(self) -> dict[str, Any]:
        truth = self._library["Boolean"]
        return {
            "INT": self._integer,
            "FLOAT": self._float,
            "FLOATP": self._float_with_decimals,
            "REGEX": self._regex,
            "STRING": lambda text: self._write(text.value.decode()),
            "SPACE": lambda: self._write(" "),
            "NEWLINE": lambda: self._write("\n"),
            "EOF": lambda: None,
            "ASSERT": self._require,
            "ISEOF": lambda: truth(self._rng.randrange(self._scale + 1) == 0),
            "MATCH": lambda _: truth(self._rng.random() < 0.5),
        }

    def _write(self, token: str) -> None:
        self.tokens.append(token)
        self._require(len(self.tokens) <= _MAX_TOKENS + 8 * self._scale)

    def _require(self, holds: object) -> None:
        if not holds:
            raise _Refused

    def _integer(self, low: Any, high: Any, name: str | None = None) -> Any:
        if name in self._counts:
            most = max(low.value, min(high.value, self._scale))
            value = self._rng.choice((most, self._rng.randint(low.value, most)))
        else:
            value = self._number(low.value, high.value, sys._getframe(1).f_lineno)
        self._write(str(value))
        return self._library["Number"](value)

    def _float(self, low: Any, high: Any, *_: object) -> Any:
        return self._decimal(low.value, high.value, 2, sys._getframe(1).f_lineno)

    def _float_with_decimals(self, low: Any, high: Any, fewest: Any, most: Any, *_: object) -> Any:
        decimals = self._rng.randint(fewest.value, most.value)
        return self._decimal(low.value, high.value, decimals, sys._getframe(1).f_lineno)

    def _decimal(self, low: Any, high: Any, decimals: int, line: int) -> Any:
        unit = 10**decimals
        value = Fraction(self._number(int(low * unit), int(high * unit), line), unit)
        self._write(f"{float(value):.{decimals}f}")
        return self._library["Number"](value)

    def _number(self, low: int, high: int, line: int) -> int:
        """All numbers of one command are drawn in one way, so that they tie or overflow together."""
        rng = self._rng
        self._require(low <= high)
        near_zero = min(max(low, -self._scale), high)
        match self._styles.setdefault(line, rng.randrange(7)):
            case 0 | 1:
                return rng.randint(near_zero, min(high, near_zero + 2 * self._scale))
            case 2:
                return rng.randint(max(low, high - 2), high)
            case 3:
                return rng.choice((low, high))
            case 4:
                return min(high, low + rng.getrandbits(rng.randint(1, (high - low + 1).bit_length())))
        return rng.randint(low, high)

    def _regex(self, pattern: Any) -> Any:
        expression = pattern.value.decode()
        text = self._known_text(expression, sys._getframe(1).f_lineno)
        if text is None:
            text = self._matching(importlib.import_module("re._parser").parse(expression))
        self._write(text)
        self._written.append(text)
        return self._library["String"](text.encode())

    def _known_text(self, expression: str, line: int) -> str | None:
        """Often a text that matters to the task: one of its words, a few of them joined, or an earlier text again."""
        rng = self._rng
        share = (0, 0.3, 0.8, 1)[self._styles.setdefault(line, rng.randrange(4))]
        if rng.random() >= share:
            return None
        named, near, seen = self._words
        for _ in range(_TRIES):
            stock = rng.choice((named, named, near, near, seen, self._written))
            text = "".join(rng.choices(stock, k=rng.choice((1, 1, 1, 1, 1, 2)))) if stock else ""
            if text and re.fullmatch(expression, text):
                return text
        return None

    def _matching(self, nodes: Any) -> str:
        rng, pieces = self._rng, []
        for operator, value in nodes:
            match str(operator):
                case "LITERAL":
                    pieces.append(chr(value))
                case "BRANCH":
                    pieces.append(self._matching(rng.choice(value[1])))
                case "SUBPATTERN":
                    pieces.append(self._matching(value[3]))
                case "MAX_REPEAT":
                    fewest, most, inner = value
                    # Where there are many texts, an assertion mostly keeps each of them short.
                    longest = self._scale if len(self._written) < 2 else min(self._scale, _SHORT_TEXT)
                    times = rng.randint(fewest, max(fewest, min(most, longest)))
                    pieces += [self._matching(inner) for _ in range(times)]
                case "IN":
                    pieces.append(self._character(value))
                case _:
                    pieces.append(rng.choice(_PRINTABLE))
        return "".join(pieces)

    def _character(self, members: Any) -> str:
        key = tuple(map(str, members))
        if key not in self._alphabets:
            ranges = [(value, value) if str(kind) == "LITERAL" else value for kind, value in members]
            listed = {chr(code) for each in ranges if type(each) is tuple for code in range(each[0], each[1] + 1)}
            allowed = sorted(set(_PRINTABLE) - listed if str(members[0][0]) == "NEGATE" else listed)
            self._alphabets[key] = self._rng.choice((allowed, self._rng.choices(allowed, k=3)))
        return self._rng.choice(self._alphabets[key])


def generate(source: str, seed: int, scale: int, words: list[list[str]]) -> str | None:
    """An input whose counts are at most `scale`, or None if every try broke an assertion.

    `words` are those that the task names, misspellings of them, and those in the base inputs.
    """
    definitions, _, body = source.rpartition("\ninit_lib()\n")
    body = body.replace("\nfinalize_lib()", "")
    counts = {name for line in re.findall(r"local_\d+ = (.*)", body) for name in re.findall(r"var_(\w+)", line)}
    library: dict[str, Any] = {"__name__": "checktestdata"}
    exec(definitions, library)
    program, rng = compile(body, "validator", "exec"), Random(seed)
    for _ in range(_TRIES if scale <= _MAX_SMALL_SCALE else 2):
        writer = _Writer(library, rng, scale, counts, words)
        variables = {name: library["VarType"](name) for name in library if name.startswith("var_")}
        with contextlib.suppress(_Refused):
            exec(program, library | variables | writer.commands())
            return "".join(writer.tokens)
    return None
