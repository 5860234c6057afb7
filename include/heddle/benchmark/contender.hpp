/// @file
/// Anything that can be checked and timed: a description, or another library's GEMM.
#pragma once

#include <heddle/benchmark/signature.hpp>

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace heddle::detail::bench {

/// The arguments of one launch.
struct Call {
  std::span<const Tensor> operands;     ///< In the order of the signature's parameters.
  void* workspace;                      ///< As much as the contender asked for, holding garbage.
  cudaStream_t stream;                  ///< Where to enqueue the work. It may be capturing.
  std::span<const Product> products{};  ///< The signature's, for their depths.
};

/// One way for a contender to do its job.
struct Variant {
  std::string name;                         ///< Empty if there is no other.
  std::function<void(const Call&)> launch;  ///< Enqueues the work, or throws the reason why not.
};

/// A way to solve one problem. Of its variants, the fastest that is right stands for it.
struct Contender {
  std::string name;                 ///< In reports.
  Signature signature;              ///< What it computes.
  std::size_t workspace_bytes = 0;  ///< Enough for any variant.
  std::vector<Variant> variants;    ///< The ways to try.
  /// How it would serve a call, with a summary in the first line. Empty for other libraries.
  std::function<std::string(const Call&)> plan{};
};

}  // namespace heddle::detail::bench
