// What only a GPU can show: that a handle's stream, workspace and pointer mode reach the kernel,
// and that a handle without a workspace finds one. All calls share one description's kernels.

#include <cublas_v2.h>

#include "rules.hpp"

namespace front_door_test {
namespace {

namespace hd = heddle;
using BlasOnGpu = FrontDoor;
using hd::f16;

// `split_k` is refused without a workspace.
constexpr auto sliced = hd::split_k<4> | hd::aligned<16>;
constexpr auto op_t = hd::blas::fixed<Op::t>;
constexpr auto op_n = hd::blas::fixed<Op::n>;
const Case single{.m = 40, .n = 24, .k = 2048, .op_a = Op::t, .padding = 8};

hd::Status multiply(auto handle, auto& a, auto& b, auto& c) {
  const auto alpha = rounded<float>(single.alpha), beta = rounded<float>(single.beta);
  return hd::blas::gemm(handle | sliced, op_t, op_n, single.m, single.n, single.k, &alpha, a.data(),
                        a.ld, b.data(), b.ld, &beta, c.data(), c.ld);
}

/// Captures `enqueue()` on `stream`, calls `then()`, and launches the graph, which has work in it.
hd::Status replayed(cudaStream_t stream, auto enqueue, auto then) {
  EXPECT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  hd::Status status = enqueue();
  cudaGraph_t graph = nullptr;
  std::size_t nodes = 0;
  EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  EXPECT_EQ(cudaGraphGetNodes(graph, nullptr, &nodes), cudaSuccess);
  EXPECT_GT(nodes, 0U);
  then();
  cudaGraphExec_t replay = nullptr;
  EXPECT_EQ(cudaGraphInstantiate(&replay, graph), cudaSuccess);
  EXPECT_EQ(cudaGraphLaunch(replay, stream), cudaSuccess);
  EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  EXPECT_EQ(cudaGraphExecDestroy(replay), cudaSuccess);
  EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
  return status;
}

std::uint64_t attribute(cudaMemPool_t pool, cudaMemPoolAttr which) {
  std::uint64_t value = 0;
  EXPECT_EQ(cudaMemPoolGetAttribute(pool, which, &value), cudaSuccess);
  return value;
}

// First, so that Heddle's pool is made during the capture.
TEST_F(BlasOnGpu, ACublasHandleIsCapturedOnItsStream) {
  cublasHandle_t handle = nullptr;
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cublasCreate(&handle), CUBLAS_STATUS_SUCCESS);
  ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
  ASSERT_EQ(cublasSetStream(handle, stream), CUBLAS_STATUS_SUCCESS);
  expect_right<f16, f16, f16>(single, 0x1p-12, [&](auto& a, auto& b, auto& c) {
    return replayed(stream, [&] { return multiply(handle, a, b, c); }, [] {});
  });
  ASSERT_EQ(cublasSetStream(handle, nullptr), CUBLAS_STATUS_SUCCESS);
  expect_right<f16, f16, f16>(single, 0x1p-12,
                              [&](auto&... all) { return multiply(handle, all...); });
  EXPECT_EQ(cublasDestroy(handle), CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

TEST_F(BlasOnGpu, ADefaultHandleBorrowsFromHeddlesOwnPool) {
  cudaMemPool_t programs = nullptr;
  ASSERT_EQ(cudaDeviceGetDefaultMemPool(&programs, 0), cudaSuccess);
  const std::uint64_t used_before = attribute(programs, cudaMemPoolAttrUsedMemHigh);
  expect_right<f16, f16, f16>(single, 0x1p-12, [&](auto&... all) {
    EXPECT_EQ(multiply(hd::blas::Handle{.may_allocate = false}, all...).code(),
              hd::StatusCode::workspace_too_small);
    return multiply(hd::blas::Handle{}, all...);
  });
  EXPECT_EQ(attribute(programs, cudaMemPoolAttrUsedMemHigh), used_before);
  EXPECT_EQ(attribute(programs, cudaMemPoolAttrReleaseThreshold), 0U);
  EXPECT_EQ(attribute(hd::detail::scratch_pool(), cudaMemPoolAttrUsedMemCurrent), 0U);
  EXPECT_GT(attribute(hd::detail::scratch_pool(), cudaMemPoolAttrReservedMemCurrent), 0U);
}

TEST_F(BlasOnGpu, AFailedAllocationLeavesNoError) {
  const hd::detail::Scratch<hd::detail::ThisUnit> scratch(std::size_t{1} << 50, nullptr);
  EXPECT_EQ(scratch.data(), nullptr);
  EXPECT_EQ(cudaPeekAtLastError(), cudaSuccess);
}

TEST_F(BlasOnGpu, KeepsTheRulesForNoProduct) {
  expect_gemm_keeps_the_rules<f16, float>(hd::blas::Handle{} | sliced, op_t, op_n);
}

TEST_F(BlasOnGpu, ACapturedBatchReadsItsScalarsWhenReplayed) {
  const Case test{.m = 40, .n = 24, .k = 2048, .op_a = Op::t, .padding = 8, .batch = 3};
  hd::blas::Handle handle{.workspace_bytes = 1 << 22,
                          .pointer_mode = hd::blas::PointerMode::device};
  float* scalars = nullptr;
  ASSERT_EQ(cudaStreamCreate(&handle.stream), cudaSuccess);
  ASSERT_EQ(cudaMalloc(&handle.workspace, handle.workspace_bytes), cudaSuccess);
  ASSERT_EQ(cudaMalloc(&scalars, 2 * sizeof(float)), cudaSuccess);

  expect_right<f16, f16, f16>(test, 0x1p-12, [&](auto& a, auto& b, auto& c) {
    const auto enqueue = [&] {
      return hd::blas::gemm_strided_batched(
          handle | sliced, op_t, op_n, test.m, test.n, test.k, &scalars[0], a.data(), a.ld,
          a.stride, b.data(), b.ld, b.stride, &scalars[1], c.data(), c.ld, c.stride, test.batch);
    };
    return replayed(handle.stream, enqueue, [&] {
      const float values[] = {rounded<float>(test.alpha), rounded<float>(test.beta)};
      EXPECT_EQ(cudaMemcpy(scalars, values, sizeof values, cudaMemcpyHostToDevice), cudaSuccess);
    });
  });

  EXPECT_EQ(cudaFree(scalars), cudaSuccess);
  EXPECT_EQ(cudaFree(handle.workspace), cudaSuccess);
  EXPECT_EQ(cudaStreamDestroy(handle.stream), cudaSuccess);
}

}  // namespace
}  // namespace front_door_test
