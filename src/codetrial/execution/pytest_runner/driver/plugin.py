"""What every use of pytest here has in common."""

from __future__ import annotations

import builtins
import contextlib
import fnmatch
import functools
import importlib
import importlib.metadata
import os
import re
import unittest.mock  # Many suites want it, and it is slow to load.
from collections.abc import Iterator
from types import CodeType
from typing import Any

import _pytest.config
import _pytest.nodes
import pytest

from . import instruments
from .project import ProjectCopy
from .prune import tests_in

# These reorder, repeat, spread out, time or measure the tests, all of which is ours to do.
_EXCLUDED_PLUGINS = {"xdist", "pytest_cov", "pytest_randomly", "random_order", "pytest_rerunfailures", "flaky"}
_EXCLUDED_PLUGINS |= {"pytest_timeout", "pytest_sugar", "pytest_forked", "testmon", "typeguard", "pytest_html"}
_UNUSED = "stepwise", "faulthandler", "pastebin", "unraisableexception", "threadexception"
_RARE = {"cacheprovider": "cache", "doctest": "doctest_namespace", "junitxml": "record_"}
"""Plugins that are loaded only for a suite that may want their fixtures."""
_THEIR_MARKS = "timeout", "flaky", "forked", "xdist_group", "no_cover", "random_order"
"""Those of the excluded plugins, which `--strict-markers` would refuse."""
_PLUGINS: dict[str, Any] = {}
_EXCLUDED_NAMES: list[str] = []


def load_plugins() -> None:
    for name in _pytest.config.default_plugins:
        importlib.import_module(f"_pytest.{name}")
    for name in "pdb", "_pytest._argcomplete":
        importlib.import_module(name)
    for distribution in sorted(importlib.metadata.distributions(), key=lambda each: str(getattr(each, "_path", ""))):
        for entry in distribution.entry_points:
            if entry.group == "pytest11" and entry.value.split(".")[0] in _EXCLUDED_PLUGINS:
                _EXCLUDED_NAMES.append(entry.name)
            elif entry.group == "pytest11":
                with contextlib.suppress(Exception):  # The tests that need a broken plugin will say so.
                    plugin = entry.load()
                    if plugin not in _PLUGINS.values():
                        _PLUGINS[entry.name] = plugin
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    unittest.main = lambda *_, **__: None  # type: ignore[assignment]  # A script may end in it, with no guard.
    # A traceback takes pytest longer to lay out than most tests take to run. A file that skips itself needs its own.
    _pytest.nodes.Item._repr_failure_py = lambda *_, **__: ""  # type: ignore[assignment, method-assign]


class BasePlugin:
    """A plugin that keeps a test, or a file, that cannot be collected from stopping the others."""

    def __init__(self, project: ProjectCopy) -> None:
        self.project = project
        setattr(builtins, instruments.GUARD, self._guard)
        for path in project.suite:
            project.compilers[path] = functools.lru_cache(None)(functools.partial(self._compile, path))

    def start(self, files: list[str]) -> None:
        settings = "pytest.ini" if os.path.exists("pytest.ini") else os.devnull
        flags = ["-c", settings, "--rootdir=.", "--confcutdir=.", "-qq", "--capture=no", "--assert=plain", "--tb=no"]
        flags += [f"--basetemp={self.project.scratch}/temporary", "--continue-on-collection-errors"]
        unwanted = [name for name, word in _RARE.items() if not any(word in t for t in self.project.suite.values())]
        flags += [word for name in (*_UNUSED, *unwanted, *_EXCLUDED_NAMES) for word in ("-p", f"no:{name}")]
        if "benchmark" in _PLUGINS and "-pno:benchmark" not in self.project.settings:
            flags.append("--benchmark-disable")  # It then calls each function once, and not for a second.
        # Given no file, pytest would look for its own.
        chosen = map(self.project.path_of, files) if files else ["--noconftest", "--ignore-glob=*"]
        # pytest itself loads, or blocks, the plugins that the settings name.
        named = set(re.findall(r"\s-p(?:no:)?([\w.-]+)", self.project.settings))
        plugins = [each for name, each in _PLUGINS.items() if not named & {name, getattr(each, "__name__", "")}]
        pytest.main([*flags, *chosen], plugins=[*plugins, self])

    def broken(self, name: str, error: BaseException) -> None:
        """`name` is that of a test, a class or a file. It is empty for all."""

    def instrument(self, tree: Any, path: str) -> None:
        pass

    def pytest_configure(self, config: Any) -> None:
        for mark in _THEIR_MARKS:
            config.addinivalue_line("markers", mark)

    @pytest.hookimpl(tryfirst=True, specname="pytest_make_collect_report")
    def pytest_pass_over_ignored_files(self, collector: Any) -> Any:
        """pytest heeds `collect_ignore` only as it lists a folder, and we name each file. A lone file is wanted."""
        if isinstance(collector, pytest.Module) and len(self.project.test_files) > 1:
            path = self.project.path_of(collector.nodeid)
            if any(fnmatch.fnmatch(path, each) for each in _ignored(collector.config)):
                return pytest.CollectReport(collector.nodeid, "passed", None, [])
        return None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self) -> Iterator[None]:
        outcome: Any = yield
        if outcome.excinfo:
            self.broken("", _cause(outcome.excinfo[1]))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_pycollect_makeitem(self, collector: Any, name: str) -> Iterator[None]:
        outcome: Any = yield
        if outcome.excinfo:
            self.broken(f"{collector.nodeid}::{name}", outcome.excinfo[1])
            outcome.force_result([])

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        if call.when == "collect":
            self.broken(node.nodeid, _cause(call.excinfo.value))

    def _compile(self, path: str) -> CodeType:
        tree = self.project.tree(path)
        file = os.path.relpath(path, self.project.root)
        instruments.guard(tree, {node: f"{file}::{name}" for name, node in tests_in(tree)})
        self.instrument(tree, path)
        return compile(tree, path, "exec", dont_inherit=True)

    @contextlib.contextmanager
    def _guard(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.broken(name, error)


def _ignored(config: Any) -> Iterator[str]:
    for plugin in config.pluginmanager.get_plugins():
        folder, name = os.path.split(getattr(plugin, "__file__", None) or "")
        for setting in ("collect_ignore", "collect_ignore_glob") if name == "conftest.py" else ():
            for entry in getattr(plugin, setting, ()):
                path = os.path.normpath(os.path.join(folder, entry))
                yield from (path, os.path.join(path, "*"))


def _cause(error: BaseException) -> BaseException:
    """pytest wraps what goes wrong in an import."""
    return error.__cause__ or error if type(error).__module__.startswith("_pytest") else error
