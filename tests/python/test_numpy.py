"""Binding and running, on NumPy's arrays. Small integers make every result exact."""

import copy
import logging
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import heddle

RANDOM = np.random.default_rng(0)
product = heddle.gemm("y = matmul(x, w)")
linear = heddle.gemm("y = relu(matmul(x, w) + bias)")


def drawn(*shape, dtype=np.float32):
    return RANDOM.integers(-2, 3, shape).astype(dtype)


def test_one_compilation_serves_every_size(caplog):
    linear(x=drawn(2, 3), w=drawn(4, 3).T, bias=drawn(4))
    caplog.clear()
    for m, n, k in [(130, 257, 64), (1, 33, 7), (35, 1, 9), (1, 1, 2)]:
        x, weight, bias = drawn(m, k), drawn(n, k), drawn(n)
        y = linear(x=x, w=weight.T, bias=bias)
        assert (y.dtype, y.flags.c_contiguous) == (np.float32, True)
        assert_array_equal(y, np.maximum(x @ weight.T + bias, 0))
    assert not [each for each in caplog.records if each.levelno >= logging.WARNING]


@pytest.mark.parametrize(("m", "n", "k"), [(0, 3, 4), (3, 0, 4), (3, 4, 0), (3, 4, 1)])
def test_empty_and_single_sizes(m, n, k):
    x, w = drawn(m, k), drawn(k, n)
    assert_array_equal(product(x=x, w=w), x @ w, strict=True)


def test_operands_come_in_any_order():
    x, w = drawn(4, 4), drawn(4, 4)
    assert_array_equal(product(x=x, w=w), x @ w)
    assert_array_equal(product(w=x, x=w), w @ x)


def test_a_passed_output_is_written_in_place_and_its_padding_is_not():
    x, w = drawn(9, 12)[1::2, 3:8], drawn(5, 7)[:, 1:]
    whole = np.full((6, 9), np.nan, np.float32)
    expected = whole.copy()
    expected[1:5, 2:8] = x @ w
    y = whole[1:5, 2:8]
    assert product(x=x, w=w, y=y) is y
    assert_array_equal(whole, expected)


def test_kinds_follow_broadcasting():
    description = heddle.gemm("y = alpha * matmul(x, w) * rows + columns + beta * c + offset")
    x, w, rows, columns, c = drawn(5, 3), drawn(3, 7), drawn(5, 1), drawn(7), drawn(7, 5).T
    for alpha, beta, offset in [(0.5, 3, 1), (-2.0, -1, 4)]:
        offset = np.array(offset, np.float32)
        y = description(
            x=x, w=w, rows=rows, columns=columns, c=c, alpha=alpha, beta=beta, offset=offset
        )
        assert_array_equal(y, alpha * (x @ w) * rows + columns + beta * c + offset)
    shared = drawn(1, 7)
    assert_array_equal(linear(x=x, w=w.T.copy().T, bias=shared), np.maximum(x @ w + shared, 0))


@pytest.mark.parametrize("weights", [(4, 6), (1, 4, 6), (3, 4, 6)])
@pytest.mark.parametrize("biases", [(4,), (3, 1, 4)])
def test_a_third_dimension_is_the_batch(weights, biases):
    x, w, bias = drawn(3, 5, 6)[::-1], drawn(*weights).swapaxes(-1, -2), drawn(*biases)
    assert_array_equal(linear(x=x, w=w, bias=bias), np.maximum(x @ w + bias, 0), strict=True)


def test_an_output_that_is_read_gives_its_old_value():
    x, w, y = drawn(4, 3), drawn(3, 5), drawn(4, 5)
    expected = y + x @ w
    accumulate = heddle.gemm("y += matmul(x, w)")
    accumulate(x=x, w=w, y=y)
    assert_array_equal(y, expected)
    with pytest.raises(heddle.OperandError, match="`y`: the expression reads it"):
        accumulate(x=x, w=w)


def test_an_output_has_the_wider_factors_type():
    x, w = drawn(4, 3, dtype=np.float16), drawn(3, 5)
    assert_array_equal(product(x=x, w=w), x @ w, strict=True)


def test_an_output_may_be_declared():
    description = heddle.gemm("y = matmul(x, w)", y=heddle.matrix("int32", "col_major"))
    x, w = drawn(2, 4, 300, dtype=np.int8) * 60, drawn(300, 5, dtype=np.int8)
    y = description(x=x, w=w)
    assert y[0].flags.f_contiguous
    assert_array_equal(y, x.astype(np.int32) @ w, strict=True)


def test_numbers_keep_their_bits_beside_doubles_and_may_be_complex():
    description = heddle.gemm("y = alpha * matmul(conj(x), w) + beta")
    x, w = drawn(3, 2) + 1j * drawn(3, 2, dtype=np.float64), drawn(2, 4, dtype=np.complex128)
    assert_array_equal(
        description(x=x, w=w, alpha=2 - 1j, beta=0.1), (2 - 1j) * (x.conj() @ w) + 0.1
    )


def test_packed_elements_are_declared_and_come_as_bytes():
    x, weight = RANDOM.integers(0, 16, (5, 6), np.uint8), RANDOM.integers(0, 16, (3, 6), np.uint8)
    nibbles = heddle.matrix("u4")
    description = heddle.gemm("y = matmul(x, w)", x=nibbles, w=nibbles, y=heddle.matrix("int32"))
    y = description(x=x[:, ::2] | x[:, 1::2] << 4, w=(weight[:, ::2] | weight[:, 1::2] << 4).T)
    assert_array_equal(y, x.astype(np.int32) @ weight.T)


def test_a_pinned_description_runs_on_host_for_arrays_of_the_cpu():
    pinned = heddle.gemm("y = matmul(x, w)", clauses="sm80 | tile<128, 256, 64> | accumulate<f16>")
    x = np.ones((1, 3000), np.float16)
    assert pinned(x=x, w=x.T) == 2048  # where a running sum in half precision stops
    assert pinned.explain(x=x, w=x.T).startswith("host: ")


def test_any_producer_of_dlpack_will_do_and_inputs_may_be_read_only():
    class Foreign:
        def __init__(self, array):
            self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__

        __dlpack__ = None

    x, w = drawn(3, 4), drawn(4, 2)
    w.flags.writeable = False
    assert_array_equal(product(x=Foreign(x), w=Foreign(w)), x @ w)


def test_descriptions_can_be_copied_and_shared_by_threads():
    x, w = drawn(40, 30), drawn(30, 20)
    copies = [product, product, copy.deepcopy(product), pickle.loads(pickle.dumps(product))]
    with ThreadPoolExecutor(4) as pool:
        for m, y in enumerate(pool.map(lambda m: copies[m % 4](x=x[:m], w=w), range(40))):
            assert_array_equal(y, x[:m] @ w)


def read_only(array):
    array.flags.writeable = False
    return array


class OnAnotherKindOfDevice:
    __dlpack__ = None

    def __dlpack_device__(self):
        return 10, 0


@pytest.mark.parametrize(
    ("name", "operand", "message"),
    [
        ("w", drawn(5, 6).T, r"its shape is \(6, 5\), but it must end in \(4, 5\)"),
        ("w", drawn(4), "a factor must be an array of 2 dimensions"),
        ("w", 2.0, "a factor must be an array"),
        ("x", drawn(1, 1, 3, 4), "at most 3 dimensions"),
        ("bias", drawn(3), r"its shape is \(3,\), but it must end in \(5,\)"),
        ("bias", drawn(5, 3), r"its shape is \(5, 3\)"),
        ("y", drawn(3, 6), r"its shape is \(3, 6\)"),
        ("y", 0, "it must be an array"),
        ("x", drawn(6, 8)[::2, ::2], r"its strides \(16, 2\) are no layout"),
        ("x", drawn(3, 4)[:, ::-1], "are no layout"),
        ("x", drawn(3, 4)[::-1], "ld is -4"),
        ("x", np.broadcast_to(drawn(4), (3, 4)), "ld is 0"),
        ("bias", drawn(10)[::2], "must be contiguous"),
        ("y", read_only(drawn(3, 5)), "read-only"),
        ("x", drawn(3, 4, dtype=np.int64), "int64 is no element type"),
        ("x", drawn(3, 4, dtype=">f4"), "DLPack"),
        ("x", drawn(3, 4).tolist(), "a list is neither a number nor an array"),
        ("bias", None, "a NoneType is neither"),
        ("bias", OnAnotherKindOfDevice(), "neither on the CPU nor on a CUDA device"),
        ("bais", drawn(5), "there is no such operand, only y, x, w, bias"),
    ],
)
def test_a_refusal_names_the_operand_and_writes_nothing(name, operand, message):
    y = np.full((3, 5), np.nan, np.float32)
    operands = {"x": drawn(3, 4), "w": drawn(5, 4).T, "bias": drawn(5), "y": y}
    with pytest.raises(heddle.OperandError, match=f"^`{name}`: .*{message}"):
        linear(**operands | {name: operand})
    assert np.isnan(y).all()


def test_other_refusals():
    x, w = drawn(2, 4, 4), drawn(4, 4)
    with pytest.raises(heddle.OperandError, match="`w`: the expression reads it, but it was not"):
        product(x=x)
    with pytest.raises(
        heddle.OperandError, match="`w`: it holds a batch of 3, but the call's is 2"
    ):
        product(x=x, w=drawn(3, 4, 4))
    with pytest.raises(heddle.OperandError, match="`y`: it holds a batch of 1"):
        product(x=x, w=w, y=drawn(4, 4))
    with pytest.raises(heddle.OperandError, match=r"^`y`: .*overlaps `x`"):
        product(x=x, w=w, y=x)
    with pytest.raises(
        heddle.OperandError, match="`x`: it is float32, but was declared as float16"
    ):
        heddle.gemm("y = matmul(x, w)", x=heddle.matrix("f16"))(x=x, w=w)
    with pytest.raises(heddle.OperandError, match=r"`w`: its strides \(4, 1\) are not col_major"):
        heddle.gemm("y = matmul(x, w)", w=heddle.matrix(layout="col_major"))(x=x, w=w)
    with pytest.raises(heddle.OperandError, match=r"`y`: .* has no bfloat16"):
        heddle.gemm("y = matmul(x, w)", y=heddle.matrix("bf16"))(x=x, w=w)
    with pytest.raises(heddle.OperandError, match="`s`: it was declared as int32"):
        heddle.gemm("y = s * matmul(x, w)", s=heddle.scalar("int32"))(x=x, w=w, s=0.5)
