"""Numbers worth trying."""

import math
from collections.abc import Sequence
from random import Random

from codetrial.inputs.constants import Constants

ORDINARY = 10**5
"""Up to here even a solution that counts its way up is quick, so such numbers may come in any quantity."""


class Numbers:
    """`known` are the numbers that stand at the same place in the base inputs, or beside it in this one."""

    def __init__(self, rng: Random, constants: Constants) -> None:
        self._rng, self._constants = rng, constants

    def integer(self, known: Sequence[int]) -> int:
        rng, pick = self._rng, self._rng.choice
        match rng.randrange(12):
            case 0 | 1:
                return rng.randint(-2, 4)
            case 2 | 3:
                number = rng.randint(0, 12)
            case 4:
                number = rng.randint(0, 130)
            case 5 | 6 if known:
                return pick(known) + pick((0, 0, 0, 1, -1))
            case 7 if known:
                return rng.randint(min(known), max(known))
            case 8 if self._constants.integers:
                number = pick(self._constants.integers) * pick((1, 1, 1, 2, 3, 10)) + pick((0, 0, 1, -1))
            case 9:
                number = self.remarkable(10 ** rng.randint(1, 5))
            case _:
                number = rng.randint(0, 10 ** rng.randint(1, 4))
        return -number if rng.random() < (0.3 if known and min(known) < 0 else 0.12) else number

    def near_integer(self, number: int, known: Sequence[int]) -> int:
        rng, pick = self._rng, self._rng.choice
        match rng.randrange(10):
            case 0 | 1:
                return number + pick((1, -1, 1, -1, 2, -2, 10, -10))
            case 2:
                return -number
            case 3:
                return pick((number // 2, number // 10, number * 2, number * 10, number * 10 + rng.randrange(10)))
            case 4 if known and 0 < abs(other := pick(known)) < ORDINARY:
                power = other ** rng.randint(2, 5)
                return pick((number + other, number - other, number * other, power if power < ORDINARY else other))
        return self.integer(known)

    def remarkable(self, size: int) -> int:
        """A number of about this size with a property that programs test for, or its neighbour."""
        rng, pick = self._rng, self._rng.choice
        plain = rng.randint(size // 2 + 1, size + 1)
        number: int
        digits, root = str(plain), prime_up_to(math.isqrt(plain))
        match rng.randrange(8):
            case 0 | 1:
                return prime_up_to(plain)
            case 2:
                return pick((root * root, root * prime_up_to(root - 1), pick((2, 3)) * prime_up_to(plain // 3)))
            case 3:
                base = pick((2, 2, 3, 5, 7, 10, 10))
                number = base ** int(math.log(size + 1, base))
            case 4:
                exponent = pick((2, 3))
                number = int(plain ** (1 / exponent)) ** exponent
            case 5:
                number = int(digits[: (len(digits) + 1) // 2] + digits[: len(digits) // 2][::-1])
            case 6:
                number = int("".join(rng.choices(pick(("13579", "02468", "01", "09")), k=len(digits) - 1)) or 0)
            case _:
                return plain
        return number + pick((0, 0, 0, 1, -1))

    def real(self, known: Sequence[float]) -> float:
        rng, pick = self._rng, self._rng.choice
        match rng.randrange(9):
            case 0:
                number = pick((0.0, 0.5, 1.0, 0.001, 0.999, 0.0001))
            case 1 | 2:
                number = rng.randint(0, 24) / pick((1, 2, 4))
            case 3 | 4 if known:
                return float(pick(known))
            case 5 if known and math.isfinite(max(known) - min(known)):
                return round(rng.uniform(min(known), max(known)), rng.randint(1, 2))
            case 6 if self._constants.floats:
                number = round(pick(self._constants.floats) + pick((0, 0, 0.01, -0.01, 0.1, -0.1)), 9)
            case _:
                number = round(rng.random() * 10 ** rng.randint(0, 4), rng.randint(1, 5))
        return -number + 0.0 if rng.random() < 0.2 else number

    def near_real(self, number: float, known: Sequence[float]) -> float:
        pick = self._rng.choice
        if self._rng.random() < 0.5 or not math.isfinite(number):
            return self.real(known)
        step = pick((1, -1)) * pick((1, 0.5, 0.25, 0.1, 0.01, 0.001))
        return 0.0 + round(pick((number + step, number + step, -number, number * 2, number / 2, number // 1)), 9)


def prime_up_to(number: int) -> int:
    """Or, very rarely, a number that passes for one."""
    while number > 7 and not all(pow(witness, number - 1, number) == 1 for witness in (2, 3, 5, 7)):
        number -= 1
    return max(prime for prime in (2, 3, 5, 7) if prime <= max(number, 2)) if number <= 7 else number
