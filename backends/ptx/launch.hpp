/// @file
/// The host's side of the GPU: what device this is, and starting a kernel on it.
#pragma once

#include <heddle/backends/ptx/unit.hpp>

#ifdef HEDDLE_KERNELS
#include <heddle/backends/ptx/driver.hpp>

#include <cuda_runtime.h>

namespace heddle::backends::ptx {

/// @addtogroup ptx
/// @{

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

/// Does nothing. Its attributes tell which of the unit's images the device loaded, and its launch
/// bound is the only thing that tells sm_90a from sm_90.
template <class Unit>
__global__ void __launch_bounds__(this_pass == Generation::sm90 ? 64 : 32) probe() {}

/// Fills in the `clusters` of @p device, by asking about blocks that take all of an SM.
template <class Unit>
cudaError_t count_clusters(Device& device) {
  const auto* function = reinterpret_cast<const void*>(&probe<Unit>);
  cudaError_t error = cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                           device.shared_bytes);
  for (unsigned size = 1; size <= most_in_cluster && error == cudaSuccess; ++size) {
    cudaLaunchAttribute cluster{};
    cluster.id = cudaLaunchAttributeClusterDimension;
    cluster.val.clusterDim = {size, 1, 1};
    const cudaLaunchConfig_t config{
        dim3(size), dim3(32), static_cast<std::size_t>(device.shared_bytes), nullptr, &cluster, 1};
    int count = 0;
    error = cudaOccupancyMaxActiveClusters(&count, function, &config);
    device.clusters.of_size[size] = static_cast<std::int16_t>(count);
  }
  return error;
}

/// Describes the calling thread's current GPU in @p device. A thread that has no context gets the
/// device's primary one, as it would from a launch: the driver's own functions need it.
template <class Unit>
cudaError_t describe_device(Device& device) {
  // Each thread remembers the last context that it used, so no lock is needed.
  thread_local bool knows = false;
  thread_local unsigned long long known_context = 0;
  thread_local Device known;
  cudaError_t error = cudaSuccess;
  if (unsigned long long context = 0;
      !knows || !identify_context(context) || context != known_context) {
    int ordinal = 0;
    error = cudaGetDevice(&ordinal);
    const auto attribute = [&](cudaDeviceAttr which) {
      int value = 0;
      if (error == cudaSuccess) error = cudaDeviceGetAttribute(&value, which, ordinal);
      return value;
    };
    known.architecture = 100 * attribute(cudaDevAttrComputeCapabilityMajor) +
                         10 * attribute(cudaDevAttrComputeCapabilityMinor);
    known.sms = attribute(cudaDevAttrMultiProcessorCount);
    known.shared_bytes = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    known.l2_bytes = attribute(cudaDevAttrL2CacheSize);
    // DRAM's bus moves a word on both edges of its clock.
    const double dram = 2.0 * attribute(cudaDevAttrMemoryClockRate) *
                        attribute(cudaDevAttrGlobalMemoryBusWidth) / 8;
    known.rates = Rates::of(known.architecture,
                            dram / most(attribute(cudaDevAttrClockRate), 1) / most(known.sms, 1),
                            attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio));
    cudaFuncAttributes image{};
    // This loads code, for which the runtime makes a context current.
    if (error == cudaSuccess) error = cudaFuncGetAttributes(&image, probe<Unit>);
    if (error == cudaErrorNoKernelImageForDevice || error == cudaErrorInvalidDeviceFunction) {
      cudaGetLastError();  // The caller gets a refusal, and should not meet this error later.
      error = cudaSuccess;
    }
    known.built_for = 10 * image.ptxVersion;
    known.generation = generation_of(known.built_for, image.maxThreadsPerBlock == 64);
    if (error == cudaSuccess && known.generation == Generation::sm90)
      error = ptx::count_clusters<Unit>(known);
    known.programmatic_launch = known.built_for >= 900;
    knows = error == cudaSuccess && identify_context(known_context);
  }
  device = known;
  return error;
}

/// What one thread knows of a compiled kernel.
struct Function {
  const void* address;   ///< Its entry point.
  int threads;           ///< Threads in a block.
  int alignment;         ///< The bytes that its shared memory must start on a multiple of.
  int architecture = 0;  ///< The card for which `static_bytes` was looked up.
  int static_bytes = 0;  ///< The static shared memory of the user's functor, which comes first.
};

/// Enqueues @p function on its one @p argument.
template <class Unit>
[[gnu::noinline]] cudaError_t start(Function& function, const void* argument, const Launch& shape,
                                    const Device& device, cudaStream_t stream) {
  if (function.architecture != device.architecture) {
    cudaFuncAttributes image{};
    const cudaError_t error = cudaFuncGetAttributes(&image, function.address);
    if (error != cudaSuccess) return error;
    function.static_bytes = static_cast<int>(image.sharedSizeBytes);
    function.architecture = device.architecture;
  }
  const int room = device.shared_bytes - function.static_bytes;
  if (function.static_bytes % function.alignment != 0 || shape.shared_bytes > room)
    return static_shared_memory_error;
  if (function.static_bytes + shape.shared_bytes > 48 * 1024) {
    // Always the limit, so that threads which launch different sizes do not race.
    const cudaError_t error =
        cudaFuncSetAttribute(function.address, cudaFuncAttributeMaxDynamicSharedMemorySize, room);
    if (error != cudaSuccess) return error;
  }
  cudaLaunchAttribute attributes[2] = {};
  unsigned count = 0;
  if (shape.early && device.programmatic_launch) {
    attributes[count].id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attributes[count++].val.programmaticStreamSerializationAllowed = 1;
  }
  if (shape.cluster > 1) {
    attributes[count].id = cudaLaunchAttributeClusterDimension;
    attributes[count++].val.clusterDim = {static_cast<unsigned>(shape.cluster), 1, 1};
  }
  const cudaLaunchConfig_t config{.gridDim = dim3(static_cast<unsigned>(shape.blocks)),
                                  .blockDim = dim3(static_cast<unsigned>(function.threads)),
                                  .dynamicSmemBytes = static_cast<std::size_t>(shape.shared_bytes),
                                  .stream = stream,
                                  .attrs = attributes,
                                  .numAttrs = count};
  void* arguments = const_cast<void*>(argument);  // NOLINT(cppcoreguidelines-pro-type-const-cast)
  return cudaLaunchKernelExC(&config, function.address, &arguments);
}

/// Enqueues @p kernel, a function object with the constants `threads` and `blocks_per_sm`. Its
/// shared memory starts on 1024 bytes, unless its constant `shared_alignment` asks for less.
/// @tparam CompiledFor  the generations whose code holds the kernel; it must include the device's
template <class Unit, Generations CompiledFor, class Kernel>
cudaError_t launch(const Kernel& kernel, const Launch& shape, const Device& device,
                   cudaStream_t stream) {
  thread_local Function function{nullptr, Kernel::threads, 1024};
  function.address = reinterpret_cast<const void*>(&entry<Unit, CompiledFor, Kernel>);
  if constexpr (requires { Kernel::shared_alignment; })
    function.alignment = Kernel::shared_alignment;
  return ptx::start<Unit>(function, __builtin_addressof(kernel), shape, device, stream);
}

/// Keeps the stream's next kernel from starting before its last one has ended, even if it asks to.
/// An empty kernel, launched in the ordinary way, stands between the two.
template <class Unit>
cudaError_t hold_back_next_kernel(cudaStream_t stream) {
  return cudaLaunchKernel(reinterpret_cast<const void*>(&probe<Unit>), dim3(1), dim3(1), nullptr, 0,
                          stream);
}

/// Enqueues the zeroing of @p bytes of global memory.
template <class Unit>
cudaError_t clear(void* memory, std::size_t bytes, cudaStream_t stream) {
  return cudaMemsetAsync(memory, 0, bytes, stream);
}

/// @}

}  // namespace heddle::backends::ptx

#endif
