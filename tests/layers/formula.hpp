/// @file
/// A layer's formula as data, and what can be told from it without any values.
#pragma once

#include <layers/term.hpp>

namespace layers {

/// A side of a product, taken apart.
struct Factor {
  explicit Factor(const reference::Node& side);

  int operand = 0;  ///< Its place in the formula.
  bool transposed = false, conjugate = false;
};

/// The operands and the assignments of a layer. Operands are known by their place in the list.
struct Formula {
  const char* name = nullptr;
  std::vector<Operand> operands;
  std::vector<reference::Assignment> assignments;

  /// The place of the operand called @p wanted, or -1.
  [[nodiscard]] int find(std::string_view wanted) const;
  [[nodiscard]] bool has(std::string_view wanted) const { return find(wanted) >= 0; }

  /// The places where @p word stands.
  [[nodiscard]] std::vector<const reference::Node*> all(reference::Word word) const;

  [[nodiscard]] bool writes(int operand) const;
  [[nodiscard]] bool reduces() const;

  /// Whether @p operand stands inside a @p word.
  [[nodiscard]] bool is_under(reference::Word word, int operand) const;

  /// Whether @p operand is read when the operands @p zeros are scalars that hold 0.
  [[nodiscard]] bool reads(int operand, const std::vector<int>& zeros = {}) const;

  /// What n must be a multiple of.
  [[nodiscard]] Index columns_step() const;

  /// Whether one matrix is both factors of a product, so that m must be n.
  [[nodiscard]] bool is_square() const;
};

/// Whether @p node is a chain of `*` with one of the operands @p zeros as a factor.
bool is_dead_chain(const reference::Node& node, const std::vector<int>& zeros);

}  // namespace layers
