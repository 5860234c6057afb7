// Registers torch.ops.heddle.fused_linear(x, weight, bias). It is for inference: a backward pass
// through it is an error.

#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/csrc/autograd/autograd_not_implemented_fallback.h>
#include <torch/library.h>

#include "fused_linear.hpp"

namespace {

/// A matrix with contiguous rows that do not overlap. Slices of a wider matrix are not copied.
at::Tensor in_rows(const at::Tensor& matrix) {
  const bool usable = matrix.stride(1) == 1 && matrix.stride(0) >= matrix.size(1);
  return usable ? matrix : matrix.contiguous();
}

/// PyTorch leaves the stride of a single row, or of an empty one, arbitrary.
std::int64_t leading_dimension(const at::Tensor& rows) {
  return std::max({rows.stride(0), rows.size(1), std::int64_t{1}});
}

at::Tensor fused_linear(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias) {
  TORCH_CHECK(x.dim() == 2 && weight.dim() == 2 && bias.dim() == 1 && x.size(1) == weight.size(1) &&
                  bias.size(0) == weight.size(0),
              "fused_linear needs x [m, k], weight [n, k] and bias [n], but got ", x.sizes(), ", ",
              weight.sizes(), " and ", bias.sizes());
  for (const at::Tensor& tensor : {x, weight, bias}) {
    TORCH_CHECK(tensor.scalar_type() == at::kBFloat16, "fused_linear needs bfloat16, but got ",
                tensor.scalar_type());
    TORCH_CHECK(tensor.device() == x.device(), "fused_linear needs one device, but got ",
                x.device(), " and ", tensor.device());
  }

  const c10::cuda::CUDAGuard guard(x.device());
  const at::Tensor x_rows = in_rows(x);
  const at::Tensor weight_rows = in_rows(weight);
  const at::Tensor bias_values = bias.contiguous();
  at::Tensor y = at::empty({x.size(0), weight.size(0)}, x.options());
  const FusedLinear layer{.problem = {.m = x.size(0), .n = weight.size(0), .k = x.size(1)},
                          .x = x_rows.data_ptr(),
                          .x_ld = leading_dimension(x_rows),
                          .weight = weight_rows.data_ptr(),
                          .weight_ld = leading_dimension(weight_rows),
                          .bias = bias_values.data_ptr(),
                          .y = y.data_ptr()};

  // PyTorch's allocator orders reuse by stream, and works during graph capture.
  const std::size_t bytes = layer.workspace_bytes();
  const at::Tensor workspace =
      at::empty({static_cast<std::int64_t>(bytes)}, x.options().dtype(at::kByte));
  const heddle::Status status =
      layer.run(workspace.data_ptr(), bytes, c10::cuda::getCurrentCUDAStream());
  TORCH_CHECK(status.ok(), "fused_linear: ", status.message());
  return y;
}

}  // namespace

TORCH_LIBRARY(heddle, library) {
  library.def("fused_linear(Tensor x, Tensor weight, Tensor bias) -> Tensor");
}

TORCH_LIBRARY_IMPL(heddle, CUDA, library) { library.impl("fused_linear", &fused_linear); }

// Without this, PyTorch would only warn, and leave the gradients of the inputs missing.
TORCH_LIBRARY_IMPL(heddle, Autograd, library) {
  library.impl("fused_linear", torch::autograd::autogradNotImplementedFallback());
}
