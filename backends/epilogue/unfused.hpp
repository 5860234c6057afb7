/// @file
/// The element-wise functions under `invariant`.
///
/// A compiler may fuse a multiplication into an addition, which saves a rounding. Which ones it
/// fuses depends on what it can share among neighbouring cells, so the same expression may round
/// differently on a kernel's wide and narrow ways to store.
#pragma once

#include <heddle/backends/epilogue/functions.hpp>

namespace heddle::backends::functions {

/// The function @p F, with the same roundings wherever it is compiled.
///
/// Sums, differences and products are never fused. A quotient, which for complex numbers has
/// products inside, is kept apart as an Isolated function is.
template <class F>
struct Unfused : F {
  /// The value.
  template <class T>
  HEDDLE_DEVICE T operator()(T x, T y) const {
    if constexpr (std::is_integral_v<T>) {
      return F::operator()(x, y);
    } else if constexpr (std::is_same_v<F, Over>) {
      return F::operator()(ptx::opaque(x), ptx::opaque(y));
    } else if constexpr (!std::is_same_v<F, Times>) {
      return plus(x, std::is_same_v<F, Minus> ? -y : y);
    } else if constexpr (Complex<T>) {
      return {plus(ptx::times(x.real(), y.real()), -ptx::times(x.imag(), y.imag())),
              plus(ptx::times(x.real(), y.imag()), ptx::times(x.imag(), y.real()))};
    } else {
      return ptx::times(x, y);
    }
  }

 private:
  template <class T>
  HEDDLE_DEVICE static T plus(T x, T y) {
    if constexpr (Complex<T>) {
      return {ptx::plus(x.real(), y.real()), ptx::plus(x.imag(), y.imag())};
    } else {
      return ptx::plus(x, y);
    }
  }
};

/// The user's function @p F, on arguments of which the compiler knows nothing. It cannot share work
/// on them among cells, so it sees the same code in each.
template <class F>
struct Isolated {
  F function;  ///< The user's object.

  /// Its value.
  template <class... Arguments>
  HEDDLE_DEVICE auto operator()(Arguments... arguments) const {
    return function(ptx::opaque(arguments)...);
  }
};

/// The built-in function @p F, which has products inside, kept apart as an Isolated function is.
template <class F>
struct Apart : F {
  /// The value.
  template <class T>
  HEDDLE_DEVICE T operator()(T x) const {
    return F::operator()(ptx::opaque(x));
  }
};

/// What stands for @p function under `invariant`. Those that are not listed here have no choice of
/// what to fuse.
template <class F>
auto unfused(const F& function) {
  if constexpr (OneOf<F, Plus, Minus, Times, Over>) {
    return Unfused<F>{};
  } else if constexpr (std::is_same_v<F, GeluTanh>) {
    return Apart<F>{};
  } else {
    return function;
  }
}
/// What stands for the user's function, @p custom.
template <class F>
Custom<Isolated<F>> unfused(const Custom<F>& custom) {
  return {{custom.function}};
}

}  // namespace heddle::backends::functions
