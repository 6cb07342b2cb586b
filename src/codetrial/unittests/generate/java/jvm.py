"""The guest's JVM, in a box. When a job takes it down, that job is lost, and a new JVM does the rest."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from codetrial.core import wire
from codetrial.core.errors import HarnessError
from codetrial.core.limits import MIB, Limits
from codetrial.core.suites import Subject
from codetrial.core.wire import Value
from codetrial.execution.suite_config import SuiteConfig
from codetrial.languages.java.flags import JVM_FLAGS
from codetrial.sandbox import ExitInfo, Guest, GuestChannel, Launch
from codetrial.unittests.assess.java import jars, runtime
from codetrial.unittests.generate.budget import WorkTimer
from codetrial.unittests.generate.calls import Test, VarRef

PRIMARY_FLAGS = (
    *("-Duser.language=en", "-Duser.country=US", "-Duser.timezone=UTC"),
    *("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"),
)
"""Verifying the classes would take much of a short search. It is left to the other JVM."""
VARIED_FLAGS = (
    *("-Duser.language=de", "-Duser.country=DE", "-Duser.timezone=Pacific/Chatham"),
    *("-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=3"),
)
"""Shows up the values that depend on the locale, the time zone, or an object's identity."""

TEST_SECONDS = 1.0
"""Of CPU time. The guest gives up most tests that hang much sooner."""

_START_SECONDS, _LIFE_SECONDS = 30.0, 1e6
_START_WORK, _REQUEST_WORK, _JOB_WORK, _CALL_WORK = 0.6, 250e-6, 60e-6, 15e-6
"""What an idle machine takes to start a JVM, and for a request, a job and a call beyond what the guest counts."""
_IDLE_GRACE_SECONDS = 0.5
_TOO_MANY_THREADS = 75
"""The status with which the guest ends itself between jobs, when tests have left too many threads."""


@dataclass(frozen=True, slots=True)
class LostJob:
    seconds: float
    ending: ExitInfo | None = None


def plain(test: Test) -> list[Value]:
    """As Step.java reads it."""
    return [
        (operation, [{None: each.call} if type(each) is VarRef else each for each in arguments])
        for operation, arguments in test
    ]


@functools.cache
def guest_jar() -> str:
    return runtime.built("java-search", Path(__file__).with_name("guest"), ["asm"])


class SearchJvm:
    """The host's end of guest/codetrial/SearchServer.java. The JVM starts with the first job."""

    def __init__(
        self,
        subject: Subject,
        config: SuiteConfig,
        flags: Sequence[str],
        timer: WorkTimer,
        recipes: Sequence[Value] = (),
    ) -> None:
        self.timer, self.recipes = timer, recipes
        self._subject, self._flags = subject, flags
        self._limits = Limits(memory_bytes=config.memory_bytes, processes=256)
        self._path = guest_jar(), *jars.tools("asm")
        self._box = runtime.box(config.tier, [*self._path, *subject.path], self._limits)
        self._channel: GuestChannel | None = None
        self._answered = 0

    def ask(
        self, jobs: Sequence[Value], seconds: float, deadline: float | None = None, until_loss: bool = False
    ) -> list[Value]:
        """An answer or a Loss for each job, which may take that much CPU time. None for those past the deadline.

        With `until_loss`, the answers end at the first Loss.
        """
        answers: list[Value] = []
        while len(answers) < len(jobs) and (deadline is None or self.timer.now() < deadline):
            channel = self._channel or self._start()
            left = _LIFE_SECONDS if deadline is None else deadline - self.timer.now()
            self.timer.charge(_REQUEST_WORK)
            channel.send(wire.encode([left, until_loss, jobs[len(answers) :]]))
            channel.guest.lap()
            for reply in channel.values(lambda: seconds, _IDLE_GRACE_SECONDS):
                answers.append(self._charged(jobs[len(answers)], reply))
                self._answered += 1
                if len(answers) == len(jobs) or (until_loss and type(answers[-1]) is LostJob):
                    return answers
            ending = channel.guest.stop()
            self._stop()
            if ending.status != _TOO_MANY_THREADS or not self._answered:
                self.timer.charge(TEST_SECONDS)
                answers.append(LostJob(TEST_SECONDS, ending))
                if until_loss:
                    return answers
        return answers + [None] * (len(jobs) - len(answers))

    def close(self) -> None:
        try:
            self._stop()
        finally:
            self._box.close()

    def _charged(self, job: Value, reply: Value) -> Value:
        """The answer in a reply, once its work has been charged."""
        match reply:
            case [float(seconds), _, _] if 0 < seconds <= TEST_SECONDS:
                self.timer.charge(seconds)
                return LostJob(seconds)
            case [answer, float(counted), float(cpu)] if counted >= 0 and cpu >= 0:
                self.timer.charge(counted + _JOB_WORK + _CALL_WORK * len(job[1] if job[1:] else ()))
                self.timer.cpu += cpu
                return answer
        return None

    def _start(self) -> GuestChannel:
        self.timer.charge(_START_WORK)
        heap = min(512, self._limits.memory_bytes // MIB // 3)
        command = (
            *(runtime.jdk().tool("java"), *JVM_FLAGS, *self._flags),
            *("-XX:TieredStopAtLevel=1", f"-Xms{min(heap, 64)}m", f"-Xmx{heap}m", "-Djava.awt.headless=true"),
            *(f"-Djava.io.tmpdir={self._box.path}", f"-Duser.home={self._box.path}"),
            *("-cp", ":".join(self._path), "codetrial.SearchServer", "plan"),
        )
        plan = {"subject": self._subject.name, "path": self._subject.path, "recipes": self.recipes}
        launch = Launch(command, limit_address_space=False, files={"plan": wire.encode(plan)})
        guest = Guest(self._box, launch, self._limits, _LIFE_SECONDS)
        self._channel = channel = GuestChannel(guest)
        self._answered = 0
        is_ready = next(channel.values(lambda: _START_SECONDS, _IDLE_GRACE_SECONDS), None)
        if is_ready is not True:
            ending = guest.stop()
            said = ending.printed[-1000:]
            raise HarnessError(f"the JVM for the search did not start ({ending.exceeded or ending.status}): {said}")
        return channel

    def _stop(self) -> None:
        channel, self._channel = self._channel, None
        if channel:
            channel.guest.__exit__()
