"""Finds a module and the files that it needs. A box gets copies, so that no test can reach the user's own."""

import contextlib
import functools
import importlib.util
import keyword
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from codetrial.core.digest import digest
from codetrial.core.errors import InputError
from codetrial.core.limits import MIB
from codetrial.core.suites import Subject, Suite
from codetrial.execution.pytest_runner.runs import ProjectLayout
from codetrial.tasks.files import NotUtf8, read_text
from codetrial.unittests.assess.python.settings import PytestSettings, scripts_of

MAX_BYTES = 100 * MIB
"""Of a subject with its package, and again of a suite's data."""

_IMPORT = re.compile(r"(?:^|;)[ \t]*(?:from[ \t]+([\w.]+)[ \t]+import\b|import[ \t]+([\w., \t]+))", re.MULTILINE)
_PATH_LITERAL = re.compile(r"""["']((?:\./)?\w[\w./-]{0,200})["']""")
_DEFINES_TEST = re.compile(r"^[ \t]*(?:async +)?def +test", re.MULTILINE)
TEST_NAME = re.compile(r"tests?(_.*)?|.*_tests?")
_NOT_SUBJECTS = re.compile(r"test_.*|.*_test|tests?|conftest|setup|noxfile|__main__")


def find(place: str, name: str | None, module_path: Sequence[str]) -> list[Subject]:
    """A file, the modules in a folder, or a module that the interpreter can import."""
    path = Path(os.path.abspath(place))
    if path.is_file():
        return [_subject(path, root_of(path), place, module_path)]
    if not path.is_dir():
        roots = [Path.cwd(), Path.cwd() / "src", *map(Path, module_path)]
        name = place
    elif name:
        roots = [root_of(path / "_"), path / "src"]
    else:
        files = [file for file in files_below(path) if file.suffix == ".py" and _is_subject(file.relative_to(path))]
        if subjects := [_subject(file, root_of(file), os.path.relpath(file), module_path) for file in files]:
            return [subject for subject in subjects if re.search(r"\bdef\b", subject.source)]
        raise InputError.at(Path(place), None, "the folder holds no Python modules but tests")
    for root in roots if all(map(str.isidentifier, name.split("."))) else ():
        if file := _module_in(root, name):
            return [_subject(file, root, place if name == place else f"{place}#{name}", module_path)]
    cause = f"it holds no module {name}" if path.is_dir() else "there is no such file, folder or module"
    raise InputError.at(Path(place), None, cause)


def layout(subject: Subject, suite: Suite, module_path: Sequence[str]) -> ProjectLayout:
    """The subject, its surroundings and the suite, as they are to be copied into a box."""
    root, home = Path(subject.path[0]), Path(suite.source_folder)
    file = _module_in(root, subject.name) or root / f"{subject.name.replace('.', '/')}.py"
    place = str(home / file.relative_to(root))
    around = surroundings(root, subject.name, str(root) in module_path, subject.digest)
    files = {str(home / name): content for name, content in around.items()}
    own = {name: text for name, text in suite.files.items() if name != place}
    tests = test_files(own)
    own = {name: text for name, text in own.items() if name not in files or is_for_tests(name) or name in tests}
    imported = {f"{name}." for text in own.values() for name in imports_in(text)}
    above = root.parts[: len(root.parts) - len(home.parts)]
    prefixes = [above[-depth:] for depth in range(1, min(4, len(above)))]
    taken = {Path(name).parts[0] for name in (*files, *own, place)} | {subject.name.partition(".")[0]}
    aliases = [each for each in prefixes if any(name.startswith(f"{'.'.join(each)}.") for name in imported)]
    return {
        "name": subject.name,
        "file": place,
        "source": subject.source,
        "original": str(file),
        "files": {name: content for name, content in (suite.data | files).items() if name not in own},
        "suite": own,
        "tests": tests,
        "aliases": ["/".join(each) for each in aliases[:1] if each[0] not in taken],
        "path": list(dict.fromkeys([*PytestSettings.of(own).words("pythonpath"), suite.source_folder, "."])),
        "scripts": scripts_of(Path(*above)),
    }


def import_error(subject: Subject, problem: str) -> InputError:
    message = f"{subject.place}: {subject.name} cannot be imported ({problem})."
    if "ModuleNotFound" in problem:
        message += " If it needs another environment, name that with --python."
    return InputError(message)


def test_files(files: Mapping[str, str]) -> list[str]:
    code = [name for name in files if name.endswith(".py") and Path(name).name != "conftest.py"]
    settings = PytestSettings.of(files)
    named = [name for name in code if settings.names_a_test(Path(name))]
    named = named or [name for name in code if TEST_NAME.fullmatch(Path(name).stem)]
    return sorted(named or [name for name in code if _DEFINES_TEST.search(files[name])])


def imports_in(source: str) -> Iterator[str]:
    """By pattern, so that it works on a file that does not parse."""
    for module, modules in _IMPORT.findall(source):
        yield from [module] if module else (each.split()[0] for each in modules.split(",") if each.strip())


def paths_in(source: str) -> list[str]:
    """The strings that could name a file, and none that is hidden or lies above."""
    return [each for each in _PATH_LITERAL.findall(source) if "/." not in each]


def _subject(file: Path, root: Path, place: str, module_path: Sequence[str]) -> Subject:
    parts = file.relative_to(root).with_suffix("").parts
    name = ".".join(parts[:-1] if parts[-1] == "__init__" else parts)
    if file.suffix != ".py" or not all(part.isidentifier() and not keyword.iskeyword(part) for part in parts):
        raise InputError.at(Path(place), None, "no test could import a module of this name; rename the file")
    try:
        source = importlib.util.decode_source(file.read_bytes())
    except (SyntaxError, UnicodeError) as error:
        raise InputError.at(file, None, f"Python cannot decode it ({error}); save it as UTF-8") from None
    except OSError as error:
        raise InputError.at(file, None, str(error.strerror).lower()) from None
    around = surroundings.__wrapped__(root, name, str(root) in module_path, "")
    return Subject("python", name, place, source, (str(root),), digest(name, source, around))


@functools.lru_cache(maxsize=8)
def surroundings(root: Path, name: str, is_installed: bool, version: str) -> dict[str, bytes]:
    """The subject's package, and whatever that imports or names in the same folder. `version` keys the cache."""
    top = name.partition(".")[0]
    paths = module_files(root, top)
    if not is_installed:
        paths |= needed([text_of(path) or "" for path in paths if path.suffix == ".py"], root, set())
    return contents({path.relative_to(root): path for path in paths}, root / top)


def contents(paths: Mapping[Path, Path], owner: Path) -> dict[str, bytes]:
    if sum(path.stat().st_size for path in paths.values()) > MAX_BYTES:
        raise InputError.at(owner, None, f"with what it imports and names it takes more than {MAX_BYTES // MIB} MiB")
    try:
        return {str(name): path.read_bytes() for name, path in sorted(paths.items())}
    except OSError as error:
        raise InputError.at(Path(error.filename), None, str(error.strerror).lower()) from None


def needed(texts: Sequence[str], root: Path, beside: set[Path]) -> set[Path]:
    """The modules in `root` that the texts import, however indirectly, and the files that any of those name."""
    found: set[Path] = set()
    literals: set[str] = set()
    waiting, seen = list(texts), set[str]()
    while waiting:
        text = waiting.pop()
        literals.update(paths_in(text))
        for top in {name.partition(".")[0] for name in imports_in(text)} - seen:
            seen.add(top)
            # A relative import has no top, and may want any module beside the file.
            new = module_files(root, top) if top else {path for folder in beside for path in folder.glob("*.py")}
            waiting += [text_of(path) or "" for path in new - found if path.suffix == ".py"]
            found |= new
    folders = [root, *beside]
    for _ in range(3):  # As in `HERE / "data" / "prices.csv"`.
        named = [folder / literal for folder in folders for literal in literals]
        found.update(path for path in named if os.path.isfile(path) and path.suffix not in ("", ".py"))
        folders = [path for path in named if os.path.isdir(path)]
        # Within a folder of tests, a folder that they name is theirs to list.
        for folder in folders:
            if any(TEST_NAME.fullmatch(each.name) and each in folder.parents for each in beside):
                found.update(path for path in files_below(folder) if path.suffix != ".py")
    return found


def module_files(root: Path, top: str) -> set[Path]:
    if (root / top / "__init__.py").is_file():
        return set(files_below(root / top))
    if (root / f"{top}.py").is_file():
        return {root / f"{top}.py"}
    return {path for path in files_below(root / top) if path.suffix == ".py"}


def files_below(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        wanted = (name for name in folders if not name.startswith(".") and name not in ("__pycache__", "node_modules"))
        folders[:] = sorted(name for name in wanted if not Path(parent, name, "pyvenv.cfg").exists())
        paths = (Path(parent, name) for name in sorted(files) if not name.startswith("."))
        yield from filter(os.path.isfile, paths)


def _module_in(root: Path, name: str) -> Path | None:
    path = root.joinpath(*name.split("."))
    return next(filter(os.path.isfile, (path / "__init__.py", path.with_name(f"{path.name}.py"))), None)


def root_of(file: Path) -> Path:
    return next(folder for folder in file.parents if not (folder / "__init__.py").exists())


def is_for_tests(relative: str | Path) -> bool:
    return any(map(_NOT_SUBJECTS.fullmatch, Path(str(relative).removesuffix(".py")).parts))


def _is_subject(relative: Path) -> bool:
    return relative.stem.isidentifier() and not is_for_tests(relative)


def read_python(path: Path) -> str:
    """A file of tests, as text that means the same once it is written as UTF-8. It may have a `coding` line."""
    try:
        return read_text(path)
    except NotUtf8:
        with contextlib.suppress(SyntaxError, UnicodeError, LookupError):  # It may declare its encoding.
            text = importlib.util.decode_source(path.read_bytes())
            return re.sub(r"\A((?:.*\n)?[ \t]*#.*?coding[:=][ \t]*)[-\w.]+", r"\1utf-8", text)
        raise


def text_of(path: Path) -> str | None:
    try:
        return read_python(path) if path.stat().st_size < MAX_BYTES // 10 else None
    except (OSError, InputError):
        return None
