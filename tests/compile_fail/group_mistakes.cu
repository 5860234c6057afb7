// Mistakes with groups and indexed rows. provoke.hpp says how they are tested.
#include "provoke.hpp"

using namespace heddle;

constexpr auto x = matrix<"x", f16, row_major>;
constexpr auto w = matrix<"w", f16, col_major>;
constexpr auto v = matrix<"v", f16, col_major>;
constexpr auto y = matrix<"y", float, row_major>;
constexpr auto saved = matrix<"saved", float, row_major>;
constexpr auto old = matrix<"old", float, row_major>;
constexpr auto loss = per_row<"loss", float>;
constexpr auto token = per_row<"token", std::int32_t>;
constexpr auto ends = row_groups<"ends">;
constexpr auto spans = depth_groups<"spans">;
constexpr auto xw = matmul(x, w);

void groups() {
  // GroupsDiffer: first="ends", second="others"
  BAD_DESCRIPTION(gemm(y = matmul(x, w, ends) + matmul(x, v, row_groups<"others">)));
  // GroupsDiffer: first="ends", second="spans"
  BAD_DESCRIPTION(gemm(y = matmul(x, w, ends), saved = matmul(x, v, spans)));
  // GroupsDiffer: first=void, second="spans"
  BAD_DESCRIPTION(gemm(y = xw + matmul(x, v, spans)));
  // GroupsCutPieces: operand="a", element=s4
  BAD_DESCRIPTION(gemm(y = matmul(matrix<"a", s4, row_major>, matrix<"b", s4, col_major>, spans)));
  // GroupsCutPieces: operand="a", element=f16
  BAD_DESCRIPTION(gemm(y = matmul(matrix<"a", f16, col_interleaved<32>>, w, ends)));
  // PackedOutputAcross: output="codes"
  BAD_DESCRIPTION(gemm(matrix<"codes", s4, col_major> = matmul(x, w, ends)));
  // NameShared: name="x"
  BAD_DESCRIPTION(gemm(y = matmul(x, w, row_groups<"x">)));
}

void indices() {
  // NotAnIndex: given="loss"
  BAD_DESCRIPTION(gemm(y = matmul(x[loss], w)));
  // NotAnIndex: given=int
  BAD_DESCRIPTION(gemm(y[3] = xw));
  // NotAnIndex: given="token"
  BAD_DESCRIPTION(gemm(y[token] = xw, token = argmax(xw)));
  // GatherMisplaced: operand="w"
  BAD_DESCRIPTION(gemm(y = matmul(x, w[token])));
  // GatherMisplaced: operand="v"
  BAD_DESCRIPTION(gemm(y = matmul(v[token], w)));
  // GatherMisplaced: operand="x"
  BAD_DESCRIPTION(gemm(y = matmul(transpose(x[token]), w)));
  // GatherMisplaced: operand="saved"
  BAD_DESCRIPTION(gemm(y = xw + saved[token]));
  // GatherMisplaced: operand="y"
  BAD_DESCRIPTION(gemm(y[token] += xw));
  // GatherMisplaced: operand="old"
  BAD_DESCRIPTION(gemm(old[token] = xw, y = old));
  // GatherMisplaced: operand="loss"
  BAD_DESCRIPTION(gemm(loss[token] = sum(xw)));
}

void calls(const f16* halves, float* out, const std::int64_t* offsets) {
  constexpr auto experts = gemm(y = matmul(x, w, ends));
  // ArgumentMissing: operand="ends"
  BAD_CALL(experts, Problem{8, 8, 8, 2}, x(halves), w(halves), y(out));
  // ArgumentMistyped: operand="ends"
  BAD_CALL(experts, Problem{8, 8, 8, 2}, x(halves), w(halves), ends(offsets), y(out));
}
