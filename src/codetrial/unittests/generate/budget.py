"""The budget of one search, which is counted in work."""

import contextlib
from collections.abc import Iterator


class WorkTimer:
    """It moves only as work is charged to it, so the same seed gives the same search however busy the machine is."""

    def __init__(self) -> None:
        self.counted = 0.0
        self.cpu = 0.0
        """A fraction of the CPU time that the tests took. It takes over where the count is far too low."""

    def now(self) -> float:
        """In seconds. The deadlines that a backend is given are in its timer's terms."""
        return max(self.counted, self.cpu)

    def charge(self, seconds: float) -> None:
        """For work that takes an idle machine about so long."""
        self.counted += seconds

    def share_until(self, deadline: float, share: float) -> float:
        """When that share of the time until the deadline will have been spent."""
        return self.now() + share * (deadline - self.now())


class SearchBudget:
    """The time that a model takes is not counted."""

    def __init__(self, seconds: float, timer: WorkTimer) -> None:
        self.seconds, self.timer, self._start = seconds, timer, timer.now()

    def at(self, share: float) -> float:
        return self._start + share * self.seconds

    def after(self, share: float) -> float:
        """When so much more of it will have been spent."""
        return self.timer.now() + share * self.seconds

    def is_before(self, share: float) -> bool:
        return self.timer.now() < self.at(share)

    @contextlib.contextmanager
    def stopped(self) -> Iterator[None]:
        since = self.timer.now()
        yield
        self._start += self.timer.now() - since
