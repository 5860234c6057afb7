"""Scales, zeros and narrow types reach the C++ library, and are bound rightly."""

import numpy as np
import pytest
import torch
from checkpoints import E2M1
from numpy.testing import assert_array_equal

import heddle
import heddle.torch
from heddle import matrix, per_block

random = np.random.default_rng(0)


def small(*shape, dtype=np.float32):
    return random.integers(-2, 3, shape).astype(dtype)


def powers(*shape):
    return np.exp2(random.integers(-1, 2, shape)).astype(np.float32)


def nibbles(codes):
    """Packs the last axis, low nibble first."""
    codes = np.pad(codes & 15, [(0, 0)] * (codes.ndim - 1) + [(0, codes.shape[-1] % 2)])
    return (codes[..., ::2] + 16 * codes[..., 1::2]).astype(np.uint8)


def spread(blocks, rows, columns, shape):
    return blocks.repeat(rows, -2).repeat(columns, -1)[..., : shape[0], : shape[1]]


narrow = heddle.gemm(
    "y = matmul(x, (q - zero) * transpose(scale))",
    q=matrix("u4"),
    zero=per_block(64, 1, "u4"),
    scale=per_block(1, 64),
    y=matrix("float32"),
)


def narrow_operands():
    """k is 130, so each column has three zeros in two bytes. The batch shares x and the scales."""
    q, zero = random.integers(16, size=(2, 7, 130)), random.integers(16, size=(2, 7, 3))
    q[..., :2], zero[:, :2] = (0, 15), [[0], [15]]
    x, scale = small(3, 130, dtype=np.float16), powers(7, 3)
    weight = (q - spread(zero, 1, 64, (7, 130))) * spread(scale, 1, 64, (7, 130))
    operands = {"x": x, "q": nibbles(q).mT, "zero": nibbles(zero).mT, "scale": scale}
    return operands, x @ weight.mT


def test_zeros_and_scales_in_a_batch():
    operands, exact = narrow_operands()
    assert_array_equal(narrow(**operands), exact)


experts = heddle.gemm(
    "y = matmul(x[token] * sx, transpose(sw * w), ends)",
    x=matrix("e4m3"),
    w=matrix("s4"),
    sx=per_block(1, 128, layout="col_major"),
    sw=per_block(128, 128, "e8m0"),
    ends=heddle.row_groups(),
    y=matrix("float32"),
)


def expert_operands():
    x, w = small(9, 200), random.integers(-8, 8, (3, 130, 200))
    token, ends = random.integers(9, size=67).astype(np.int32), np.array([1, 1, 67], np.int32)
    sx, sw = powers(2, 67).T, random.integers(126, 129, (3, 2, 2)).astype(np.uint8)
    rows = x[token] * spread(sx, 1, 128, (67, 200))
    weights = w * spread(np.exp2(sw - 127.0), 128, 128, (130, 200))
    in_bytes = torch.from_numpy(x).to(torch.float8_e4m3fn).view(torch.uint8).numpy()
    operands = {"x": in_bytes, "token": token, "sx": sx, "w": nibbles(w), "sw": sw, "ends": ends}
    return operands, np.concatenate([rows[:1] @ weights[0].T, rows[1:] @ weights[2].T])


def test_picked_rows_in_groups_with_all_in_bytes():
    operands, exact = expert_operands()
    assert_array_equal(experts(**operands), exact)


@pytest.mark.parametrize("wrap", [lambda f: f, torch.compile(fullgraph=True, backend="aot_eager")])
def test_pytorchs_own_types_on_the_left(wrap):
    operator = heddle.torch.gemm("y = matmul(w * s, x)", s=per_block(1, 32), y=matrix("float32"))
    codes = np.arange(5 * 40).reshape(5, 40) % 16
    scales, x = powers(5, 2), small(40, 3)
    y = wrap(lambda **operands: operator(**operands))(
        w=torch.from_numpy(nibbles(codes)).view(torch.float4_e2m1fn_x2),
        s=torch.from_numpy(scales).to(torch.float8_e8m0fnu),
        x=torch.from_numpy(x).bfloat16(),
    )
    assert_array_equal(y, (E2M1.numpy()[codes] * spread(scales, 1, 32, (5, 40))) @ x)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("scale", lambda a: a.T, r"end in \(7, 3\): it covers 7 x 130 of `q` in blocks of 1 x 64"),
        ("scale", lambda a: a[:, :2], r"its shape is \(7, 2\)"),
        ("scale", lambda a: a[0], "an array of 2 dimensions"),
        ("scale", lambda a: 2.0, "an array of 2 dimensions"),
        ("scale", lambda a: np.tile(a, (2, 2))[::2, ::2], "no layout"),
        ("scale", lambda a: np.stack([a] * 3), "a batch of 3"),
        ("zero", lambda a: a[..., :6], r"it must end in \(4, 7\)"),
        ("zero", lambda a: a.astype(np.float16), "it is float16, but was declared as u4"),
    ],
)
def test_a_wrong_scale_or_zero_is_named(name, change, message):
    operands, _ = narrow_operands()
    with pytest.raises(heddle.OperandError, match=f"^`{name}`: .*{message}"):
        narrow(**operands | {name: change(operands[name])})


def test_the_scales_of_picked_rows_are_the_problems():
    operands, _ = expert_operands()
    with pytest.raises(heddle.OperandError, match=r"^`sx`: .* must end in \(67, 2\)"):
        experts(**operands | {"sx": powers(2, 9).T})
    with pytest.raises(heddle.OperandError, match=r"^`sx`: the groups share it out"):
        experts(**operands | {"sx": powers(3, 2, 67).mT})


def test_declarations_are_checked():
    with pytest.raises(heddle.OperandError, match=r"^`s`: .* declare it by heddle\.per_block"):
        heddle.gemm("y = matmul(x, w * s)")
    with pytest.raises(heddle.OperandError, match=r"^`s`: a per_block belongs to a factor"):
        heddle.gemm("y = matmul(x, w) * s", s=per_block(1, 128))
    for block in [(0, 1), (128.0, 1), ("float32", 128)]:
        with pytest.raises(heddle.CompileError, match="is no block"):
            per_block(*block)


def test_the_library_judges_the_block():
    with pytest.raises(heddle.CompileError, match=r"^heddle: a block has 32, 64 or a multiple"):
        heddle.gemm("y = matmul(x, w * s)", s=per_block(16, 1))(
            x=small(2, 32), w=small(32, 2), s=powers(2, 2)
        )
