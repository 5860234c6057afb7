// Mistakes with narrow and scaled factors. provoke.hpp says how they are tested.
#include "provoke.hpp"

#include <cuda/std/complex>

using namespace heddle;

constexpr auto x = matrix<"x", f16, row_major>;
constexpr auto q = matrix<"q", u4, col_major>;
constexpr auto r = matrix<"r", u4, col_major>;
constexpr auto y = matrix<"y", float, row_major>;
constexpr auto s = per_block<"s", f16, 128, 1, col_major>;
constexpr auto t = per_block<"t", f16, 128, 1, col_major>;
constexpr auto z = per_block<"z", u4, 128, 1, col_major>;
constexpr auto bias = per_column<"bias", float>;
using c32 = cuda::std::complex<float>;

void factors() {
  // FactorNotAMatrix: factor=
  BAD_DESCRIPTION(gemm(y = matmul(x, q - 8)));
  // FactorNotAMatrix: factor=
  BAD_DESCRIPTION(gemm(y = matmul(x, q * bias)));
  // FactorNotAMatrix: factor=
  BAD_DESCRIPTION(gemm(y = matmul(x, q * s * t)));
  // FactorNotAMatrix: factor=
  BAD_DESCRIPTION(gemm(y = matmul(x, (q + 8) * s)));
  // FactorNotAMatrix: factor=
  BAD_DESCRIPTION(gemm(y = matmul(x, q * s - z)));
  // FactorNotAMatrix: "s"
  BAD_DESCRIPTION(gemm(y = matmul(x, s)));
  // BlocksOutsideAFactor: operand="s"
  BAD_DESCRIPTION(gemm(y = matmul(x, q) * s));
  // BlocksOutsideAFactor: operand="t"
  BAD_DESCRIPTION(gemm(t = matmul(x, q)));
  // NameShared: name="s"
  BAD_DESCRIPTION(gemm(y = matmul(x * per_block<"s", f16, 1, 128, col_major>, q * s)));
}

void blocks() {
  // BlockShape: operand="b", along_k=16, across=1
  BAD_DESCRIPTION(gemm(y = matmul(x, q * per_block<"b", f16, 16, 1, col_major>)));
  // BlockShape: operand="b", along_k=192, across=1
  BAD_DESCRIPTION(gemm(y = matmul(x, q * per_block<"b", f16, 192, 1, col_major>)));
  // BlockShape: operand="b", along_k=128, across=64
  BAD_DESCRIPTION(gemm(y = matmul(x, q * per_block<"b", f16, 128, 64, col_major>)));
  // BlockShape: operand="b", along_k=0, across=0
  BAD_DESCRIPTION(gemm(y = matmul(x, q * per_block<"b", f16, 0, 0, col_major>)));
  // BlockShape: operand="s", along_k=1, across=128
  BAD_DESCRIPTION(gemm(y = matmul(x * s, q)));
  // ScaleType: operand="b", element=double
  BAD_DESCRIPTION(gemm(y = matmul(x, q * per_block<"b", double, 128, 1, col_major>)));
  // ScaleType: operand="z", element=u4
  BAD_DESCRIPTION(gemm(y = matmul(x, q * z)));
  // ZeroUnlikeScale: zero="b", scale="s"
  BAD_DESCRIPTION(gemm(y = matmul(x, (q - per_block<"b", u4, 64, 1, col_major>)*s)));
  // ZeroUnlikeScale: zero="c", scale="s"
  BAD_DESCRIPTION(gemm(y = matmul(x, (q - per_block<"c", c32, 128, 1, col_major>)*s)));
  // ZeroUnlikeScale: zero="bias", scale="s"
  BAD_DESCRIPTION(gemm(y = matmul(x, (q - bias) * s)));
  // ZeroUnlikeScale: zero="z", scale="s"
  BAD_DESCRIPTION(gemm(y = matmul(x, (q - transpose(z)) * s)));
}

void types() {
  // ScaledTypes: a=double, b=u4
  BAD_DESCRIPTION(gemm(y = matmul(matrix<"a", double, row_major>, q * s)));
  // ScaledTypes: a=f16, b=int
  BAD_DESCRIPTION(gemm(y = matmul(x, matrix<"b", std::int32_t, col_major> * s)));
  // ScaledTypes: a=f16, b=b1
  BAD_DESCRIPTION(gemm(y = matmul(x, matrix<"b", b1, col_major> * s)));
  // ScaledTypes: a=c32, b=e2m1
  BAD_DESCRIPTION(gemm(y = matmul(matrix<"a", c32, row_major>, matrix<"b", e2m1, col_major>)));
  // ScaledTypes: accumulator=f16
  BAD_DESCRIPTION(gemm(y = matmul(x, q * s)) | accumulate<f16>);
  // TypeMisplaced: operand="b", element=e8m0
  BAD_DESCRIPTION(gemm(y = matmul(x, matrix<"b", e8m0, col_major>)));
  // TypeMisplaced: operand="codes", element=e2m1
  BAD_DESCRIPTION(gemm(matrix<"codes", e2m1, row_major> = matmul(x, q)));
  // TypeMisplaced: operand="powers", element=e8m0
  BAD_DESCRIPTION(gemm(y = matmul(x, q) * per_row<"powers", e8m0>));
  // CastToUnknown: given=e2m1
  BAD_DESCRIPTION(gemm(y = cast<e2m1>(matmul(x, q))));
}

void with_other_words() {
  // ScalesDiffer: factor="q", second_factor="r"
  BAD_DESCRIPTION(gemm(y = matmul(x, q * s) * matmul(x, r)));
  // ScalesDiffer: factor="r", second_factor="q"
  BAD_DESCRIPTION(gemm(y = matmul(x, (r - z) * s) * matmul(x, (q - 8) * t)));
  // ScalesDiffer: factor="q", second_factor="q"
  BAD_DESCRIPTION(
      gemm(y = matmul(x, q * s) * matmul(x, q * per_block<"b", f16, 64, 1, col_major>)));
  // GroupsCutBlocks: groups="spans"
  BAD_DESCRIPTION(gemm(y = matmul(x, q * s, depth_groups<"spans">)));
}

void on_hopper() {
  // WgmmaCannotDecode: a=f16, b=u4
  BAD_DESCRIPTION(gemm(y = matmul(x, q * s)) | sm90 | wgmma | split_k<2>);
  // WgmmaNarrowDepth: tile=
  BAD_DESCRIPTION(gemm(y = matmul(transpose(q * s), transpose(x))) | sm90 | wgmma |
                  tile<64, 64, 192>);
}

void calls(const f16* halves, const std::uint8_t* bytes, float* out) {
  constexpr auto layer = gemm(y = matmul(x, (q - z) * s));
  // ArgumentMissing: operand="z"
  BAD_CALL(layer, Problem{8, 8, 8}, x(halves), q(bytes), s(halves), y(out));
  // ArgumentMistyped: operand="s"
  BAD_CALL(layer, Problem{8, 8, 8}, x(halves), q(bytes), z(bytes), s(bytes), y(out));
}
