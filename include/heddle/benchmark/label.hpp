/// @file
/// Names the formats of scaled and narrow factors, for reports.
#pragma once

#include <heddle/benchmark/signature.hpp>

#include <sstream>

namespace heddle::detail::bench {

/// The format of one @p side of a product, as in `(u4 - 8) * bf16[128x1]`.
inline std::string format_of(const Signature& signature, const Side& side) {
  const auto name = [&](std::size_t position) {
    return facts_of(signature.parameters[position].type).name;
  };
  std::ostringstream out;
  if (side.zeros.operand >= 0) {
    out << '(' << name(side.operand) << " - " << name(side.zeros.operand) << ')';
  } else if (side.zero != 0) {
    out << '(' << name(side.operand) << " - " << side.zero << ')';
  } else {
    out << name(side.operand);
  }
  if (side.scaled()) {
    out << " * " << name(side.scales.operand) << '[' << side.scales.rows << 'x'
        << side.scales.columns << ']';
  }
  return out.str();
}

/// The formats of the first product's factors, as in `matmul(bf16, e2m1 * e8m0[32x1])`. It is empty
/// unless one is scaled, is `e2m1`, or is narrow and meets a wider one.
inline std::string label_of(const Signature& signature) {
  if (signature.products.empty()) return "";
  const Product& product = signature.products[0];
  const Type a = signature.element(product.a), b = signature.element(product.b);
  const bool mixed = is_narrow(a) != is_narrow(b) || a == Type::e2m1 || b == Type::e2m1;
  if (!mixed && !product.a.scaled() && !product.b.scaled()) return "";
  return text(
      {"matmul(", format_of(signature, product.a), ", ", format_of(signature, product.b), ")"});
}

}  // namespace heddle::detail::bench
