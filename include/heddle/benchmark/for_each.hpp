/// @file
/// The harness's only kernel. Thrust's and CUB's would add seconds to each user's compile.
#pragma once

#include <heddle/core/utility.hpp>

namespace heddle::detail::bench {

/// Calls @p function on each index below @p count.
template <class Function>
__global__ void for_each_kernel(Index count, Function function) {
  const Index threads = Index{gridDim.x} * blockDim.x;
  for (Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += threads) function(i);
}

/// Enqueues a call of @p function on each index below @p count, which is positive.
template <class Function>
cudaError_t for_each(Index count, Function function, cudaStream_t stream) {
  constexpr int threads = 256;
  const auto blocks = static_cast<unsigned>(least(ceil_div(count, threads), 1 << 16));
  bench::for_each_kernel<<<blocks, threads, 0, stream>>>(count, function);
  return cudaGetLastError();
}

}  // namespace heddle::detail::bench
