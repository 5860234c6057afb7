/// @file
/// The sizes of one call.
#pragma once

#include <heddle/core/utility.hpp>

namespace heddle {

/// One size of a Problem: 64 bits, made from any integer type without a narrowing error.
/// @ingroup running
class Size {
 public:
  /// Zero.
  constexpr Size() = default;

  /// The size @p value. An unsigned value past 2^63 becomes negative, which `run` refuses.
  template <class T>
    requires std::is_integral_v<T>
  HEDDLE_HOST_DEVICE constexpr Size(T value)  // NOLINT(google-explicit-constructor)
      : value_(static_cast<std::int64_t>(value)) {}

  /// The size as a number.
  // NOLINTNEXTLINE(google-explicit-constructor)
  HEDDLE_HOST_DEVICE constexpr operator std::int64_t() const { return value_; }

 private:
  std::int64_t value_ = 0;
};

/// The sizes of a GEMM: `batch` products of an m x k matrix with a k x n matrix.
/// @ingroup running
struct Problem {
  Size m{};        ///< Rows of the output.
  Size n{};        ///< Columns of the output.
  Size k{};        ///< Length of each sum.
  Size batch = 1;  ///< Number of independent products.
};

}  // namespace heddle
