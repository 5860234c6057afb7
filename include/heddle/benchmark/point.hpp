/// @file
/// What the reference knows about single elements, and what an expression may ask of it.
#pragma once

#include <heddle/benchmark/tensor.hpp>

#include <vector_types.h>

#include <cmath>
#include <functional>
#include <span>
#include <vector>

namespace heddle::detail::bench {

/// Any element, exactly: `x` is the real part and `y` the imaginary.
using Value = double2;

/// The absolute value of @p value.
inline double magnitude(Value value) {
  return value.y == 0 ? std::fabs(value.x) : std::hypot(value.x, value.y);
}

/// An exact value, and how far from it a right result may be.
struct Estimate {
  Value value{0, 0};  ///< The value.
  double slack = 0;   ///< The distance. It is infinite if any result is right.
};

/// The products and the operands at a list of places.
struct Readings {
  std::vector<std::vector<Estimate>> sums;   ///< For each product, its sum at each place.
  std::vector<std::vector<Value>> operands;  ///< Likewise for each operand that is element-wise.
};

/// One of the m x n elements, with all that an expression may depend on there.
struct Point {
  /// Entry f was read at the places of entry 0 with their columns XORed by f, for `partner`.
  std::span<const Readings> readings;
  Index number;                         ///< Its position in their lists.
  Place place;                          ///< Where it is.
  std::span<const Estimate> reduced{};  ///< The output's reductions of its row, column or matrix.
  int flip = 0;                         ///< Its entry of `readings`.

  /// The sum of @p product there.
  [[nodiscard]] Estimate sum(std::size_t product) const {
    return readings[flip].sums[product][number];
  }

  /// The element of the parameter at @p position there.
  [[nodiscard]] Value operand(std::size_t position) const {
    return readings[flip].operands[position][number];
  }

  /// The point whose column is this one's XOR @p distance.
  [[nodiscard]] Point partner(int distance) const {
    const Place beside{place.batch, place.row, place.column ^ distance};
    return {readings, number, beside, reduced, flip ^ distance};
  }
};

/// An expression, as a function of the point.
using Formula = std::function<Estimate(const Point&)>;

}  // namespace heddle::detail::bench
