// BLAS on `host`, in a program that nvcc has no part in.

#include <heddle/blas.hpp>

int main() {
  using heddle::blas::Op;
  constexpr auto op_n = heddle::blas::fixed<Op::n>;
  const float a = 2, b = 3, one = 1;
  float c = 4;
  const heddle::Status status = heddle::blas::gemm(heddle::blas::Handle{} | heddle::host, op_n,
                                                   op_n, 1, 1, 1, &one, &a, 1, &b, 1, &one, &c, 1);
  return status.ok() && c == 10 ? 0 : 1;
}
