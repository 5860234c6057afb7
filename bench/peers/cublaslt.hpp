// cuBLASLt as a peer.
#pragma once

#include <heddle/benchmark/contender.hpp>

namespace heddle::detail::bench {

/// Loads the library, and returns its name and version.
std::string start_cublaslt();

/// Writes the product of @p signature's factors to its output, with a variant for each of
/// cuBLASLt's first eight heuristics. Any other operands are left to the caller.
Contender cublaslt(const Signature& signature, const Problem& problem);

}  // namespace heddle::detail::bench
