"""The settings that a project's tests depend on, and the `pytest.ini` that makes pytest's hold in a box."""

import configparser
import fnmatch
import os
import re
import shlex
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from codetrial.core.errors import InputError
from codetrial.tasks.files import parse_toml, read_text

INI = "pytest.ini"

_FILES = "pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"
_LEFT_OUT = re.compile(
    r"addopts|pythonpath|testpaths|minversion|required_plugins|strict|strict_config|cache_dir|log_(file|cli).*|junit_.*"
)
"""They name paths or plugins that a box lacks, or say how to report. The first two are rewritten."""
_SCRIPT = re.compile(r"(\w[\w.-]*)=([\w.]+):([\w.]+)")
_ONE_TO_A_LINE = "filterwarnings", "markers", "env"
_STRICTNESS = "strict_markers", "strict_xfail", "strict_parametrization_ids"
_SWITCHES = "--strict-markers", "--runxfail"
_WITH_A_VALUE = (
    *("-m", "-k", "-p", "-W", "-o", "--pythonwarnings", "--override-ini"),
    *("--deselect", "--import-mode", "--asyncio-mode", "--ds", "--ignore", "--ignore-glob"),
)
_UNKNOWN_SETTINGS = "ignore::pytest.PytestConfigWarning"
"""Some are those of a plugin that we leave out, and `filterwarnings = error` must not stop at them."""


@dataclass(frozen=True, slots=True)
class PytestSettings:
    folder: Path
    """That of the file which holds them. The paths in them are relative to it."""
    values: Mapping[str, object]

    @classmethod
    def nearest(cls, folder: Path) -> "PytestSettings":
        for path in (each / name for each in (folder, *folder.parents) for name in _FILES):
            if path.is_file() and (values := _read(path)) is not None:
                return cls(path.parent, values)
        return cls(folder, {})

    @classmethod
    def of(cls, files: Mapping[str, str]) -> "PytestSettings":
        """Those that a suite carries among its files."""
        try:
            return cls(Path(), _parsed(files.get(INI, ""), ".ini") or {})
        except configparser.Error:
            return cls(Path(), {})

    def words(self, name: str) -> list[str]:
        value = self.values.get(name, [])
        if isinstance(value, list):
            return list(map(str, value))
        try:
            return shlex.split(str(value))
        except ValueError as error:
            raise InputError.at(self.folder, None, f"pytest's setting {name} cannot be read ({error})") from None

    def paths(self, name: str) -> list[Path]:
        return [Path(os.path.normpath(self.folder / each)) for each in self.words(name)]

    def names_a_test(self, file: PurePath) -> bool:
        """Whether `python_files` is set, and takes the file."""
        return any(map(file.match, self.words("python_files")))

    def passes_over(self, file: Path, start: Path) -> bool:
        """Whether pytest, given the folder `start`, would never come to the file."""
        below = [each for each in (file, *file.parents) if start in each.parents]
        if any(each.match(pattern) for each in below[1:] for pattern in self.words("norecursedirs")):
            return True
        for flag, value in self._options(()):
            pattern = os.path.normpath(self.folder / (value or ""))
            if flag in ("--ignore", "--ignore-glob") and any(fnmatch.fnmatch(str(each), pattern) for each in below):
                return True
        roots = [each for each in self.paths("testpaths") if each.exists()] if start == self.folder else []
        return bool(roots) and not any(map(file.is_relative_to, roots))

    def as_ini(self, root: Path | None, conftests: Sequence[str]) -> str | None:
        """For a box whose folder stands for `root`, or for no folder of the project. None if nothing is set."""
        if not self.values:
            return None
        kept = {name: self._lines(name) for name in self.values if not _LEFT_OUT.fullmatch(name)}
        if str(self.values.get("strict")).lower() == "true":
            kept = {name: ["true"] for name in _STRICTNESS} | kept
        kept["filterwarnings"] = [*kept.get("filterwarnings", []), _UNKNOWN_SETTINGS]
        options = [each for each in self._options(conftests) if not each[0].startswith("--ignore")]
        if any(flag in ("-W", "--pythonwarnings") for flag, _ in options):  # These outweigh the filters above.
            options.append(("-W", _UNKNOWN_SETTINGS))
        kept["addopts"] = [shlex.join(_spelt(*each) for each in options)]
        if root:
            inside = [each.relative_to(root) for each in self.paths("pythonpath") if each.is_relative_to(root)]
            kept["pythonpath"] = [shlex.join(map(str, inside))]
        entries = (f"{name} = " + "\n    ".join(lines) for name, lines in kept.items() if any(lines))
        return "\n".join(["[pytest]", *entries, ""])

    def _lines(self, name: str) -> list[str]:
        value = self.values[name]
        if isinstance(value, list) and name not in _ONE_TO_A_LINE:
            return [shlex.join(map(str, value))]
        items = value if isinstance(value, list) else [value]
        return [line.strip() for item in items for line in str(item).splitlines() if line.strip()]

    def _options(self, conftests: Sequence[str]) -> Iterator[tuple[str, str | None]]:
        """Those of `addopts` that decide which tests run and how they end, and those that the project defines."""
        words = [part for word in self.words("addopts") for part in _parted(word)]
        for word, following in zip(words, [*words[1:], "-"], strict=False):
            flag, equals, value = word.partition("=")
            is_own = flag.startswith("--") and any(re.search(f"""["']{re.escape(flag)}["']""", t) for t in conftests)
            if flag in _WITH_A_VALUE or (is_own and (equals or not following.startswith("-"))):
                yield flag, value if equals else following
            elif is_own or flag in _SWITCHES:
                yield flag, None


def scripts_of(root: Path) -> dict[str, tuple[str, str]]:
    """The commands in `[project.scripts]`, each with its module and its function."""
    if not (path := root / "pyproject.toml").is_file():
        return {}
    table = parse_toml(path, read_text(path)).as_written.get("project", {}).get("scripts", {})
    found = (_SCRIPT.fullmatch(f"{name}={target}".replace(" ", "")) for name, target in table.items())
    return {each[1]: (each[2], each[3]) for each in found if each}


def _parted(word: str) -> list[str]:
    """A short option may have its value joined to it, as in `-Werror`."""
    return [word[:2], word[2:]] if word[:2] in _WITH_A_VALUE and word[2:] else [word]


def _spelt(flag: str, value: str | None) -> str:
    if value is None:
        return flag
    return f"{flag}={value}" if flag.startswith("--") or not value else flag + value


def _read(path: Path) -> Mapping[str, object] | None:
    try:
        values = _parsed(read_text(path), path.suffix)
    except (ValueError, AttributeError, configparser.Error) as error:
        raise InputError.at(path, None, f"pytest's settings cannot be read ({error})") from None
    return {} if values is None and path.stem.lstrip(".") == "pytest" else values


def _parsed(text: str, suffix: str) -> Mapping[str, object] | None:
    if suffix == ".toml":
        whole = tomllib.loads(text)
        table = whole.get("tool", whole).get("pytest")
        return None if table is None else dict(table.get("ini_options", table))
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.optionxform = str  # type: ignore[assignment, method-assign]
    parser.read_string(text)
    return next((dict(parser[name]) for name in ("pytest", "tool:pytest") if name in parser), None)
