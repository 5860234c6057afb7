/// @file
/// A compiled description behind plain function pointers. The checks see nothing else of it, so
/// they are compiled once, and each description's kernels are too.
#pragma once

#include <heddle/core/problem.hpp>
#include <heddle/core/status.hpp>
#include <support/ledger.hpp>
#include <support/spec.hpp>

#include <optional>
#include <vector>

namespace conformance {

/// How an operand is bound.
struct Argument {
  enum class Form {
    pointer,        ///< `x(ptr)`
    with_ld,        ///< `x(ptr, ld)`
    with_strides,   ///< `x(ptr, ld, batch_stride)` or `v(ptr, batch_stride(s))`
    pointer_array,  ///< `x(pointer_array(ptr), ld)`
    value,          ///< A scalar's value, to which `data` points on the host.
  };

  Form form = Form::pointer;
  void* data = nullptr;
  Index ld = 0, batch_stride = 0;
  std::optional<Index> rows{};  ///< For `rows(count)`.
};

/// The arguments of one `run`.
struct Call {
  heddle::Problem problem;
  PerRole<Argument> operands{};
  cudaStream_t stream = nullptr;
  void* workspace = nullptr;
  std::size_t workspace_bytes = 0;
  int max_sms = 0;
  Ledger ledger{};  ///< For a formula that has a functor.
};

/// A description under test. Its functions are null if it is not built, or not `supported`.
struct Subject {
  const char* table;  ///< The name of the table that lists it.
  Spec spec;
  bool built = true;  ///< Whether the program is built for an architecture that runs it.
  heddle::Status (*run)(const Call&) = nullptr;
  std::size_t (*workspace_bytes)(const heddle::Problem&) = nullptr;
  std::string (*explain)(const Call&) = nullptr;  ///< Only if the spec is `thorough`.
};

/// The subjects that are linked into this program.
std::vector<Subject>& subjects();

}  // namespace conformance
