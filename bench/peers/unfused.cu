// The best that can be done without fusion for
//   y = silu(matmul(x, w) * row_scale + bias) * gate + residual:
// cuBLASLt, then one pass that moves 16 bytes at a time and touches each element once.
#include <heddle/benchmark/gpu.hpp>

#include <cuda_bf16.h>

#include "../catalogue.hpp"
#include "cublaslt.hpp"
#include "product.hpp"

namespace heddle::detail::bench {
namespace {

constexpr int chunk = 8;  // Elements in 16 bytes.
constexpr int threads = 256;

using Halves = Array<__nv_bfloat162, chunk / 2>;
struct alignas(16) Floats {
  float2 pairs[chunk / 2];
};

// A block takes a stretch of one row. Each thread has all its loads in flight at once.
__global__ void __launch_bounds__(threads)
    finish(uint4* __restrict__ y, const float* __restrict__ row_scale,
           const Floats* __restrict__ bias, const uint4* __restrict__ gate,
           const uint4* __restrict__ residual, int row_chunks, int row_blocks) {
  const unsigned row = blockIdx.x / row_blocks;
  const int column = static_cast<int>(blockIdx.x % row_blocks * threads + threadIdx.x);
  if (column >= row_chunks) return;
  const Index i = Index{row} * row_chunks + column;
  auto values = bit_cast<Halves>(__ldcg(y + i));
  const auto gates = bit_cast<Halves>(__ldcs(gate + i));
  const auto residuals = bit_cast<Halves>(__ldcs(residual + i));
  const Floats biases = bias[column];
  const float scale = row_scale[row];
  const auto silu = [](float x) { return __fdividef(x, 1 + __expf(-x)); };
#pragma unroll
  for (int j = 0; j < chunk / 2; ++j) {
    const float2 v = __bfloat1622float2(values[j]), g = __bfloat1622float2(gates[j]);
    const float2 r = __bfloat1622float2(residuals[j]), b = biases.pairs[j];
    values[j] = __floats2bfloat162_rn(silu(v.x * scale + b.x) * g.x + r.x,
                                      silu(v.y * scale + b.y) * g.y + r.y);
  }
  y[i] = bit_cast<uint4>(values);
}

Contender unfused(const Signature& signature, const Problem& problem) {
  if (problem.n % chunk != 0 || problem.batch != 1) {
    throw std::runtime_error("it needs a batch of 1, and n a multiple of 8");
  }
  const std::size_t y = position_in(signature, "y", Type::bf16);
  const std::size_t row_scale = position_in(signature, "row_scale", Type::f32, true);
  const std::size_t bias = position_in(signature, "bias", Type::f32);
  const std::size_t gate = position_in(signature, "gate", Type::bf16);
  const std::size_t residual = position_in(signature, "residual", Type::bf16);
  const auto row_chunks = static_cast<int>(problem.n / chunk);
  const int row_blocks = ceil_div(row_chunks, threads);
  const auto blocks = static_cast<unsigned>(problem.m * row_blocks);

  Contender contender = cublaslt(signature, problem);
  for (Variant& variant : contender.variants) {
    variant.launch = [=, product = variant.launch](const Call& call) {
      product(call);
      const auto data = [&](std::size_t i) { return call.operands[i].data; };
      finish<<<blocks, threads, 0, call.stream>>>(
          static_cast<uint4*>(data(y)), static_cast<const float*>(data(row_scale)),
          static_cast<const Floats*>(data(bias)), static_cast<const uint4*>(data(gate)),
          static_cast<const uint4*>(data(residual)), row_chunks, row_blocks);
      require(cudaGetLastError(), "launch the element-wise kernel");
    };
  }
  return contender;
}

[[maybe_unused]] const bool entered = catalogue().add_peer("unfused", unfused);

}  // namespace
}  // namespace heddle::detail::bench
