// What other libraries are asked to compute.
#pragma once

#include <heddle/benchmark/contender.hpp>

#include <algorithm>
#include <stdexcept>

namespace heddle::detail::bench {

/// The first product of @p description, bare, as the operands (a, b, output). In place of a first
/// output that is no matrix, it has a row-major one of the left factor's type.
/// Throws if it is of a kind that the peers are not set up for.
inline Signature product_of(const Signature& description) {
  if (description.groups != Grouping::none) throw std::runtime_error("not compared on groups");
  const Product& first = description.products[0];
  Signature product{{}, {{{0}, {1}, false, first.depth}}, {{2}}, description.sum, description.tf32};
  bool plain = !first.exclusive_or;
  for (const Side side : {first.a, first.b, Side{description.outputs[0].operand}}) {
    Parameter parameter = description.parameters[side.operand];
    if (!parameter.is_matrix()) parameter = {"product", product.parameters[0].type};
    parameter.element_wise = parameter.by_table = false;
    if (side.transposed) parameter.order.column_major = !parameter.order.column_major;
    plain = plain && !side.conjugate && parameter.order.group == 1 && !is_packed(parameter.type);
    product.parameters.push_back(parameter);
  }
  if (!plain)
    throw std::runtime_error("not compared on conjugated, packed or interleaved operands");
  return product;
}

/// The position of an operand, for a peer that serves one description. Throws if there is none.
/// @param column_major  is also set for a `per_row` vector
inline std::size_t position_in(const Signature& signature, const std::string& name, Type type,
                               bool column_major = false) {
  const auto found = std::ranges::find_if(signature.parameters, [&](const Parameter& each) {
    return each.name == name && each.type == type && each.order.column_major == column_major;
  });
  if (found == signature.parameters.end())
    throw std::runtime_error("it serves another description, which has `" + name + "`");
  return found - signature.parameters.begin();
}

}  // namespace heddle::detail::bench
