// Runs a layer as a batch of attention heads, which share the left factor and any tables.
#pragma once

#include <heddle/benchmark/contender.hpp>

namespace heddle::detail::bench {

inline constexpr Index head_columns = 128;

/// The batch of heads that makes up @p problem. Throws if there is none.
inline Problem heads_of(const Problem& problem) {
  if (problem.n % head_columns != 0 || problem.batch != 1)
    throw std::runtime_error("it needs a batch of 1, and n a multiple of 128");
  return {problem.m, head_columns, problem.k, problem.n / head_columns};
}

/// Makes a @p contender for a batch of heads into one for the whole layer. Its element-wise
/// matrices become tables of one head's width.
inline Contender side_by_side(Contender contender) {
  for (Parameter& each : contender.signature.parameters) {
    if (each.element_wise && each.is_matrix()) each.period = head_columns;
  }
  const auto on_heads = [left = contender.signature.products[0].a.operand](const auto& function) {
    return [=](Call call) {
      std::vector<Tensor> heads(call.operands.begin(), call.operands.end());
      for (Tensor& tensor : heads) tensor.batch_stride = tensor.offset({0, 0, head_columns});
      heads[left].batch_stride = 0;
      call.operands = heads;
      return function(call);
    };
  };
  for (Variant& variant : contender.variants) variant.launch = on_heads(variant.launch);
  if (contender.plan) contender.plan = on_heads(contender.plan);
  return contender;
}

}  // namespace heddle::detail::bench
