// The layer itself. This file does not know about PyTorch.

#include "fused_linear.hpp"

#include <heddle/heddle.hpp>

namespace hd = heddle;

namespace layer {

// PyTorch stores a weight as n x k in rows, which is k x n in columns.
constexpr auto x = hd::matrix<"x", hd::bf16, hd::row_major>;
constexpr auto weight = hd::matrix<"weight", hd::bf16, hd::col_major>;
constexpr auto bias = hd::per_column<"bias", hd::bf16>;
constexpr auto y = hd::matrix<"y", hd::bf16, hd::row_major>;

constexpr auto description = hd::gemm(y = hd::gelu(hd::matmul(x, weight) + bias));

}  // namespace layer

std::size_t FusedLinear::workspace_bytes() const {
  return hd::workspace_bytes(layer::description, problem);
}

hd::Status FusedLinear::run(void* workspace, std::size_t bytes, cudaStream_t stream) const {
  return hd::run(layer::description, problem, layer::x(static_cast<const hd::bf16*>(x), x_ld),
                 layer::weight(static_cast<const hd::bf16*>(weight), weight_ld),
                 layer::bias(static_cast<const hd::bf16*>(bias)),
                 layer::y(static_cast<hd::bf16*>(y)), hd::workspace(workspace, bytes),
                 hd::stream(stream));
}
