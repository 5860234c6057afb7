/// @file
/// What `mma.sync` and WMMA have in common: matrices spread over a warp's registers.
#pragma once

#include "numbers.hpp"

#include <emulator/instructions.hpp>

#include <string>
#include <vector>

namespace heddle::emulator {

/// One operand of a Product.
struct Fragment {
  const Format* format;     ///< Its element type.
  std::vector<int> places;  ///< Lane by lane, each element's place in the row-major matrix.

  /// The places of the elements that @p lane holds, in the order of its registers.
  [[nodiscard]] std::span<const int> of(int lane) const {
    return std::span(places).subspan(lane * places.size() / 32, places.size() / 32);
  }
};

struct Product {
  std::string name;  ///< The instruction.
  int since;         ///< The first architecture that has it.
  int m, n, k;       ///< Its shape.
  int count;         ///< How many such products a warp does at once. Their matrices are stacked.
  bool xor_bits;     ///< Whether it counts differing bits.
  Fragment a, b, c;  ///< Its operands.
};

/// A row of a table of the instructions that exist.
struct Form {
  std::string_view pattern;  ///< A regular expression for their names, less a common prefix.
  int since;                 ///< The first architecture that has them.
};

/// The first architecture that has the instruction @p name. Fails if it is none of @p forms.
int first_architecture(const std::string& name, std::string_view prefix,
                       std::span<const Form> forms);

/// The one lasting Product of this name.
const Product& intern(const Product& product);

}  // namespace heddle::emulator
