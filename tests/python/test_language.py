"""Several outputs, two products and reductions reach the C++ library, and are bound rightly."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from test_numpy import drawn

import heddle
import heddle.torch


def test_outputs_return_in_order_whichever_are_passed():
    description = heddle.gemm("saved = matmul(x, w), y = cast<bf16>(abs(matmul(x, w)) + 0.001)")
    x, w, given = drawn(5, 3), drawn(3, 4), drawn(5, 4)
    for passed in ({}, {"saved": given}, {"y": given}):
        saved, y = description(x=x, w=w, **passed)
        assert (saved is given, y is given) == ("saved" in passed, "y" in passed)
        assert_array_equal(saved, x @ w)
        assert_array_equal(y, torch.from_numpy(abs(x @ w) + 0.001).bfloat16().float())


def test_a_depth_is_read_from_its_factors():
    lora = heddle.gemm("y = matmul(x, transpose(w)) + matmul(transpose(u), v, rank)")
    x, w = drawn(5, 9), drawn(7, 9)
    for rank in (2, 16):
        u, v = drawn(rank, 5), drawn(rank, 7)
        assert_array_equal(lora(x=x, w=w, u=u, v=v), x @ w.T + u.T @ v)
    with pytest.raises(heddle.OperandError, match=r"`v`: its shape is \(3, 7\), .* \(16, 7\)"):
        lora(x=x, w=w, u=u, v=drawn(3, 7))
    with pytest.raises(heddle.OperandError, match=r"`w`: its shape is \(7, 8\), .* \(7, 9\)"):
        lora(x=x, w=drawn(7, 8), u=u, v=v)


def test_a_factor_that_is_used_again_must_fit_there_too():
    residual = heddle.gemm("y = matmul(x, transpose(x)) + x")
    x = drawn(4, 4)
    assert_array_equal(residual(x=x), x @ x.T + x)
    with pytest.raises(heddle.OperandError, match="`x`"):
        residual(x=drawn(4, 3))


@pytest.mark.parametrize("batch", [(), (3,)])
def test_reductions_take_their_axis_from_the_output(batch):
    z = "matmul(x, w)"
    description = heddle.gemm(
        f"best = argmax({z}), sums = sum({z}), largest = max({z})",
        best=heddle.per_row("int32"),
        sums=heddle.per_column(),
        largest=heddle.scalar(),
    )
    x, w = -abs(drawn(*batch, 130, 64)), abs(drawn(64, 257))
    best, sums, largest = description(x=x, w=w)
    assert_array_equal(best, (x @ w).argmax(-1, keepdims=True).astype(np.int32), strict=True)
    assert_array_equal(sums, (x @ w).sum(-2, keepdims=bool(batch)), strict=True)
    assert_array_equal(largest, (x @ w).max((-2, -1), keepdims=bool(batch)), strict=True)


def test_a_passed_output_needs_no_declaration():
    description = heddle.gemm("total = logsumexp(matmul(x, w))")
    x, total = np.array([[1e4], [-np.inf], [np.nan]], np.float32), drawn(3, 1)
    description(x=x, w=np.ones((1, 700), np.float32), total=total)
    assert_allclose(total[:, 0], [1e4 + np.log(700), -np.inf, np.nan], rtol=1e-7)


def test_comparisons_are_not_taken_for_template_arguments():
    description = heddle.gemm("y = where(column < limit, partner<2>(matmul(x, w)), row % 2 >= 1)")
    x, w = drawn(3, 5), drawn(5, 8)
    columns, rows = np.arange(8), np.arange(3)[:, None]
    assert_array_equal(
        description(x=x, w=w, limit=5), np.where(columns < 5, (x @ w)[:, columns ^ 2], rows % 2)
    )


def test_outputs_that_overlap_are_refused():
    description = heddle.gemm("saved = matmul(x, w), y = cast<bf16>(abs(matmul(x, w)) + 0.001)")
    both = drawn(6, 4)
    with pytest.raises(heddle.OperandError, match=r"`(saved|y)`: .*overlaps `(saved|y)`"):
        description(x=drawn(5, 3), w=drawn(3, 4), saved=both[:5], y=both[1:])


def test_an_operator_may_write_one_output_and_allocate_another():
    operator = heddle.torch.gemm("dx = matmul(dy, w), total += sum(matmul(dy, w))")
    dy, w, total = (torch.from_numpy(drawn(*shape)) for shape in ((5, 3), (3, 4), (4,)))
    before = total.clone()
    dx, after = torch.compile(lambda: operator(dy=dy, w=w, total=total), fullgraph=True)()
    assert dx.equal(dy @ w) and after.equal(total) and total.equal(before + dx.sum(0))
