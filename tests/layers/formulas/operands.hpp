/// @file
/// The operands that formulas choose from.
///
/// A formula is a struct with a `name`, a list of `operands`, and a function that makes its
/// `assignments` from a tuple of them. That function is written once, and called with the library's
/// operands and with the reference's. Those that are not bound come last in the list.
#pragma once

#include <heddle/heddle.hpp>
#include <layers/term.hpp>
#include <support/describe.hpp>

namespace layers::reference {

/// `cast` for the reference, which knows @p T by its place in Type.
template <class T, Type Candidate = Type::f16>
Term cast(Given x) {
  if constexpr (std::is_same_v<T, conformance::ElementOf<Candidate>>) {
    return {Word::cast, {x}, static_cast<int>(Candidate)};
  } else {
    return cast<T, static_cast<Type>(static_cast<int>(Candidate) + 1)>(x);
  }
}

/// `map` for the reference. The function is always conformance::Band.
inline Term map(Given /*function*/, Given x, Given row, Given column) {
  return where(row - column > conformance::band_width, -1, x);
}

}  // namespace layers::reference

namespace layers::formulas {

using namespace heddle;  // NOLINT(google-build-namespaces): formulas read as a user's would.
using conformance::constant;
using conformance::integers;

/// @p operand with a type of its own.
constexpr Operand as(Type type, Operand operand) {
  operand.type = type;
  return operand;
}

/// @p operand with its lines the other way.
constexpr Operand turned(Operand operand) {
  operand.turned = true;
  return operand;
}

/// @p operand with other values than integers from -2 to 2.
constexpr Operand holding(Fill values, Operand operand) {
  operand.fill = values;
  return operand;
}

/// @p matrix, for use as `matrix[index]`.
constexpr Operand picked(Operand matrix) {
  matrix.picked = true;
  return matrix;
}

/// A matrix with the type and the layout of the Spec's left factor.
constexpr Operand left(std::string_view name) { return {name, Kind::matrix, Role::a}; }
/// The same for its right factor.
constexpr Operand right(std::string_view name) { return {name, Kind::matrix, Role::b}; }
/// The same for its output.
constexpr Operand result(std::string_view name) { return {name, Kind::matrix, Role::d}; }

/// Vectors and scalars have the Spec's `side` type, which by default is that of the sums.
constexpr Operand rows(std::string_view name) { return {name, Kind::per_row}; }
constexpr Operand columns(std::string_view name) { return {name, Kind::per_column}; }
/// A scalar output. Its old value is not 0, so that a call which should add to it cannot ignore it.
constexpr Operand single(std::string_view name) {
  return holding(integers(1, 3), {name, Kind::scalar});
}
/// A scalar input.
constexpr Operand setting(std::string_view name, double value) {
  return {.name = name, .kind = Kind::scalar, .fill = constant(value, 1), .setting = true};
}

inline constexpr Operand x = left("x"), u = left("u");
inline constexpr Operand w = right("w"), v = right("v");
inline constexpr Operand y = result("y"), saved = result("saved");
inline constexpr Operand c{"c", Kind::matrix, Role::c};
inline constexpr Operand shift = rows("shift"), bias = columns("bias");
inline constexpr Operand token = as(Type::s32, rows("token")), slot = as(Type::s32, rows("slot"));
inline constexpr Operand alpha = setting("alpha", 2), beta = setting("beta", -3);
inline constexpr Operand rank{"rank", Kind::depth}, reach{"reach", Kind::depth};
inline constexpr Operand i{"row", Kind::row}, j{"column", Kind::column};

}  // namespace layers::formulas
