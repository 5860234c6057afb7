/// @file
/// The values of a factor, which its elements, scales and zeros make together.
#pragma once

#include <heddle/benchmark/signature.hpp>
#include <heddle/benchmark/values.hpp>

namespace heddle::detail::bench {

/// One side of a product, with its operands.
class Factor {
 public:
  /// Finds those of @p side among some @p operands.
  /// @param wide  what scaled values are rounded to
  Factor(const Side& side, std::span<const Tensor> operands, Type wide)
      : side_(side), wide_(wide), elements_(picked(operands, side.operand, side.picker)) {
    if (side.scales.operand >= 0) scales_ = operands[side.scales.operand];
    if (side.zeros.operand >= 0) zeros_ = operands[side.zeros.operand];
  }

  /// Its value at @p place, as the product sees it.
  HEDDLE_HOST_DEVICE Value operator[](Place place) const {
    const Value x = read(elements_, turned(place, side_.transposed));
    if (!side_.scaled()) return {x.x, side_.conjugate ? -x.y : x.y};
    const float zero = side_.zeros.operand < 0 ? side_.zero : of_block(zeros_, side_.zeros, place);
    const float value = (static_cast<float>(x.x) - zero) * of_block(scales_, side_.scales, place);
    if (wide_ == Type::f16) return {__half2float(__float2half_rn(value)), 0};
    if (wide_ == Type::bf16) return {__bfloat162float(__float2bfloat16_rn(value)), 0};
    return {value, 0};
  }

 private:
  HEDDLE_HOST_DEVICE static Place turned(Place place, bool transposed) {
    return transposed ? Place{place.batch, place.column, place.row} : place;
  }

  // What `tensor` has for the one of the `blocks` that holds `place`.
  HEDDLE_HOST_DEVICE static float of_block(const Tensor& tensor, Blocks blocks, Place place) {
    const Place block{place.batch, place.row / blocks.rows, place.column / blocks.columns};
    return static_cast<float>(read(tensor, turned(block, blocks.transposed)).x);
  }

  Side side_;
  Type wide_;
  Tensor elements_;
  Tensor scales_{};
  Tensor zeros_{};
};

}  // namespace heddle::detail::bench
