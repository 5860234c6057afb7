// The kernels that finish a layer after a bare product, when nothing is fused.
//
// Each touches every element once, 16 bytes at a time, with enough loads in flight to keep DRAM
// busy. Each starts with the last rows, which are the likeliest to be still in L2.
#pragma once

#include <heddle/backends/ptx/arithmetic.hpp>
#include <heddle/backends/ptx/thread.hpp>

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cfloat>
#include <climits>
#include <numbers>

namespace heddle::detail::bench::second {

inline constexpr int chunk = 8;  ///< Elements in 16 bytes.
inline constexpr int threads = 256;
inline constexpr int lanes = 32;
inline constexpr int warps = threads / lanes;

using Pairs = Array<__nv_bfloat162, chunk / 2>;

/// Waits for the product, as programmatic launch demands, and returns the block's number.
__device__ inline unsigned start_block() {
  backends::ptx::wait_for_earlier_kernels();
  backends::ptx::let_next_kernel_start();
  return gridDim.x - 1 - blockIdx.x;
}

/// What @p join makes of the @p x of all lanes.
template <class T, class Join>
__device__ T across_warp(T x, Join join) {
#pragma unroll
  for (int step = lanes / 2; step > 0; step /= 2) x = join(x, __shfl_xor_sync(~0U, x, step));
  return x;
}

/// x (1 + tanh(u)) / 2, with one special instruction. It is both SiLU and GELU's tanh form.
__device__ inline float gated(float x, float u) {
#if __CUDA_ARCH__ >= 750
  asm("tanh.approx.f32 %0, %0;" : "+f"(u));
#else
  u = tanhf(u);
#endif
  return fmaf(0.5F * x, u, 0.5F * x);
}

/// y = silu(gates) * ups, a chunk for each thread. The inputs' rows are @p ld chunks apart.
static __global__ void __launch_bounds__(threads)
    swiglu(uint4* y, const uint4* gates, const uint4* ups, unsigned ld, unsigned row_chunks,
           unsigned chunks) {
  const unsigned i = start_block() * threads + threadIdx.x;
  if (i >= chunks) return;
  const Index at = Index{i / row_chunks} * ld + i % row_chunks;
  auto values = bit_cast<Pairs>(__ldcs(gates + at));
  const auto factors = bit_cast<Pairs>(__ldcs(ups + at));
#pragma unroll
  for (int j = 0; j < chunk / 2; ++j) {
    const float2 g = __bfloat1622float2(values[j]), u = __bfloat1622float2(factors[j]);
    values[j] = __floats2bfloat162_rn(gated(g.x, 0.5F * g.x) * u.x, gated(g.y, 0.5F * g.y) * u.y);
  }
  y[i] = bit_cast<uint4>(values);
}

inline constexpr int gelu_chunks = 2;  ///< For each thread.

/// y = gelu_tanh(x).
static __global__ void __launch_bounds__(threads) gelu(uint4* y, const uint4* x, unsigned chunks) {
  const unsigned first = start_block() * threads * gelu_chunks + threadIdx.x;
  Array<Pairs, gelu_chunks> values;
#pragma unroll
  for (int c = 0; c < gelu_chunks; ++c)
    values[c] = bit_cast<Pairs>(__ldcg(x + least(first + c * threads, chunks - 1)));
  const auto curve = [](float v) { return gated(v, v * fmaf(v * v, 0.0356774081F, 0.797884561F)); };
#pragma unroll
  for (int c = 0; c < gelu_chunks; ++c) {
#pragma unroll
    for (int j = 0; j < chunk / 2; ++j) {
      const float2 v = __bfloat1622float2(values[c][j]);
      values[c][j] = __floats2bfloat162_rn(curve(v.x), curve(v.y));
    }
    if (first + c * threads < chunks) y[first + c * threads] = bit_cast<uint4>(values[c]);
  }
}

/// A sum of exponentials, kept as exp(top) * sum so that one pass finds it.
struct Powers {
  static constexpr float log2e = std::numbers::log2e_v<float>;

  float top, sum;

  __device__ void raise_top(float next) {
    sum *= backends::ptx::fast_exp2((top - next) * log2e);
    top = next;
  }
  __device__ void add(float x) { sum += backends::ptx::fast_exp2(fmaf(x, log2e, -top * log2e)); }
  __device__ void join_warp() {
    raise_top(across_warp(top, [](float x, float y) { return fmaxf(x, y); }));
    sum = across_warp(sum, [](float x, float y) { return x + y; });
  }
};

/// loss = logsumexp(logits) - logits[target], a row for each block.
static __global__ void __launch_bounds__(threads)
    cross_entropy(float* loss, const uint4* logits, const std::int32_t* target, int row_chunks) {
  constexpr int at_once = 4;
  constexpr unsigned nothing = 0xff80ff80;  // Twice -infinity.
  const unsigned row = start_block();
  const uint4* const line = logits + Index{row} * row_chunks;
  Powers own{-FLT_MAX, 0};
  for (auto first = static_cast<int>(threadIdx.x); first < row_chunks; first += at_once * threads) {
    Array<uint4, at_once> loaded;
#pragma unroll
    for (int c = 0; c < at_once; ++c) {
      const int at = first + c * threads;
      loaded[c] = at < row_chunks ? __ldcs(line + at) : uint4{nothing, nothing, nothing, nothing};
    }
    const auto pairs = bit_cast<Array<__nv_bfloat162, at_once * chunk / 2>>(loaded);
    __nv_bfloat162 high = pairs[0];
#pragma unroll
    for (int j = 1; j < pairs.size; ++j) high = __hmax2(high, pairs[j]);
    own.raise_top(fmaxf(own.top, fmaxf(__low2float(high), __high2float(high))));
#pragma unroll
    for (int j = 0; j < pairs.size; ++j) {
      own.add(__low2float(pairs[j]));
      own.add(__high2float(pairs[j]));
    }
  }
  __shared__ Powers of_warps[warps];
  own.join_warp();
  if (threadIdx.x % lanes == 0) of_warps[threadIdx.x / lanes] = own;
  __syncthreads();
  if (threadIdx.x >= lanes) return;
  own = threadIdx.x < warps ? of_warps[threadIdx.x] : Powers{-FLT_MAX, 0};
  own.join_warp();
  if (threadIdx.x != 0) return;
  const std::int32_t right = target[row];
  const auto* const elements = reinterpret_cast<const __nv_bfloat16*>(line);
  const bool inside = right >= 0 && right < row_chunks * chunk;
  loss[row] = own.top + logf(own.sum) - (inside ? __bfloat162float(elements[right]) : 0);
}

inline constexpr int argmin_rows = 4;  ///< For each warp. They share its loads of the norms.

/// nearest = argmin(norms - 2 * products), for products in f16.
static __global__ void __launch_bounds__(threads)
    argmin(std::int32_t* nearest, const uint4* products, const float4* norms, int row_chunks,
           Index rows) {
  const Index first = (Index{start_block()} * warps + threadIdx.x / lanes) * argmin_rows;
  const auto lane = static_cast<int>(threadIdx.x % lanes);
  Array<float, argmin_rows> best;
  Array<int, argmin_rows> place;
#pragma unroll
  for (int r = 0; r < argmin_rows; ++r) {
    best[r] = FLT_MAX;
    place[r] = 0;
  }
  for (int at = lane; at < row_chunks; at += lanes) {
    Array<uint4, argmin_rows> loaded;
#pragma unroll
    for (int r = 0; r < argmin_rows; ++r)
      loaded[r] = __ldcs(products + least(first + r, rows - 1) * row_chunks + at);
    const auto own = bit_cast<Array<float, chunk>>(
        Array<float4, 2>{__ldg(norms + 2 * at), __ldg(norms + 2 * at + 1)});
#pragma unroll
    for (int r = 0; r < argmin_rows; ++r) {
      const auto halves = bit_cast<Array<__half, chunk>>(loaded[r]);
#pragma unroll
      for (int j = 0; j < chunk; ++j) {
        const float distance = fmaf(__half2float(halves[j]), -2.0F, own[j]);
        place[r] = distance < best[r] ? at * chunk + j : place[r];
        best[r] = fminf(best[r], distance);
      }
    }
  }
#pragma unroll
  for (int r = 0; r < argmin_rows; ++r) {
    const float lowest = across_warp(best[r], [](float x, float y) { return fminf(x, y); });
    const int winner = across_warp(best[r] == lowest ? place[r] : INT_MAX,
                                   [](int x, int y) { return least(x, y); });
    if (lane == r && first + r < rows) nearest[first + r] = winner;
  }
}

}  // namespace heddle::detail::bench::second
