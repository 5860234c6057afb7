/// @file
/// Running a description, and asking about one.
#pragma once

#include <heddle/core/hide_macros.hpp>

#include <heddle/dsl/binding.hpp>
#include <heddle/dsl/host_runner.hpp>
#include <heddle/dsl/rejections.hpp>

#ifdef HEDDLE_KERNELS
#include <heddle/dsl/gpu_runner.hpp>
#endif

namespace heddle {
namespace detail {

template <class Unit, class G>
class GpuRunner;

/// What runs the description @p G in the translation unit @p Unit.
template <class Unit, class G>
using Runner = std::conditional_t<Schedule<G>::on_host, HostRunner<G>, GpuRunner<Unit, G>>;

/// Checks a call, and unless it is refused or empty, returns what @p act makes of its Job.
template <class G, class Act, class... Arguments>
Status with_job(const G& description, const Problem& problem, const Options& options, Act act,
                const Arguments&... arguments) {
  if (options.max_sms < 1)
    return refuse(StatusCode::invalid_problem,
                  {"`max_sms` is ", options.max_sms, ", but it must be at least 1"});
  BoundCall<G> call(description, problem, arguments...);
  Status status = call.check(options.workspace);
  if (!status.ok() || call.empty()) return status;
  return act(call.job());
}

}  // namespace detail

/// @addtogroup running
/// @{

/// Checks the arguments, and enqueues the GEMM. On `host`, computes it.
///
/// It never allocates device memory, synchronises, throws or prints, and it may be captured in a
/// graph. A refusal writes nothing. A description or arguments that break a rule do not compile.
/// @param description  from `gemm`, with any clauses
/// @param problem      the sizes
/// @param arguments    in any order: each operand and depth bound once, as in `x(pointer, ld)`, and
/// any of
///                     `stream`, `workspace`, `max_sms` and `programmatic_launch`
template <class G, class... Arguments, class Unit = detail::ThisUnit>
  requires detail::LegalCall<G, Arguments...>
Status run(const G& description, const Problem& problem, const Arguments&... arguments) {
  const detail::Options options = detail::options_in(arguments...);
  const auto act = [&](const auto& job) { return detail::Runner<Unit, G>::run(job, options); };
  return detail::with_job(description, problem, options, act, arguments...);
}

/// The workspace that `run` would use with the same arguments on the current GPU, if it had plenty.
///
/// Given that many bytes, at any address, `run` takes the same way as with more. A `workspace`
/// among the @p arguments is ignored. It is 0 for a call that `run` would refuse with any
/// workspace.
template <class G, class... Arguments, class Unit = detail::ThisUnit>
  requires(sizeof...(Arguments) > 0 && detail::LegalCall<G, Arguments...>)
std::size_t workspace_bytes(const G& description, const Problem& problem,
                            const Arguments&... arguments) {
  detail::Options options = detail::options_in(arguments...);
  options.workspace = {nullptr, detail::too_many - 1};
  detail::Index bytes = 0;
  const auto act = [&](const auto& job) {
    return detail::Runner<Unit, G>::measure(job, options, bytes);
  };
  const Status status = detail::with_job(description, problem, options, act, arguments...);
  return status.ok() ? static_cast<std::size_t>(bytes) : 0;
}

/// A workspace that lets `run` take its fastest way for @p problem, on any GPU and at any
/// alignment. It needs no GPU, and may be far more than a call uses. It is 0 for a problem that is
/// empty or has invalid sizes. It takes each `depth` to be at most k.
template <detail::LegalDescription G, class Unit = detail::ThisUnit>
std::size_t workspace_bytes(const G& /*description*/, const Problem& problem) {
  if (!detail::check_sizes(problem).ok() ||
      detail::capped_product({problem.m, problem.n, problem.batch}) == 0)
    return 0;
  return static_cast<std::size_t>(detail::Runner<Unit, G>::ample_workspace(problem));
}

/// The kernels that a description compiles, for each architecture that is being built for: their
/// policies, tiles, stages and shared memory, and why nothing faster was taken. It needs no GPU.
template <detail::LegalDescription G, class Unit = detail::ThisUnit>
std::string explain(const G& /*description*/) {
  return detail::Runner<Unit, G>::kernels();
}

/// What `run` would do with the same arguments on the current GPU, or why it would refuse them.
template <class G, class... Arguments, class Unit = detail::ThisUnit>
  requires detail::LegalCall<G, Arguments...>
std::string explain(const G& description, const Problem& problem, const Arguments&... arguments) {
  const detail::Options options = detail::options_in(arguments...);
  std::string lines = "nothing to do: the output is empty\n";
  const auto act = [&](const auto& job) {
    return detail::Runner<Unit, G>::narrate(job, options, lines);
  };
  const Status status = detail::with_job(description, problem, options, act, arguments...);
  return status.ok() ? lines : "refused: " + status.message() + "\n";
}

/// @}

}  // namespace heddle

#include <heddle/core/restore_macros.hpp>
