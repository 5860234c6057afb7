/// @file
/// What a contender computes, as plain data, and the sizes that follow from it.
#pragma once

#include <heddle/benchmark/point.hpp>

#include <optional>
#include <stdexcept>
#include <string>

namespace heddle::detail::bench {

/// One operand of a Signature.
struct Parameter {
  std::string name;            ///< Also seeds its data, so that peers get the same values.
  Type type;                   ///< Of its elements.
  Order order{};               ///< Its layout.
  bool has_rows = true;        ///< False for a scalar and a `per_column` vector.
  bool has_columns = true;     ///< False for a scalar and a `per_row` vector.
  bool element_wise = false;   ///< Whether it is read outside the products.
  bool holds_halves = false;   ///< Whether its values are rounded to f16, whatever its type.
  bool by_table = false;       ///< Whether it is given as a table of pointers.
  bool holds_rows = false;     ///< Whether its values are rows, because it is compared with `row`.
  bool holds_columns = false;  ///< Likewise for `column`.
  Index period = 0;  ///< If it is not 0, only so many columns are stored, and then they repeat.

  /// Whether it is a `matrix`.
  [[nodiscard]] bool is_matrix() const { return has_rows && has_columns; }
};

/// One side of a product.
struct Side {
  std::size_t operand = 0;  ///< Its position among the parameters.
  bool conjugate = false;   ///< Whether it is conjugated.
  bool transposed = false;  ///< Whether its indices are exchanged.
};

/// One product of a Signature.
struct Product {
  Side a;                     ///< The left factor.
  Side b;                     ///< The right factor.
  bool exclusive_or = false;  ///< Whether it counts differing bits.
  Index depth = 0;            ///< The length of its sums, or 0 for the problem's k.
  Index first_column = 0;     ///< Where it starts in a right factor that has more than n columns.

  /// The length of its sums in @p problem.
  [[nodiscard]] HEDDLE_HOST_DEVICE Index k(const Problem& problem) const {
    return depth == 0 ? Index{problem.k} : depth;
  }
};

/// The ways to reduce.
enum class Fold : std::uint8_t { sum, max, min, argmax, argmin, logsumexp };

/// One reduction, over the indices that its output lacks.
struct Reduction {
  Fold fold;     ///< How it reduces.
  Type type;     ///< The type that it works in.
  Formula term;  ///< What it reduces.
};

/// One assignment of a Signature.
struct Output {
  std::size_t operand = 0;  ///< Its position among the parameters.
  Formula expression{};     ///< Its value before rounding. Empty if that is the first product.
  std::vector<Reduction> reductions{};  ///< Those that the expression finds in Point::reduced.
};

/// What a contender computes, and how closely.
struct Signature {
  std::vector<Parameter> parameters;  ///< The operands.
  std::vector<Product> products;      ///< The products.
  std::vector<Output> outputs;        ///< The assignments.
  Type sum = Type::f32;               ///< The accumulator.
  bool tf32 = false;                  ///< Whether factors may be rounded to tf32.
  int partners = 0;                   ///< The distances of all its `partner`s, joined by OR.
  std::optional<Type> stored{};       ///< What products are rounded to between two kernels.
};

/// The operands of @p signature, sized for @p problem and not yet given memory.
inline std::vector<Tensor> tensors_of(const Signature& signature, const Problem& problem) {
  const Index m = problem.m, n = problem.n, batch = problem.batch;
  if (least(least(m, n), least<Index>(problem.k, batch)) < 1) {
    throw std::runtime_error("a benchmark needs sizes of at least 1, not " + shape_of(problem));
  }
  const auto elements = [](Index x, Index y) { return static_cast<double>(x) * y; };
  std::vector<Tensor> tensors;
  tensors.reserve(signature.parameters.size());
  for (const Parameter& each : signature.parameters)
    tensors.push_back({each.type, each.order, 1, 1, each.is_matrix() ? batch : 1});
  const auto cover = [&](Side use, Index rows, Index columns) {  // An operand may have several.
    const Parameter& parameter = signature.parameters[use.operand];
    Tensor& tensor = tensors[use.operand];
    if (use.transposed) std::swap(rows, columns);
    if (parameter.period != 0) columns = least(columns, parameter.period);
    if (parameter.has_rows) tensor.rows = most(tensor.rows, rows);
    if (parameter.has_columns) tensor.columns = most(tensor.columns, columns);
  };
  for (const Product& product : signature.products) {
    const Index k = product.k(problem);
    if ((elements(m, n) + elements(m, k) + elements(k, n)) * batch > 0x1p44) {
      throw std::runtime_error("no GPU has the memory for " + shape_of({m, n, k, batch}));
    }
    cover(product.a, m, k);
    cover(product.b, k, product.first_column + n);
  }
  for (const Output& output : signature.outputs) {
    cover({output.operand}, m, n);
    tensors[output.operand].batch = batch;
  }
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    if (signature.parameters[i].element_wise) cover({i}, m, n);
    tensors[i] = packed(tensors[i]);
  }
  return tensors;
}

/// The fewest bytes that solving @p problem moves: each input once, and each output.
inline Index traffic_of(const Signature& signature, const Problem& problem) {
  const std::vector<Tensor> tensors = tensors_of(signature, problem);
  Index bytes = 0;
  for (const Tensor& tensor : tensors) bytes += tensor.bytes();
  for (const Output& output : signature.outputs) {
    if (signature.parameters[output.operand].element_wise) bytes += tensors[output.operand].bytes();
  }
  return bytes;
}

/// The operations in @p problem: 2mnk for each product, or 8mnk if it is complex.
inline double operations_of(const Signature& signature, const Problem& problem) {
  Index depths = 0;
  for (const Product& product : signature.products) depths += product.k(problem);
  double operations = is_complex(signature.sum) ? 8 : 2;
  for (const Index size : {problem.m, problem.n, Size{depths}, problem.batch}) {
    operations *= static_cast<double>(size);
  }
  return operations;
}

}  // namespace heddle::detail::bench
