// What only a GPU can show: that a handle's stream, workspace and pointer mode reach the kernel.

#include "harness.hpp"

namespace front_door_test {
namespace {

namespace hd = heddle;
using BlasOnGpu = FrontDoor;

TEST_F(BlasOnGpu, ACapturedBatchReadsItsScalarsWhenReplayed) {
  const Case test{.m = 40, .n = 24, .k = 2048, .op_a = Op::t, .padding = 8, .batch = 3};
  hd::blas::Handle handle{.workspace_bytes = 1 << 22,
                          .pointer_mode = hd::blas::PointerMode::device};
  float* scalars = nullptr;
  ASSERT_EQ(cudaStreamCreate(&handle.stream), cudaSuccess);
  ASSERT_EQ(cudaMalloc(&handle.workspace, handle.workspace_bytes), cudaSuccess);
  ASSERT_EQ(cudaMalloc(&scalars, 2 * sizeof(float)), cudaSuccess);

  expect_right<hd::f16, hd::f16, hd::f16>(test, 0x1p-12, [&](auto& a, auto& b, auto& c) {
    EXPECT_EQ(cudaStreamBeginCapture(handle.stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    // `split_k` is refused without a workspace.
    hd::Status status = hd::blas::gemm_strided_batched(
        handle | hd::split_k<4> | hd::aligned<16>, hd::blas::fixed<Op::t>, hd::blas::fixed<Op::n>,
        test.m, test.n, test.k, &scalars[0], a.data(), a.ld, a.stride, b.data(), b.ld, b.stride,
        &scalars[1], c.data(), c.ld, c.stride, test.batch);
    cudaGraph_t graph = nullptr;
    EXPECT_EQ(cudaStreamEndCapture(handle.stream, &graph), cudaSuccess);

    const float values[] = {rounded<float>(test.alpha), rounded<float>(test.beta)};
    cudaGraphExec_t replay = nullptr;
    EXPECT_EQ(cudaMemcpy(scalars, values, sizeof values, cudaMemcpyHostToDevice), cudaSuccess);
    EXPECT_EQ(cudaGraphInstantiate(&replay, graph), cudaSuccess);
    EXPECT_EQ(cudaGraphLaunch(replay, handle.stream), cudaSuccess);
    EXPECT_EQ(cudaGraphExecDestroy(replay), cudaSuccess);
    EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
    return status;
  });

  EXPECT_EQ(cudaFree(scalars), cudaSuccess);
  EXPECT_EQ(cudaFree(handle.workspace), cudaSuccess);
  EXPECT_EQ(cudaStreamDestroy(handle.stream), cudaSuccess);
}

}  // namespace
}  // namespace front_door_test
