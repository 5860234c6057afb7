// What every other library is asked to compute.
#pragma once

#include <heddle/benchmark/contender.hpp>

#include <stdexcept>

namespace heddle::detail::bench {

/// The bare product of @p description's factors, as the operands (a, b, output).
/// Throws if it is of a kind that the peers are not set up for.
inline Signature product_of(const Signature& description) {
  Signature product{{}, 2, {0}, {1}, description.sum, description.tf32, false, {}};
  bool plain = !description.a.conjugate && !description.b.conjugate && !description.exclusive_or;
  for (const std::size_t i : {description.a.operand, description.b.operand, description.output}) {
    Parameter parameter = description.parameters[i];
    parameter.element_wise = parameter.by_table = false;
    plain = plain && parameter.order.group == 1 && !is_packed(parameter.type);
    product.parameters.push_back(parameter);
  }
  if (!plain)
    throw std::runtime_error("not compared on conjugated, packed or interleaved operands");
  return product;
}

}  // namespace heddle::detail::bench
