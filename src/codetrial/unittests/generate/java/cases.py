"""A Java test with all that was seen of it, and the choice of what its source is to assert."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from codetrial.unittests.generate.backend import CandidateAssertion, ObservedTest
from codetrial.unittests.generate.calls import Call, VarRef
from codetrial.unittests.generate.java.operations import JavaOperation

ABOUT = re.compile(r"(\d+)(?::(\d+))?(\[\]|(?:\.[\w$]+(?:\(\))?){1,2})?")
"""A call, perhaps one of its arguments, and what is asked of that. Observer.java has the notation."""
WEAK_KINDS = "present", "same"
"""These say nothing of what a call has computed."""

_LONGEST_MESSAGE = 100


@dataclass(frozen=True, slots=True)
class JavaCase(ObservedTest):
    """The search chooses among `checks`, and leaves the other fields as they are."""

    seen: tuple[CandidateAssertion, ...] = ()
    """All that could be checked, the most telling first."""
    focus: int = -1
    """The call that it is a test of. A further one may follow, to show what that call did."""
    is_worthless: bool = False
    """Whether it pins a crash or asserts nothing, and reaches no branch that would excuse that."""
    changes_nothing: bool = False
    """Whether its check is that the object is as it was before the call."""
    companions: tuple["JavaCase", ...] = ()
    """The other pieces of the test that it was split from."""
    rows: tuple["JavaCase", ...] = ()
    """The same test with edge values, for a table."""

    def check(self, about: str) -> CandidateAssertion | None:
        return next((each for each in self.seen if each.about == about), None)

    @property
    def message(self) -> str | None:
        """Of its exception, if that is fit to be asserted."""
        check = self.check(f"{len(self.test) - 1}.getMessage()") if self.raises else None
        text = check and check.expected[1]
        is_fit = isinstance(text, str) and 0 < len(text) <= _LONGEST_MESSAGE and text.isascii() and text.isprintable()
        return str(text) if is_fit else None


def split(check: CandidateAssertion) -> tuple[str, str]:
    """What it looks at, and what it asks of that."""
    holder = re.split(r"[.\[]", check.about)[0]
    return holder, check.about[len(holder) :]


def finished(cases: Iterable[ObservedTest], operations: Sequence[JavaOperation]) -> Iterator[JavaCase]:
    """The tests to write, each with just the checks to make."""
    for case in cases:
        if not isinstance(case, JavaCase):
            case = JavaCase(case.test, case.checks, case.raises, seen=case.checks, focus=len(case.test) - 1)
        for each in case, *(_with_chosen_checks(companion) for companion in case.companions):
            if not each.is_worthless:
                yield _chained(replace(each, checks=_worth_making(each)), operations)


def _chained(case: JavaCase, operations: Sequence[JavaOperation]) -> JavaCase:
    """A call after one that returns `this` is made on that result, as builders are used. That also asserts it."""
    test, checks = list(case.test), case.checks
    for at, (call, after) in enumerate(itertools.pairwise(case.test)):
        seen = case.check(str(at))
        follower = operations[after.operation]
        is_fit = follower.has_receiver and follower.parameters[0].declared == operations[call.operation].declared
        if (
            is_fit
            and "Builder" in follower.owner
            and seen
            and seen.expected[0] == "same"
            and after.arguments[:1] == call.arguments[:1]
        ):
            test[at + 1] = Call(after.operation, (VarRef(at), *after.arguments[1:]))
            checks = tuple(each for each in checks if each.about != str(at)) or checks
    return replace(case, test=tuple(test), checks=checks) if not case.raises else case


def _with_chosen_checks(case: JavaCase) -> JavaCase:
    kept = [] if case.raises else list(case.checks[:1])
    dead = case.kills.union(*(each.kills for each in kept))
    while useful := [each for each in case.checks if each.kills - dead]:
        kept.append(max(useful, key=lambda each: len(each.kills - dead)))
        dead |= kept[-1].kills
    return replace(case, checks=tuple(each for each in case.checks if each in kept))


def _worth_making(case: JavaCase) -> tuple[CandidateAssertion, ...]:
    """A test of a refusal asserts the refusal alone. That an object is there goes without saying once it is asked."""
    if case.raises:
        return ()
    if not any(each.expected[0] not in WEAK_KINDS for each in case.checks):
        return case.checks
    asked = {holder for holder, question in map(split, case.checks) if question}
    used = asked | {str(need) for call in case.test for need in call.needs()}
    return tuple(each for each in case.checks if each.expected[0] != "present" or each.about not in used)
