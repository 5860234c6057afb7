// The inputs that `shgemm` and `hsgemm` are tried on, on `host` and on a GPU.
#pragma once

#include <heddle/shgemm.hpp>

#include "../blas/harness.hpp"

namespace front_door_test {

namespace sh = heddle::shgemm;

/// Float's accuracy. Floats that were only rounded to f16 or tf32 are far outside it.
inline constexpr double float_tolerance = 0x1p-20;

/// Checks `shgemm` if `A` is float, and `hsgemm` if it is f16. `op_c` may be left out.
template <class A>
void expect_split_right(auto handle, auto mode, auto op_a, auto op_b, auto... op_c) {
  constexpr bool float_first = std::is_same_v<A, float>;
  using B = std::conditional_t<float_first, heddle::f16, float>;
  const auto op_of = [](sh::operation_t op = sh::op_n) { return op == sh::op_n ? Op::n : Op::t; };

  for (Case test : {
           Case{.m = 136, .n = 40, .k = 72, .padding = 8, .beta = 0},  // aligned
           Case{.m = 34, .n = 18, .k = 45, .padding = 3},              // odd ldc, beta != 0
           Case{.m = 12, .n = 8, .k = 8192, .padding = 0},             // not square, long k
           Case{.m = 5, .n = 9, .k = 4099, .padding = 0},
           Case{.m = 7, .n = 3, .k = 0},
       }) {
    test.op_a = op_of(op_a);
    test.op_b = op_of(op_b);
    test.op_c = op_of(op_c...);
    const auto alpha = rounded<float>(test.alpha), beta = rounded<float>(test.beta);
    expect_right<A, B, float>(test, float_tolerance, [&](auto& a, auto& b, auto& c) {
      const auto with_arguments = [&](auto function) {
        return function(handle, op_a, op_b, test.m, test.n, test.k, &alpha, a.data(), a.ld,
                        b.data(), b.ld, &beta, c.data(), c.ld, mode, op_c...);
      };
      if constexpr (float_first) {
        return with_arguments([](auto... all) { return sh::shgemm(all...); });
      } else {
        return with_arguments([](auto... all) { return sh::hsgemm(all...); });
      }
    });
  }
}

}  // namespace front_door_test
