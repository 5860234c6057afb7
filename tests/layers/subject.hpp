/// @file
/// A compiled layer behind plain function pointers, which is all that the checks see of it.
#pragma once

#include <layers/formula.hpp>
#include <support/subject.hpp>

namespace layers {

/// How an operand is bound. A depth's value is in `ld`.
using conformance::Argument;

/// The arguments of one `run`.
struct Call {
  heddle::Problem problem;
  std::vector<Argument> operands;  ///< In the order of the formula's.
  cudaStream_t stream = nullptr;
  void* workspace = nullptr;
  std::size_t workspace_bytes = 0;
  int max_sms = 0;
  conformance::Ledger ledger{};  ///< Where the function for `map` records its calls.
};

/// Words that `explain` must say on the emulator, each for at least one of the shapes tried.
using Ways = std::array<const char*, 4>;

/// A layer under test. Its functions are null if it is not built, or not `supported`.
struct Subject {
  const char* table;  ///< The name of the table that lists it.
  Formula formula;
  Spec spec;
  Ways reaches;
  bool built = true;  ///< Whether the program is built for an architecture that runs it.
  heddle::Status (*run)(const Call&) = nullptr;
  std::string (*explain)(const Call&) = nullptr;
  std::size_t (*exact_workspace)(const Call&) = nullptr;
  std::size_t (*ample_workspace)(const heddle::Problem&) = nullptr;

  /// Whether a call without a workspace may be refused.
  [[nodiscard]] bool needs_workspace() const { return formula.reduces() || spec.needs_workspace(); }

  /// Whether a call is refused unless TMA can move the matrices that are not factors.
  [[nodiscard]] bool needs_boxes() const {
    return spec.family == Family::wgmma && spec.types.wide() != Type::none &&
           bits(spec.types.b) <= 8;
  }
};

/// The subjects that are linked into this program.
std::vector<Subject>& subjects();

}  // namespace layers
