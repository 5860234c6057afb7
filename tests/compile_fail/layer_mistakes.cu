// Mistakes with several outputs, two products and reductions. provoke.hpp says how they are tested.
#include "provoke.hpp"

#include <cuda/std/complex>

using namespace heddle;

using c32 = cuda::std::complex<float>;

constexpr auto x = matrix<"x", f16, row_major>;
constexpr auto w = matrix<"w", f16, col_major>;
constexpr auto u = matrix<"u", f16, row_major>;
constexpr auto v = matrix<"v", f16, col_major>;
constexpr auto y = matrix<"y", float, row_major>;
constexpr auto saved = matrix<"saved", float, row_major>;
constexpr auto z = matrix<"z", c32, row_major>;
constexpr auto loss = per_row<"loss", float>;
constexpr auto target = per_row<"target", std::int32_t>;
constexpr auto bias = per_column<"bias", float>;
constexpr auto total = scalar<"total", float>;
constexpr auto rank = depth<"rank">;
constexpr auto xw = matmul(x, w);
constexpr auto lora = gemm(y = xw + matmul(u, v, rank));

void outputs() {
  // NotAnAssignment: given=Matmul<
  BAD_DESCRIPTION(gemm(y = xw, xw));
  // TooManyAssignments: given=9, limit=8
  BAD_DESCRIPTION(gemm(y = xw, saved = xw, z = xw, loss = sum(xw), target = argmax(xw),
                       bias = sum(xw), total = sum(xw), u = xw, v = xw));
  // OutputRepeated: output="y"
  BAD_DESCRIPTION(gemm(y = xw, saved = xw, y += xw));
  // OutputIsAFactor: output="v"
  BAD_DESCRIPTION(gemm(y = xw + matmul(u, transpose(v)), v = xw));
  // NoProduct: output="y"
  BAD_DESCRIPTION(gemm(y = saved, loss = sum(saved)));
  // ClauseMisplaced: clause=<Backend>
  BAD_DESCRIPTION(gemm(y = xw, saved = xw | sm80));
  // PackedOutputAcross: output="codes"
  BAD_DESCRIPTION(gemm(y = xw, matrix<"codes", s4, col_major> = xw));
  // PackedOutputAcross: output="labels"
  BAD_DESCRIPTION(gemm(per_row<"labels", u4> = argmax(xw)));
  // PackedOutputAcross: output="turned"
  BAD_DESCRIPTION(gemm(matrix<"turned", u4, col_major> = partner(xw)));
  // ComplexToReal: output="loss", element=float
  BAD_DESCRIPTION(gemm(z += xw, loss = sum(xw * z)));
}

void products() {
  // SeveralProducts: products=3
  BAD_DESCRIPTION(gemm(y = xw + matmul(x, v), saved = matmul(u, v)));
  // ProductsDiffer: a=f16, b=f16, second_a=f16, second_b=bf16
  BAD_DESCRIPTION(gemm(y = xw + matmul(u, matrix<"up", bf16, col_major>)));
  // ProductsDiffer: a=c32, b=c32, second_a=c32
  BAD_DESCRIPTION(gemm(matrix<"d", c32, row_major> = matmul(z, z) + matmul(conj(z), z)));
  // NotADepth: given=int
  BAD_DESCRIPTION(gemm(y = xw + matmul(u, v, 16)));
  // NameShared: name="x"
  BAD_DESCRIPTION(gemm(y = xw + matmul(u, v, depth<"x">)));
  // NotANumber: given=Depth<
  BAD_DESCRIPTION(gemm(y = xw / rank));
  // FactorNotAMatrix: factor=Call<Transpose, Operand<per_row, "loss"
  BAD_DESCRIPTION(gemm(y = xw + matmul(transpose(loss), v)));
  // TransposeNotAFactor: given="saved"
  BAD_DESCRIPTION(gemm(y = xw + transpose(saved)));
  // TransposeNotAFactor: given=Matmul<
  BAD_DESCRIPTION(gemm(y = transpose(xw)));
  // PackedNotAlongK: operand="q", layout=col_major
  BAD_DESCRIPTION(
      gemm(y = matmul(matrix<"p", s4, row_major>, transpose(matrix<"q", s4, col_major>))));
  // TooManySums: tile=Dims<128, 128, 32>, warps=Dims<2, 1, 1>, needs_registers=512, limit=256
  BAD_DESCRIPTION(gemm(y = xw * matmul(x, v)) | sm80 | tile<128, 128, 32> | warps<2, 1>);
}

void reductions() {
  // OutputNotAMatrix: output="bias"
  BAD_DESCRIPTION(gemm(bias = xw));
  // OutputNotAMatrix: output="total"
  BAD_DESCRIPTION(gemm(y = xw, total += 1));
  // ReductionInAMatrix: output="y"
  BAD_DESCRIPTION(gemm(y = xw - max(xw)));
  // ReductionsNest: outer=Sum
  BAD_DESCRIPTION(gemm(loss = sum(exp(xw - max(xw)))));
  // NotReduced: output="loss"
  BAD_DESCRIPTION(gemm(loss = logsumexp(xw) - xw));
  // NotReduced: output="target"
  BAD_DESCRIPTION(gemm(target = argmax(xw) + bias));
  // NotReduced: output="total"
  BAD_DESCRIPTION(gemm(total = sum(xw) * row));
  // NotReduced: output="bias"
  BAD_DESCRIPTION(gemm(bias = partner(sum(xw))));
  // IndexOfBothAxes: output="total"
  BAD_DESCRIPTION(gemm(total = 1 + argmin(xw)));
  // ReductionNotInvariant: output="loss"
  BAD_DESCRIPTION(gemm(y = xw, loss = sum(xw)) | invariant);
  // FunctionNeedsReal: function=Max
  BAD_DESCRIPTION(gemm(per_row<"peak", c32> = max(xw + z)));
}

void words() {
  // RemainderNeedsIntegers: x=Matmul<
  BAD_DESCRIPTION(gemm(y = xw % 2));
  // RemainderNeedsIntegers: y=Literal<double>
  BAD_DESCRIPTION(gemm(y = xw + column % 2.0));
  // RemainderNeedsIntegers: x=Over
  BAD_DESCRIPTION(gemm(y = xw + column / 2 % target));
  // CastToUnknown: given=long
  BAD_DESCRIPTION(gemm(y = cast<long>(xw)));
  // CastToUnknown: given=b1
  BAD_DESCRIPTION(gemm(y = cast<b1>(xw)));
  // FunctionNeedsReal: function=Less
  BAD_DESCRIPTION(gemm(z = where(z < 0, xw, 0)));
  // PartnerDistance: given=3
  BAD_DESCRIPTION(gemm(y = partner<3>(xw)));
  // PartnerDistance: given=0
  BAD_DESCRIPTION(gemm(y = partner<0>(xw)));
  // PartnerDistance: given=-1
  BAD_DESCRIPTION(gemm(y = partner<-1>(xw)));
  // PartnerDistance: given=128
  BAD_DESCRIPTION(gemm(y = partner<128>(xw)));
  // PartnerOfAnOutput: output="saved"
  BAD_DESCRIPTION(gemm(y = xw + partner(2 * saved), saved = xw));
  // WarpsSplitPartners: tile=Dims<64, 64, 32>, warps=Dims<2, 2, 1>, must_be_multiple_of=64
  BAD_DESCRIPTION(gemm(y = partner<32>(xw)) | sm80 | tile<64, 64, 32> | warps<2, 2>);
  // TileSplitsPartners: tile=Dims<128, 96, 64>, must_be_multiple_of=64
  BAD_DESCRIPTION(gemm(y = partner<32>(xw)) | wgmma | tile<128, 96, 64>);
}

void calls(const Problem& size, const f16* in, float* out) {
  const float* fixed = out;
  // ArgumentMissing: operand="rank"
  BAD_CALL(lora, size, x(in), w(in), u(in), v(in), y(out));
  // ArgumentRepeated: argument="rank"
  BAD_CALL(lora, size, x(in), w(in), u(in), v(in), y(out), rank(8), rank(8));
  // ArgumentForeign: operand="rank"
  BAD_CALL(gemm(y = xw), size, x(in), w(in), y(out), rank(8));
  // ArgumentMistyped: operand="rank"
  BAD_CALL(lora, size, x(in), w(in), u(in), v(in), y(out), rank(8.0));
  // OutputIsConst: output="total"
  BAD_CALL(gemm(total = sum(xw)), size, x(in), w(in), total(0.0F));
  // OutputIsConst: output="loss"
  BAD_CALL(gemm(y = xw, loss = sum(xw)), size, x(in), w(in), y(out), loss(fixed));
}
