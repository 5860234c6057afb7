/// @file
/// The calls that crowded.cu compiles, for tests on a GPU and on a fake of CUDA's runtime.
#pragma once

#include <heddle/blas.hpp>

namespace neighbour {

/// Where and when one element of the output was finished.
struct Visit {
  unsigned sm;
  unsigned long long nanoseconds;
};

/// `d = matmul(a, b) + bias`.
struct Call {
  heddle::Problem problem;
  const heddle::f16* a;
  const heddle::f16* b;
  const heddle::f16* bias;
  heddle::f16* d;
  Visit* visits;  ///< One for each element.
  void* workspace = nullptr;
  std::size_t workspace_bytes = 0;
  int max_sms = 1000;
  bool programmatic_launch = true;
};

/// Runs @p call on the fastest instruction, in the thread's own default stream.
heddle::GemmStatus run_recorded(const Call& call);

/// The same in two slices that take turns, on `mma.sync`.
heddle::GemmStatus run_in_turns(const Call& call);

/// The product alone, through a BLAS handle that has no workspace.
heddle::GemmStatus run_as_blas(const Call& call);

/// What `explain` says of the first without a problem.
std::string kernels();

/// The user's own kernel, which has 48 bytes of static shared memory. Its argument is a Visit*, in
/// which it records its start, without waiting for earlier kernels.
const void* witness();

}  // namespace neighbour
