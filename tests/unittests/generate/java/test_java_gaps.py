"""The steps that no language has to itself, on Java: adding only what a project's own tests miss."""

import re

import pytest
from support import codetrial

CALC = """package a;

public class Calc {
    public static int twice(int x) {
        return 2 * x;
    }

    public static int less(int x) {
        return x - 1;
    }

    public static int fee(int age) {
        if (age > 18) {
            return 10;
        }
        return 5;
    }
}
"""
OWN = """package a;

import static org.junit.jupiter.api.Assertions.assertEquals;

class CalcTest {
    @org.junit.jupiter.api.Test
    void doubles() {
        assertEquals(6, Calc.twice(3));
        Calc.less(5);
    }
}
"""


@pytest.mark.slow
def test_only_what_the_suite_misses_is_added_beside_it(tmp_path):
    for name, text in {"src/main/java/a/Calc.java": CALC, "src/test/java/a/CalcTest.java": OWN}.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    flags = "--existing", "src/test/java", "--out", "src/test/java", "--seconds", 12
    said = codetrial("tests", "generate", "src/main/java/a/Calc.java", *flags, cwd=tmp_path).stdout
    assert re.search(r"cover [34] of the lines and 2 of the branches, and kill 6", said), said
    text = (tmp_path / "src/test/java/a/CalcGeneratedTest.java").read_text()
    assert "fee(" in text and "twice(" not in text
    assert "less(" in text  # The project's test calls it, but asserts nothing of it.
    assert (tmp_path / "src/test/java/a/CalcTest.java").read_text() == OWN
