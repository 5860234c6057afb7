"""Groups and indices reach the C++ library, and are bound rightly."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from test_numpy import drawn

import heddle

ENDS = np.array([0, 1, 128, 257, 257], np.int32)
GROUP = np.repeat(np.arange(5), np.diff(ENDS, prepend=0))  # Each row's.

experts = heddle.gemm(
    "y = matmul(x[token], w, ends) + bias, z[slot] = matmul(x[token], w, ends) * share,"
    "sums = sum(matmul(x[token], w, ends))",
    ends=heddle.row_groups(),
    sums=heddle.per_column(),
)
gradients = heddle.gemm("dw = matmul(transpose(x), dy, spans)", spans=heddle.depth_groups())


def operands():
    return {
        "x": drawn(40, 9),
        "token": np.arange(257, dtype=np.int32) * 7 % 42 - 1,
        "w": drawn(5, 9, 6),
        "ends": ENDS,
        "bias": drawn(5, 1, 6),
        "z": np.full((255, 6), 99, np.float32),
        "slot": np.arange(255, -2, -1, dtype=np.int32),
        "share": drawn(257, 1),
    }


@pytest.mark.parametrize("shared", [False, True])
def test_row_groups_that_gather_and_scatter(shared):
    given = operands()
    given["token"][5] = 40
    x, token, w, bias = (given[name] for name in ("x", "token", "w", "bias"))
    if shared:
        given |= {"w": w[0], "bias": bias[0, 0]}
    y, z, sums = experts(**given)

    rows = np.vstack([x, 0 * x[:1]])[token]  # Both -1 and 40 are the row of zeros.
    group = 0 * GROUP if shared else GROUP
    h = np.einsum("mk,mkn->mn", rows, w[group])
    assert_array_equal(y, h + bias[group, 0], strict=True)
    assert_array_equal(z, (h * given["share"])[255:0:-1], strict=True)
    assert_array_equal(sums, [h[each == GROUP].sum(0, keepdims=True) for each in range(5)])


def test_rows_past_the_last_end_are_left_alone():
    given = operands() | {"ends": np.array([3, 3, 3, 3, 10], np.int32), "y": drawn(257, 6)}
    before = given["y"].copy()
    y, z, _ = experts(**given)
    assert_array_equal(y[10:], before[10:])
    assert (z[:246] == 99).all() and (z[246:] != 99).all()


def test_depth_groups():
    x, dy = drawn(257, 4), drawn(257, 3)
    exact = np.stack([x[each == GROUP].T @ dy[each == GROUP] for each in range(5)])
    assert_array_equal(gradients(x=x, dy=dy, spans=ENDS), exact, strict=True)
    assert gradients(x=x, dy=dy, spans=ENDS[:0]).shape == (0, 4, 3)
    with pytest.raises(heddle.OperandError, match="`dy`: the groups share it out"):
        gradients(x=x, dy=drawn(5, 257, 3), spans=ENDS)


def test_each_member_of_a_batch_has_its_own_index():
    x, w, index = drawn(7, 4), drawn(4, 3), np.array([[6, 0], [2, 2], [1, 5]], np.int32)
    y = heddle.gemm("y = matmul(x[index], w)")(x=x, w=w, index=index[..., None])
    assert_array_equal(y, x[index] @ w, strict=True)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("ends", ENDS.astype(np.int64), "it is int64, but indices and the ends"),
        ("ends", ENDS[:, None], "a vector of int32"),
        ("ends", 5, "a vector of int32"),
        ("ends", np.repeat(ENDS, 2)[::2], "contiguous"),
        ("ends", None, "it was not passed"),
        ("token", np.zeros(257, np.float32), "it is float32"),
        ("token", 0, "a vector of int32"),
        ("slot", np.zeros(256, np.int32), r"must end in \(257, 1\): `x\[token\]` makes m 257"),
        ("w", drawn(4, 9, 6), "a batch of 4, but the number of groups is 5"),
        ("x", drawn(5, 40, 9), "the groups share it out"),
        ("z", drawn(255, 7), "a matrix of 6 columns"),
        ("z", None, "pass it"),
        ("sums", drawn(6), "a batch of 1"),
    ],
)
def test_a_refusal_names_the_operand(name, value, message):
    given = {key: each for key, each in (operands() | {name: value}).items() if each is not None}
    with pytest.raises(heddle.OperandError, match=f"^`{name}`: .*{message}"):
        experts(**given)


def test_groups_must_be_declared():
    with pytest.raises(heddle.OperandError, match=r"`ends`: .* declare it by heddle\.row_groups"):
        heddle.gemm("y = matmul(x, w, ends)")(x=drawn(257, 9), w=drawn(5, 9, 6), ends=ENDS)


@pytest.mark.parametrize("factor", ["x[0]", "x[i + 1]", "x[]", "[i]", "x[i][j]", "x[i", "x[row]"])
def test_brackets_hold_only_a_name(factor):
    with pytest.raises(heddle.CompileError, match=r"write x\[index\]"):
        heddle.gemm(f"y = matmul({factor}, w)")
