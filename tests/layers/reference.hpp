/// @file
/// What a formula's outputs should hold, by plain loops that share no code with the library.
#pragma once

#include <layers/estimate.hpp>
#include <layers/formula.hpp>

#include <map>

namespace layers::reference {

/// The results of one call.
class Reference {
 public:
  /// Works out the products and the reductions.
  /// @param size      the batch, m and n
  /// @param operands  what each of the formula's operands held before the call
  Reference(const Formula& formula, Place size, std::vector<View> operands);

  /// What @p assignment gives the element at @p place.
  [[nodiscard]] Estimate at(const Assignment& assignment, Place place) const {
    return evaluate(*assignment.expression, place, formula_.operands[assignment.output].kind);
  }

 private:
  void multiply(const Node& product);
  void reduce_all(const Node& node, Kind output);
  [[nodiscard]] Estimate load(int operand, Place place) const;
  [[nodiscard]] Estimate evaluate(const Node& node, Place place, Kind output) const;

  const Formula& formula_;
  Place size_;
  std::vector<View> operands_;
  Accuracy accuracy_ = in_float;
  std::vector<int> zeros_;  ///< The scalars that hold 0.
  std::map<const Node*, std::vector<Value>> products_;
  std::map<std::pair<const Node*, Kind>, std::vector<Estimate>> reductions_;
};

}  // namespace layers::reference
