"""What vouches for a task's new inputs: its validators, its contract, or the constraints in its statement."""

from typing import NamedTuple

from msgspec.structs import replace

from codetrial.augment.proposals import MODEL_WRITTEN
from codetrial.core import wire
from codetrial.core.task import Comparison, Origin, Task
from codetrial.core.text import shorten
from codetrial.execution import Worker
from codetrial.inputs.constraints.draft import Reading
from codetrial.inputs.constraints.functions import read_function_statement
from codetrial.inputs.constraints.standard_input import read_contest_statement
from codetrial.judge import OracleError
from codetrial.judge.comparator import shown_input
from codetrial.judge.contracts import NOT_READ
from codetrial.judge.oracle_runner import OracleRunner
from codetrial.tasks.importers.several_answers import sentence_allowing_several

FROM_STATEMENT = "# Read from the statement."
BY_BASE_INPUTS = "what the base inputs have in common"

_SECONDS = 5.0


class Vouched(NamedTuple):
    task: Task
    notes: list[str]
    """With any, no input may be added."""


def require_one_answer(task: Task) -> None:
    """The reference's answer to a new input must be the only right one, or a checker must decide."""
    oracle = task.oracle
    if oracle.is_interactive:
        raise OracleError("it is interactive")
    if oracle.has_checker or oracle.comparison == Comparison.KATTIS:
        return
    answers = [wire.decode(case.expected) for case in oracle.cases[:20] if case.expected]
    are_single = all(
        len(each.split()) == 1 if isinstance(each, str) else isinstance(each, int | float) for each in answers
    )
    is_ordered = oracle.comparison in (Comparison.EQUAL, Comparison.TOKENS)
    if sentence := sentence_allowing_several(task.spec.statement, are_single, order_is_free=not is_ordered):
        raise OracleError(f'it may have several right answers, and has no checker ("{sentence}")')


def vouched(worker: Worker, task: Task) -> Vouched:
    """The task with the contract that its statement gives, if it needs one. Raises OracleError if that is misread."""
    if not (task.oracle.contract or task.oracle.validators) and (reading := _reading(task)):
        task = _with_reading(worker, task, reading)
    lines = (task.oracle.contract or "").split("\n")
    unread = [line.strip().removeprefix(NOT_READ) for line in lines if NOT_READ in line]
    return Vouched(task, [f"no input was added, since this rule could not be read: {rule}" for rule in unread[:3]])


def voucher(task: Task) -> str:
    contract = task.oracle.contract or ""
    found = ["its input validators"] if task.oracle.validators else []
    if contract.startswith(FROM_STATEMENT):
        found.append("a contract read from its statement")
    elif contract.startswith(MODEL_WRITTEN):
        found.append("a model-written contract")
    elif contract:
        found.append("its contract")
    return " and ".join(found) or BY_BASE_INPUTS


def _reading(task: Task) -> Reading | None:
    spec = task.spec
    if task.oracle.reads_stdin:
        return read_contest_statement(spec.statement)
    if task.oracle.calls_entry_point and spec.signature:
        return read_function_statement(spec.statement, spec.signature)
    return None


def _with_reading(worker: Worker, task: Task, reading: Reading) -> Task:
    """Published cases do break their statements. But if an example does, or most cases do, then we have misread it."""
    unread = "".join(f"{NOT_READ}{shorten(' '.join(rule.split()), 300)}\n" for rule in reading.unread)
    contract = f"{FROM_STATEMENT}\n{unread}{reading.contract.strip() or 'pass'}\n"
    read = replace(task, oracle=replace(task.oracle, contract=contract))
    cases = [case for case in task.oracle.cases if case.origin != Origin.PLUS]
    with OracleRunner(worker, read, _SECONDS, patience=1) as runner:
        objections = runner.objections([case.arguments for case in cases])
    refused = [(case, why) for case, why in zip(cases, objections, strict=True) if why]
    examples = [(case, why) for case, why in refused if case.origin == Origin.EXAMPLE]
    if examples or 2 * len(refused) > len(cases):
        case, why = (examples or refused)[0]
        raise OracleError(
            f"its constraints, as they were read, refuse {shown_input(task, case.arguments)[:100]}: {why}"
        )
    return read
