#include <support/cuda_check.hpp>
#include <support/machine.hpp>

namespace conformance::machine {
namespace {

/// A pool that keeps what is freed, which makes a small case a matter of microseconds. What a huge
/// case took goes back, for the tests that run beside this one.
cudaMemPool_t keeping_pool() {
  cudaMemPool_t pool = nullptr;
  check(cudaDeviceGetDefaultMemPool(&pool, 0));
  std::uint64_t threshold = std::uint64_t{1} << 30;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
  return pool;
}

}  // namespace

bool is_gpu() { return true; }

int architecture() {
  int major = 0, minor = 0;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
  cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 0);
  return 100 * major + 10 * minor;
}

bool runs(Backend backend) {
  static const int card = architecture();
  return backend == Backend::sm90 ? card == 900 : card >= first_to_run(backend);
}

bool alive() { return architecture() == 0 || cudaDeviceSynchronize() == cudaSuccess; }
void become(Backend) {}
void become_ada() {}
void reshuffle(unsigned) {}
void wait() { check(cudaDeviceSynchronize()); }

void copy(void* to, const void* from, Index bytes) {
  check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
}

void Release::operator()(std::uint8_t* memory) const { cudaFreeAsync(memory, nullptr); }

Buffer allocate(Index bytes) {
  static cudaMemPool_t pool = keeping_pool();
  void* memory = nullptr;
  const cudaError_t error =
      cudaMallocFromPoolAsync(&memory, std::max<Index>(bytes, 1), pool, nullptr);
  if (error == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw OutOfMemory{};
  }
  check(error);
  Buffer buffer(static_cast<std::uint8_t*>(memory));
  check(cudaMemsetAsync(memory, 0xff, bytes, nullptr));
  return buffer;
}

}  // namespace conformance::machine
