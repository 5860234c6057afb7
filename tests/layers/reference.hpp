/// @file
/// What a formula's outputs should hold, by plain loops that share no code with the library.
#pragma once

#include <layers/estimate.hpp>
#include <layers/formula.hpp>

#include <map>
#include <optional>

namespace layers::reference {

/// The results of one call.
class Reference {
 public:
  /// Works out the products and the reductions.
  /// @param size      the batch, m and n. Under row groups, a row's number counts from the first
  ///                  group's first row
  /// @param operands  what each of the formula's operands held before the call
  Reference(const Formula& formula, Place size, std::vector<View> operands);

  /// The place in the problem whose value @p assignment stores at @p place in its output, if any.
  [[nodiscard]] std::optional<Place> source(const Assignment& assignment, Place place) const;

  /// The value of @p assignment at @p place in the problem.
  [[nodiscard]] Estimate at(const Assignment& assignment, Place place) const {
    return evaluate(*assignment.expression, place, formula_.operands[assignment.output].kind);
  }

 private:
  /// Some rows, or some steps along k.
  struct Stretch {
    Index begin, end;
  };

  void find_groups();
  void find_sources(const Assignment& scattered);
  [[nodiscard]] Stretch rows_of(Index batch) const;
  /// Where the sum at @p place is kept.
  [[nodiscard]] Index number_of_sum(Place place) const;
  void multiply(const Node& product);
  void reduce_all(const Node& node, Kind output);
  [[nodiscard]] Estimate load(int operand, Place place) const;
  [[nodiscard]] Estimate evaluate(const Node& node, Place place, Kind output) const;

  const Formula& formula_;
  Place size_;
  std::vector<View> operands_;
  Accuracy accuracy_ = in_float;
  std::vector<int> zeros_;  ///< The scalars that hold 0.
  bool by_rows_;            ///< Whether there are row groups.
  std::vector<Stretch> groups_;
  std::vector<Index> group_of_;  ///< For each row or step of k, as far as the last end.
  std::map<int, std::vector<Index>> sources_;  ///< For each row of each scattered output, or -1.
  std::map<const Node*, std::vector<Value>> products_;
  std::map<std::pair<const Node*, Kind>, std::vector<Estimate>> reductions_;
};

}  // namespace layers::reference
