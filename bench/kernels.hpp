// The descriptions that heddle_bench measures, with their usual shapes and peers.
//
// Each function is a group, which CMake finds by its first line and compiles on its own. A kernel's
// name is its family, its types, then r or c for the layouts of a, b and the output.
#pragma once

#include <heddle/benchmark/options.hpp>
#include <heddle/heddle.hpp>

#include <cuda/std/complex>

namespace kernels {

using namespace heddle;
using R = row_major;
using C = col_major;

/// How a kernel is called.
enum class Calling : std::uint8_t {
  usual,          ///< With the workspace that it asks for.
  no_workspace,   ///< Without one.
  pointer_array,  ///< With one, and with a table of pointers for each matrix.
  by_heads  ///< With one, as a batch of heads of 128 columns that share the element-wise matrices.
};

/// d = a b
template <class A, class B, class D, class LayoutA = R, class LayoutB = C, class LayoutD = R>
constexpr auto product =
    gemm(matrix<"d", D, LayoutD> = matmul(matrix<"a", A, LayoutA>, matrix<"b", B, LayoutB>));

/// The same, with one element type throughout.
template <class T, class LayoutA = R, class LayoutB = C, class LayoutD = R>
constexpr auto plain = product<T, T, T, LayoutA, LayoutB, LayoutD>;

/// The drawn sets of problems that are not large layers, as bits.
enum Sets : std::uint8_t { thin = 1, batches = 2, general = 4, bare = 8 };

/// Adds @p g on some of those @p sets. `bare` is the general one without a workspace.
void drawn_sets(auto add, const std::string& name, auto g, int sets) {
  if ((sets & thin) != 0) add("thin/" + name, g, "thin", "cublaslt-or-gemv");
  if ((sets & batches) != 0) {
    add("batch/" + name, g, "small-batches", "cublaslt");
    add("pointers/" + name, g, "small-batches,2048x2048x2048x4", "cublas-batched", {},
        Calling::pointer_array);
  }
  if ((sets & general) != 0) add("general/" + name, g, "general", "cublaslt");
  if ((sets & bare) != 0) {
    add("general/" + name + "/no-workspace", g, "general", "cublaslt-no-workspace", {},
        Calling::no_workspace);
  }
}

// Descriptions with no scheduling clause.

void auto_bf16(auto add) {
  add("auto/bf16/rcr", plain<bf16>,
      "forward,square,prefill,decode,deep-and-shallow,attention,unaligned", "cublaslt");
  drawn_sets(add, "bf16/rcr", plain<bf16>, thin | batches | general | bare);
  add("auto/bf16/rcr/no-workspace", plain<bf16>, "forward", "cublaslt-no-workspace", {},
      Calling::no_workspace);
  add("host-time/bf16/rcr", plain<bf16>, "512,16x4096x4096", "cublaslt", {.host_time = true});
}

void auto_bf16_rcc(auto add) {
  add("auto/bf16/rcc", plain<bf16, R, C, C>, "4096,8192", "cublaslt,auto/bf16/rcr");
}

void auto_bf16_rrr_ccc(auto add) {
  add("backward/bf16/rrr", plain<bf16, R, R, R>, "dx", "cublaslt");
  add("auto/bf16/rrr", plain<bf16, R, R, R>, "4096,8192", "cublaslt,auto/bf16/rcr");
  add("auto/bf16/ccc", plain<bf16, C, C, C>, "4096,8192,deepbench", "cublaslt,auto/bf16/rcr");
}

void auto_bf16_crr(auto add) {
  add("backward/bf16/crr", plain<bf16, C, R, R>, "dw", "cublaslt");
  drawn_sets(add, "bf16/crr", plain<bf16, C, R, R>, thin | general | bare);
  add("auto/bf16/crr", plain<bf16, C, R, R>, "4096,8192", "cublaslt,auto/bf16/rcr");
}

void auto_bf16_crc(auto add) {
  add("auto/bf16/crc", plain<bf16, C, R, C>, "4096,8192", "cublaslt,auto/bf16/rcr");
}

void auto_bf16_ccr_rrc(auto add) {
  add("auto/bf16/ccr", plain<bf16, C, C, R>, "4096,8192", "cublaslt,auto/bf16/rcr");
  add("auto/bf16/rrc", plain<bf16, R, R, C>, "4096,8192", "cublaslt,auto/bf16/rcr");
}

void add_f32(auto add) {
  constexpr auto ab = matmul(matrix<"a", bf16, C>, matrix<"b", bf16, R>);
  add("backward/bf16/crr/add-f32", gemm(matrix<"d", float, R> += ab), "dw", "cublaslt-add");
}

void invariant_bf16(auto add) {
  add("auto/bf16/rcr/invariant", plain<bf16> | invariant, "forward", "cublaslt");
}

void auto_e4m3(auto add) {
  add("auto/e4m3/rcr", product<e4m3, e4m3, bf16>, "forward,4096", "cublaslt");
}

void auto_s8(auto add) {
  add("auto/s8/rcr", product<int8_t, int8_t, int32_t>, "forward,4096", "cublaslt");
}

void auto_tf32(auto add) {
  add("auto/tf32/rcr", plain<float> | tf32, "4096", "cublaslt");
  drawn_sets(add, "tf32/rcr", plain<float> | tf32, batches | general | bare);
}

void auto_tf32_crr(auto add) {
  drawn_sets(add, "tf32/crr", plain<float, C, R, R> | tf32, general | bare);
}

void auto_f32(auto add) { drawn_sets(add, "f32/rcr", plain<float>, thin | batches | general); }

void auto_f32_crr(auto add) { drawn_sets(add, "f32/crr", plain<float, C, R, R>, thin | general); }

void auto_f64(auto add) {
  add("auto/f64/rcr", plain<double>, "4096", "cublaslt");
  drawn_sets(add, "f64/rcr", plain<double>, thin | batches | general);
}

void auto_f64_crr(auto add) { drawn_sets(add, "f64/crr", plain<double, C, R, R>, thin | general); }

void auto_c64(auto add) {
  using c64 = cuda::std::complex<double>;
  add("auto/c64/rcr", plain<c64>, "4096", "cublaslt");
  drawn_sets(add, "c64/rcr", plain<c64>, general);
  drawn_sets(add, "c64/crr", plain<c64, C, R, R>, general);
}

void fused(auto add) {
  constexpr auto xw = matmul(matrix<"x", bf16, R>, matrix<"w", bf16, C>);
  constexpr auto layer = silu(xw * per_row<"row_scale", float> + per_column<"bias", float>);
  constexpr auto gated = layer * matrix<"gate", bf16, R> + matrix<"residual", bf16, R>;
  add("fused/bf16/rcr", gemm(matrix<"y", bf16, R> = gated), "8192x8192x1024", "unfused");
}

void bias_gelu(auto add) {
  constexpr auto xw = matmul(matrix<"x", bf16, R>, matrix<"w", bf16, C>);
  add("fused/bf16/rcr/bias-gelu", gemm(matrix<"y", bf16, R> = gelu(xw + per_column<"bias", bf16>)),
      "8192x3072x768", "cublaslt-gelu");
}

// Quantised layers, against Heddle's own bf16. python_quantised.py has the other libraries.

void quantised(auto add, const std::string& name, auto product) {
  add("quantised/" + name, gemm(matrix<"y", bf16, R> = product), "serving", "auto/bf16/rcr");
}

void quantised_u4(auto add) {
  constexpr auto w = (matrix<"q", u4, C> - 8) * per_block<"s", bf16, 128, 1, C>;
  quantised(add, "bf16xu4", matmul(matrix<"x", bf16, R>, w));
}

void quantised_sm80(auto add) {
  constexpr auto w = (matrix<"q", u4, C> - 8) * per_block<"s", f16, 128, 1, C>;
  add("quantised/sm80/f16xu4", gemm(matrix<"y", f16, R> = matmul(matrix<"x", f16, R>, w)) | sm80,
      "serving", "sm80/f16/rcr");
}

void quantised_u8(auto add) {
  constexpr auto w = (matrix<"q", uint8_t, C> - 128) * per_block<"s", bf16, 128, 1, C>;
  quantised(add, "bf16xu8", matmul(matrix<"x", bf16, R>, w));
}

void quantised_e4m3(auto add) {
  constexpr auto x = matrix<"x", e4m3, R> * per_block<"sx", float, 1, 128, C>;
  constexpr auto w = matrix<"w", e4m3, C> * per_block<"sw", float, 128, 128, C>;
  quantised(add, "e4m3", matmul(x, w));
}

// Float accuracy from tensor cores. A biased sum shows only on positive data.

void corrected(auto add, const std::string& name, auto g, const char* shapes) {
  add(name, g, shapes, "sgemm");
  add(name + "/positive", g, shapes, "sgemm", {.data = Data::positive});
}

void split_f16_f32xf16(auto add) {
  corrected(add, "split_f16/f32xf16/ccc", product<float, f16, float, C, C, C> | split_f16,
            "4096,projection");
}

void split_f16_f32xf32(auto add) {
  corrected(add, "split_f16/f32xf32/ccc", plain<float, C, C, C> | split_f16, "4096");
}

void split_tf32_f32xf16(auto add) {
  corrected(add, "split_tf32/f32xf16/ccc", product<float, f16, float, C, C, C> | split_tf32,
            "4096");
}

void split_tf32_f32xf32(auto add) {
  corrected(add, "split_tf32/f32xf32/ccc", plain<float, C, C, C> | split_tf32, "4096");
}

// The older backends, against CUTLASS's kernels of the same kind, which need alignment too.

template <class LayoutA, class LayoutB, class LayoutD>
constexpr auto ampere = plain<f16, LayoutA, LayoutB, LayoutD> | sm80 | aligned<16>;

void sm80_f16(auto add) {
  add("sm80/f16/rcr", ampere<R, C, R>, "forward,4096,8192", "cutlass-sm80");
}

void sm80_bf16(auto add) {
  add("sm80/bf16/rcr", plain<bf16> | sm80 | aligned<16>, "4096", "sm80/f16/rcr");
}

void sm80_bias_relu(auto add) {
  constexpr auto ab = matmul(matrix<"a", f16, R>, matrix<"b", f16, C>);
  constexpr auto linear = gemm(matrix<"d", f16, R> = relu(ab + per_column<"bias", float>));
  add("sm80/f16/rcr/bias-relu", linear | sm80 | aligned<16>, "4096,8192", "sm80/f16/rcr");
}

void sm80_f16_rrr_ccc_rcc(auto add) {
  add("sm80/f16/rrr", ampere<R, R, R>, "4096,8192", "cutlass-sm80,sm80/f16/rcr");
  add("sm80/f16/ccc", ampere<C, C, C>, "4096,8192", "sm80/f16/rcr");
  add("sm80/f16/rcc", ampere<R, C, C>, "4096,8192", "sm80/f16/rcr");
}

void sm80_f16_crr_crc_ccr_rrc(auto add) {
  add("sm80/f16/crr", ampere<C, R, R>, "4096,8192", "cutlass-sm80,sm80/f16/rcr");
  add("sm80/f16/crc", ampere<C, R, C>, "4096,8192", "sm80/f16/rcr");
  add("sm80/f16/ccr", ampere<C, C, R>, "4096,8192", "cutlass-sm80,sm80/f16/rcr");
  add("sm80/f16/rrc", ampere<R, R, C>, "4096,8192", "sm80/f16/rcr");
}

void sm80_types(auto add) {
  add("sm80/s8/rcr", product<int8_t, int8_t, int32_t> | sm80 | aligned<16>, "4096", "cutlass-sm80");
  add("sm80/tf32/rcr", plain<float> | tf32 | sm80 | aligned<16>, "4096", "cutlass-sm80");
  add("sm80/f64/rcr", plain<double> | sm80 | aligned<16>, "4096", "cutlass-sm80");
}

void sm75_f16(auto add) {
  add("sm75/f16/rcr", plain<f16> | sm75 | aligned<16>, "forward,4096", "cutlass-sm75");
}

// Later GPUs only emulate Volta's other instruction, m8n8k4.
void sm70_wmma(auto add) {
  add("sm70/wmma/f16/rcr", plain<f16> | sm70 | wmma | aligned<16>, "forward,4096", "cutlass-wmma");
}

void simt_floats(auto add) {
  add("simt/f32/rcr", plain<float> | simt | aligned<16>, "4096", "cublaslt");
  add("simt/c32/rcr", plain<cuda::std::complex<float>> | simt | aligned<16>, "4096", "cublaslt");
}

}  // namespace kernels
