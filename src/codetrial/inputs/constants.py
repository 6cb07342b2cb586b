"""The numbers and strings that a task's own text mentions. Behaviour tends to change at them."""

import contextlib
import re
from dataclasses import dataclass

_NUMBER = re.compile(
    r"(?<![\w.])(?:(\d) ?\* ?)?(\d{1,3}) ?(?:\*\*|\^) ?(\d\d?)\b|(?<![\w.])\d[\d_]*(?:\.\d+)?(?:e-?\d\d?)?"
)
_QUOTED = re.compile(r"""(?<![\w"])"((?:[^"\\\n]|\\.){1,64})"|(?<![\w'])'((?:[^'\\\n]|\\.){1,64})'""")
_MARKED = re.compile(r"``([^`'\\\n]{1,64})''|\\texttt\{([^{}\n]{1,64})\}|\u201c([^\u201d\n]{1,64})\u201d")
"""As statements quote a word: in LaTeX, or with curly quotes."""
_MAX_DIGITS = 30


@dataclass(frozen=True, slots=True)
class Constants:
    integers: list[int]
    floats: list[float]
    strings: list[str]
    allows_floats: bool = False
    """Whether the contract names them, so that one may stand where the base inputs have only integers."""

    @classmethod
    def of(cls, *texts: str) -> "Constants":
        """From prose and from code in any language alike."""
        text = "\n".join(texts).replace('"""', " ").replace("'''", " ")
        numbers = [_number(found) for found in _NUMBER.finditer(text) if len(found[0]) <= _MAX_DIGITS]
        strings = {_unescaped(found[1] or found[2]) for found in _QUOTED.finditer(text)}
        strings.update(found[found.lastindex or 0] for found in _MARKED.finditer(text))
        return cls(
            sorted({int(number) for number in numbers if number == int(number) and number < 10**_MAX_DIGITS}),
            sorted({float(number) for number in numbers if number < 2**53}),
            sorted(strings),
        )


def _number(found: re.Match[str]) -> int | float:
    if found[2]:
        power: int = int(found[2]) ** int(found[3])
        return int(found[1] or 1) * power
    digits = found[0].replace("_", "")
    return int(digits) if digits.isdecimal() else float(digits)


def _unescaped(text: str) -> str:
    with contextlib.suppress(UnicodeError):
        return re.sub(r"\\[nt\\'\"]", lambda escape: escape[0].encode().decode("unicode_escape"), text)
    return text
