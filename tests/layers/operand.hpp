/// @file
/// An operand of a layer as plain data, from which both the library's and the reference's are made.
#pragma once

#include <support/fill.hpp>
#include <support/spec.hpp>

#include <string_view>

namespace layers {

using conformance::Backend;
using conformance::Dice;
using conformance::Extents;
using conformance::Family;
using conformance::Fill;
using conformance::Index;
using conformance::Place;
using conformance::Role;
using conformance::Scaling;
using conformance::Spec;
using conformance::Type;
using conformance::Value;
using conformance::View;

/// The ends of groups count as operands here. So do a `depth`, `row`, `column` and the function for
/// `map`, without any memory.
// clang-format off
enum class Kind {
  matrix, per_row, per_column, scalar, row_groups, depth_groups, depth, row, column, function
};
// clang-format on

/// One name in a formula.
struct Operand {
  std::string_view name;
  Kind kind = Kind::matrix;
  Role like = Role::bias;  ///< Whose type and layout it takes from a Spec.
  Type type = Type::none;  ///< Its type, if that is fixed.
  bool turned = false;     ///< Whether its lines run the other way than those of `like`.
  Fill fill{};             ///< What it holds, unless a check says otherwise.
  bool setting = false;    ///< Whether it is a scalar that is only read, and so may come by value.
  bool picked = false;     ///< Whether it is a matrix whose rows an index picks.
  /// If not empty, it is a `per_block`: a matrix with an element for each such block of a factor.
  Extents block{};
  char layout = '\0';  ///< Its layout, if that is fixed.

  [[nodiscard]] constexpr bool is_per_block() const { return block.m != 0; }
  [[nodiscard]] constexpr bool has_memory() const { return kind < Kind::depth; }
  [[nodiscard]] constexpr bool is_ends() const { return has_memory() && kind > Kind::scalar; }

  [[nodiscard]] constexpr Type type_in(const Spec& spec) const {
    return type != Type::none ? type : spec.type_of(like);
  }

  /// Its layout, as a letter of Spec::layouts.
  [[nodiscard]] constexpr char layout_in(const Spec& spec) const {
    if (kind != Kind::matrix) return kind == Kind::per_row ? 'c' : 'r';
    if (layout != '\0') return layout;
    const char letter = spec.layout_of(like);
    return turned ? "crCR"[std::string_view("rcRC").find(letter)] : letter;
  }
};

}  // namespace layers
