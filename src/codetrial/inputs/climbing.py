"""Takes an input that is only a few numbers up to its bounds, one number at a time.

Such numbers often depend on each other, or must be primes, so that an input made all at once is seldom valid. One that
differs from a valid input in a single number often is.
"""

from collections.abc import Callable, Iterator, Sequence
from random import Random

from codetrial.core.wire import Value
from codetrial.inputs.numbers import prime_up_to

_Numbers = tuple[Value, ...]

_MAX_BOUNDS = 5
_CLIMBS = 6


def climbed(
    starts: Sequence[_Numbers], constants: Sequence[int], is_valid: Callable[[_Numbers], bool], rng: Random
) -> Iterator[_Numbers]:
    """Each valid record on the way. `constants` are the task's own, among which its bounds nearly always are."""
    bounds = sorted(constants)[-_MAX_BOUNDS:]
    refused: set[tuple[int, int]] = set()
    for climb in range(_CLIMBS):
        record = rng.choice(starts)
        places = [place for place, value in enumerate(record) if type(value) is int]
        # In the order given, since a number is mostly bounded by earlier ones. Some climbs leave a few numbers small.
        for place in (place for place in places if climb < 2 or rng.random() < 0.7):
            earlier = [record[other] for other in places if other < place]
            for bound in sorted({*bounds, *earlier}, reverse=True):
                if bound <= record[place] or (place, bound) in refused:
                    continue
                changed = ((*record[:place], value, *record[place + 1 :]) for value in _near(bound, climb, rng))
                if found := next(filter(is_valid, changed), None):
                    yield (record := found)
                    break
                refused.add((place, bound))


def _near(bound: int, climb: int, rng: Random) -> list[int]:
    """The first climb goes right up to the bounds, and the others to somewhere in their upper half."""
    top = rng.randint(bound // 2, bound) if climb and bound > 0 else bound
    prime = prime_up_to(top)
    return list(dict.fromkeys((top, top - 1, prime, prime_up_to(rng.randint(prime * 9 // 10, prime)))))
