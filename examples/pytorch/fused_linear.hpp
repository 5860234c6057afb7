// The boundary between the half that nvcc compiles and the half that sees PyTorch's headers.
#pragma once

#include <heddle/core/problem.hpp>
#include <heddle/core/status.hpp>

/// The arguments of `y = gelu(x @ weight.T + bias)`. All are bf16, with contiguous rows.
struct FusedLinear {
  heddle::Problem problem;
  const void* x;
  std::int64_t x_ld;
  const void* weight;
  std::int64_t weight_ld;
  const void* bias;
  void* y;

  /// How much workspace gives the fastest run.
  [[nodiscard]] std::size_t workspace_bytes() const;
  /// Enqueues the layer on `stream`.
  heddle::Status run(void* workspace, std::size_t bytes, cudaStream_t stream) const;
};
