"""A copy of the subject and its suite in the box's folder, and how they are loaded."""

from __future__ import annotations

import ast
import builtins
import contextlib
import io
import os
import re
import shutil
import sys
import tokenize
from collections.abc import Callable, Iterator
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from .channel import fit, silence
from .prune import prune

_ADDRESS = re.compile(r" at 0x[0-9a-f]+")
_SCRIPT = """#!{python}
import importlib, sys
sys.path[:] = {path!r}
sys.exit(importlib.import_module("{module}").{function}())
"""
_OPEN = builtins.open  # A test may leave a mock in its place.


class ProjectCopy:
    """Writes the files of the host's `ProjectLayout` into the box's folder, and makes them importable.

    It remembers what it wrote, so that it can tell when a test has touched the subject, and put the folder back as it
    was.
    """

    def __init__(
        self,
        name: str,
        file: str,
        source: str,
        original: str,
        files: dict[str, bytes],
        suite: dict[str, str],
        tests: list[str],
        aliases: list[str],
        path: list[str],
        scripts: dict[str, tuple[str, str]],
    ) -> None:
        self.scratch = os.path.realpath(".")
        self.root = os.path.join(self.scratch, "project")
        self.name = name
        self.source = source
        self.original = original
        self.test_files = tests
        self.settings = suite.get("pytest.ini", "")
        self.file = self.path_of(file)
        self.cuts: dict[str, list[tuple[str, str]]] = {}
        self.suite = {self.path_of(each): text for each, text in suite.items() if each.endswith(".py")}
        for each in tests:
            self.suite[self.path_of(each)], self.cuts[each] = prune(suite[each])
        self.compilers: dict[str, Callable[[], CodeType]] = {}
        """By real path, for the files that are not to be run as they stand."""

        encoding = tokenize.detect_encoding(io.BytesIO(source.encode()).readline)[0]
        self._contents = {self.path_of(each): text.encode() for each, text in suite.items()}
        self._contents.update({path: text.encode() for path, text in self.suite.items()})
        self._contents.update({self.path_of(each): content for each, content in files.items()})
        self._contents[self.file] = source.encode(encoding)
        self._stamps = {path: self._write(path) for path in self._contents}
        for alias in aliases:  # Tests may know the module `calc` as `src.calc`.
            os.makedirs(os.path.dirname(self.path_of(alias)), exist_ok=True)
            os.symlink(self.root, self.path_of(alias))
        self._enter([os.path.normpath(self.path_of(each)) for each in path])
        self._install(scripts)
        self._kept = set(self._listing(self.scratch))

    def path_of(self, relative: str) -> str:
        return os.path.join(self.root, relative)

    def tree(self, path: str) -> ast.Module:
        return ast.parse(self.suite[path], path)

    def describe(self, error: BaseException) -> str:
        """The same from run to run."""
        try:
            said = str(error)
        except Exception:
            said = ""
        text = f"{type(error).__name__}: {said}" if said else type(error).__name__
        return fit(_ADDRESS.sub("", text.replace(self.root + "/", "").replace(self.scratch, "~")))

    def was_tampered_with(self) -> bool:
        """Whether the subject's file was touched since the last call. It is put right."""
        with contextlib.suppress(OSError), _OPEN(self.file, "rb") as file:
            if _stamp(self.file) == self._stamps[self.file] and file.read() == self._contents[self.file]:
                return False
        self._stamps[self.file] = self._write(self.file)
        return True

    def keep_as_is(self) -> None:
        self._kept = set(self._listing(self.scratch))

    def restore(self) -> None:
        """Undo what a forked test did to the folder."""
        for path in set(self._listing(self.scratch)) - self._kept:
            _remove(path)
        for path, stamp in self._stamps.items():
            if _stamp(path) != stamp:
                self._stamps[path] = self._write(path)

    def _enter(self, folders: list[str]) -> None:
        silence()
        os.chdir(self.root)
        sys.path[:0] = folders
        os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)  # For the tests that start another interpreter.
        sys.dont_write_bytecode = False
        # The subject may be a library that pytest itself has loaded.
        entries = [entry for folder in filter(os.path.isdir, folders) for entry in os.scandir(folder)]
        own = {os.path.splitext(entry.name)[0] for entry in entries if _is_importable(entry.path)}
        for name in [name for name in sys.modules if name.partition(".")[0] in own]:
            del sys.modules[name]
        usual = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> Any:
            if loader.path.startswith(self.root) and (compiler := self.compilers.get(os.path.realpath(loader.path))):
                return compiler()
            return usual(loader, name)

        SourceFileLoader.get_code = get_code  # type: ignore[assignment]

    def _install(self, scripts: dict[str, tuple[str, str]]) -> None:
        """Each has the module path in it, since a test may give its command an environment of its own."""
        folder = os.path.join(self.scratch, "scripts")
        for name, (module, function) in scripts.items():
            os.makedirs(folder, exist_ok=True)
            with _OPEN(os.path.join(folder, name), "w") as file:
                file.write(_SCRIPT.format(python=sys.executable, path=sys.path, module=module, function=function))
            os.chmod(file.name, 0o755)
        if scripts:
            os.environ["PATH"] = os.pathsep.join([folder, os.environ.get("PATH", os.defpath)])

    def _write(self, path: str) -> object:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        _remove(path)
        with _OPEN(path, "wb") as file:
            file.write(self._contents[path])
        return _stamp(path)

    def _listing(self, folder: str) -> Iterator[str]:
        for entry in os.scandir(folder):
            if entry.name != "__pycache__":
                yield entry.path
                if entry.is_dir(follow_symlinks=False) and os.access(entry.path, os.R_OK):
                    yield from self._listing(entry.path)


def _is_importable(entry: str) -> bool:
    return entry.endswith(".py") or os.path.exists(os.path.join(entry, "__init__.py"))


def _stamp(path: str) -> object:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _remove(path: str) -> None:
    try:
        os.unlink(path)
    except FileNotFoundError:
        pass
    except OSError:
        shutil.rmtree(path, ignore_errors=True)
