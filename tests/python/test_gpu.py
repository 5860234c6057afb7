"""What only a GPU can show. The tests that take a `device` run on one too."""

import pytest
import torch
from torch.testing import assert_close

import heddle
import heddle.torch

pytestmark = pytest.mark.gpu

TEXT = "y = matmul(a, b)"
plain, operator = heddle.gemm(TEXT), heddle.torch.gemm(TEXT)


def factors(m=3, n=40, k=30000, dtype=torch.bfloat16):
    return [torch.randint(-2, 3, shape, device="cuda").to(dtype) for shape in ((m, k), (k, n))]


def assert_product(y, a, b):
    assert_close(y, (a.double() @ b.double()).to(y.dtype), rtol=0, atol=0)


def test_the_workspace_is_the_frameworks():
    a, b = factors()
    assert " 0 bytes of workspace" not in plain.explain(a=a, b=b)
    before = torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    y = plain(a=a, b=b)
    assert torch.cuda.max_memory_allocated() > torch.cuda.memory_allocated() > before
    assert_product(y, a, b)


def test_the_same_shapes_at_another_alignment():
    _, b = factors(512, 512, 2048)
    memory = torch.randint(-2, 3, (512 * 2048 + 1,), device="cuda").bfloat16()
    for a in (memory[:-1].view(512, 2048), memory[1:].view(512, 2048)):
        assert_product(plain(a=a, b=b), a, b)


@pytest.mark.parametrize("function", [plain, operator])
def test_it_runs_on_the_current_stream(function):
    a, b = factors()
    late = torch.zeros_like(a)
    function(a=late, b=b)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(100_000_000)
        y = function(a=late.copy_(a), b=b)
    torch.cuda.synchronize()
    assert_product(y, a, b)


@pytest.mark.parametrize("gemm", [heddle.gemm, heddle.torch.gemm])
def test_a_graph_sees_new_values_and_may_hold_the_first_call(gemm):
    a, b = factors()
    function, graph = gemm(TEXT), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = function(a=a, b=b)
    for _ in range(2):
        a.copy_(factors()[0])
        graph.replay()
        assert_product(y, a, b)


def test_torch_compile_may_make_the_graph():
    compiled = torch.compile(
        lambda a, b: operator(a=a, b=b), fullgraph=True, mode="reduce-overhead"
    )
    for _ in range(4):
        a, b = factors()
        assert_product(compiled(a, b), a, b)


def test_it_runs_on_the_operands_device():
    if torch.cuda.device_count() < 2:
        pytest.skip("no second GPU")
    a, b = (each.to("cuda:1") for each in factors())
    assert_product(plain(a=a, b=b), a, b)
    assert torch.cuda.current_device() == 0


def test_clauses_reach_the_library():
    a, b = factors(200, 300, 64)
    pinned = heddle.gemm(TEXT, clauses="sm80 | tile<64, 128, 32>")
    assert_product(pinned(a=a, b=b), a, b)
    assert pinned.explain(a=a, b=b).startswith("sm80 mma: tile 64x128x32")


def test_nvccs_errors_become_one_message():
    a, b = factors()
    with pytest.raises(heddle.CompileError, match=r'^heddle: [^\n"]*shared memory[^\n"]*$'):
        heddle.gemm(TEXT, clauses="sm80 | tile<128, 256, 64> | stages<5>")(a=a, b=b)
    with pytest.raises(heddle.CompileError, match="`sm81` is no word"):
        heddle.gemm(TEXT, clauses="sm81")(a=a, b=b)


def test_memory_of_the_wrong_side_is_refused():
    a, b = factors(dtype=torch.float32)
    with pytest.raises(heddle.OperandError, match="`b`: it is on cpu, but `a` is on cuda:0"):
        plain(a=a, b=b.cpu().numpy())
    with pytest.raises(heddle.OperandError, match=r"`a`: it is on a GPU, but .* `host`"):
        heddle.gemm(TEXT, clauses="host")(a=a, b=b)


def test_cupy_gives_its_arrays_and_its_stream():
    cupy = pytest.importorskip("cupy")
    a, b = factors(dtype=torch.float16)
    late = torch.zeros_like(a)
    arrays = {"a": cupy.from_dlpack(late), "b": cupy.from_dlpack(b)}
    plain(**arrays)
    torch.cuda.synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        with torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
            torch.cuda._sleep(100_000_000)
            late.copy_(a)
        y = plain(**arrays)
        stream.synchronize()
    assert isinstance(y, cupy.ndarray)
    assert_product(torch.from_dlpack(y), a, b)
    with pytest.raises(heddle.OperandError, match="`b`: its framework is not `a`'s"):
        plain(a=arrays["a"], b=b)
