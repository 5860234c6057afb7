// Stands in for the harness's only kernel, so that it runs on the fake GPU's memory.
#pragma once

#include <heddle/core/utility.hpp>

namespace heddle::detail::bench {

template <class Function>
cudaError_t for_each(Index count, Function function, cudaStream_t) {
  for (Index i = 0; i < count; ++i) function(i);
  return cudaSuccess;
}

}  // namespace heddle::detail::bench
