// The groups of whole layers: several outputs, two products, reductions. As in kernels.hpp, CMake
// finds each by its first line. Their peers find the operands by name.
#pragma once

#include <cmath>

#include "kernels.hpp"

namespace kernels {
namespace layer {

constexpr auto x = matrix<"x", bf16, R>;
constexpr auto y = matrix<"y", bf16, R>;
constexpr auto h = matmul(x, matrix<"w", bf16, C>);

constexpr auto swiglu =
    gemm(y = silu(matmul(x, matrix<"gate", bf16, C>)) * matmul(x, matrix<"up", bf16, C>));
constexpr const char* swiglu_shapes = "4096x14336x4096,8192x3072x1024,16x14336x4096,forward";

constexpr auto dots = matmul(matrix<"x", f16, R>, matrix<"centres", f16, C>);
constexpr auto assign =
    gemm(per_row<"nearest", int32_t> = argmin(per_column<"norms", float> - 2 * dots));
constexpr const char* assign_shapes = "1048576x1024x128,clusters";

/// Adds @p g, which should cost little more than its first product, beside Heddle's bare one.
void beside_bare(auto add, const char* name, auto g, BenchmarkOptions options = {},
                 Calling calling = Calling::usual) {
  add(name, g, "2048x4096x4096", "auto/bf16/rcr", options, calling);
}

/// Turns a pair of values by an angle, whose sign tells the two halves of a head apart.
struct Rotate {
  __host__ __device__ float operator()(float own, float other, float angle) const {
#ifdef __CUDA_ARCH__
    return own * __cosf(angle) + other * __sinf(angle);
#else
    return own * std::cos(angle) + other * std::sin(angle);
#endif
  }
};

}  // namespace layer

void layer_swiglu(auto add) {
  add("layer/swiglu", layer::swiglu, layer::swiglu_shapes, "cublaslt+swiglu");
}

void layer_gelu(auto add) {
  using namespace layer;
  add("layer/saved-gelu", gemm(matrix<"saved", bf16, R> = h, y = gelu_tanh(h)), "2048x14336x1024",
      "cublaslt+gelu,cublaslt-gelu-aux");
}

void layer_cross_entropy(auto add) {
  using namespace layer;
  constexpr auto right = where(column == per_row<"target", int32_t>, h, 0);
  add("layer/cross-entropy", gemm(per_row<"loss", float> = logsumexp(h) - sum(right)),
      "8192x128256x2048,vocabulary", "cublaslt+cross-entropy");
}

void layer_argmin(auto add) {
  add("layer/argmin", layer::assign, layer::assign_shapes, "cublaslt+argmin");
}

void layer_lora(auto add) {
  using namespace layer;
  constexpr auto low = matmul(matrix<"u", bf16, R>, matrix<"v", bf16, C>, depth<"rank">);
  beside_bare(add, "layer/lora", gemm(y = h + low), {.depths = {{"rank", 16}}});
}

void layer_column_sum(auto add) {
  using namespace layer;
  beside_bare(add, "layer/column-sum", gemm(y = h, per_column<"sums", float> = sum(h)));
}

// Llama's rotary embedding, with tables of cosines and signed sines. They are as wide as the layer,
// or as wide as a head if the heads are a batch.
void layer_rotary(auto add) {
  using namespace layer;
  constexpr auto rotary =
      gemm(y = h * matrix<"cosines", bf16, R> + partner<64>(h) * matrix<"sines", bf16, R>);
  beside_bare(add, "layer/rotary/tables", rotary);
  beside_bare(add, "layer/rotary/heads", rotary, {}, Calling::by_heads);
}

// The same without tables.
void layer_rotary_angles(auto add) {
  using namespace layer;
  constexpr auto angle = per_row<"position", float> * per_column<"frequency", float>;
  beside_bare(add, "layer/rotary/angles", gemm(y = map(Rotate{}, h, partner<64>(h), angle)));
}

void layer_sm80_swiglu(auto add) {
  add("layer/sm80/swiglu", layer::swiglu | sm80 | aligned<16>, layer::swiglu_shapes, "sm80+swiglu");
}

void layer_sm80_argmin(auto add) {
  add("layer/sm80/argmin", layer::assign | sm80 | aligned<16>, layer::assign_shapes, "sm80+argmin");
}

}  // namespace kernels
