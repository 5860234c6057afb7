/// @file
/// Turns the factors of any formula into the narrow and scaled ones that a Spec asks for.
#pragma once

#include <layers/formulas/operands.hpp>

#include <span>

namespace layers::formulas {

/// Integers, or halves, that reach across @p type as far as long sums of them stay exact.
constexpr Fill across(Type type) {
  if (type == Type::e2m1) return conformance::reals(-6, 6);
  if (!is_integer(type)) return integers(-15, 15);
  return integers(double(least_of(type)), double(greatest_of(type)));
}

/// The scales of the factor @p matrix if @p which is 0, and its zeros if it is 1.
constexpr Operand blocks_of(const Operand& matrix, const Spec& spec, int which) {
  constexpr std::string_view names[][2] = {{"sx", "zx"}, {"su", "zu"}, {"sw", "zw"}, {"sv", "zv"}};
  const Scaling scaling = spec.scaling_of(matrix.like);
  const std::string_view layouts = scaling.layouts;
  return {.name = names[std::string_view("xuwv").find(matrix.name)][which],
          .like = matrix.like,
          .type = which == 0 ? scaling.type : scaling.zeros,
          .fill = which == 0 || scaling.zeros == Type::e8m0 ? integers(1, 5) : matrix.fill,
          .block = {scaling.rows, scaling.columns},
          .layout = which == 0 ? layouts.front() : layouts.back()};
}

/// Some operands, with room for the scales and zeros of any formula.
struct OperandList {
  std::array<Operand, 32> items{};
  std::size_t size = 0;

  /// The place of the one that has the name of @p operand.
  [[nodiscard]] constexpr std::size_t place_of(const Operand& operand) const {
    std::size_t place = 0;
    while (items[place].name != operand.name) ++place;
    return place;
  }

  template <std::size_t Count>
  [[nodiscard]] constexpr std::array<Operand, Count> first() const {
    std::array<Operand, Count> result;
    for (std::size_t place = 0; place < Count; ++place) result[place] = items[place];
    return result;
  }
};

/// A formula's @p operands, with the scales and zeros of @p spec after the last that is bound.
constexpr OperandList with_blocks(std::span<const Operand> operands, const Spec& spec) {
  OperandList all;
  for (Operand operand : operands) {
    const Type type = operand.type_in(spec);
    const bool widened = spec.types.wide() != Type::none && bits(type) <= 8;
    if (operand.like <= Role::b && (widened || bits(type) == 4)) operand.fill = across(type);
    if (operand.kind <= Kind::depth) all.items[all.size++] = operand;
  }
  const std::size_t bound = all.size;
  for (std::size_t place = 0; place < bound; ++place) {
    const Scaling scaling = spec.scaling_of(all.items[place].like);
    if (scaling) all.items[all.size++] = blocks_of(all.items[place], spec, 0);
    if (scaling.zeros != Type::none) all.items[all.size++] = blocks_of(all.items[place], spec, 1);
  }
  for (const Operand& operand : operands.subspan(bound)) all.items[all.size++] = operand;
  return all;
}

/// A factor whose matrix is yet to be gathered.
template <class Matrix, class Scale>
struct Gatherable {
  Matrix matrix;
  Scale scale;  ///< Makes the factor of the gathered matrix.

  auto operator[](const auto& index) const { return scale(matrix[index]); }
};

/// The formula @p F, in which each factor `w` stands for `(w - zw) * sw`, or as much of that as
/// @p S has. Under `transpose`, all of it is transposed.
template <class F, const Spec& S>
class Quantised {
  static constexpr OperandList list = with_blocks(F::operands, S);

  /// Factor number @p I of @p F, made of @p matrix and of its blocks among @p all operands.
  template <std::size_t I>
  static auto scaled(const auto& matrix, const auto& all) {
    constexpr Scaling scaling = S.scaling_of(F::operands[I].like);
    const auto& scale = std::get<list.place_of(blocks_of(F::operands[I], S, 0))>(all);
    if constexpr (scaling.zeros != Type::none) {
      return (matrix - std::get<list.place_of(blocks_of(F::operands[I], S, 1))>(all)) * scale;
    } else if constexpr (!scaling.literal) {
      return matrix * scale;
    } else if constexpr (*scaling.literal == int(*scaling.literal)) {
      return (matrix - int(*scaling.literal)) * scale;
    } else {
      return (matrix - *scaling.literal) * scale;
    }
  }

  /// What @p F is given as its operand number @p I.
  template <std::size_t I>
  static auto given(const auto& all) {
    const auto& operand = std::get<list.place_of(F::operands[I])>(all);
    if constexpr (!S.scaling_of(F::operands[I].like)) {
      return operand;
    } else if constexpr (F::operands[I].picked) {
      const auto scale = [&all](const auto& gathered) { return scaled<I>(gathered, all); };
      return Gatherable<std::decay_t<decltype(operand)>, decltype(scale)>{operand, scale};
    } else {
      return scaled<I>(operand, all);
    }
  }

  template <std::size_t... Is>
  static auto assign(const auto& all, std::index_sequence<Is...> /*operands*/) {
    return F::assignments(std::tuple{given<Is>(all)...});
  }

 public:
  static constexpr const char* name = F::name;
  static constexpr std::array operands = list.first<list.size>();
  static auto assignments(const auto& all) {
    return assign(all, std::make_index_sequence<F::operands.size()>{});
  }
};

}  // namespace layers::formulas
