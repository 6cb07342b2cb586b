"""Cuts a suite down to the cases that tell."""

import heapq
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from msgspec.structs import replace

from codetrial.augment.corpus import Corpus, CorpusEntry, GoalKind
from codetrial.augment.cover import by_gain
from codetrial.augment.mutant_runner import MutantRunner, ReferenceRun
from codetrial.augment.suite import runs_of, space_of
from codetrial.core import wire
from codetrial.core.task import Origin, Task

_MAX_STEPS = 200_000
_MANY_KILLS = 40
_MAX_TRIED_STEPS = 20_000
_PROBED = 400
_REQUIRED = (GoalKind.BRANCH, GoalKind.MUTANT, GoalKind.SAMPLE)


@dataclass(frozen=True, slots=True)
class Ranking:
    """Cases are known by their numbers."""

    task: Task
    cover: list[int]
    """Between them they take every branch, and kill every mutant and wrong sample, that all cases do."""
    order: list[tuple[int, float]]
    """The cover and some others, the likeliest to show a fault first, each with its gain."""


def rank(runner: MutantRunner, most: int, keep_base: bool, wrong_samples: Sequence[Sequence[int]]) -> Ranking:
    """Each of `wrong_samples` is the numbers of the cases that a sample fails."""
    task, cases = runner.task, runner.task.oracle.cases
    traced = runs_of(runner, cases, _MAX_STEPS)
    corpus = Corpus(runner, space_of(task, Random(0)), list(filter(None, traced)))
    entries = [
        corpus.add(
            run or ReferenceRun(case.arguments, b"", 2 * _MAX_STEPS),
            wire.decode(case.arguments),
            case.origin != Origin.PLUS,
        )
        for case, run in zip(cases, traced, strict=True)
    ]
    for sample, failed in enumerate(wrong_samples):
        for number in failed:
            corpus.meet(entries[number], GoalKind.SAMPLE, [sample])
    kept = (Origin.EXAMPLE, Origin.BASE) if keep_base else (Origin.EXAMPLE,)
    fixed = [entry for entry, case in zip(entries, cases, strict=True) if case.origin in kept]

    # Most mutants die of almost any case. It is enough to know whether the likeliest choices kill them.
    likely = list(dict.fromkeys([*fixed, *corpus.best(entries, (), most)]))
    tried = [entry for entry in dict.fromkeys([*likely, *entries]) if entry.run.steps <= _MAX_TRIED_STEPS]
    corpus.run_mutants([entry for entry in tried if entry.is_cheap], most=_MANY_KILLS)
    corpus.run_mutants([entry for entry in tried if not entry.is_cheap][:_MANY_KILLS], corpus.survivors())

    corpus.try_simplifications([entry for entry in tried if entry.is_cheap][:_PROBED])

    cover = [*fixed, *_cover(corpus, entries, fixed)]
    extra = list(itertools.islice(corpus.ranked([entry for entry in entries if entry not in cover], cover), most))
    numbers = {entry: number for number, entry in enumerate(entries)}
    first = [(entry, float("inf")) for entry, _ in corpus.ranked(cover)]
    return Ranking(task, [numbers[entry] for entry in cover], [(numbers[e], gain) for e, gain in (*first, *extra)])


def reduced(rankings: Sequence[Ranking], average: float) -> list[Task]:
    """Every cover is kept. What is left of the budget goes to the cases that gain most, in whichever task."""
    spare = int(average * len(rankings)) - sum(len(ranking.cover) for ranking in rankings)
    offers = []
    for place, ranking in enumerate(rankings):
        extra = ranking.order[len(ranking.cover) :]
        # A task with rich inputs has more to gain from every case, and would otherwise leave little for plain tasks.
        offers += [(gain / math.sqrt(extra[0][1]), -place, -case) for case, gain in extra]
    taken = {(-place, -case) for _, place, case in heapq.nlargest(max(0, spare), offers)}
    tasks = []
    for place, ranking in enumerate(rankings):
        task = ranking.task
        # The examples are part of the prompt, so they keep their order.
        examples = (n for n, case in enumerate(task.oracle.cases) if case.origin == Origin.EXAMPLE)
        ranked = dict.fromkeys([*examples, *(case for case, _ in ranking.order), *ranking.cover])
        cases = [task.oracle.cases[n] for n in ranked if n in ranking.cover or (place, n) in taken]
        cases.sort(key=lambda case: list(Origin).index(case.origin))
        tasks.append(replace(task, oracle=replace(task.oracle, cases=tuple(cases))))
    return tasks


def _cover(corpus: Corpus, entries: Sequence[CorpusEntry], fixed: Sequence[CorpusEntry]) -> list[CorpusEntry]:
    """Greedy, with the other goals to break ties; then without any case that later ones made needless."""
    required = [kind in _REQUIRED for kind in corpus.kinds]
    worth = [corpus.worth(goal) * (1 if is_required else 0.1) for goal, is_required in enumerate(required)]
    missing = {goal for goal, is_required in enumerate(required) if is_required}
    for goal in (goal for entry in fixed for goal in entry.goals):
        worth[goal] = 0
        missing.discard(goal)
    chosen = []
    for number, _ in by_gain([entry.goals for entry in entries], worth, [entry.cost for entry in entries], 0):
        if not missing:
            break
        if not missing.isdisjoint(entries[number].goals):
            chosen.append(entries[number])
            missing.difference_update(entries[number].goals)
    for entry in chosen[::-1]:
        others = {goal for other in (*fixed, *chosen) if other is not entry for goal in other.goals}
        if all(goal in others for goal in entry.goals if required[goal]) and len(chosen) + len(fixed) > 1:
            chosen.remove(entry)
    return chosen if chosen or fixed else list(entries[:1])
