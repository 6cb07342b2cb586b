"""Lists, graphs, trees, grids and strings of a given size, in the shapes that break solutions."""

import itertools
import string
from collections.abc import Callable, Sequence
from random import Random
from typing import TypeVar

Item = TypeVar("Item")

NUMBERS = (
    *("random", "random", "random", "small", "small", "few values", "all equal", "greatest", "extremes", "near ties"),
    *("rising", "falling", "distinct", "distinct rising", "consecutive", "permutation", "peak", "parents", "chain"),
)
GRAPHS = ("path", "shuffled path", "star", "random tree", "binary tree", "caterpillar", "random edges")
ROWS = ("columns", "columns", "intervals", "short intervals", "distinct rows", "sorted rows", *GRAPHS)
TEXTS = ("random", "random", "two symbols", "one symbol", "mostly one", "periodic", "mirrored", "runs", "nested")
BINARY_TREES = ("random", "random", "balanced", "left path", "right path", "zigzag")
GRIDS = ("random", "random", "two symbols", "one symbol", "mostly one", "winding", "chessboard")


def numbers(rng: Random, pattern: str, count: int, low: int, high: int) -> list[int]:
    """Each is from `low` to `high`, as far as the pattern allows."""
    span = high - low + 1
    match pattern:
        case "small":
            start = max(low, min(-3, high - 3))
            return numbers(rng, "random", count, start, min(high, start + rng.choice((2, 6, 12, 30))))
        case "few values":
            return rng.choices(numbers(rng, "random", rng.randint(2, 4), low, high), k=count)
        case "all equal":
            return [rng.choice((low, rng.randint(low, high)))] * count
        case "greatest":
            return [high] * count
        case "extremes":
            return rng.choices((low, high), k=count)
        case "near ties":
            return numbers(rng, "random", count, max(low, high - 2), high)
        case "rising" | "falling":
            return sorted(numbers(rng, "random", count, low, high), reverse=pattern == "falling")
        case "distinct" | "distinct rising" if span >= count:
            width = min(span, rng.choice((2 * count, 2**62)))
            distinct = rng.sample(range(low, low + width), count)
            return distinct if pattern == "distinct" else sorted(distinct)
        case "consecutive" | "permutation":
            consecutive = [low + place % span for place in range(count)]
            return consecutive if pattern == "consecutive" else rng.sample(consecutive, count)
        case "peak":
            rising = numbers(rng, "rising", count, low, high)
            return rising[::2] + rising[1::2][::-1]
        case "parents" | "chain":
            # The root's parent is the least value, which is -1 as a rule.
            return [
                low + (place if pattern == "chain" or not place else rng.randint(1, place)) for place in range(count)
            ]
    return [low + rng.randrange(span) for _ in range(count)]


def edges(rng: Random, pattern: str, count: int, vertices: int) -> list[tuple[int, int]]:
    """A simple graph on the vertices from 0: the pattern's tree, and then other edges. It may have too few."""
    size = min(vertices, count + 1)
    parents: dict[str, Callable[[int], int]] = {
        "path": lambda vertex: vertex - 1,
        "shuffled path": lambda vertex: vertex - 1,
        "star": lambda vertex: 0,
        "random tree": rng.randrange,
        "binary tree": lambda vertex: (vertex - 1) // 2,
        "caterpillar": lambda vertex: vertex - 1 if 2 * vertex < size else rng.randrange(max(1, size // 2)),
    }
    found = {(parents[pattern](vertex), vertex): None for vertex in range(1, size)} if pattern in parents else {}
    # Further edges stay short on a path, so that its ends stay far apart.
    reach = 2 + 2 * count // vertices if "path" in pattern else vertices
    for _ in range(8 * count):
        if len(found) >= count:
            break
        one = rng.randrange(vertices)
        other = (one + rng.randrange(reach)) % vertices
        if one != other and (abs(one - other) < reach):
            found[min(one, other), max(one, other)] = None
    if pattern != "shuffled path":
        return list(found)
    labels = rng.sample(range(vertices), vertices) if vertices <= 2 * size else range(vertices)
    return [(labels[one], labels[other]) for one, other in rng.sample(list(found), len(found))]


def binary_tree(rng: Random, pattern: str, values: Sequence[Item]) -> list[Item | None]:
    """In level order, with None for a missing child. The values stand in order, so rising ones make a search tree."""
    level_order: list[Item | None] = []
    subtrees = [(0, len(values), 0)]
    for start, end, depth in subtrees:
        if start == end:
            level_order.append(None)
            continue
        roots = {"balanced": (start + end) // 2, "left path": end - 1, "right path": start}
        roots["zigzag"] = start if depth % 2 else end - 1
        root = roots[pattern] if pattern in roots else rng.randrange(start, end)
        level_order.append(values[root])
        subtrees += [(start, root, depth + 1), (root + 1, end, depth + 1)]
    while level_order and level_order[-1] is None:
        level_order.pop()
    return level_order


def misspelt(rng: Random, word: str) -> str:
    """With one or two of its letters dropped, doubled, swapped or changed."""
    for _ in range(rng.choice((1, 1, 2))):
        if word:
            at = rng.randrange(len(word))
            letter, following, other = word[at], word[at + 1 : at + 2], rng.choice(string.ascii_lowercase)
            changed = rng.choice(("", letter * 2, other, other + letter, letter + other))
            pair = following + letter if rng.random() < 0.3 else changed + following
            word = word[:at] + pair + word[at + 2 :]
    return word


def symbols(rng: Random, pattern: str, count: int, alphabet: Sequence[Item]) -> list[Item]:
    one, other = rng.sample(alphabet, 2) if len(alphabet) > 1 else (alphabet[0], alphabet[0])
    match pattern:
        case "two symbols":
            return rng.choices((one, other), k=count)
        case "one symbol":
            return [one] * count
        case "mostly one":
            return rng.choices((one, other), (rng.choice((4, 20, count + 1)), 1), k=count)
        case "periodic":
            return list(itertools.islice(itertools.cycle(rng.choices(alphabet, k=rng.randint(2, 5))), count))
        case "mirrored":
            half = rng.choices(alphabet, k=(count + 1) // 2)
            return half + half[::-1][count % 2 :]
        case "runs":
            return sorted(rng.choices(alphabet, k=count), key=alphabet.index)
        case "nested":
            return _nested(rng, count, alphabet[0], alphabet[min(1, len(alphabet) - 1)])
    return rng.choices(alphabet, k=count)


def _nested(rng: Random, count: int, opening: Item, closing: Item) -> list[Item]:
    """Balanced brackets, if the count is even."""
    found, depth, eagerness = [], 0, rng.choice((0.5, 0.5, 1))
    for left in range(count, 0, -1):
        opens = not depth or (depth < left and rng.random() < eagerness)
        found.append(opening if opens else closing)
        depth += 1 if opens else -1
    return found


def grid(rng: Random, pattern: str, height: int, width: int, alphabet: Sequence[Item]) -> list[list[Item]]:
    free, wall = rng.sample(alphabet, 2) if len(alphabet) > 1 else (alphabet[0], alphabet[0])
    if pattern == "winding":
        # Every other row is a wall with one gap, at the right and the left by turns.
        gaps = {1: width - 1, 3: 0}
        return [[free if gaps.get(row % 4, at) == at else wall for at in range(width)] for row in range(height)]
    if pattern == "chessboard":
        return [[wall if (row + at) % 2 else free for at in range(width)] for row in range(height)]
    cells = symbols(rng, pattern, height * width, alphabet)
    return [cells[row * width : (row + 1) * width] for row in range(height)]
