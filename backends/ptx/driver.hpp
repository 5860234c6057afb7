/// @file
/// What only CUDA's driver can do.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

namespace heddle::backends::ptx {

/// @addtogroup ptx
/// @{

/// The driver's function that encodes one. The runtime finds it, so nobody links libcuda.
inline auto* tensor_map_encoder() {
  static auto* const function = [] {
    void* found = nullptr;
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &found, 12000, cudaEnableDefault,
                                     nullptr);
    return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(found);
  }();
  return function;
}

/// @}

}  // namespace heddle::backends::ptx
