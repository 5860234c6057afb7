/// @file
/// A layer's formula as data, and what can be told from it without any values.
#pragma once

#include <layers/term.hpp>

namespace layers {

/// A side of a product, taken apart.
struct Factor {
  explicit Factor(const reference::Node& side);

  /// Whether @p other is its matrix, its scale or its zero.
  [[nodiscard]] bool has(int other) const {
    return other == operand || other == scale || other == zero;
  }

  int operand = 0;            ///< Its matrix's place in the formula.
  int index = -1;             ///< That of the operand that gathers its rows, if there is one.
  int scale = -1, zero = -1;  ///< Those of its `per_block`s, which are transposed with the matrix.
  double literal = 0;         ///< Its zero, if that is no operand.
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

  /// The place of the ends of its groups, which are always called `ends`, or -1.
  [[nodiscard]] int ends() const { return find("ends"); }
  /// Whether its groups are of the kind @p groups.
  [[nodiscard]] bool has(Kind groups) const {
    return ends() >= 0 && operands[ends()].kind == groups;
  }
  /// Whether @p operand is one array, of which each group has a stretch.
  [[nodiscard]] bool is_shared_out(int operand) const;

  /// Whether @p operand is the index of an output.
  [[nodiscard]] bool scatters(int operand) const;
  /// Whether it is the index of an output or of a factor.
  [[nodiscard]] bool is_index(int operand) const;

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
