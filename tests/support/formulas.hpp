/// @file
/// What each Formula means, in double precision.
#pragma once

#include <support/spec.hpp>

namespace conformance {

/// Formula::banded keeps the elements that are at most this far below the diagonal.
inline constexpr int band_width = 5;

/// The bound on the error of `gelu`, `silu`, `sigmoid` and `tanh` at x is this times (1 + |x|).
inline constexpr double curve_error = 1e-5;

/// An exact result, and how far a right answer may be from it before its last rounding.
struct Expected {
  Value value;
  double slack = 0;
};

/// @p scalar times @p rest, which is exactly zero if @p scalar is.
__host__ __device__ inline Value chain(Value scalar, Value rest) {
  return scalar.re == 0 && scalar.im == 0 ? Value{} : scalar * rest;
}

/// Evaluates @p formula for the element at (@p row, @p column), whose sum is @p product.
__host__ __device__ inline Expected evaluate(Formula formula, Value product,
                                             const PerRole<Value>& in, Index row, Index column) {
  const double ab = product.re, c = in[Role::c].re, gate = in[Role::gate].re;
  const double scale = in[Role::scale].re, bias = in[Role::bias].re;
  const auto sigmoid = [](double x) { return 1 / (1 + exp(-x)); };
  const auto clamp = [](double x, double low, double high) {
    return x < low ? low : (x > high ? high : x);
  };
  switch (formula) {
    case Formula::linear:
      return {chain(in[Role::alpha], product) + chain(in[Role::beta], in[Role::c])};
    case Formula::bias_relu:
      return {{clamp(ab + bias, 0, INFINITY)}};
    case Formula::gated: {
      const double x = ab * scale + bias;
      return {{x * sigmoid(x) * gate + c}, curve_error * (1 + fabs(x)) * fabs(gate)};
    }
    case Formula::curves: {
      const double x = ab / 8, gelu = x / 2 * (1 + erf(x / sqrt(2.0)));
      return {{gelu * scale + sigmoid(x) * bias + tanh(x) * c},
              curve_error * (1 + fabs(x)) * (fabs(scale) + fabs(bias) + fabs(c))};
    }
    case Formula::arithmetic:
      return {{(ab - c) / 4 * ab + 0.5 - 3 * ab}};
    case Formula::clamped:
      return {{clamp(chain(in[Role::alpha], product).re + bias, -7, 100)}};
    case Formula::indexed:
      return {{ab + double(3 * row - column)}};
    case Formula::banded:
      return {{row - column > band_width ? -1 : ab}};
    case Formula::banded_twice: {
      const Value h{row - column > band_width ? -1 : ab};
      return {chain(in[Role::alpha], h) + h};
    }
    case Formula::chains:
      return {chain(in[Role::alpha], in[Role::scale] * (product + in[Role::gate])) +
              chain(in[Role::beta], in[Role::c] * in[Role::bias]) + in[Role::bias]};
    case Formula::tenth:
      return {{static_cast<float>(ab + double(row)) * 0.1F}};
    default:
      return {product};
  }
}

}  // namespace conformance
