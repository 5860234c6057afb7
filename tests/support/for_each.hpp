/// @file
/// The oracle's loops. They are kernels under nvcc, so that every element of even the largest
/// result is checked, in milliseconds.
#pragma once

#include <support/cuda_check.hpp>
#include <support/machine.hpp>

#include <optional>

namespace conformance {

#ifdef __CUDACC__

template <class Visit>
__global__ void oracle_loop(Index count, Visit visit) {
  const Index stride = Index{gridDim.x} * blockDim.x;
  for (Index index = Index{blockIdx.x} * blockDim.x + threadIdx.x; index < count; index += stride) {
    visit(index);
  }
}

/// Calls @p visit on every index below @p count, in any order.
template <class Visit>
void for_each(Index count, Visit visit) {
  if (count == 0) return;
  oracle_loop<<<static_cast<unsigned>(std::min<Index>((count + 127) / 128, 1 << 20)), 128>>>(count,
                                                                                             visit);
  check(cudaGetLastError());
}

template <class Test>
struct KeepLeast {
  Test test;
  unsigned long long* least;

  __device__ void operator()(Index index) const {
    if (test(index)) atomicMin(least, static_cast<unsigned long long>(index));
  }
};

/// The least index below @p count that passes @p test.
template <class Test>
std::optional<Index> find_first(Index count, Test test) {
  const machine::Buffer least = machine::allocate(sizeof(Index));
  for_each(count, KeepLeast<Test>{test, reinterpret_cast<unsigned long long*>(least.get())});
  Index found = 0;
  machine::copy(&found, least.get(), sizeof found);
  if (found < 0) return std::nullopt;
  return found;
}

#else

/// Calls @p visit on every index below @p count.
template <class Visit>
void for_each(Index count, Visit visit) {
  for (Index index = 0; index < count; ++index) visit(index);
}

/// The least index below @p count that passes @p test.
template <class Test>
std::optional<Index> find_first(Index count, Test test) {
  for (Index index = 0; index < count; ++index) {
    if (test(index)) return index;
  }
  return std::nullopt;
}

#endif

}  // namespace conformance
