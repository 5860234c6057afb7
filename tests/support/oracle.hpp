/// @file
/// Fills operands and judges results, in the machine's own memory.
#pragma once

#include <support/fill.hpp>
#include <support/spec.hpp>

#include <optional>
#include <vector>

namespace conformance::oracle {

/// A finished call, as the oracle reads it.
struct Evidence {
  Formula formula;
  Product product;
  PerRole<View> operands;  ///< Those that the formula does not use have no data.
  double tolerance;        ///< The error that a sum may have, over the sum of its terms' sizes.
};

/// One element of the output.
struct Sample {
  Place place;
  Value got, want;
  double slack;     ///< How far the two may differ, apart from the rounding to the output's type.
  double in_float;  ///< The real sum, as fused multiply-adds in `float` make it.
};

/// Writes @p values to every element of @p view.
void fill(const View& view, Fill values, std::uint64_t seed);

/// Writes one element.
void store(const View& view, Place place, Value value);

/// Sets every bit of the elements of @p view, and no other.
void erase(const View& view);

/// The first of @p bytes that has a clear bit.
std::optional<Index> first_written(const std::uint8_t* memory, Index bytes);

/// The first element of the output that is not a right answer.
std::optional<Sample> first_wrong(const Evidence& evidence);

/// @p count elements of the output, from number @p first on.
std::vector<Sample> samples(const Evidence& evidence, Index first, Index count);

}  // namespace conformance::oracle
