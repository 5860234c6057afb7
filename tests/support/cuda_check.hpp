/// @file
/// Turns the CUDA runtime's errors into test failures.
#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>

namespace conformance {

inline void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

}  // namespace conformance
