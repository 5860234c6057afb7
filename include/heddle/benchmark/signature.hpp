/// @file
/// What a contender computes, as plain data, and the sizes that follow from it.
#pragma once

#include <heddle/benchmark/point.hpp>
#include <heddle/benchmark/routing.hpp>

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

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
  bool picks_rows = false;  ///< Whether it is an index. Then it is a permutation of the m rows.
  bool holds_ends = false;  ///< Whether it is the ends of the groups.

  /// Whether it is a `matrix`.
  [[nodiscard]] bool is_matrix() const { return has_rows && has_columns; }
};

/// The scales or the zeros of a factor: one for each block, as the product sees the factor.
struct Blocks {
  int operand = -1;         ///< Their position among the parameters, or -1 if there are none.
  bool transposed = false;  ///< Whether their indices are exchanged.
  int rows = 1;             ///< The rows of a block.
  int columns = 1;          ///< Its columns.
};

/// One side of a product.
struct Side {
  std::size_t operand = 0;  ///< Its position among the parameters.
  bool conjugate = false;   ///< Whether it is conjugated.
  bool transposed = false;  ///< Whether its indices are exchanged.
  int picker = -1;          ///< The position of the index that gathers its rows, or -1.
  Blocks scales{};          ///< What its elements are multiplied by. They are never gathered.
  Blocks zeros{};           ///< What is subtracted from them first, if that is an operand.
  float zero = 0;           ///< What is subtracted otherwise.

  /// Whether it has scales.
  [[nodiscard]] HEDDLE_HOST_DEVICE bool scaled() const { return scales.operand >= 0; }

  /// Whether the parameter at @p position holds its elements, its scales or its zeros.
  [[nodiscard]] bool uses(std::size_t position) const {
    return operand == position || std::cmp_equal(scales.operand, position) ||
           std::cmp_equal(zeros.operand, position);
  }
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
  int picker = -1;  ///< The position of the index that scatters its rows, or -1.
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
  Grouping groups = Grouping::none;   ///< What the members of the batch differ in.

  /// Whether the groups share out the parameter at @p position, so that it is one array.
  [[nodiscard]] bool single(std::size_t position) const {
    bool left = false, right = false;
    for (const Product& product : products) {
      left |= product.a.uses(position);
      right |= product.b.uses(position);
    }
    if (groups == Grouping::rows) return parameters[position].has_rows && !right;
    return groups == Grouping::depth && (left || right);
  }

  /// The type of the elements on one @p side of a product.
  [[nodiscard]] Type element(const Side& side) const { return parameters[side.operand].type; }

  /// What the scaled values in @p product are rounded to: the type of an f16 or bf16 factor that
  /// meets its like or a narrow one, and otherwise f32.
  [[nodiscard]] Type wide(const Product& product) const {
    const Type a = element(product.a), b = element(product.b);
    for (const Type half : {Type::f16, Type::bf16}) {
      if ((a == half && (b == half || is_narrow(b))) || (b == half && is_narrow(a))) return half;
    }
    return Type::f32;
  }
};

/// Number @p position of some @p operands, as it is seen through number @p picker, if that is one.
inline Tensor picked(std::span<const Tensor> operands, std::size_t position, int picker) {
  Tensor tensor = operands[position];
  if (picker >= 0) tensor.picks = static_cast<const std::int32_t*>(operands[picker].data);
  return tensor;
}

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
  // An operand may have several uses.
  const auto cover = [&](const Side& use, Index rows, Index columns) {
    const Parameter& parameter = signature.parameters[use.operand];
    Tensor& tensor = tensors[use.operand];
    if (use.transposed) std::swap(rows, columns);
    if (parameter.period != 0) columns = least(columns, parameter.period);
    if (parameter.has_rows) tensor.rows = most(tensor.rows, rows);
    if (parameter.has_columns) tensor.columns = most(tensor.columns, columns);
  };
  const auto cover_factor = [&](const Side& side, Index rows, Index columns) {
    cover(side, rows, columns);
    for (const Blocks& blocks : {side.scales, side.zeros}) {
      if (blocks.operand < 0) continue;
      cover({static_cast<std::size_t>(blocks.operand), false, blocks.transposed},
            ceil_div(rows, blocks.rows), ceil_div(columns, blocks.columns));
    }
  };
  for (const Product& product : signature.products) {
    const Index k = product.k(problem);
    if ((elements(m, n) + elements(m, k) + elements(k, n)) * batch > 0x1p44) {
      throw std::runtime_error("no GPU has the memory for " + shape_of({m, n, k, batch}));
    }
    cover_factor(product.a, m, k);
    cover_factor(product.b, k, product.first_column + n);
  }
  for (const Output& output : signature.outputs) {
    cover({output.operand}, m, n);
    tensors[output.operand].batch = batch;
  }
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const Parameter& parameter = signature.parameters[i];
    if (parameter.element_wise || parameter.picks_rows) cover({i}, m, n);
    if (parameter.holds_ends) cover({i}, batch, 1);
    tensors[i].single = signature.single(i);
    if (tensors[i].single) tensors[i].batch = 1;
    tensors[i] = packed(tensors[i]);
  }
  return tensors;
}

/// The fewest bytes that solving @p problem moves: each input once, and each output. The right
/// factor of a group with no rows is not moved, and nor are its scales and zeros.
inline Index traffic_of(const Signature& signature, const Problem& problem) {
  std::vector<Tensor> tensors = tensors_of(signature, problem);
  if (signature.groups == Grouping::rows) {
    const UnevenGroups groups = groups_of(problem, signature.groups);
    Index used = 0;
    for (Index i = 0; i < groups.count; ++i) used += groups.end(i - 1) < groups.end(i) ? 1 : 0;
    for (const Product& product : signature.products) {
      for (std::size_t i = 0; i < tensors.size(); ++i) {
        if (product.b.uses(i)) tensors[i].batch = used;
      }
    }
  }
  Index bytes = 0;
  for (const Tensor& tensor : tensors) bytes += tensor.bytes();
  for (const Output& output : signature.outputs) {
    if (signature.parameters[output.operand].element_wise) bytes += tensors[output.operand].bytes();
  }
  return bytes;
}

/// The operations in @p problem: 2mnk for each product, or 8mnk if it is complex. With groups,
/// m or k is already the total of the batch.
inline double operations_of(const Signature& signature, const Problem& problem) {
  Index depths = 0;
  for (const Product& product : signature.products) depths += product.k(problem);
  double operations = is_complex(signature.sum) ? 8 : 2;
  const Size members = signature.groups == Grouping::none ? problem.batch : Size{1};
  for (const Index size : {problem.m, problem.n, Size{depths}, members}) {
    operations *= static_cast<double>(size);
  }
  return operations;
}

}  // namespace heddle::detail::bench
