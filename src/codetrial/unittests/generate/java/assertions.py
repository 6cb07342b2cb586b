"""Finds what a test does every time, and which mutants each thing that it could assert would kill."""

import itertools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

import msgspec

from codetrial.core.wire import Value
from codetrial.unittests.generate.backend import CandidateAssertion, ObservedTest
from codetrial.unittests.generate.calls import Call, Test, VarRef, without
from codetrial.unittests.generate.java.cases import ABOUT, WEAK_KINDS, JavaCase, split
from codetrial.unittests.generate.java.jvm import TEST_SECONDS, SearchJvm, plain
from codetrial.unittests.generate.java.literals import narrowed, type_of
from codetrial.unittests.generate.java.natural_values import edge_values
from codetrial.unittests.generate.java.operations import JavaSearchSpace, Spelling
from codetrial.unittests.generate.java.simplifier import Purpose, Simplifier
from codetrial.unittests.generate.java.survivors import SurvivorSearch

_LOADING_SECONDS, _MUTATING_SECONDS = 3.0, 0.5
_BATCH = 50
_MAX_FOLLOW_UPS = 16
_ENDING, _ACCIDENT = "", "!"
_Key = Annotated[str, msgspec.Meta(pattern=rf"\A({ABOUT.pattern}|{_ACCIDENT})?\Z")]
_Seen = dict[str, tuple[str, Value]]
_Kills = Mapping[str, frozenset[int]]


@dataclass
class _Candidate:
    test: Test
    seen: _Seen
    """All that has been the same every time."""
    focus: int
    goals: Collection[int] = ()
    before: _Seen = field(default_factory=dict)
    """What is seen without the call that is its focus."""
    kills: _Kills = field(default_factory=dict)

    @property
    def raises(self) -> str | None:
        return None if self.seen[_ENDING][1] >= len(self.test) else self.seen[_ENDING][0]

    @property
    def is_steady(self) -> bool:
        return _ENDING in self.seen

    def agree_with(self, seen: _Seen | None) -> None:
        """Forgets what it does not agree on. By repr, since NaN equals nothing."""
        self.seen = {key: value for key, value in self.seen.items() if seen and repr(seen.get(key)) == repr(value)}

    @property
    def has_news(self) -> bool:
        return any(map(self.is_news, self.seen))

    def is_news(self, key: str) -> bool:
        """Whether it tells something that its focus has brought about."""
        return self.has_changed(key) and self.seen[key][0] not in WEAK_KINDS

    def has_changed(self, key: str) -> bool:
        is_earlier_result = key.isdigit() and int(key) < self.focus
        is_same = repr(self.before.get(key)) == repr(self.seen[key])
        return key not in (_ENDING, _ACCIDENT) and not is_earlier_result and not is_same


class JavaAssertionFinder:
    """Simplifies tests, keeps what two differently set up JVMs agree on, and tries that on mutants."""

    def __init__(
        self,
        space: JavaSearchSpace,
        primary: SearchJvm,
        varied: SearchJvm,
        covered: Callable[[Test], frozenset[int]],
        survivors: SurvivorSearch,
        simplifier: Simplifier,
    ) -> None:
        self._survivors = survivors
        self._operations = space.operations
        self._branches = {number for number, goal in enumerate(space.goals) if goal.is_branch}
        self._primary, self._timer = primary, primary.timer
        self._varied = varied
        self._covered = covered
        self._simplifier = simplifier
        self._met: set[int] = set()
        self._dead: set[int] = set()

    def skip(self, goals: Collection[int], mutants: Collection[int]) -> None:
        """They are taken to be met and killed already."""
        self._met.update(goals)
        self._dead.update(mutants)

    def cases(self, tests: Sequence[Test], deadline: float) -> list[ObservedTest | None]:
        """Those that are the first to cover a goal are examined whatever the time. The rest must kill a mutant."""
        tests = [self._as_written(test) for test in tests]
        needed, covered = {}, set(self._met)
        for at, test in enumerate(tests):
            if goals := self._covered(test) - covered:
                needed[at] = test, goals
                covered |= goals
        found = self._for_goals(needed, deadline)
        spares = [at for at in range(len(tests)) if at not in needed]
        while spares and self._timer.now() < deadline:
            found |= self._for_mutants({at: tests[at] for at in spares[:_BATCH]}, deadline)
            del spares[:_BATCH]
        # A test that is found now takes the place of a spare one that killed nothing.
        free = [at for at in range(len(tests)) if at not in needed and at not in found]
        for killer in self._survivors.killers(self._dead, self._timer.share_until(deadline, 0.95)) if free else ():
            if new := self._for_mutants({free[-1]: self._as_written(killer)}, deadline):
                found |= new
                free.pop()
            if not free:
                break
        # These are needless and not flaky, which is what None would say.
        found |= {at: JavaCase(tests[at], (), is_worthless=True) for at in free}
        return [found.get(at) for at in range(len(tests))]

    def _for_goals(self, tests: Mapping[int, tuple[Test, frozenset[int]]], deadline: float) -> dict[int, JavaCase]:
        end = self._timer.share_until(deadline, 0.5)
        groups = {
            at: list(self._pieces(test, goals, self._timer.share_until(end, min(1, 4 / (len(tests) - number)))))
            for number, (at, (test, goals)) in enumerate(tests.items())
            if not goals <= self._met
        }
        candidates = [each for group in groups.values() for each in group]
        rows = self._edge_rows(candidates)
        self._settle(candidates, [row for each in rows.values() for row in each], deadline, is_first=True)
        # The others have been made needless by what was simplified before them.
        found = {at: JavaCase(test, (), is_worthless=True) for at, (test, _) in tests.items() if at not in groups}
        for at, group in groups.items():
            if cases := [self._case(each, rows.get(id(each), ())) for each in group if each.is_steady]:
                found[at] = replace(cases[0], companions=tuple(cases[1:]))
        return found

    def _pieces(self, test: Test, goals: frozenset[int], deadline: float) -> Iterator[_Candidate]:
        """A test for each of its calls that is the first to cover some of the goals, with only what that call needs."""
        if not (whole := self._candidate(test)):
            return
        test, raises = whole.test, bool(whole.raises)
        while test and (goals := goals - self._met):
            if own := goals - (self._covered(test[:-1]) if test[1:] else frozenset()):
                simple = self._simplifier.simplified(test, Purpose(raises, own), deadline)
                if piece := self._revealing(simple, deadline):
                    piece.goals = own
                    goals -= own
                    # One that asserts little must not stand in for a better test of what it passes on its way.
                    self._met |= self._covered(simple) if not raises and piece.has_news else set()
                    yield piece
            test, raises = test[:-1], False

    def _for_mutants(self, tests: Mapping[int, Test], deadline: float) -> dict[int, JavaCase]:
        useful: dict[int, _Candidate] = {}
        claimed = set(self._dead)
        end = self._timer.share_until(deadline, 0.8)
        for at, test in tests.items():
            first = self._candidate(test) if self._timer.now() < end else None
            if first and _ACCIDENT not in first.seen and (mutants := _all(self._kills(first, claimed, end))):
                simple = self._simplifier.simplified(first.test, Purpose(bool(first.raises), mutants=mutants), end)
                # One that the time left no chance to simplify would not be fit to read.
                candidate = self._revealing(simple, end) if self._timer.now() < end else None
                if candidate and not self._is_worthless(candidate):
                    useful[at] = candidate
                    claimed |= mutants
        self._settle(list(useful.values()), [], deadline, is_first=False)
        return {at: self._case(each, ()) for at, each in useful.items() if each.is_steady}

    def _settle(self, candidates: list[_Candidate], rows: list[_Candidate], deadline: float, is_first: bool) -> None:
        """A test is run after the others, before them in another JVM, and on its own: a suite may run in any order."""
        everything = [*candidates, *rows]
        if is_first:
            for each, seen in zip(everything, _observed(self._primary, everything, None, afresh=True), strict=True):
                each.agree_with(seen)
        everything.reverse()
        for each, seen in zip(everything, _observed(self._varied, everything, None, backwards=True), strict=True):
            each.agree_with(seen)
        end = self._timer.share_until(deadline, 0.5) if is_first else deadline
        for each in candidates:
            if each.is_steady and not self._is_worthless(each):
                each.kills = self._kills(each, self._dead, end)
                self._dead |= _all(each.kills)
        alone = _observed(self._primary, candidates, self._timer.share_until(deadline, 0.2), apart=True)
        for each, seen in zip(candidates, alone, strict=True):
            each.agree_with(seen or each.seen)

    def _kills(self, candidate: _Candidate, dead: set[int], deadline: float) -> _Kills:
        """A test of a refusal will assert nothing else, and no test will be kept for saying that a result is there."""
        keys = [
            key for key, (kind, _) in candidate.seen.items() if key not in (_ENDING, _ACCIDENT) and kind != "present"
        ]
        if candidate.raises:
            keys = [key for key in keys if key == f"{len(candidate.test) - 1}.getMessage()"]
        else:  # What was so before its focus is for another test to assert.
            keys = [key for key in keys if candidate.has_changed(key)]
        job = "mutate", plain(candidate.test), keys, _MUTATING_SECONDS, sorted(dead)
        (answer,) = self._primary.ask([job], _MUTATING_SECONDS + TEST_SECONDS, deadline)
        kills: dict[str, frozenset[int]] = _converted(answer, dict[str, frozenset[int]]) or {}
        if (tried := kills.pop("tried", None)) and not candidate.raises:
            self._survivors.note(candidate.test, tried - _all(kills))
        return kills

    def _candidate(self, test: Test) -> _Candidate | None:
        """It ends at the call that throws, or before one that could not be made."""
        if not (seen := _observe(self._primary, test)) or _ENDING not in seen:
            return None
        thrown, returned = seen[_ENDING]
        test = test[:returned] if thrown == "void" else test[: returned + 1]
        return _Candidate(test, seen, len(test) - 1) if test else None

    def _revealing(self, test: Test, deadline: float) -> _Candidate | None:
        """If no getter shows what its last call did, one more call is sought that does, such as `build` or `next`."""
        candidate = self._candidate(test)
        if not candidate or candidate.raises:
            return candidate
        candidate.before = self._seen_without(candidate)
        if candidate.has_news:
            return candidate
        for call in self._follow_ups(candidate):
            longer = self._candidate((*candidate.test, call)) if self._timer.now() < deadline else None
            if longer and not longer.raises and len(longer.test) > len(candidate.test):
                longer.focus = candidate.focus
                longer.before = self._seen_without(longer)
                if longer.has_news:
                    is_of_result = call.arguments[0] == VarRef(candidate.focus)
                    return replace(longer, focus=len(longer.test) - 1) if is_of_result else longer
        return candidate

    def _follow_ups(self, candidate: _Candidate) -> Iterator[Call]:
        last = candidate.test[-1]
        is_new_object = candidate.seen.get(str(candidate.focus), ("same",))[0] != "same"
        holders = [candidate.focus] if is_new_object else last.needs()[:1]
        for holder in holders:
            made = self._operations[candidate.test[holder].operation].makes
            usable = [
                (len(each.parameters), number)
                for number, each in enumerate(self._operations)
                if each.kind == "call" and each.returns != "void" and not each.is_deprecated
                if each.parameters[0].wanted in made and all(it.literals for it in each.parameters[1:])
            ]
            for _, number in sorted(usable)[:_MAX_FOLLOW_UPS]:
                yield self._simplifier.usual_call(number, [VarRef(holder)])

    def _seen_without(self, candidate: _Candidate) -> _Seen:
        """With the keys that they have in the whole test."""
        rest = without(candidate.test, [candidate.focus])
        seen = (_observe(self._primary, rest) if rest else None) or {}
        moved = {}
        for key, value in seen.items():
            if about := ABOUT.fullmatch(key):
                call = int(about[1])
                moved[f"{call + (call >= candidate.focus)}{key[len(about[1]) :]}"] = value
        if last := moved.get(str(candidate.focus - 1)):  # What was last there has no separate note of its end.
            moved.setdefault(f"{candidate.focus - 1}[]", last)
        return moved

    def _edge_rows(self, candidates: Sequence[_Candidate]) -> dict[int, list[_Candidate]]:
        """For the first ordinary test of each method, the same with its first literal at the edges of its type."""
        rows: dict[int, list[_Candidate]] = {}
        done = set()
        for each in candidates:
            last = each.test[-1]
            parameters = self._operations[last.operation].parameters
            places = [at for at, value in enumerate(last.arguments) if value and type(value) in (str, int, float)]
            if not places or each.raises or last.operation in done or not each.has_news:
                continue
            done.add(last.operation)
            place = places[0]
            for value in edge_values(type_of(last.arguments[place], parameters[place].type)):
                call = Call(last.operation, (*last.arguments[:place], value, *last.arguments[place + 1 :]))
                row = self._candidate((*each.test[:-1], call)) if value != last.arguments[place] else None
                if row and not row.raises and len(row.test) == len(each.test):
                    rows.setdefault(id(each), []).append(row)
        return rows

    def _is_worthless(self, candidate: _Candidate) -> bool:
        returns_value = self._operations[candidate.test[-1].operation].returns != "void"
        if returns_value and not candidate.raises and str(len(candidate.test) - 1) not in candidate.seen:
            return True  # Its result varies, so it could only be called and ignored.
        is_poor = _ACCIDENT in candidate.seen if candidate.raises else not candidate.has_news
        return is_poor and self._branches.isdisjoint(candidate.goals)

    def _case(self, candidate: _Candidate, rows: Sequence[_Candidate]) -> JavaCase:
        test = candidate.test
        last = len(test) - 1
        used = [last, *test[last].needs()]
        ranked = []
        for key, expected in candidate.seen.items():
            if not (about := ABOUT.fullmatch(key)):
                continue
            call, question = int(about[1]), about[3] or ""
            if not question and self._operations[test[call].operation].kind not in ("call", "static"):
                continue  # It could not fail.
            is_of_result = call == candidate.focus and self._operations[test[call].operation].kind != "new"
            rank = (
                not candidate.is_news(key),
                not candidate.is_news(key) and key != str(last),
                used.index(call) if call in used else len(used),
                _remoteness(question, expected, is_of_result, test[candidate.focus].arguments),
                not expected[1],
                len(repr(expected)),
            )
            # The test has been cut down already, so every check counts as following its last call.
            ranked.append((rank, CandidateAssertion(last, key, expected, candidate.kills.get(key, frozenset()))))
        seen = tuple(check for _, check in sorted(ranked, key=lambda pair: pair[0]))
        # The others would pass without the call that is tested.
        checks = tuple(each for each in seen if candidate.is_news(each.about) or each.about == str(candidate.focus))
        state = (each for each in seen if split(each)[1] and each.expected[0] not in WEAK_KINDS)
        unchanged = () if checks or candidate.raises else tuple(itertools.islice(state, 1))
        return JavaCase(
            test,
            checks or unchanged,
            candidate.raises,
            candidate.kills.get(_ENDING, frozenset()),
            seen=seen,
            focus=candidate.focus,
            is_worthless=self._is_worthless(candidate),
            changes_nothing=bool(unchanged),
            rows=tuple(self._case(row, ()) for row in rows if row.is_steady),
        )

    def _as_written(self, test: Test) -> Test:
        """So that what is observed is what the literals will say."""
        return tuple(
            Call(number, tuple(map(narrowed, arguments, (each.type for each in self._operations[number].parameters))))
            for number, arguments in test
        )


def _remoteness(question: str, expected: tuple[str, Value], is_result: bool, arguments: Sequence[Value]) -> int:
    """A value itself tells most, then the text of a result, then a getter that gives back an argument."""
    kind, value = expected
    if question in ("", "[]"):
        return 3 if kind == "instance" else 0
    if question == ".toString()":
        return 1 if is_result else 6
    if any(type(each) is type(value) and each == value for each in arguments) and type(value) is not bool:
        return 2
    return 4 if question.count(".") == 1 and question not in (".size()", ".length") else 5


def _all(kills: _Kills) -> set[int]:
    return set().union(*kills.values())


def _observe(jvm: SearchJvm, test: Test) -> _Seen | None:
    return _observed(jvm, [_Candidate(test, {}, 0)], None)[0]


def _observed(
    jvm: SearchJvm,
    candidates: Sequence[_Candidate],
    deadline: float | None,
    afresh: bool = False,
    apart: bool = False,
    backwards: bool = False,
) -> list[_Seen | None]:
    """With `afresh` the first of them gets new static state, and with `apart` each does."""
    jobs = [("observe", plain(it.test), apart or (afresh and not at), backwards) for at, it in enumerate(candidates)]
    answers = jvm.ask(jobs, TEST_SECONDS + _LOADING_SECONDS, deadline)
    return [_converted(answer, dict[_Key, tuple[Spelling, Value]]) for answer in answers]


def _converted(answer: Value, kind: Value) -> Value:
    try:
        return msgspec.convert(answer, kind)
    except msgspec.ValidationError:
        return None
