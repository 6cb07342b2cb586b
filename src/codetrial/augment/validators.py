"""Puts made-up inputs to a task's input validators, which were written for inputs that are valid or nearly so."""

from codetrial.core.task import Task
from codetrial.execution import Worker
from codetrial.judge.checker_programs import InputValidator
from codetrial.judge.comparator import ORACLE_SECONDS

_MIN_SECONDS = 0.1
_SECONDS_PER_BYTE = 2e-5
_MARGIN = 3


class Validators:
    """One may loop for ever on an invalid input. So its time limit is set by the first input that it admitted."""

    def __init__(self, worker: Worker, task: Task) -> None:
        self._validators = [InputValidator(worker, tool) for tool in task.oracle.validators]
        self._usual_seconds: dict[InputValidator, float] = {}

    def objection(self, given: bytes) -> str | None:
        for validator in self._validators:
            ending = validator.run(given, (), self._time_limit(validator, len(given)))
            if (said := validator.objection_in(ending)) is None:
                self._usual_seconds.setdefault(validator, ending.cpu_seconds)
                continue
            if ending.exceeded:  # Another may refuse the next such input sooner.
                self._validators.remove(validator)
                self._validators.append(validator)
            return said or "An input validator refuses it."
        return None

    def _time_limit(self, validator: InputValidator, size: int) -> float:
        usual = self._usual_seconds.get(validator, ORACLE_SECONDS)
        return min(ORACLE_SECONDS, _MIN_SECONDS + _MARGIN * usual + _SECONDS_PER_BYTE * size)
