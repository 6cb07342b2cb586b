"""Reads samples: rows in our own form or another harness's, or a folder for each task."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from codetrial.core.errors import InputError
from codetrial.core.limits import MIB
from codetrial.core.text import count
from codetrial.languages.registry import LANGUAGES
from codetrial.tasks import shards, tables
from codetrial.tasks.files import Row, natural_order, read_json_values, read_rows, read_text
from codetrial.tasks.harness_samples import FailedRequest, Form, Naming, RowAnswers, answers_in, texts_of
from codetrial.tasks.taskset import TaskSet

MAX_CHARACTERS = 4 * MIB
_FIRST_OF_MBPP_TEST_SPLIT = 11

# These two are in order of precedence.
_ID_KEYS = "task_id", "question_id", "name"
_TEXT_KEYS: dict[str, Form] = {
    "solution": "solution",
    "completion": "completion",
    "reply": "reply",
    "response": "reply",
    "responses": "reply",
}
_OTHER_TEXT_KEYS: dict[str, Form] = {
    "code_list": "solution",  # LiveCodeBench
    "output_list": "reply",
    "completions": "completion",  # MultiPL-E
    "generation": "completion",
    "raw_generation": "reply",  # McEval
    "predict": "reply",  # ClassEval
    "messages": "reply",
}
_SAMPLE_NUMBER = re.compile(r"(?:[-_:#]+(?:sample|s|n)?[-_]?)\d+\Z")
_SUFFIXES = {".md": None, ".txt": None} | {
    suffix: name for name, facts in LANGUAGES.items() for suffix in (facts.suffix, *facts.sample_suffixes)
}


@dataclass(frozen=True, slots=True)
class SampleText:
    task_name: str
    text: str
    continues_prompt: bool
    language: str | None
    path: Path
    line: int | None
    is_reply: bool = False
    is_program: bool = False
    """Whether the text is a program that was extracted before, and so must be judged as it is."""
    naming: Naming = Naming.ID
    unit: str = "line"

    def error(self, cause: str) -> InputError:
        return InputError.at(self.path, self.line, cause, self.unit)

    def place_in(self, root: Path) -> str:
        """`root` is the file or folder that the user named."""
        file = "" if self.path == root else str(self.path.relative_to(root))
        return ", ".join(filter(None, [file, f"{self.unit} {self.line}" if self.line else ""]))


class Columns(NamedTuple):
    """The keys that a user names, where a file has none that we know. A dot leads into an object or a list."""

    task_id: str | None = None
    code: str | None = None
    completion: str | None = None


_USUAL_COLUMNS = Columns()


def read_samples(path: Path, columns: Columns = _USUAL_COLUMNS) -> Iterator[SampleText]:
    if not path.is_dir():
        return read_sample_files([path], columns)
    if not has_task_folders(path) and (found := shards.in_folder(path)):
        return read_sample_files(found.files, columns)
    return map(bounded, _from_folder(path))


def read_sample_files(files: Iterable[Path], columns: Columns) -> Iterator[SampleText]:
    failed = 0
    for file in files:
        for row in _rows(file):
            try:
                yield from map(bounded, _from_row(row, columns))
            except FailedRequest:
                failed += 1
    if failed:
        logging.getLogger(__name__).warning("Left out %s that the service did not answer.", count(failed, "request"))


def has_task_folders(root: Path) -> bool:
    return any(True for _ in _sample_files(root))


def with_task_ids(samples: Iterable[SampleText], tasks: TaskSet) -> Iterator[SampleText]:
    """Finds the task of each sample that names it in another way than by its id."""
    positions = _Positions(tasks)
    for sample in samples:
        if sample.naming == Naming.REQUEST_ID and not tasks.find(sample.task_name):
            # Only an id that is whole by itself: `7-2` could as well be the second sample of 7 as the seventh of 2.
            shorter = _SAMPLE_NUMBER.sub("", sample.task_name)
            if not shorter.isdigit() and tasks.find(shorter):
                sample = replace(sample, task_name=shorter)
        elif sample.naming == Naming.POSITION:
            sample = replace(sample, task_name=positions.task_of(sample))
        yield sample


class _Positions:
    """Finds the tasks of a file that has a list of samples for each task, and no ids.

    Such a text begins with its prompt, so it shows whether the file was made for these tasks in this order.
    """

    def __init__(self, tasks: TaskSet) -> None:
        self._tasks = tasks
        self._in_order = list(tasks)
        self._entry_points = {task.spec.entry_point for task in tasks}
        self._confirmed: set[int] = set()
        self._is_mbpp_test_split = False

    def task_of(self, sample: SampleText) -> str:
        position = int(sample.task_name)
        if not position and (first := self._tasks.find(f"Mbpp/{_FIRST_OF_MBPP_TEST_SPLIT}")):
            self._is_mbpp_test_split |= first.spec.entry_point in sample.text
        if self._is_mbpp_test_split:  # The harness takes all of that split, of which most editions have only a part.
            return f"Mbpp/{_FIRST_OF_MBPP_TEST_SPLIT + position}"
        if position >= len(self._in_order):
            cause = f"it has lists of samples for more than the {len(self._in_order):,} tasks of {self._tasks.name}"
            raise sample.error(cause)
        task = self._in_order[position]
        if task.spec.entry_point in sample.text:
            self._confirmed.add(position)
        elif position not in self._confirmed and sample.text.strip() and self._seems_misplaced(sample.text):
            raise sample.error(
                f"the file has no task ids, and its list {position + 1:,} does not mention "
                f"{task.spec.entry_point}, of {task.id}; give the tasks that it was made for, in the same order"
            )
        return task.id

    def _seems_misplaced(self, text: str) -> bool:
        """Once some lists have fitted, a text that answers no task at all is only a bad answer."""
        return not self._confirmed or not self._entry_points.isdisjoint(re.findall(r"(\w+) ?\(", text))


def bounded(sample: SampleText) -> SampleText:
    if len(sample.text) > MAX_CHARACTERS:
        raise sample.error(f"the sample is longer than {MAX_CHARACTERS // MIB} MiB")
    return sample


class _ListOfTexts(NamedTuple):
    """An item of bigcode-evaluation-harness's `generations.json`, which is a list for each task and has no ids."""

    row: Row
    position: int


def _rows(file: Path) -> Iterator[Row | _ListOfTexts]:
    if tables.is_table(file):
        yield from read_rows(file)
        return
    for position, (line, value) in enumerate(read_json_values(file)):
        if isinstance(value, list):
            yield _ListOfTexts(Row(file, line, {"generations": value}), position)
        else:
            yield Row.of(file, line, value)


def _from_row(row: Row | _ListOfTexts, columns: Columns) -> Iterator[SampleText]:
    if isinstance(row, _ListOfTexts):
        texts = row.row.strings("generations") or [""]
        yield from _samples(row.row, RowAnswers(str(row.position), texts, "solution", Naming.POSITION))
    elif any(columns):
        yield from _samples(row, _answers(row, columns))
    elif generations := _by_task_id(row):
        for name, texts in generations.items():
            yield from _samples(row, RowAnswers(name, texts, "reply"))
    elif row.has("code", "verdict", "round") and not (row.fields.get("solution") or row.fields.get("completion")):
        yield from _from_export(row, row.identifier("task_id"), row.optional("language", str))
    else:
        theirs = None if row.has("task_id") else answers_in(row)
        for answers in [_answers(row, columns)] if theirs is None else theirs:
            yield from _samples(row, answers)


def _samples(row: Row, answers: RowAnswers) -> Iterator[SampleText]:
    language = row.optional("language", str) or answers.language
    for text in answers.texts:
        yield SampleText(
            answers.task_name,
            text,
            answers.form == "completion",
            language,
            row.path,
            row.line,
            is_reply=answers.form == "reply",
            naming=answers.naming,
            unit=row.unit,
        )


def _answers(row: Row, columns: Columns) -> RowAnswers:
    id_key = columns.task_id or next((key for key in _ID_KEYS if key in row.fields), None)
    if not id_key:
        raise row.error(f"`task_id` is missing. {_columns_of(row)}; name the task's with --id-column")
    task_name = row.with_fields({id_key: _value_at(row, id_key)}).identifier(id_key)
    if named := columns.code or columns.completion:
        return RowAnswers(
            task_name, texts_of(row, named, _value_at(row, named)), "solution" if columns.code else "completion"
        )
    forms = _OTHER_TEXT_KEYS if row.fields.keys().isdisjoint(_TEXT_KEYS) else _TEXT_KEYS
    if not (given := [key for key in forms if key in row.fields]):
        raise row.error(
            f"a sample needs `solution`, `completion` or `reply`. {_columns_of(row)}; "
            "name the code's with --code-column or --completion-column"
        )
    # A table has null or "" in the column that a row does not use.
    key = next((key for key in given if row.fields[key]), given[0])
    value, form = row.fields[key], forms[key]
    texts = texts_of(row, key, value)
    prompt = row.fields.get("prompt")
    if value and isinstance(value, list) and isinstance(value[0], dict):
        form = "reply"  # Trainers call the model's turn of a conversation its completion.
    elif key == "generation" and isinstance(prompt, str) and texts[0].lstrip().startswith(prompt.strip()):
        form = "solution"  # Some harnesses put the prompt before it, and some do not.
    return RowAnswers(task_name, texts, form)


def _value_at(row: Row, column: str) -> Any:
    if row.has(column.lower()):
        return row.fields[column.lower()]
    first, *steps = column.split(".")
    try:
        value = row.fields[first.lower()]
        for step in steps:
            value = value[int(step)] if isinstance(value, list) else value[step]
    except (LookupError, TypeError, ValueError):
        raise row.error(f"`{column}` is missing. {_columns_of(row)}") from None
    return value


def _columns_of(row: Row) -> str:
    return f"The row's columns are {', '.join(row.as_written)[:300] or 'none'}"


def _by_task_id(row: Row) -> dict[str, list[str]]:
    """CRUXEval keeps all its generations in one object, with a list of texts under each id."""
    found = row.fields.get("raw_generations", row.as_written)
    if row.has("task_id") or not isinstance(found, dict) or not all(re.fullmatch(r"sample_\d+", key) for key in found):
        return {}
    return {name: Row(row.path, row.line, found).strings(name) or [""] for name in found}


def _from_export(row: Row, task_name: str, language: str | None) -> Iterator[SampleText]:
    """A row of `codetrial export` gives a sample only if it is a first attempt, as only those are in the scores."""
    code = row.optional("code", str)
    was_answered = any(row.fields.get(key) is not None for key in ("code", "verdict", "reply"))
    if was_answered and not row.optional("round", int):
        yield SampleText(task_name, code or "", False, language, row.path, row.line, is_program=True, unit=row.unit)


def _from_folder(root: Path) -> Iterator[SampleText]:
    for path in _sample_files(root):
        language = _SUFFIXES[path.suffix.lower()]
        yield SampleText(path.parent.name, read_text(path), False, language, path, None, not language)


def _sample_files(root: Path) -> Iterator[Path]:
    for folder in filter(Path.is_dir, _entries(root)):
        yield from (path for path in _entries(folder) if path.suffix.lower() in _SUFFIXES)


def _entries(folder: Path) -> list[Path]:
    """In natural order, 2 before 10, and without what file managers and archivers leave behind."""
    entries = (entry for entry in folder.iterdir() if not entry.name.startswith((".", "__")))
    return sorted(entries, key=lambda entry: natural_order(entry.name))
