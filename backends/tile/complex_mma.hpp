/// @file
/// Complex products on real tensor cores.
#pragma once

#include <heddle/core/convert.hpp>
#include <heddle/core/spelling.hpp>

namespace heddle::backends {

/// Makes each complex step of four real ones. Models Mma.
///
/// Three would do, but would lose the smaller of a sum's two parts in the larger.
/// @tparam Real  the Mma that it wraps, whose readers give complex elements
/// @tparam P     the Product
/// @ingroup tile
template <class Real, class P>
struct ComplexMma : Real {
  using Sum = typename P::Sum;  ///< The sums' type.
  static constexpr Spelling instruction =
      Real::instruction + ", four for each complex one";  ///< For `explain`.
  static constexpr int rate = Real::rate / 4;             ///< Multiply-adds of an SM in a clock.
  static constexpr int sum_registers = 2 * Real::sum_registers;  ///< The size of an accumulator.

  /// The two parts of a step's sums.
  struct Accumulator {
    typename Real::Accumulator real;       ///< The real parts.
    typename Real::Accumulator imaginary;  ///< The imaginary parts.
  };

  /// Adds @p a * @p b to @p sums.
  template <int N>
  HEDDLE_DEVICE static void multiply(Accumulator& sums, const Array<Sum, N>& a,
                                     const Array<Sum, N>& b) {
    Array<typename Real::Sum, N> a_real, a_imaginary, a_negated, b_real, b_imaginary;
    HEDDLE_UNROLL
    for (int i = 0; i < N; ++i) {
      a_real[i] = a[i].real();
      b_real[i] = b[i].real();
      a_imaginary[i] = detail::conjugate_if<P::Left::conjugate>(a[i]).imag();
      b_imaginary[i] = detail::conjugate_if<P::Right::conjugate>(b[i]).imag();
      a_negated[i] = -a_imaginary[i];
    }
    Real::multiply(sums.real, a_real, b_real);
    Real::multiply(sums.imaginary, a_real, b_imaginary);
    Real::multiply(sums.real, a_negated, b_imaginary);
    Real::multiply(sums.imaginary, a_imaginary, b_real);
  }

  /// Writes @p sums as rows that are @p stride bytes apart.
  HEDDLE_DEVICE static void store(const Accumulator& sums, char* to, int stride) {
    constexpr int parts = Real::Accumulator::size;
    constexpr int values = 8 / parts;
    Array<Array<Sum, values>, parts> joined;
    HEDDLE_UNROLL
    for (int i = 0; i < parts * values; ++i) {
      joined[i / values][i % values] = {sums.real[i / values][i % values],
                                        sums.imaginary[i / values][i % values]};
    }
    Real::store(joined, to, stride);
  }
};

}  // namespace heddle::backends
