// The CUTLASS kernels that the benchmark compares with, behind an interface that needs neither
// CUTLASS nor Heddle: they are slow to compile, so they can be built once and linked many times.
#pragma once

#include <cuda_runtime_api.h>

#include <string>
#include <vector>

namespace cutlass_peers {

/// d = a * b, with d row-major. Strides count elements.
struct Call {
  int m, n, k;
  const void* a;
  int lda;
  const void* b;
  int ldb;
  void* d;
  int ldd;
  cudaStream_t stream;
  int slices;       ///< Of k.
  void* workspace;  ///< For a matrix of sums for each slice.
};

/// One instantiation of CUTLASS's device-level GEMM.
struct Kernel {
  std::string family;  ///< "sm80", "sm75" or "wmma"
  std::string types;   ///< of a, b and d, as in "f16,f16,f16"
  bool a_column_major;
  bool b_column_major;
  std::string tile;
  bool splits;  ///< Whether it takes more than one slice of k, and adds them in a second kernel.
  /// Enqueues the product. Returns null, or CUTLASS's reason for refusing.
  const char* (*launch)(const Call&);
};

using Kernels = std::vector<Kernel>;

Kernels sm80_f16_rc();
Kernels sm80_f16_rr();
Kernels sm80_f16_cr();
Kernels sm80_f16_cc();
Kernels sm80_s8();
Kernels sm80_tf32();
Kernels sm80_f64();
Kernels sm75_f16();
Kernels wmma_f16();

}  // namespace cutlass_peers
