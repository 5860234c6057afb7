/// @file
/// Float accuracy on tensor cores.
#pragma once

#include <heddle/backends/tile/split.hpp>
#include <heddle/core/spelling.hpp>

namespace heddle::backends {

/// Splits float fragments in registers, and multiplies the parts. Models Mma.
///
/// Tensor cores cut their sums short where ordinary additions round them, and over a long k that
/// bias would outweigh what the low parts bring. So each step's high product starts from zero and
/// joins the total by float additions. The low products are too small for their bias to matter.
/// @tparam Inner  the Mma that it wraps, on f16 or tf32, whose readers give the product's elements
/// @tparam P      the Product
/// @ingroup tile
template <class Inner, class P>
struct CorrectedMma : Inner {
  /// For `explain`.
  static constexpr Spelling instruction =
      Inner::instruction + ", " + split_products<P> + " on split floats";
  /// Multiply-adds of an SM in a clock. Splitting and adding take a share of the issue slots.
  static constexpr int rate = Inner::rate * 2 / (3 * split_products<P>);
  static constexpr int sum_registers = 2 * Inner::sum_registers;  ///< The size of an accumulator.

  /// A step's sums.
  struct Accumulator {
    typename Inner::Accumulator high;  ///< Of the high parts' products.
    typename Inner::Accumulator low;   ///< Of the products with one low part, still scaled.
  };

  /// Adds @p a * @p b to @p sums.
  template <class FragmentA, class FragmentB>
  HEDDLE_DEVICE static void multiply(Accumulator& sums, const FragmentA& a, const FragmentB& b) {
    // Each fragment is split once: the compiler shares the work among the steps that use it.
    const auto left = backends::split<typename Inner::Factor>(a);
    const auto right = backends::split<typename Inner::Factor>(b);
    typename Inner::Accumulator step{};
    Inner::multiply(step, left.high, right.high);
    if constexpr (std::is_same_v<typename P::A, float>)
      Inner::multiply(sums.low, left.low, right.high);
    if constexpr (std::is_same_v<typename P::B, float>)
      Inner::multiply(sums.low, left.high, right.low);
    add_scaled(sums.high, step, 1.0F);
  }

  /// Writes @p sums as rows that are @p stride bytes apart.
  HEDDLE_DEVICE static void store(Accumulator sums, char* to, int stride) {
    add_scaled(sums.high, sums.low, 1.0F / Split<typename Inner::Factor, 1>::scale);
    Inner::store(sums.high, to, stride);
  }

 private:
  template <int Values, int Parts>
  HEDDLE_DEVICE static void add_scaled(Array<Array<float, Values>, Parts>& total,
                                       const Array<Array<float, Values>, Parts>& more,
                                       float scale) {
    HEDDLE_UNROLL
    for (int i = 0; i < Parts * Values; ++i)
      total[i / Values][i % Values] += more[i / Values][i % Values] * scale;
  }
};

}  // namespace heddle::backends
