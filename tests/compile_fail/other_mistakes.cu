// Mistakes that need a file of their own, or another door than mistakes.cu takes.
#include <heddle/heddle.hpp>

using namespace heddle;

constexpr auto a = matrix<"a", float, row_major>;
constexpr auto b = matrix<"b", float, row_major>;
constexpr auto d = matrix<"d", float, row_major>;
constexpr auto z = matrix<"z", cuda::std::complex<float>, row_major>;
constexpr auto plain = gemm(d = matmul(a, b));

static_assert(supported(plain) && !supported(gemm(z = matmul(a, b))));

#ifdef PROVOKE
Status doors(float* p, std::string& text, std::size_t& bytes) {
  // ComplexUndefined: operand="z"
  text = explain(gemm(z = matmul(a, b)));
  // ArgumentMissing: operand="b"
  text += explain(plain, {1, 1, 1}, a(p), d(p));
  // AlignmentNot16: given=4
  bytes = workspace_bytes(plain | aligned<4>, {1, 1, 1});
  // ArgumentMissing: operand="a"
  bytes += workspace_bytes(plain, {1, 1, 1}, b(p), d(p));
  // NotAProblem: given=int
  bytes += workspace_bytes(plain, 1, 1, 1);
  // TooManyStages: stages=4, limit=2
  return run(plain | sm75 | stages<4>, {.m = 1, .n = 1, .k = 1}, a(p), b(p), d(p));
}
#endif
