/// @file
/// What the element-wise words and the reductions mean, in `double`, with bounds on the error that
/// the library's arithmetic may have. Whatever `float` can do exactly must be exact.
#pragma once

#include <layers/term.hpp>

#include <span>

namespace layers::reference {

/// A true value, and how far a right answer may be from it.
struct Estimate {
  Value value;
  double slack = 0;    ///< If infinite, the language promises nothing, as for `silu` of -infinity.
  bool whole = false;  ///< Whether it comes from integers alone, and so is exact at any size.

  /// Whether storing a right answer as an element of @p type can give @p stored.
  [[nodiscard]] bool allows(Type type, Value stored) const;
};

/// The errors of the type in which an expression is evaluated.
struct Accuracy {
  double rounding;  ///< Of one operation, relative to its result.
  double curves;    ///< Of a transcendental function.
  double largest;   ///< The largest finite number.
};

inline constexpr Accuracy in_float{0x1p-23, 1e-5, 0x1.fffffep127};
inline constexpr Accuracy in_double{0x1p-50, 1e-12, 0x1.fffffffffffffp1023};

/// The element-wise word of @p node, on as many of @p arguments as it takes.
Estimate apply(const Node& node, const std::array<Estimate, 3>& arguments, Accuracy accuracy);

/// The reduction @p word of @p terms.
Estimate reduce(Word word, std::span<const Estimate> terms, Accuracy accuracy);

}  // namespace layers::reference
