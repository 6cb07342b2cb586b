import pytest
from support import judged, write_rows

from codetrial.api.augmentation import augment_tasks
from codetrial.api.options import Options
from codetrial.augment.generation import AugmentPlan, strengthen
from codetrial.augment.mutant_runner import open_mutant_runner
from codetrial.core import wire
from codetrial.core.task import Origin, Program
from codetrial.tasks import load_tasks

pytestmark = pytest.mark.slow

SHORTEST = {
    "style": "stdio",
    "statement": "You are given a connected graph without loops or multiple edges.\n"
    "Input: the first line has n and m (2 <= n <= 2000, n-1 <= m <= 4000). Each of the next m lines has u v w\n"
    "(1 <= u, v <= n, u != v, 1 <= w <= 10^9).",
    "reference": """\
import heapq
(n, m), *edges = [list(map(int, line.split())) for line in open(0)]
near, found, queue = [[] for _ in range(n + 1)], {}, [(0, 1)]
for u, v, w in edges: near[u].append((v, w)); near[v].append((u, w))
while queue:
    far, u = heapq.heappop(queue)
    if u not in found:
        found[u] = far
        for v, w in near[u]: heapq.heappush(queue, (far + w, v))
print(found[n])
""",
    "base": [r'run("3 3\n1 2 1\n2 3 2\n1 3 5\n")', r'run("2 1\n1 2 7\n")', r'run("4 3\n2 1 10\n2 3 20\n4 3 30\n")'],
}
DIGITS = {
    "signature": "f(digits: list[int]) -> int",
    "statement": "Constraints:\n1 <= digits.length <= 300\n0 <= digits[i] <= 9\n",
    "reference": "def f(digits): return sum(digits)",
    "base": "f([1, 2])\nf([7])\nf([3, 3, 4])",
}


def task_file(folder, **tasks):
    rows = [{"format": "codetrial-tasks/1", "id": name, **fields} for name, fields in tasks.items()]
    return write_rows(folder / "tasks.jsonl", rows)


def augmented(folder, cases, **tasks):
    done = augment_tasks(task_file(folder, **tasks), folder / "out.toml", Options(jobs=1), cases=cases, budget=600)
    return load_tasks(str(folder / "out.toml")), done.remarks


def added(task):
    return [wire.decode(case.arguments)[0] for case in task.oracle.cases if case.origin == Origin.PLUS]


def test_a_graph_is_built_up_to_its_stated_bounds(worker, tmp_path):
    graph = augmented(tmp_path, 30, graph=SHORTEST)[0]["graph"]
    assert graph.oracle.vouched_by == "a contract read from its statement"
    assert any(text.startswith("2000 4000\n") for text in added(graph))
    overflows = SHORTEST["reference"].replace("found[n]", "found[n] % 2**32")
    assert judged(worker, graph, overflows).verdict == "wrong_answer"
    assert judged(worker, graph, SHORTEST["reference"]).verdict == "accepted"


def test_a_reference_may_annotate_with_the_nodes_that_its_driver_supplies(tmp_path):
    tree = {
        "signature": "size(root: TreeNode) -> int",
        "statement": "Constraints:\nThe number of nodes in the tree is in the range [0, 20].\n0 <= Node.val <= 9\n",
        "reference": "def size(root: TreeNode): return 1 + size(root.left) + size(root.right) if root else 0",
        "base": "size([1, 2, 3])\nsize([4, None, 5])",
    }
    tasks, remarks = augmented(tmp_path, 20, tree=tree)
    assert len(added(tasks["tree"])) >= 10, remarks


def test_a_statement_is_obeyed_or_nothing_is_added(tmp_path):
    rule = "digits spells a lucky number."
    tasks, remarks = augmented(
        tmp_path,
        30,
        read=DIGITS,
        unread=DIGITS | {"statement": DIGITS["statement"] + rule},
        misread=DIGITS | {"statement": DIGITS["statement"] + "digits[i] is even."},
        several=DIGITS | {"statement": "If there are multiple answers, return any of them."},
    )
    assert {digit for digits in added(tasks["read"]) for digit in digits} == set(range(10))
    assert max(map(len, added(tasks["read"]))) == 300
    assert not any(added(tasks[name]) for name in ("unread", "misread", "several"))
    assert rule in remarks["unread"][0] and f"# Not read: {rule}" in tasks["unread"].oracle.contract
    assert "refuse f([1, 2])" in remarks["misread"][0] and not tasks["misread"].oracle.contract
    assert "has no checker" in remarks["several"][0]


def test_a_grammar_makes_inputs_and_accepted_solutions_must_agree(tmp_path):
    grammar = 'INT(1, 6, n) NEWLINE REP(n) REGEX("up|down") SPACE INT(1, 9) NEWLINE END'
    right = "print(open(0).read().count('down'))"
    problem = {
        "style": "stdio",
        "reference": right,
        "base": r'run("1\nup 3\n") == "0\n"',
        "input_validators": [{"language": "checktestdata", "source": grammar}],
        "solutions": [{"source": right.replace("print(", "print(min(2, ") + ")"}],
    }
    tasks, remarks = augmented(tmp_path, 16, t=problem)
    assert {text.count("down") for text in added(tasks["t"])} == {0, 1, 2}
    assert all(int(text[0]) == text.count(" ") <= 6 for text in added(tasks["t"]))
    assert tasks["t"].oracle.vouched_by == "its input validators"
    assert "accepted solutions differ" in remarks["t"][0]


SIGNS = "int count = 0; for (int at = 0; at < n; at++) { if (at % 2) count++; } return count;"


@pytest.mark.parametrize(
    ("fields", "inputs"),
    [
        (
            {"signature": "odd(n: int) -> int", "reference": f"int odd(int n) {{ {SIGNS} }}", "base": "odd(1)"},
            [0, 1, 30],
        ),
        (
            {
                "style": "stdio",
                "reference": f'#include <stdio.h>\nint main(void) {{ int n; scanf("%d", &n); {SIGNS[:-6]} 0; }}',
                "base": r'run("1\n")',
            },
            ["0\n", "1\n", "30\n"],
        ),
    ],
    ids=["function", "standard input"],
)
def test_the_branches_of_a_reference_in_c_are_counted(worker, tmp_path, fields, inputs):
    subject = load_tasks(str(task_file(tmp_path, t=fields | {"reference_language": "c"})))["t"]
    with open_mutant_runner(worker, subject) as runner:
        runs = runner.run([wire.encode((each,)) for each in inputs], 1000)
    # The loop is branch 0 and the `if` branch 1. Each has four marks, from once to often.
    assert [list(run.marks) for run in runs] == [[], [0], [3, 7]]


def test_a_passing_sample_shows_where_to_look(worker, tmp_path):
    subject = load_tasks(str(task_file(tmp_path, t=DIGITS | {"statement": "", "contract": "assert digits"})))["t"]
    wrong = "def f(digits): return sum(digits) + (len(digits) == 3 and digits[0] > digits[2] > 0)"
    with open_mutant_runner(worker, subject) as runner:
        outcome = strengthen(runner, AugmentPlan(cases=200), samples=[Program("python", wrong)])
    assert judged(worker, outcome.task, wrong).counterexample.case < len(subject.oracle.cases) + 12


def test_a_spent_budget_ends_the_search(worker, tmp_path):
    subject = load_tasks(str(task_file(tmp_path, t=DIGITS)))["t"]
    with open_mutant_runner(worker, subject) as runner:
        outcome = strengthen(runner, AugmentPlan(seconds=0))
    assert outcome.added == 0 and "cut short" in outcome.notes[0]


def test_a_reference_in_c_tells_which_branches_it_took(worker, tmp_path):
    source = """#include <stdio.h>
    int main(void) {
        int n, sum = 0;
        scanf("%d", &n);
        if (n < 0) sum = -1; else if (n == 0) sum = 7; else while (n--) sum += 2;
        printf("%d", sum);
    }"""
    problem = {"style": "stdio", "reference_language": "c", "reference": source, "base": 'run("1")'}
    with open_mutant_runner(worker, load_tasks(str(task_file(tmp_path, t=problem)))["t"]) as runner:
        runs = runner.run([wire.encode((text,)) for text in ("-1", "-5", "0", "1", "20")], 0)
    assert [wire.decode(run.answer) for run in runs] == ["-1", "-1", "7", "2", "40"]
    assert runs[0].marks == runs[1].marks
    assert len({tuple(run.marks) for run in runs}) == 4


def test_binary_trees_are_built_up_to_their_stated_size(tmp_path):
    tree = {
        "signature": "depth(root: TreeNode) -> int",
        "statement": "You are given a binary search tree.\n"
        "Constraints:\nThe number of nodes in the tree is in the range [0, 300].\n0 <= Node.val <= 1000\n",
        "reference": "def depth(root): return 1 + max(depth(root.left), depth(root.right)) if root else 0",
        "base": "depth([2, 1, 3])\ndepth([4, None, 5])\ndepth([7])",
    }
    task = augmented(tmp_path, 60, tree=tree)[0]["tree"]
    full = [case for case in task.oracle.cases if len(set(wire.decode(case.arguments)[0]) - {None}) == 300]
    assert {9, 300} <= {wire.decode(case.expected) for case in full}


def test_a_grammar_uses_the_words_that_the_task_names_and_reaches_its_bounds(worker, tmp_path):
    grammar = 'INT(1, 1000, n) NEWLINE REP(n) REGEX("[a-z]+( [a-z]+)*") NEWLINE END'
    right = "print(sum(line == 'green tea' for line in open(0).read().splitlines()))"
    problem = {
        "style": "stdio",
        "reference": right,
        "base": r'run("2\nhot black coffee\nmilk\n") == "0\n"',
        "input_validators": [{"language": "checktestdata", "source": grammar}],
    }
    task = augmented(tmp_path, 40, t=problem)[0]["t"]
    assert max(text.count("\n") for text in added(task)) > 300
    for wrong in "print(0)", right.replace("line == 'green tea'", "'green tea' in line"):
        assert judged(worker, task, wrong).verdict == "wrong_answer"


def test_a_validator_that_hangs_on_invalid_inputs_does_not_use_up_the_budget(tmp_path):
    validator = "n = int(input())\nwhile not 0 < n <= 50: pass\nexit(42)"
    problem = {
        "style": "stdio",
        "reference": "print(int(input()) ** 2)",
        "base": r'run("3\n") == "9\n"',
        "input_validators": [{"source": validator}],
    }
    tasks, remarks = augmented(tmp_path, 8, t=problem)
    assert len(added(tasks["t"])) >= 4 and all(0 < int(text) <= 50 for text in added(tasks["t"])), remarks
