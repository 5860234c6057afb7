// One f16 GEMM by Heddle, with the clauses that the macro CLAUSES holds, if any.
#include <heddle/heddle.hpp>

#ifndef CLAUSES
#define CLAUSES
#endif

bool multiply(int m, int n, int k, const __half* pa, const __half* pb, __half* pd) {
  using namespace heddle;
  constexpr auto a = matrix<"a", f16, row_major>;
  constexpr auto b = matrix<"b", f16, col_major>;
  constexpr auto d = matrix<"d", f16, row_major>;
  constexpr auto product = gemm(d = matmul(a, b)) CLAUSES;
  return run(product, {m, n, k}, a(pa), b(pb), d(pd)).ok();
}
