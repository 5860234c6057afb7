/// @file
/// What only CUDA's driver can do. The runtime finds its functions, so nobody links libcuda.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#if CUDART_VERSION < 12050
#error "heddle: the GPU backends need CUDA 12.5 or later"
#endif

namespace heddle::backends::ptx {

/// @addtogroup ptx
/// @{

/// The driver's function of this @p name, or null. It is kept in @p found, once it has been found.
[[gnu::noinline]] inline void* driver_function(const char* name, void*& found) {
  // With the stream's kind named, the answer does not depend on `--default-stream`.
  if (found == nullptr)
    cudaGetDriverEntryPointByVersion(name, &found, 12000, cudaEnableLegacyStream, nullptr);
  return found;
}

/// The driver's function that encodes a tensor map. It needs a current context.
inline auto* tensor_map_encoder() {
  thread_local void* found = nullptr;
  return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(
      driver_function("cuTensorMapEncodeTiled", found));
}

/// Sets @p id to a number that only the thread's current context ever has.
/// @returns whether there is such a context
inline bool identify_context(unsigned long long& id) {
  thread_local void* found = nullptr;
  auto* const get = reinterpret_cast<decltype(&cuCtxGetId)>(driver_function("cuCtxGetId", found));
  return get != nullptr && get(nullptr, &id) == CUDA_SUCCESS;
}

/// @}

}  // namespace heddle::backends::ptx
