// cuBLASLt as a peer.
#pragma once

#include <heddle/benchmark/contender.hpp>

#include <cublasLt.h>

#include <optional>
#include <stdexcept>

namespace heddle::detail::bench {

/// Throws unless @p status is a success.
inline void require(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasLtGetStatusString(status));
}

/// cuBLAS's name for @p type.
cudaDataType_t data_type(Type type);

/// Its name for the arithmetic of @p signature.
cublasComputeType_t compute_type(const Signature& signature);

/// The number 1 in the type of a @p sum, with room for an imaginary part.
const void* one(Type sum);

/// Loads the library, and returns its name and version.
std::string start_cublaslt();

/// What cuBLASLt is asked for, beyond a product.
struct CublasltOptions {
  std::size_t workspace_bytes = std::size_t{256} << 20;  ///< NVIDIA suggests 32 MiB.
  bool add = false;                                      ///< Adds to the output: beta = 1.
  /// The position of a bias among the operands. Its epilogue adds that, then applies GELU.
  std::optional<std::size_t> gelu_bias{};
  /// The position of a second output. Its epilogue stores the product there, then applies GELU.
  std::optional<std::size_t> gelu_input{};
};

/// Writes @p signature's first product to its first output, with a variant for each of
/// cuBLASLt's first eight heuristics. Any other operands are left to the caller.
Contender cublaslt(const Signature& signature, const Problem& problem,
                   const CublasltOptions& options = {});

}  // namespace heddle::detail::bench
