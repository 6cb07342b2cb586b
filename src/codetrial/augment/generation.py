"""Grows a task's suite from its base inputs."""

import contextlib
import dataclasses
import itertools
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import TypeVar

from msgspec.structs import replace

from codetrial.augment import fairness, validity
from codetrial.augment.corpus import Corpus, CorpusEntry, GoalKind
from codetrial.augment.grammar import GrammarInputs
from codetrial.augment.mutant_runner import MutantRunner, ReferenceRun
from codetrial.augment.sizes import FairSizes
from codetrial.augment.structured import StructuredInputs
from codetrial.augment.suite import constants_of, failures_of, runs_of, seed_cases, space_of
from codetrial.core import wire
from codetrial.core.task import Case, Origin, Program, Task
from codetrial.core.text import count
from codetrial.core.verdict import Verdict
from codetrial.inputs.constants import Constants
from codetrial.inputs.numbers import ORDINARY
from codetrial.inputs.structure import MAX_ITEMS
from codetrial.judge import OracleError
from codetrial.judge.comparator import shown_input
from codetrial.judge.oracle_runner import OracleRunner
from codetrial.tasks.examples import stated_cases

Item = TypeVar("Item")

_ROUNDS = 8
_TRIES_PER_CASE = 5
_PROBED = 100
_BASE_SECONDS = 5.0
_STEPS = 5_000
_BYTES = 4_000
_LARGE_STEPS = 200_000
_MAX_LARGE = 12
_MAX_TIMED = 4
_MAX_STDIN_CASES = 120
_TRIES_PER_STDIN_CASE = 2
_MIN_LARGE = 15
_MAX_SMALL = 40
_BATCH = 250
_STDIN_BATCH = 20
_MAX_CASE_BYTES = 12_000_000
_LEVELS = ((100, 100_000), (10, 1_000_000), (1, 6_000_000))
"""By how much the greatest size is divided, and the bytes after which no more inputs of that size are made."""
_FORMULA_STEPS = 4
_MAGNITUDES = (45, 90, 400, 1200, 20_000, ORDINARY, 10**7, 10**9, 10**12, 10**18)
_LONGEST_STATED = 200_000
_RANKED = 100
_ANSWER_KEPT = 2_000


@dataclass(frozen=True, slots=True)
class AugmentPlan:
    seed: int = 0
    cases: int = 750
    longest: int = 1500
    """Items in a large input, unless the task states a greater bound."""
    guided: bool = True
    seconds: float = 120
    """For one task, on the clock. The last checks of what was found may take a fifth more."""


@dataclass(slots=True)
class AugmentOutcome:
    task: Task
    notes: list[str] = field(default_factory=list)
    added: int = 0
    mutants: int = 0
    killed_before: int = 0
    killed: int = 0


def strengthen(
    runner: MutantRunner, plan: AugmentPlan, proposals: Sequence[wire.Value] = (), samples: Sequence[Program] = ()
) -> AugmentOutcome:
    """The task's cases stay, and new plus cases follow. Raises OracleError if none can be made.

    `samples` are programs that pass the task's cases. Inputs on which they differ from the reference are kept first.
    """
    return _Search(runner, plan).run(proposals, samples)


def _cost(entry: CorpusEntry) -> int:
    return entry.run.steps + len(entry.run.arguments)


class _Search:
    """Each stage may run until a share of the task's budget is spent, so that some is left for the later ones."""

    def __init__(self, runner: MutantRunner, plan: AugmentPlan) -> None:
        self.started = time.monotonic()
        self.ran_out_of_time = False
        self.task = runner.task
        if self.task.oracle.reads_stdin:
            # Each input takes several processes, and each mutant of a compiled reference takes seconds to build.
            plan = dataclasses.replace(plan, cases=min(plan.cases, _MAX_STDIN_CASES))
            runner.max_mutants = runner.max_mutants if runner.counts_steps else 0
        self.runner, self.plan = runner, plan
        self.rng = Random(f"{plan.seed} {self.task.id}")
        self.base = self._base_runs()
        self.space = space_of(self.task, self.rng)
        self.filter = fairness.FairnessFilter(
            runner, self.space, self.base, [case.arguments for case in self.task.oracle.cases]
        )
        self.stated = Constants.of(self.task.spec.statement, self.task.oracle.contract or "").integers
        self.inputs = [wire.decode(run.arguments) for run in self.base]
        self.ceiling = max(ORDINARY, *map(fairness.greatest, self.inputs), *self.stated)
        """Greater numbers come only from `_growing_inputs`."""
        self.constants = constants_of(self.task)
        self.sizes = FairSizes(self.task, self.space.form, self.inputs, self.constants.integers)
        self.corpus = Corpus(runner, self.space, self.base)
        texts = [text for (text,) in self.inputs] if self.task.oracle.reads_stdin else []
        self.grammar = GrammarInputs(runner.worker, self.task, self.rng, self.constants.strings, texts)

    def run(self, proposals: Sequence[wire.Value], samples: Sequence[Program]) -> AugmentOutcome:
        corpus, plan = self.corpus, self.plan
        base = [corpus.add(run, value, is_base=True) for run, value in zip(self.base, self.inputs, strict=True)]
        corpus.run_mutants([entry for entry in base if entry.run.steps <= _LARGE_STEPS // 10] if plan.guided else [])
        killed_before = len(corpus.kills) - len(corpus.survivors())
        seeds = [wire.decode(case.arguments) for case in stated_cases(self.task)]
        seeds += filter(self.sizes.allow, proposals)
        self._try([each for each in seeds if len(each) == len(base[0].value)], _STEPS * 10, _BYTES)
        structured = self._small_from_structure() if plan.guided else None
        is_costly = structured and self.task.oracle.reads_stdin
        self._mutate(plan.cases * (_TRIES_PER_STDIN_CASE if is_costly else _TRIES_PER_CASE))
        small = corpus.entries[len(base) :]
        self._try_samples(small, samples)
        built, timed = self._large_from_structure(structured) if structured else ([], [])
        if plan.guided and not built:
            built = self._first_valid(self.grammar.large(), _MAX_LARGE, _LEVELS[-1][1])
        large, grown = self._large(base, with_lengths=not built) if plan.guided else ([], [])
        built = sorted(built[: plan.cases // 3], key=lambda run: len(run.arguments))
        chosen = [*self._choose(small, base, plan.cases - len(large) - len(built)), *large]
        if self.filter.refused[fairness.FRAGILE]:
            built = []  # They are too large to trace, so we cannot tell which of them hinge on rounding or order too.
        runs = [*(entry.run for entry in chosen), *built]
        task = self._with_cases(runs, timed or [entry.run for entry in grown])
        mutants = len(corpus.kills) if plan.guided else 0
        killed = len(corpus.met(GoalKind.MUTANT, [*base, *chosen]))
        return AugmentOutcome(task, list(self._notes(runs)), len(runs), mutants, killed_before, killed)

    def _with_cases(self, runs: Sequence[ReferenceRun], timed: Sequence[ReferenceRun]) -> Task:
        oracle = self.task.oracle
        # A long answer is left to the reference. But a contest derives its time limit only if all are recorded.
        longest = math.inf if oracle.reads_stdin else _ANSWER_KEPT
        cases = (Case(Origin.PLUS, run.arguments, run.answer if len(run.answer) <= longest else None) for run in runs)
        oracle = replace(
            oracle,
            cases=(*oracle.cases, *cases),
            efficiency_cases=oracle.efficiency_cases or tuple(Case(Origin.PLUS, run.arguments) for run in timed),
            vouched_by=validity.voucher(self.task),
        )
        return replace(self.task, oracle=oracle)

    def _has_time(self, share: float) -> bool:
        has_time = time.monotonic() - self.started < share * self.plan.seconds
        self.ran_out_of_time |= not has_time
        return has_time

    def _mutate(self, tries: int) -> None:
        for _ in range(_ROUNDS):
            if self._has_time(0.4):
                parents = itertools.islice(self._parents(), tries // _ROUNDS + 1)
                children = (self.space.near(parent.value) for parent in parents)
                self._try(list(filter(self._is_ordinary, children)), _STEPS, _BYTES)

    def _small_from_structure(self) -> StructuredInputs | None:
        """Adds them to the corpus, if the task states bounds and its inputs have one structure."""
        signature, form = self.task.spec.signature, self.space.form
        is_plain = self.task.oracle.reads_stdin or (
            self.task.oracle.calls_entry_point and not (signature and signature.methods)
        )
        if not (self.sizes.has_stated_bounds and is_plain):
            return None
        self._try_in_time(self.grammar.small(self.plan.cases), 0.15)
        examples = [*self.inputs, *(entry.value for entry in self.corpus.entries[len(self.inputs) :][:10])]
        widths = {len(record.values) for each in examples for record in form.split(each) or ()}
        if len(widths) != 1:
            return None
        inputs = StructuredInputs(form, examples, self.constants, self._is_valid, self.rng)
        inputs.learn_ranges()
        inputs.learn_sizes(_MAX_SMALL, lambda: self._has_time(0.2))
        small = [each for each in inputs.small(self.plan.cases) if each is not None and self.sizes.allow(each)]
        self._try_in_time(small, 0.3)
        return inputs

    def _try_in_time(self, inputs: Sequence[wire.Value], share: float) -> None:
        for batch in self._batches(inputs, share):
            self._try(batch, _STEPS * 10, _BYTES)

    def _batches(self, items: Sequence[Item], share: float) -> Iterator[Sequence[Item]]:
        """The first, and the others while there is time."""
        size = _STDIN_BATCH if self.task.oracle.reads_stdin else _BATCH
        for start in range(0, len(items), size):
            if start and not self._has_time(share):
                return
            yield items[start : start + size]

    def _large_from_structure(self, inputs: StructuredInputs) -> tuple[list[ReferenceRun], list[ReferenceRun]]:
        """The new cases, and the inputs to be timed."""
        inputs.learn_sizes(MAX_ITEMS, lambda: self._has_time(0.65))
        costly = self.filter.refused[fairness.COSTLY]
        levels = []
        for divisor, max_bytes in _LEVELS:
            scale = inputs.greatest_size // divisor
            if scale >= _MIN_LARGE and self.filter.refused[fairness.COSTLY] == costly:
                levels.append(self._first_valid(inputs.large(scale), _MAX_LARGE, max_bytes))
        many = self._first_valid(inputs.many_tests(), 1, _LEVELS[1][1])
        great = self._first_valid(inputs.great_numbers(), 2 * _MAX_LARGE, _BYTES, max_steps=_LARGE_STEPS)
        levels = list(filter(None, levels))
        timed = [level[0] for level in levels]
        # The greatest come first, in case there is no room for all.
        by_turns = (run for runs in itertools.zip_longest(*levels[::-1], many, great) for run in runs if run)
        return list(by_turns), timed

    def _first_valid(
        self, inputs: Iterator[wire.Value], most: int, max_bytes: int, max_steps: int | None = None
    ) -> list[ReferenceRun]:
        """It ends at the first that the reference finds too hard, since its size may be too great for others too.

        With `max_steps` they are small enough to trace, which shows the answers that hinge on chance or rounding.
        """
        runs: list[ReferenceRun] = []
        costly = self.filter.refused[fairness.COSTLY]
        for value in itertools.islice(inputs, 2 * most + 2):
            if not self._has_time(0.9) or self.runner.has_hung_too_often():
                break
            if value is not None and self.sizes.allow(value):
                runs += [run for run, _ in self.filter.admitted([value], max_steps, _MAX_CASE_BYTES)]
            is_full = len(runs) == most or sum(len(run.arguments) + len(run.answer) for run in runs) >= max_bytes
            if is_full or self.filter.refused[fairness.COSTLY] > costly:
                break
        return list(itertools.compress(runs, self.filter.dependable(runs, are_traced=bool(max_steps))))

    def _is_valid(self, value: wire.Value) -> bool:
        """Once the time is spent nothing is, which ends the search for bounds and recipes."""
        return self._has_time(0.85) and self.sizes.allow(value) and not self.runner.objections([wire.encode(value)])[0]

    def _try_samples(self, entries: list[CorpusEntry], samples: Sequence[Program]) -> None:
        if not (entries and samples):
            return
        cases = tuple(Case(Origin.PLUS, entry.run.arguments, entry.run.answer) for entry in entries)
        trial = replace(self.task, oracle=replace(self.task.oracle, cases=cases))
        in_time = itertools.takewhile(lambda _: self._has_time(0.55), samples)
        with contextlib.suppress(OracleError):  # The reference is not deterministic, which a later check reports.
            for sample, failures in enumerate(failures_of(self.runner.worker, trial, in_time)):
                for wrong in failures:
                    if wrong.kind != Verdict.TIME_LIMIT:
                        self.corpus.meet(entries[wrong.case], GoalKind.SAMPLE, [sample])

    def _is_ordinary(self, value: wire.Value) -> bool:
        return value is not None and fairness.greatest(value) <= self.ceiling and self.sizes.allow(value)

    def _base_runs(self) -> list[ReferenceRun]:
        cases = [case for case in self.task.oracle.cases if case.origin != Origin.PLUS]
        cases = seed_cases(cases)
        objections = self.runner.objections([case.arguments for case in cases])
        if all(objections):
            rules = "the contract admits" if self.task.oracle.contract else "its input validators admit"
            raise OracleError(f"{rules} none of the base inputs" if cases else "it has no base inputs")
        cases = [case for case, objection in zip(cases, objections, strict=True) if not objection]
        with OracleRunner(self.runner.worker, self.task, _BASE_SECONDS, patience=1) as patient:
            answers = patient.answers([case.arguments for case in cases])
        for case, answer in zip(cases, answers, strict=True):
            expected = case.expected or (answer if isinstance(answer, bytes) else b"")
            if wrong := self.runner.mismatch(case.arguments, expected, answer):
                call = shown_input(self.task, case.arguments)[:100]
                raise OracleError(f"the reference gets {wrong.kind} on {call}")
        runs = list(filter(None, runs_of(self.runner, cases)))
        if not runs:
            raise OracleError("the reference is too slow on every base input, or its answers are not plain data")
        return runs

    def _try(self, inputs: Sequence[wire.Value], max_steps: int, max_bytes: int) -> list[CorpusEntry]:
        if self.runner.has_hung_too_often():
            return []
        admitted = self.filter.admitted(inputs, max_steps, max_bytes)
        entries = [self.corpus.add(run, value, with_traits=self.plan.guided) for run, value in admitted]
        if self.plan.guided and self.runner.counts_steps and self._has_time(0.4):
            cheap = [entry for entry in entries if entry.is_cheap]
            self.corpus.run_mutants(cheap)
            self.corpus.try_simplifications(cheap[:_PROBED])
        return entries

    def _parents(self) -> Iterator[CorpusEntry]:
        """A goal first and then a case that meets it, so that what is rare is explored as much as what is common."""
        rng, corpus = self.rng, self.corpus
        by_kind = [[h for h, k in zip(corpus.meeting, corpus.kinds, strict=True) if k == kind] for kind in GoalKind]
        groups = [goals for kind, goals in zip(GoalKind, by_kind, strict=True) if goals and kind != GoalKind.EFFORT]
        base = corpus.entries[: len(self.base)]
        while True:
            if not self.plan.guided:
                yield rng.choice(corpus.entries)
            elif rng.random() < 0.15:
                yield rng.choice(base)
            else:
                meeting = min(rng.choices(rng.choice(groups), k=2), key=len)
                yield min(rng.choices(meeting, k=2), key=lambda entry: len(entry.run.arguments))

    def _large(self, base: list[CorpusEntry], with_lengths: bool) -> tuple[list[CorpusEntry], list[CorpusEntry]]:
        """Long inputs, and inputs with great numbers: those that may decide a verdict, and those to be timed."""
        longest = self.plan.longest
        bounds = [size for size in self.stated if 10 <= size <= _LONGEST_STATED][-3:]
        lengths = sorted({min(40, longest), min(200, longest), longest, *bounds}) if with_lengths else []
        magnitudes = sorted({*_MAGNITUDES, *filter(None, self.stated[-2:])})
        most = min(_MAX_LARGE, self.plan.cases // 8)
        chosen = []
        series = []
        for sizes in [(length, 0) for length in lengths], [(0, magnitude) for magnitude in magnitudes]:
            steps = list(filter(None, map(self._deterministic, self._growing_inputs(sizes))))
            series.append([max(step, key=_cost) for step in steps])
            steps = list(filter(None, ([entry for entry in step if self.sizes.allow(entry.value)] for step in steps)))
            hardest = sorted(steps[-1], key=lambda entry: -entry.run.steps)[: min(most, 1)] if steps else []
            rest = [entry for entry in steps[-1] if entry not in hardest] if steps else []
            greatest = [*hardest, *self.corpus.best(rest, [*base, *hardest], most // 4)]
            others = [entry for step in steps for entry in step if entry not in greatest]
            chosen += [*greatest, *self.corpus.best(others, [*base, *greatest], most - len(greatest))]
        timed = max(series, key=lambda entries: max(map(_cost, entries), default=0))
        return sorted(chosen, key=_cost), timed[-_MAX_TIMED:]

    def _growing_inputs(self, sizes: list[tuple[int, int]]) -> Iterator[list[CorpusEntry]]:
        """The inputs of each length and magnitude, up to the first size that the reference ever finds hard.

        One that is quick only by luck cannot ask others to be. Nor can a closed formula forbid counting.
        """
        parents, refused = self._parents(), self.filter.refused
        costly = refused[fairness.COSTLY]
        for length, magnitude in sizes:
            entries: list[CorpusEntry] = []
            # Few great numbers are hard ones, such as primes, and it is those that stop slow code.
            for _ in range(min(4, 1 + self.plan.cases // 150) * (3 if magnitude > self.ceiling else 1)):
                inputs = [self.space.large(next(parents).value, length, magnitude) for _ in range(3)]
                entries += self._try(inputs, max(_LARGE_STEPS, 30 * length), max(60_000, 20 * length))
                if refused[fairness.COSTLY] > costly or not self._has_time(1):
                    return
            yield [entry for entry in entries if magnitude <= self.ceiling or entry.run.steps > _FORMULA_STEPS]

    def _choose(self, entries: list[CorpusEntry], base: list[CorpusEntry], most: int) -> list[CorpusEntry]:
        """The most telling first, so that wrong code fails early; then others at random."""
        corpus, ranked = self.corpus, _RANKED if self.plan.guided else 0
        if self.plan.guided and not self.runner.counts_steps and self._has_time(1):
            corpus.run_mutants(corpus.best(entries, base, most), corpus.survivors())
        order = dict.fromkeys([*corpus.best(entries, base, 2 * ranked), *self.rng.sample(entries, len(entries))])
        deterministic = self._deterministic(list(order)[: most * 5 // 4 + 10])
        return list(dict.fromkeys([*corpus.best(deterministic, base, ranked), *deterministic]))[:most]

    def _deterministic(self, entries: list[CorpusEntry]) -> list[CorpusEntry]:
        kept: list[CorpusEntry] = []
        for batch in self._batches(entries, 1.2):
            kept += itertools.compress(batch, self.filter.dependable([entry.run for entry in batch]))
        return kept

    def _notes(self, chosen: list[ReferenceRun]) -> Iterator[str]:
        refused = self.filter.refused
        if self.runner.has_hung_too_often():
            yield "the reference hangs on new inputs, so the search ended early"
        if self.ran_out_of_time:
            yield "the search was cut short to keep within its budget, so another run may give other cases"
        if refused[fairness.DISPUTED]:
            yield f"accepted solutions differ on {count(refused[fairness.DISPUTED], 'input')}, which were left out"
        if self.filter.crash and (self.task.oracle.contract or self.task.oracle.validators):
            example = shown_input(self.task, self.filter.crash)[:100]
            yield f"{count(refused[fairness.CRASHED], 'valid input')} crashed the reference, such as {example}"
        if refused[fairness.UNREPEATABLE]:
            yield f"the reference is not deterministic on {count(refused[fairness.UNREPEATABLE], 'input')}"
        if not chosen:
            cause = "".join(f": {n:,} {why}" for why, n in refused.most_common(1) if n)
            yield f"no new input could be used{cause}"
