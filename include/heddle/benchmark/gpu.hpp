/// @file
/// Owners of CUDA resources. The harness throws on failure, and its front doors catch.
#pragma once

#include <heddle/core/status.hpp>
#include <heddle/core/utility.hpp>

#include <map>
#include <memory>
#include <stdexcept>

namespace heddle::detail::bench {

/// Throws the message of a failed @p status.
inline void require(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

/// Throws if the CUDA call that was to @p purpose ended in @p error.
inline void require(cudaError_t error, const char* purpose) {
  if (error == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // So that the next launch is not blamed for it.
  require(from_cuda(error, purpose));
}

/// Calls @p Destroy on a handle.
template <auto Destroy>
struct Destroyer {
  /// Destroys @p handle. Nothing can be done about a failure.
  template <class Handle>
  void operator()(Handle handle) const {
    static_cast<void>(Destroy(handle));
  }
};

/// Owns a C library's @p Handle, which @p Destroy releases.
template <class Handle, auto Destroy>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

/// The current GPU, with a stream and the memory that one measurement leaves to the next.
class Gpu {
 public:
  /// Throws if there is none.
  Gpu() {
    int device = 0;
    require(cudaGetDevice(&device), "find a CUDA GPU");
    require(cudaGetDeviceProperties(&properties_, device), "find a CUDA GPU");
    cudaStream_t stream = nullptr;
    require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
    stream_.reset(stream);
  }

  /// What CUDA says about it.
  [[nodiscard]] const cudaDeviceProp& properties() const { return properties_; }

  /// The stream of all measurements.
  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }

  /// Waits for the stream.
  void wait() const { require(cudaStreamSynchronize(stream()), "finish the GPU's work"); }

  /// At least @p bytes of memory, which are valid until the same @p purpose is asked for again.
  void* memory(const std::string& purpose, Index bytes) {
    Block& block = blocks_[purpose];
    if (block.bytes < bytes) {
      block = {};
      void* data = nullptr;
      require(cudaMalloc(&data, bytes), text({"allocate ", bytes, " bytes on the GPU"}).c_str());
      block.data.reset(data);
      block.bytes = bytes;
    }
    return block.data.get();
  }

 private:
  struct Block {
    Owner<void*, cudaFree> data;
    Index bytes = 0;
  };

  cudaDeviceProp properties_{};
  Owner<cudaStream_t, cudaStreamDestroy> stream_;
  std::map<std::string, Block> blocks_;
};

/// The GPU that all benchmarks of this process share. Throws if there is none.
inline Gpu& shared_gpu() {
  static Gpu gpu;
  return gpu;
}

}  // namespace heddle::detail::bench
