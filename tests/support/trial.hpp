/// @file
/// One problem for one subject: its memory, its run and its verdict.
#pragma once

#include <support/machine.hpp>
#include <support/oracle.hpp>
#include <support/subject.hpp>

namespace conformance {

/// What an operand holds and where it lies. Counts are in elements, and are rounded up as far as
/// whole bytes or a promise of alignment demand.
struct Placement {
  Fill fill{};
  Index ld = 0;            ///< If 0, the contiguous extent plus `pad`. 1 is not rounded.
  Index pad = 0;           ///< Added to the contiguous extent.
  Index offset = 0;        ///< From an aligned address.
  Index gap = 0;           ///< Between the matrices or vectors of a batch.
  bool shared = false;     ///< Whether one matrix or vector serves the whole batch.
  bool indirect = false;   ///< A matrix by an array of pointers; a scalar by a pointer.
  bool backwards = false;  ///< Whether the batch stride is negative.
  bool null = false;       ///< Whether `run` gets a null pointer for it.
};

/// A problem and everything about its arguments.
struct Case {
  Case(Index rows, Index columns, Index depth, Index batches = 1);

  Placement& operator[](Role role) { return operands[role]; }
  /// This case with these scalars. They are 2 + i and -3 + i, or their real parts, by default.
  [[nodiscard]] Case with_scalars(double alpha, double beta) const;
  /// This case with these factors.
  [[nodiscard]] Case with_factors(Fill a, Fill b) const;

  Index m, n, k, batch;
  PerRole<Placement> operands;
  bool aligned = false;            ///< Align to 16 bytes, even if the subject does not need it.
  bool in_place = false;           ///< Whether `c` is `d`. They must have one type and layout.
  std::optional<Index> workspace;  ///< Its bytes, if not what `workspace_bytes` asks for.
  Index workspace_offset = 0;      ///< In bytes, from an aligned address.
  int max_sms = 0;                 ///< If not 0.
  double tolerance = 0;            ///< See oracle::Evidence.
  unsigned seed = 1;
};

/// The output, the workspace and all padding start as NaN, and the first two lie between guard
/// bands. An input's memory ends with its last element, where the sanitizers watch.
class Trial {
 public:
  Trial(const Subject& subject, const Case& problem);

  /// Gives an operand new values.
  void fill(Role role, Fill values);
  /// Changes one element of an input.
  void store(Role role, Place place, double value) { oracle::store(views[role], place, {value}); }

  /// Runs the call, and fails the test if it is refused.
  bool run();
  /// Fails the test if an element is wrong, or if anything beside the output has been written.
  /// Leaves the output as NaN, ready for another run.
  void expect_right();
  /// Fails the test unless the call is refused with @p code and @p words, having written nothing.
  void expect_refusal(heddle::StatusCode code, std::initializer_list<std::string> words = {});

  /// The last @p count elements of the output, or all.
  [[nodiscard]] std::vector<oracle::Sample> samples(std::optional<Index> count = {}) const;
  /// The elements of the output, along its rows, without the oracle's work.
  [[nodiscard]] std::vector<Value> outputs() const;
  /// The output's memory, with its padding and guard bands.
  [[nodiscard]] std::vector<std::uint8_t> output_bytes() const;

  Call call;            ///< What `run` is given. A check may change it,
  PerRole<View> views;  ///< and then tells the oracle here.

 private:
  void place(Role role);
  void bind(Role role);
  [[nodiscard]] oracle::Evidence evidence() const;

  const Subject& subject_;
  Case case_;
  PerRole<machine::Buffer> memory_, pointer_arrays_;
  PerRole<Value> scalars_;  ///< Room for the bytes of those that are passed by value.
  machine::Buffer workspace_;
  Index output_bytes_ = 0;
};

/// Runs @p problem and checks all of it.
void expect_right(const Subject& subject, const Case& problem);

/// As expect_right, and the last element of the output must be @p value.
void expect_value(const Subject& subject, const Case& problem, double value);

}  // namespace conformance
