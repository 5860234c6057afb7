/// @file
/// Division by a number that the host knows.
#pragma once

#include <heddle/core/utility.hpp>

#include <bit>

namespace heddle::backends {

/// A divisor, with the reciprocal that turns a division of 32 bits into a product and a shift.
///
/// A GPU has no instruction that divides integers, and takes over a hundred clocks to do without.
/// @ingroup schedule
struct Divisor {
  Index value;  ///< The divisor.
  /// 31, and the bits that it takes to count to the divisor. With so many places, the reciprocal
  /// is exact for all dividends below 2^31.
  int shift = 31 + static_cast<int>(std::bit_width(bounded() - 1));
  /// 2^`shift` over the divisor, rounded up.
  std::uint32_t reciprocal =
      static_cast<std::uint32_t>(((std::uint64_t{1} << shift) - 1) / bounded() + 1);

  /// The quotient of @p dividend, which is not negative.
  template <class Int>
  [[nodiscard]] HEDDLE_HOST_DEVICE Int into(Int dividend) const {
    if constexpr (sizeof(Int) == 4) {
      return static_cast<Int>(std::uint64_t{static_cast<std::uint32_t>(dividend)} * reciprocal >>
                              shift);
    } else {
      return dividend < value ? 0
                              : static_cast<Int>(static_cast<std::uint64_t>(dividend) /
                                                 static_cast<std::uint64_t>(value));
    }
  }

  /// @p first if @p which is set, and otherwise @p second. Taking both by value spares a branch.
  [[nodiscard]] HEDDLE_HOST_DEVICE static Divisor pick(bool which, Divisor first, Divisor second) {
    return {which ? first.value : second.value, which ? first.shift : second.shift,
            which ? first.reciprocal : second.reciprocal};
  }

  /// The divisor, from 1 to 2^31. Any larger one gives the same quotients of 32 bits.
  [[nodiscard]] constexpr std::uint64_t bounded() const {
    return static_cast<std::uint64_t>(least(most(value, 1), Index{1} << 31));
  }
};

}  // namespace heddle::backends
