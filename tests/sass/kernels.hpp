/// @file
/// Compiles a description's kernels under a label, which can be found in their symbols.
#pragma once

#include <heddle/heddle.hpp>

#include <cuda/std/complex>

namespace sass {

using namespace heddle;

/// Changes nothing but the names of the kernels that apply it.
template <class Name>
struct Label {
  template <class T>
  __host__ __device__ T operator()(T x) const {
    return x;
  }
};

/// `d = alpha * a * b + beta * c` for factors of @p T, labelled @p Name.
template <class Name, class T, class LayoutA = row_major, class LayoutB = col_major>
struct Gemm {
  using Sum = detail::Common<T>;
  static constexpr auto a = matrix<"a", T, LayoutA>;
  static constexpr auto b = matrix<"b", T, LayoutB>;
  static constexpr auto c = matrix<"c", Sum, row_major>;
  static constexpr auto d = matrix<"d", Sum, row_major>;
  static constexpr auto alpha = scalar<"alpha", Sum>;
  static constexpr auto beta = scalar<"beta", Sum>;

  static constexpr auto description() {
    if constexpr (std::is_same_v<T, b1>) {
      return gemm(d = map(Label<Name>{}, alpha * xor_popcount(a, b) + beta * c));
    } else {
      return gemm(d = map(Label<Name>{}, alpha * matmul(a, b) + beta * c));
    }
  }

  /// Compiles every kernel that it has under the clauses @p schedule.
  static bool all(auto schedule) {
    return run(description() | schedule, {}, a(nullptr), b(nullptr), c(nullptr), d(nullptr),
               alpha(1), beta(1))
        .ok();
  }

  /// Compiles only its largest default kernel on @p backend, which needs the most registers.
  template <class Backend>
  static bool largest(Backend backend, auto schedule) {
    using P = lowered_t<decltype(description() | schedule), Backend>;
    return all(backend | schedule | tile<P::tile_m, P::tile_n, P::tile_k> | aligned<16> |
               split_k<1>);
  }
};

/// `d = a * (b * s)`, labelled @p Name. An @p A of 8 bits has scales too.
template <class Name, class A, class B>
struct ScaledGemm {
  static constexpr auto a = matrix<"a", A, row_major>;
  static constexpr auto b = matrix<"b", B, col_major>;
  static constexpr auto d = matrix<"d", bf16, row_major>;

  /// Compiles every kernel that it has under the clauses @p schedule.
  static bool all(auto schedule) {
    const auto call = [schedule](auto product, auto... scales) {
      return run(gemm(d = map(Label<Name>{}, product)) | schedule, {}, a(nullptr), b(nullptr),
                 d(nullptr), scales(nullptr)...)
          .ok();
    };
    if constexpr (sizeof(A) == 1) {
      constexpr auto sa = per_block<"sa", float, 1, 128, col_major>;
      constexpr auto sb = per_block<"sb", float, 128, 128, col_major>;
      return call(matmul(a * sa, b * sb), sa, sb);
    } else {
      constexpr auto s = per_block<"s", A, 128, 1, col_major>;
      return call(matmul(a, (b - 8) * s), s);
    }
  }
};

}  // namespace sass
