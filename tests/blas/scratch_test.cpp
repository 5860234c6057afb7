// What a Scratch asks of the CUDA runtime, which is replaced here by one with two devices.

#include <heddle/blas/scratch.hpp>

#include <gtest/gtest.h>

#include <deque>
#include <utility>

// NOLINTBEGIN(readability-identifier-naming): CUDA's names.
struct CUmemPoolHandle_st {
  int device = 0;
  std::uint64_t threshold = 0;
  int allocations = 0;
};

namespace {

struct Runtime {
  int device = 0;
  bool has_pools = true;
  bool has_memory = true;
  cudaError_t last_error = cudaSuccess;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  cudaStream_t allocated_on = nullptr;
  cudaStream_t freed_on = nullptr;
  CUmemPoolHandle_st* allocated_from = nullptr;
} runtime;

std::deque<CUmemPoolHandle_st> pools;

cudaError_t unsafe_in_a_capture(bool works, cudaError_t otherwise) {
  EXPECT_EQ(runtime.mode, cudaStreamCaptureModeRelaxed);
  return works ? cudaSuccess : runtime.last_error = otherwise;
}

}  // namespace

cudaError_t cudaGetDevice(int* device) {
  *device = runtime.device;
  return cudaSuccess;
}

cudaError_t cudaGetLastError() { return std::exchange(runtime.last_error, cudaSuccess); }

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  std::swap(*mode, runtime.mode);
  return cudaSuccess;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  if (runtime.has_pools) *pool = &pools.emplace_back(CUmemPoolHandle_st{properties->location.id});
  return unsafe_in_a_capture(runtime.has_pools, cudaErrorNotSupported);
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr which, void* value) {
  if (which == cudaMemPoolAttrReleaseThreshold)
    pool->threshold = *static_cast<std::uint64_t*>(value);
  return cudaSuccess;
}

// The memory that it gives is the pool itself.
cudaError_t cudaMallocFromPoolAsync(void** memory, std::size_t /*bytes*/, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  *memory = runtime.allocated_from = pool;
  runtime.allocated_on = stream;
  pool->allocations += runtime.has_memory ? 1 : 0;
  return unsafe_in_a_capture(runtime.has_memory, cudaErrorMemoryAllocation);
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
  runtime.freed_on = stream;
  return unsafe_in_a_capture(static_cast<cudaMemPool_t>(memory)->allocations-- > 0,
                             cudaErrorInvalidValue);
}
// NOLINTEND(readability-identifier-naming)

namespace {

using Scratch = heddle::detail::Scratch<void>;

TEST(BlasScratch, IsFreedOnItsStreamAndLeavesTheCaptureMode) {
  runtime = {};
  {
    const Scratch scratch(64, cudaStreamPerThread);
    ASSERT_NE(scratch.data(), nullptr);
    EXPECT_EQ(runtime.allocated_on, cudaStreamPerThread);
    EXPECT_EQ(runtime.allocated_from->allocations, 1);
    EXPECT_EQ(runtime.mode, cudaStreamCaptureModeGlobal);
  }
  EXPECT_EQ(runtime.allocated_from->allocations, 0);
  EXPECT_EQ(runtime.freed_on, cudaStreamPerThread);
  EXPECT_EQ(runtime.mode, cudaStreamCaptureModeGlobal);
}

TEST(BlasScratch, EachDeviceHasOnePoolThatKeepsItsMemory) {
  for (const int device : {0, 1, 0, 1}) {
    runtime = {.device = device};
    const Scratch scratch(64, nullptr);
    EXPECT_EQ(runtime.allocated_from->device, device);
    EXPECT_EQ(runtime.allocated_from->threshold, 512U << 20);
  }
  EXPECT_EQ(pools.size(), 2U);
}

TEST(BlasScratch, AFailureLeavesItEmptyAndNoError) {
  for (const Runtime& poor :
       {Runtime{.has_memory = false}, Runtime{.device = 2, .has_pools = false}}) {
    runtime = poor;
    EXPECT_EQ(Scratch(64, nullptr).data(), nullptr);
    EXPECT_EQ(runtime.last_error, cudaSuccess);
  }
}

}  // namespace
