/// @file
/// One problem for one layer: its memory, its run and its verdict.
#pragma once

#include <layers/guarded.hpp>
#include <layers/subject.hpp>

namespace layers {

/// How the operands lie in memory. Whatever `aligned<16>` promises is kept in any case.
enum class Memory {
  packed,   ///< Default strides, so that a batch shares its input vectors.
  padded,   ///< Multiples of 16 bytes, with padding after each line and each member of a batch.
  crooked,  ///< Drawn offsets and strides, some of them negative or 0.
  tables,   ///< The same, with about half of the matrices in a `pointer_array`.
};

/// The workspace that a call gets.
enum class Room {
  exact,  ///< What `workspace_bytes` asks for with the call's arguments, at an odd address.
  ample,  ///< What it asks for with the problem alone.
  least,  ///< None, if the layer can do without.
};

/// A problem and everything about its arguments. n is rounded up as far as `partner` or TMA
/// demands, and m becomes n if the formula needs a square.
struct Case {
  Index m, n, k, batch = 1;
  Index rank = 16, reach = 40;  ///< The depths of these names.
  Index groups = 0;             ///< If not 0, how many there are. Otherwise two more than `batch`.
  Index spare = 3;  ///< How many more rows than m a matrix has that an index picks from.
  Memory memory = Memory::padded;
  Room room = Room::exact;
  int max_sms = 0;  ///< If not 0.
  bool scalars_by_pointer = false;
  bool bare = false;  ///< Whether outputs lack guard bands, so that a sanitizer sees their ends.
  unsigned seed = 1;
};

/// Outputs that are not read, the workspace and all padding start as NaN, and the first two lie
/// between guard bands. Operands are known by their names.
class Trial {
 public:
  Trial(const Subject& subject, const Case& problem);

  /// Gives an operand new values.
  void fill(std::string_view name, Fill values);
  /// Changes one element of an operand.
  void store(std::string_view name, Place place, double value);
  /// Gives the groups these @p ends.
  void set_ends(const std::vector<Index>& ends);
  /// Draws new ends and indices. Some of the indices are outside their matrices.
  void route(unsigned seed);
  /// What an operand holds before the call.
  [[nodiscard]] const View& view(std::string_view name) const { return views_.at(place_of(name)); }
  /// How an operand is bound.
  Argument& argument(std::string_view name) { return call.operands.at(place_of(name)); }
  /// Binds the operand @p input to the memory of @p output, which gets the input's values.
  void share(std::string_view input, std::string_view output);
  /// Gives the call a new workspace of @p bytes.
  void give_workspace(std::size_t bytes);

  /// Puts every operand on the machine, and so takes back what a call wrote.
  void reset() const;
  /// Runs the call on what the machine holds, and fails the test if it is refused.
  void run() const;
  /// Fails the test if an element is wrong, or if anything beside the outputs has been written.
  void expect_right() const;
  /// All three in turn.
  void verify() const;
  /// Fails the test unless the call is refused with @p code and @p words, having written nothing.
  void expect_refusal(heddle::StatusCode code, std::string_view words = "") const;
  /// Fails the test unless the call is right, or else is refused like that.
  void expect_right_or(heddle::StatusCode code) const;

  /// An element of an output, as the machine holds it now.
  [[nodiscard]] double result(std::string_view name, Place place) const;
  /// The memory of all outputs, as the machine holds it now.
  [[nodiscard]] std::vector<Bytes> results() const;

  Call call;  ///< What `run` is given. A check may change it.

 private:
  [[nodiscard]] int place_of(std::string_view name) const { return subject_.formula.find(name); }
  /// The view of @p operand, but in @p bytes, which are a copy of its memory.
  [[nodiscard]] View view_in(int operand, Bytes& bytes) const;
  [[nodiscard]] Memory memory_of(const Operand& operand) const;
  void lay_out(int operand, Dice& dice);
  void bind(int operand, Dice& dice);
  void expect_refused(const heddle::Status& status, heddle::StatusCode code) const;

  const Subject& subject_;
  Case case_;
  std::vector<View> views_;  ///< Of the host's copies.
  std::vector<Guarded> memory_;
  std::vector<machine::Buffer> tables_;
  machine::Buffer workspace_;
};

}  // namespace layers
