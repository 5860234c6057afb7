"""What is refused as text, and what the C++ library's verdicts become."""

import numpy as np
import pytest

import heddle

ONES = np.ones((2, 2), np.float32)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y = matmul(x, w); z = 1", "`;` is not in the language"),
        ('y = matmul(x, w) + f("a")', '`"` is not in the language'),
        ("y = matmul(x, w)\n#include <cmath>", "`#` is not in the language"),
        ("y = std::exp(matmul(x, w))", "`:` is not in the language"),
        ("y = matmul(x.T, w)", r"`\.` is not in the language"),
        ("y = matmul(x, w) + é", "`é` is not in the language"),
        ("y = x @ w", "`@` is not in the language"),
        ("y = matmul(x, w)) + (1", "parentheses"),
        ("y = relu(matmul(x, w)", "parentheses"),
        ("matmul(x, w)", "takes assignments"),
        ("", "takes assignments"),
        ("y = x * w", "no matrix product"),
        ("y = matmul(x)", "takes two matrices"),
    ],
)
def test_foreign_text_is_refused_at_once(text, message):
    with pytest.raises(heddle.CompileError, match=message):
        heddle.gemm(text)


@pytest.mark.parametrize("clauses", ["sm80; int x", "sm80 |", "tile<1, 2", "sm80 tf32"])
def test_foreign_clauses_are_refused_at_once(clauses):
    with pytest.raises(heddle.CompileError, match="is no clause"):
        heddle.gemm("y = matmul(x, w)", clauses=clauses)


def test_declarations_are_checked():
    with pytest.raises(heddle.OperandError, match="`z`: it is declared, but is not in"):
        heddle.gemm("y = matmul(x, w)", z=heddle.matrix())
    with pytest.raises(heddle.OperandError, match="`y`: declare it by"):
        heddle.gemm("y = matmul(x, w)", y="float32")
    with pytest.raises(heddle.CompileError, match="`int64` is no element type"):
        heddle.per_row(np.int64)
    with pytest.raises(heddle.CompileError, match="`C` is no layout"):
        heddle.matrix(layout="C")
    assert heddle.per_row("float") == heddle.per_row(np.float32) == heddle.per_row(ONES.dtype)


def test_a_broken_rule_gives_the_librarys_message_alone():
    with pytest.raises(heddle.CompileError) as raised:
        heddle.gemm("x = matmul(x, w)")(x=ONES, w=ONES)
    assert str(raised.value).startswith("heddle: ")
    assert "cannot be a factor" in str(raised.value)
    assert "\n" not in str(raised.value)
    assert "static assertion failed" in raised.value.log


def test_a_function_of_the_c_library_is_no_word():
    with pytest.raises(heddle.CompileError, match=r"^heddle: `erf` is no word of the language$"):
        heddle.gemm("y = matmul(x, w) + erf(1)")(x=ONES, w=ONES)


def test_any_other_error_of_the_compiler_is_short():
    with pytest.raises(heddle.CompileError, match=r"^heddle: .{,100}'relu\(\.\.\.$"):
        heddle.gemm("y = relu(matmul(x, w), 2)")(x=ONES, w=ONES)


def test_operands_may_have_names_that_cpp_has_taken():
    description = heddle.gemm("self = matmul(int, linux) + NULL * row - column")
    result = description(int=ONES, linux=ONES, NULL=10)
    assert result.tolist() == [[2, 1], [12, 11]]
