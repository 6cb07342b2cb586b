"""Work as it travels to another process. What much work has in common goes to each process once, and stays warm."""

import collections
import functools
import io
import itertools
import math
import os
import pickle
import threading
from collections.abc import Callable, Container, Sequence
from types import FunctionType
from typing import Any, ClassVar, NamedTuple

import cloudpickle
from msgspec.structs import astuple

from codetrial.api.options import Options
from codetrial.core.contest import FileCase
from codetrial.core.task import Task
from codetrial.execution import RuntimeConfig
from codetrial.judge import Pipeline
from codetrial.tasks.case_store import StoredCase

_CONFIG = 0
"""Stands for the runtime's configuration, which never travels with work: each process has its own."""

_Shared = Task | Pipeline | Options
"""What goes to each process once. A pipeline then keeps its prepared tasks there."""


class Payload(NamedTuple):
    work: bytes
    parts: dict[int, bytes]
    """By number, those that the work refers to."""
    works: int
    """How many pickles `work` holds, one after another."""


class RecentParts:
    """The sizes of the parts that were used last, within a bound on their number and on their bytes."""

    def __init__(self, max_parts: float = math.inf, max_bytes: float = math.inf) -> None:
        self._max_parts, self._max_bytes = max_parts, max_bytes
        self._sizes: collections.OrderedDict[int, int] = collections.OrderedDict()
        self._bytes = 0

    def __contains__(self, key: object) -> bool:
        return key in self._sizes

    def use(self, sizes: dict[int, int]) -> list[int]:
        """Returns the keys of the older parts that must go to make room for these."""
        for key, size in sizes.items():
            self._bytes += size - self._sizes.pop(key, 0)
            self._sizes[key] = size
        dropped = []
        while len(self._sizes) > len(sizes) and (len(self._sizes) > self._max_parts or self._bytes > self._max_bytes):
            key, size = self._sizes.popitem(last=False)
            self._bytes -= size
            dropped.append(key)
        return dropped


class _Part(NamedTuple):
    thing: _Shared
    """It is held, so that its id is never another's."""
    number: int
    pickled: bytes


class Packer:
    """Safe among threads. A part that it has dropped gets a new number when it is packed again."""

    def __init__(self, recent: RecentParts | None = None, shares_files: bool = False) -> None:
        """With `shares_files` the work stays on this machine, so cases that are on disk stay there."""
        self._recent = recent or RecentParts()
        self._pickler = _LocalPickler if shares_files else _Pickler
        self._parts: dict[int, _Part] = {}
        self._numbers = itertools.count(_CONFIG + 1)
        self._lock = threading.Lock()

    def pack(self, work: object) -> Payload:
        return self.pack_some([work], held=(), max_bytes=math.inf)

    def pack_some(self, works: Sequence[object], held: Container[int], max_bytes: float) -> Payload:
        """The first works, until what must be sent passes `max_bytes`. `held` are the parts that need not be sent."""
        used: dict[int, _Part] = {}
        new_bytes = count = 0

        def refer(thing: _Shared) -> int:
            nonlocal new_bytes
            if id(thing) not in used:
                part = self._parts.get(id(thing)) or _Part(thing, next(self._numbers), self._dumps(thing))
                used[id(thing)] = part
                new_bytes += 0 if part.number in held else len(part.pickled)
            return used[id(thing)].number

        pickler = self._pickler(file := io.BytesIO(), refer)
        with self._lock:
            while count < len(works) and file.tell() + new_bytes <= max_bytes:
                pickler.dump(works[count])
                count += 1
            self._parts |= used
            for key in self._recent.use({key: len(part.pickled) for key, part in used.items()}):
                del self._parts[key]
        return Payload(file.getvalue(), {part.number: part.pickled for part in used.values()}, count)

    def _dumps(self, thing: _Shared) -> bytes:
        self._pickler(file := io.BytesIO(), None).dump(thing)
        return file.getvalue()


class Unpacker:
    def __init__(self, config: RuntimeConfig) -> None:
        self._kept: dict[int, object] = {_CONFIG: config}

    def keep(self, number: int, part: bytes) -> None:
        self._kept[number] = self.unpack(part)

    def drop(self, number: int) -> None:
        del self._kept[number]

    def unpack(self, packed: bytes) -> Any:
        return _Unpickler(packed, self._kept).load()

    def unpack_all(self, packed: bytes, count: int) -> list[Any]:
        """For what `pack_some` made. A later pickle may refer to objects of an earlier one."""
        unpickler = _Unpickler(packed, self._kept)
        return [unpickler.load() for _ in range(count)]


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickling is most of what a sample costs the coordinating process, so little of it is done in Python."""

    dispatch_table: ClassVar = dict(cloudpickle.Pickler.dispatch_table)

    def __init__(self, file: io.BytesIO, refer: Callable[[_Shared], int] | None) -> None:
        super().__init__(file)
        self._refer = refer

    def reducer_override(self, thing: object) -> Any:
        if isinstance(thing, (type, FunctionType)):
            is_ours = (thing.__module__ or "").startswith("codetrial.") and "<" not in thing.__qualname__
            return NotImplemented if is_ours or thing is functools.partial else super().reducer_override(thing)
        if isinstance(thing, RuntimeConfig):
            return _kept_part, (_CONFIG,)
        if self._refer and isinstance(thing, _Shared):
            return _kept_part, (self._refer(thing),)
        return NotImplemented


class _LocalPickler(_Pickler):
    dispatch_table: ClassVar = _Pickler.dispatch_table | {
        FileCase: lambda case: (FileCase, astuple(case)),
        StoredCase: lambda case: (StoredCase, astuple(case)),
        # The file of stored cases has no name, but a process of the same user may open it through ours.
        io.BufferedRandom: lambda file: (open, (f"/proc/{os.getpid()}/fd/{file.fileno()}", "rb", 0)),
    }


def _kept_part(number: int) -> object:
    """It only stands in pickles. `_Unpickler` puts a look-up among its own parts in its place."""
    raise pickle.UnpicklingError(f"part {number} is known only to an Unpacker")


class _Unpickler(pickle.Unpickler):
    def __init__(self, packed: bytes, kept: dict[int, object]) -> None:
        super().__init__(io.BytesIO(packed))
        self._kept = kept

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, _kept_part.__name__):
            return self._kept.__getitem__
        return super().find_class(module, name)
