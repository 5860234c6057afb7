/// @file
/// Anything that can be checked and timed: a description, or another library's GEMM.
#pragma once

#include <heddle/benchmark/tensor.hpp>

#include <vector_types.h>

#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace heddle::detail::bench {

/// Any element, exactly: `x` is the real part and `y` the imaginary.
using Value = double2;

/// One operand of a Signature.
struct Parameter {
  std::string name;           ///< Also seeds its data, so that peers get the same values.
  Type type;                  ///< Of its elements.
  Order order{};              ///< Its layout.
  bool has_rows = true;       ///< False for a scalar and a `per_column` vector.
  bool has_columns = true;    ///< False for a scalar and a `per_row` vector.
  bool element_wise = false;  ///< Whether it is read outside the product.
  bool holds_halves = false;  ///< Whether its values are rounded to f16, whatever its type.
  bool by_table = false;      ///< Whether it is given as a table of pointers.
};

/// What an element-wise expression may depend on, at one element of the output.
struct Point {
  Place place;                      ///< Where the element is.
  Value sum;                        ///< The product there.
  std::span<const Value> operands;  ///< Each operand there.
};

/// One side of the product.
struct Side {
  std::size_t operand = 0;  ///< Its position among the parameters.
  bool conjugate = false;   ///< Whether it is conjugated.
};

/// What a contender computes, and how closely.
struct Signature {
  std::vector<Parameter> parameters;  ///< The operands.
  std::size_t output = 0;             ///< The output's position among them.
  Side a;                             ///< The left factor.
  Side b;                             ///< The right factor.
  Type sum = Type::f32;               ///< The accumulator.
  bool tf32 = false;                  ///< Whether factors may be rounded to tf32.
  bool exclusive_or = false;          ///< Whether the product counts differing bits.
  /// The output at a point, before it is rounded. Empty if that is just the product.
  std::function<Value(const Point&)> expression;
};

/// The operands of @p signature, sized for @p problem and not yet given memory.
inline std::vector<Tensor> tensors_of(const Signature& signature, const Problem& problem) {
  const Index m = problem.m, n = problem.n, k = problem.k, batch = problem.batch;
  if (least(least(m, n), least(k, batch)) < 1) {
    throw std::runtime_error("a benchmark needs sizes of at least 1, not " + shape_of(problem));
  }
  const auto elements = [](Index x, Index y) { return static_cast<double>(x) * y; };
  if ((elements(m, n) + elements(m, k) + elements(k, n)) * batch > 0x1p44) {
    throw std::runtime_error("no GPU has the memory for " + shape_of(problem));
  }
  std::vector<Tensor> tensors;
  for (const Parameter& parameter : signature.parameters) {
    Tensor tensor{parameter.type, parameter.order, 1, 1, 1};
    const auto cover = [&](Index rows, Index columns) {  // One operand may have several uses.
      if (parameter.has_rows) tensor.rows = most(tensor.rows, rows);
      if (parameter.has_columns) tensor.columns = most(tensor.columns, columns);
    };
    if (tensors.size() == signature.a.operand) cover(m, k);
    if (tensors.size() == signature.b.operand) cover(k, n);
    if (tensors.size() == signature.output || parameter.element_wise) cover(m, n);
    if (parameter.has_rows && parameter.has_columns) tensor.batch = batch;
    tensors.push_back(packed(tensor));
  }
  return tensors;
}

/// The fewest bytes that solving @p problem moves: each input once, and the output.
inline Index traffic_of(const Signature& signature, const Problem& problem) {
  const std::vector<Tensor> tensors = tensors_of(signature, problem);
  const bool in_place = signature.parameters[signature.output].element_wise;
  Index bytes = in_place ? tensors[signature.output].bytes() : 0;
  for (const Tensor& tensor : tensors) bytes += tensor.bytes();
  return bytes;
}

/// The operations in @p problem: 2mnk for each product, or 8mnk if it is complex.
inline double operations_of(const Signature& signature, const Problem& problem) {
  double operations = is_complex(signature.sum) ? 8 : 2;
  for (const Index size : {problem.m, problem.n, problem.k, problem.batch}) {
    operations *= static_cast<double>(size);
  }
  return operations;
}

/// The arguments of one launch.
struct Call {
  std::span<const Tensor> operands;  ///< In the order of the signature's parameters.
  void* workspace;                   ///< As much as the contender asked for, holding garbage.
  cudaStream_t stream;               ///< Where to enqueue the work. It may be capturing.
};

/// One way for a contender to do its job.
struct Variant {
  std::string name;                         ///< Empty if there is no other.
  std::function<void(const Call&)> launch;  ///< Enqueues the work, or throws the reason why not.
};

/// A way to solve one problem. Of its variants, the fastest that is right stands for it.
struct Contender {
  std::string name;                 ///< In reports.
  Signature signature;              ///< What it computes.
  std::size_t workspace_bytes = 0;  ///< Enough for any variant.
  std::vector<Variant> variants;    ///< The ways to try.
  /// How it would serve a call, with a summary in the first line. Empty for other libraries.
  std::function<std::string(const Call&)> plan{};
};

}  // namespace heddle::detail::bench
