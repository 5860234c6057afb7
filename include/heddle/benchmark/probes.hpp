/// @file
/// The GPU's side of a check: double-precision sums and elements, at a sample of places.
#pragma once

#include <heddle/benchmark/factor.hpp>

namespace heddle::detail::bench {

/// The most elements of an output that are compared with the reference.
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

/// A list of places: for each sample of an output, the elements that make it.
///
/// That is one element for a matrix, and the whole row, column or matrix for a reduction.
struct Places {
  Problem problem;                   ///< The sizes.
  bool all_rows;                     ///< Whether a sample spans the rows.
  bool all_columns;                  ///< Whether it spans the columns.
  Grouping groups = Grouping::none;  ///< What the members of the batch differ in.
  Index first = 0;                   ///< How many places are left out at the start.
  Index step = 1;                    ///< Only every so many of the rest are listed.
  int flip = 0;                      ///< What each column is XORed with.

  /// The elements that make one sample.
  [[nodiscard]] HEDDLE_HOST_DEVICE Index length() const {
    return (all_rows ? Index{problem.m} : 1) * (all_columns ? Index{problem.n} : 1);
  }

  /// The rows of the member @p batch. A sample that spans the rows lists the others too.
  [[nodiscard]] Span rows(Index batch) const {
    return groups == Grouping::rows ? groups_of(problem, groups).span(batch) : Span{0, problem.m};
  }

  /// Place number @p i.
  HEDDLE_HOST_DEVICE Place operator[](Index i) const {
    Index sample = (first + i * step) / length(), within = (first + i * step) % length();
    // Of the eight corners, a reduction needs only the first and the last.
    if ((all_rows || all_columns) && sample > 0) sample += 6;
    Place place = sample_place(problem, sample);
    if (all_columns) {
      place.column = within % problem.n;
      within /= problem.n;
    }
    if (all_rows) place.row = within;
    if (!all_rows && groups == Grouping::rows)
      place.batch = groups_of(problem, groups).holder(place.row);
    place.column ^= flip;
    return place;
  }
};

/// Sums a product at each of some places, in several parts.
struct SampleProduct {
  Places places;    ///< Where.
  Product product;  ///< Which.
  Factor a;         ///< The left factor.
  Factor b;         ///< The right factor.
  Index parts;      ///< Threads for each place.
  Value* sums;      ///< Receives the parts, place by place.

  /// Sums part number @p i.
  HEDDLE_HOST_DEVICE void operator()(Index i) const {
    const Place place = places[i / parts];
    Value sum{0, 0};
    const Span terms = places.groups == Grouping::depth
                           ? groups_of(places.problem, places.groups).span(place.batch)
                           : Span{0, product.k(places.problem)};
    for (Index k = terms.begin + i % parts; k < terms.end; k += parts) {
      const Value x = a[{place.batch, place.row, k}];
      const Value y = b[{place.batch, k, product.first_column + place.column}];
      sum.x += product.exclusive_or ? std::fabs(x.x - y.x) : x.x * y.x - x.y * y.y;
      sum.y += x.x * y.y + x.y * y.x;
    }
    sums[i] = sum;
  }
};

/// Reads one operand at each of some places.
struct SampleOperand {
  Places places;   ///< Where.
  Tensor operand;  ///< What to read.
  Value* values;   ///< Receives the elements.

  /// Reads place number @p i.
  HEDDLE_HOST_DEVICE void operator()(Index i) const { values[i] = read(operand, places[i]); }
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
