/// @file
/// The C++ side of a call from Python. Each file that source.py writes includes it.
///
/// call.py packs these structures. Python has checked the shapes, and `heddle::run` checks the
/// rest.
#pragma once

#include <heddle/heddle.hpp>

#include <cstdint>
#include <string>

/// Marks the functions that Python looks up. All else in a compiled description is hidden.
#define HEDDLE_EXPORT extern "C" [[gnu::visibility("default")]]

namespace bridge {

/// The part of an operand that stays the same while the arrays keep their shapes and strides.
struct Place {
  std::int64_t slot;          ///< Which of the call's values is the operand's.
  std::int64_t ld;            ///< A matrix's leading dimension, or the length of a `depth`.
  std::int64_t batch_stride;  ///< Elements from one member of the batch to the next.
  std::int64_t rows;          ///< Those of a matrix that is gathered or scattered.
};

/// An array's address, or a number's real and imaginary parts.
union Value {
  void* address;
  double parts[2];
};

/// What stays the same, for a description with @p N operands.
template <int N>
struct Plan {
  std::int64_t m, n, k, batch;
  Place places[N];
};

/// What changes from call to call.
template <int N>
struct Call {
  cudaStream_t stream;
  void* workspace;
  std::int64_t workspace_bytes;
  std::int64_t explain;  ///< Whether to put the way of running into `message`, and run nothing.
  Value values[N];
};

/// The last refusal or explanation of this thread.
inline thread_local std::string message;

/// The answers that ask for nothing more.
enum Outcome : std::int64_t {
  done = 0,
  refused = -1,  ///< An operand is at fault.
  failed = -2,   ///< The GPU is.
};

/// Runs or explains @p description on @p arguments.
/// @returns an Outcome, or the bytes of workspace to come back with
template <int N, class G, class... Arguments>
std::int64_t answer(const Plan<N>& plan, const Call<N>& call, const G& description,
                    const Arguments&... arguments) {
  const heddle::Problem problem{plan.m, plan.n, plan.k, plan.batch};
  const auto stream = heddle::stream(call.stream);
  const auto workspace = heddle::workspace(call.workspace, call.workspace_bytes);

  // What is wanted depends on the pointers' alignment, so it is asked each time.
  const std::int64_t wanted =
      heddle::workspace_bytes(description, problem, arguments..., stream, workspace);
  if (wanted > call.workspace_bytes) return wanted;
  if (call.explain != 0) {
    message = heddle::explain(description, problem, arguments..., stream, workspace);
    return done;
  }
  const heddle::Status status = heddle::run(description, problem, arguments..., stream, workspace);
  if (status.ok()) return done;
  message = status.message();
  using Code = heddle::StatusCode;
  return status.code() == Code::cuda_error || status.code() == Code::unsupported_device ? failed
                                                                                        : refused;
}

}  // namespace bridge

/// The `message` of the calling thread.
HEDDLE_EXPORT [[gnu::used]] inline const char* heddle_message() { return bridge::message.c_str(); }
