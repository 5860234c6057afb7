/// @file
/// The GPU's side of a check: double-precision sums and elements, at a sample of places.
#pragma once

#include <heddle/benchmark/values.hpp>

namespace heddle::detail::bench {

/// How many elements of the output are compared with the reference.
inline constexpr Index sample_count = 4096;

/// The place in @p problem's output of sample number @p i.
///
/// The first eight are the corners of the first and last matrices. Of the others one in 16 lies in
/// the last row and one in 16 in the last column, since edges are where kernels go wrong.
HEDDLE_HOST_DEVICE Place sample_place(const Problem& problem, Index i) {
  const auto pick = [i](int axis, Index extent) {
    if (i < 8) return ((i >> axis) & 1) * (extent - 1);
    if (axis < 2 && i % 16 == axis) return extent - 1;
    return static_cast<Index>(random_bits(axis, i) >> 1) % extent;
  };
  return {pick(2, problem.batch), pick(0, problem.m), pick(1, problem.n)};
}

/// Sums the product at each sample, in several parts.
struct SampleProduct {
  static constexpr Index parts = 32;  ///< Threads for each sample.

  Problem problem;    ///< The sizes.
  Tensor a;           ///< The left factor.
  Tensor b;           ///< The right factor.
  bool conjugate_a;   ///< Whether it is conjugated.
  bool conjugate_b;   ///< Likewise.
  bool exclusive_or;  ///< Whether differing bits are counted.
  Value* sums;        ///< Receives the parts, sample by sample.

  /// Sums part number @p i.
  HEDDLE_HOST_DEVICE void operator()(Index i) const {
    const Place place = sample_place(problem, i / parts);
    Value sum{0, 0};
    for (Index k = i % parts; k < problem.k; k += parts) {
      Value x = read(a, {place.batch, place.row, k});
      Value y = read(b, {place.batch, k, place.column});
      if (conjugate_a) x.y = -x.y;
      if (conjugate_b) y.y = -y.y;
      sum.x += exclusive_or ? std::fabs(x.x - y.x) : x.x * y.x - x.y * y.y;
      sum.y += x.x * y.y + x.y * y.x;
    }
    sums[i] = sum;
  }
};

/// Reads one operand at each sample.
struct SampleOperand {
  Problem problem;  ///< The sizes.
  Tensor operand;   ///< What to read.
  Value* values;    ///< Receives the elements.

  /// Reads sample number @p i.
  HEDDLE_HOST_DEVICE void operator()(Index i) const {
    values[i] = read(operand, sample_place(problem, i));
  }
};

/// Looks through a whole output for an element that still holds the poison.
struct FindNan {
  Tensor output;  ///< Where to look.
  Value* found;   ///< Is made NaN if there is one.

  /// Looks at element number @p i, counted in the order of memory.
  HEDDLE_HOST_DEVICE void operator()(Index i) const {
    const bool down = output.order.column_major;
    const Index length = down ? output.rows : output.columns;
    const Index lines = down ? output.columns : output.rows;
    const Index minor = i % length, major = i / length % lines;
    const Value x = read(output, {i / length / lines, down ? minor : major, down ? major : minor});
    if (x.x != x.x || x.y != x.y) found->x = x.x + x.y;  // NOLINT(misc-redundant-expression)
  }
};

}  // namespace heddle::detail::bench
