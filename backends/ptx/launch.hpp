/// @file
/// The host's side of the GPU: what device this is, and starting a kernel on it.
#pragma once

#include <heddle/core/device.hpp>

#include <cuda_runtime.h>

namespace heddle::backends::ptx {

/// @addtogroup ptx
/// @{

// Objects built for different architectures hold different code for the same kernel, and the
// linker would keep one of each name. Every kernel, and every function that leads to one, is a
// template of ThisUnit, so all of them have internal linkage.
namespace {  // NOLINT(google-build-namespaces)

/// The translation unit that is being compiled.
struct ThisUnit {
  /// The architectures that it is built for: 750 for sm_75. sm_90 and sm_90a are both 900.
  [[maybe_unused]] static constexpr int architectures[] = {__CUDA_ARCH_LIST__};
};

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
constexpr Generation this_pass = Generation::sm90;
#elif defined(__CUDA_ARCH__)
constexpr Generation this_pass = generation_of(__CUDA_ARCH__, false);
#else
/// The generation that this pass of the compiler builds code for.
constexpr Generation this_pass = Generation::none;
#endif

}  // namespace

/// The one kernel entry point: runs the function object @p kernel, where it is compiled at all.
template <class Unit, Generations CompiledFor, class Kernel>
__global__ void __launch_bounds__(Kernel::threads, Kernel::blocks_per_sm)
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
    entry(const Kernel kernel) {
#else
    entry(const __grid_constant__ Kernel kernel) {
#endif
  if constexpr ((CompiledFor & only(this_pass)) != 0) kernel();
}

/// Never runs. Its attributes tell which of the unit's images the device loaded, and its launch
/// bound is the only thing that tells sm_90a from sm_90.
template <class Unit>
__global__ void __launch_bounds__(this_pass == Generation::sm90 ? 64 : 32) probe() {}

/// Describes the calling thread's current GPU in @p device.
template <class Unit>
cudaError_t describe_device(Device& device) {
  // Each thread remembers the last device that it used, so no lock is needed.
  thread_local int known_ordinal = -1;
  thread_local Device known;
  int ordinal = 0;
  cudaError_t error = cudaGetDevice(&ordinal);
  if (error == cudaSuccess && ordinal != known_ordinal) {
    const auto attribute = [&](cudaDeviceAttr which) {
      int value = 0;
      if (error == cudaSuccess) error = cudaDeviceGetAttribute(&value, which, ordinal);
      return value;
    };
    known.architecture = 100 * attribute(cudaDevAttrComputeCapabilityMajor) +
                         10 * attribute(cudaDevAttrComputeCapabilityMinor);
    known.sms = attribute(cudaDevAttrMultiProcessorCount);
    known.shared_bytes = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    cudaFuncAttributes image{};
    if (error == cudaSuccess) error = cudaFuncGetAttributes(&image, probe<Unit>);
    if (error == cudaErrorNoKernelImageForDevice || error == cudaErrorInvalidDeviceFunction) {
      cudaGetLastError();  // The caller gets a refusal, and should not meet this error later.
      error = cudaSuccess;
    }
    known.built_for = 10 * image.ptxVersion;
    known.generation = generation_of(known.built_for, image.maxThreadsPerBlock == 64);
    known_ordinal = error == cudaSuccess ? ordinal : -1;
  }
  device = known;
  return error;
}

/// Enqueues @p kernel, a function object with the constants `threads` and `blocks_per_sm`.
/// @tparam CompiledFor  the generations whose code holds the kernel; it must include the device's
template <class Unit, Generations CompiledFor, class Kernel>
cudaError_t launch(const Kernel& kernel, const Launch& shape, const Device& device,
                   cudaStream_t stream) {
  const auto* function = reinterpret_cast<const void*>(&entry<Unit, CompiledFor, Kernel>);
  if (shape.shared_bytes > 48 * 1024) {
    // Always the device's limit, so that threads which launch different sizes do not race.
    const cudaError_t error = cudaFuncSetAttribute(
        function, cudaFuncAttributeMaxDynamicSharedMemorySize, device.shared_bytes);
    if (error != cudaSuccess) return error;
  }
  cudaLaunchAttribute attributes[2] = {};
  unsigned count = 0;
  if (shape.early && device.built_for >= 900) {
    attributes[count].id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attributes[count++].val.programmaticStreamSerializationAllowed = 1;
  }
  if (shape.cluster > 1) {
    attributes[count].id = cudaLaunchAttributeClusterDimension;
    attributes[count++].val.clusterDim = {static_cast<unsigned>(shape.cluster), 1, 1};
  }
  cudaLaunchConfig_t config{.gridDim = dim3(static_cast<unsigned>(shape.blocks)),
                            .blockDim = dim3(Kernel::threads),
                            .dynamicSmemBytes = static_cast<std::size_t>(shape.shared_bytes),
                            .stream = stream,
                            .attrs = attributes,
                            .numAttrs = count};
  if (shape.cluster > 2) {
    // A cluster's SMs are neighbours, so some are left over: an H100 may fit 30 fours, not 33.
    // Blocks stride through their work, and any that had to wait would double the time.
    int fitting = 0;
    const cudaError_t error = cudaOccupancyMaxActiveClusters(&fitting, function, &config);
    if (error != cudaSuccess) return error;
    config.gridDim.x = least(shape.blocks, most(fitting, 1) * shape.cluster);
  }
  void* argument = const_cast<Kernel*>(&kernel);  // NOLINT(cppcoreguidelines-pro-type-const-cast)
  return cudaLaunchKernelExC(&config, function, &argument);
}

/// Enqueues the zeroing of @p bytes of global memory.
inline cudaError_t clear(void* memory, std::size_t bytes, cudaStream_t stream) {
  return cudaMemsetAsync(memory, 0, bytes, stream);
}

/// @}

}  // namespace heddle::backends::ptx
