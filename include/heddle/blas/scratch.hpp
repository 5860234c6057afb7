/// @file
/// The workspace of a BLAS-style call whose handle has none.
#pragma once

#include <heddle/core/hide_macros.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>

namespace heddle::detail {

/// While it lives, this thread may use memory pools although a graph is being captured elsewhere.
/// CUDA would otherwise refuse that, and spoil the capture.
class RelaxedCapture {
 public:
  RelaxedCapture() { ::cudaThreadExchangeStreamCaptureMode(&other_); }
  ~RelaxedCapture() { ::cudaThreadExchangeStreamCaptureMode(&other_); }
  /// It cannot be copied.
  RelaxedCapture(const RelaxedCapture&) = delete;
  /// It cannot be assigned.
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;

 private:
  cudaStreamCaptureMode other_ = cudaStreamCaptureModeRelaxed;
};

/// The most that each device's pool holds on to, once the calls that used it have finished.
inline constexpr std::uint64_t kept_scratch_bytes = std::uint64_t{512} << 20;

/// Heddle's own memory pool on the current device, or null if there can be none.
///
/// The device's default pool belongs to the program. It also returns its memory to the system at
/// each synchronisation, and mapping that again takes longer than most GEMMs.
inline cudaMemPool_t scratch_pool() {
  static std::mutex mutex;
  // Never destroyed, so that the program's own static destructors can still call a GEMM.
  static auto& pools = *new std::map<int, cudaMemPool_t>;

  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  if (::cudaGetDevice(&properties.location.id) != cudaSuccess) return nullptr;

  const std::lock_guard lock(mutex);
  cudaMemPool_t& pool = pools[properties.location.id];
  cudaMemPool_t created = nullptr;
  if (pool == nullptr && ::cudaMemPoolCreate(&created, &properties) == cudaSuccess) {
    std::uint64_t threshold = kept_scratch_bytes;
    ::cudaMemPoolSetAttribute(created, cudaMemPoolAttrReleaseThreshold, &threshold);
    pool = created;
  }
  return pool;
}

/// Device memory for the work that is enqueued on a stream while this lives.
/// @tparam Unit  the translation unit, whose flags decide which stream a null one is
template <class Unit>
class Scratch {
 public:
  /// Allocates @p bytes in the order of @p stream. A failure leaves it empty, and no error behind.
  Scratch(std::size_t bytes, cudaStream_t stream) : stream_(stream) {
    const RelaxedCapture relaxed;
    cudaMemPool_t pool = detail::scratch_pool();
    if (pool == nullptr || ::cudaMallocFromPoolAsync(&data_, bytes, pool, stream) != cudaSuccess) {
      data_ = nullptr;
      ::cudaGetLastError();
    }
  }

  /// Frees it, after the work that is in the stream by now.
  ~Scratch() {
    if (data_ == nullptr) return;
    const RelaxedCapture relaxed;
    ::cudaFreeAsync(data_, stream_);
  }

  /// It cannot be copied.
  Scratch(const Scratch&) = delete;
  /// It cannot be assigned.
  Scratch& operator=(const Scratch&) = delete;

  /// The memory, or null if there was none to be had.
  [[nodiscard]] void* data() const { return data_; }

 private:
  cudaStream_t stream_;
  void* data_ = nullptr;
};

}  // namespace heddle::detail

#include <heddle/core/restore_macros.hpp>
