/// @file
/// Running a description, and asking about one.
#pragma once

#include <heddle/dsl/binding.hpp>
#include <heddle/dsl/dispatch.hpp>
#include <heddle/dsl/rejections.hpp>

namespace heddle {
namespace detail {

/// The translation unit that is being compiled.
using ThisUnit = backends::ptx::ThisUnit;

/// What `explain` says of `host`.
inline constexpr const char* host_plan = "host: tile 32x32x32, on the calling thread\n";

/// Checks a call, chooses how to run it, and hands both to @p act.
/// @param act        called as `act(job)` for `host`, and else with the backend and the Execution
/// @param workspace  what the choice may count on
template <class Unit, class G, class Act, class... Arguments>
Status prepare(const G& description, const Problem& problem, Act act, WorkspaceOption workspace,
               const Arguments&... arguments) {
  const Index max_sms = argument_for<SmsOption>(arguments...).sms;
  if (max_sms < 1)
    return refuse(StatusCode::invalid_problem,
                  {"`max_sms` is ", max_sms, ", but it must be at least 1"});
  BoundCall<G> call(description, problem, arguments...);
  Status status = call.check(workspace);
  if (!status.ok() || call.empty()) return status;
  const auto job = call.job();

  if constexpr (Schedule<G>::on_host) {
    return act(job);
  } else {
    backends::Context context{{},
                              argument_for<StreamOption>(arguments...).stream,
                              static_cast<char*>(workspace.data),
                              workspace.bytes,
                              max_sms};
    status = from_cuda(backends::ptx::describe_device<Unit>(context.device), "find a GPU");
    if (!status.ok()) return status;

    constexpr backends::Request request = Schedule<G>::request(Anatomy<G>::transposed);
    const backends::CallProfile profile = profile_of(job, request, context);
    bool compiled = false;
    Dispatch<Unit, G>::for_each(
        only(context.device.generation), [&]<class Backend>(hana::basic_type<Backend> backend) {
          compiled = true;
          constexpr backends::Plans plans = Lowering<G, Backend>::plans;
          const backends::Choice choice = choose(plans, profile);
          using Execution = ExecutionOn<Unit, G, Backend, decltype(job.epilogue)>;
          status = choice.plan < 0 ? why_none_runs(plans, profile)
                                   : act(backend, Execution{{context, profile, choice}, job});
        });
    return compiled ? status : Dispatch<Unit, G>::refusal(context.device);
  }
}

/// The action of `run`.
template <class G>
struct Enqueue {
  /// Computes a @p job on the CPU.
  template <class P, class E>
  Status operator()(const backends::Job<P, E>& job) const {
    backends::HostGemm<P>::run(job);
    return {};
  }
  /// Enqueues an @p execution on a GPU.
  template <class Backend, class Execution>
  Status operator()(hana::basic_type<Backend> /*backend*/, const Execution& execution) const {
    return execution.run(typename Lowering<G, Backend>::Bundles{});
  }
};

/// The action of `explain`.
template <class G>
struct Narrate {
  std::string& lines;  ///< Where the words go.

  /// Describes a job on the CPU.
  template <class Job>
  Status operator()(const Job& /*job*/) const {
    lines = host_plan;
    return {};
  }
  /// Describes an @p execution on a GPU.
  template <class Backend, class Execution>
  Status operator()(hana::basic_type<Backend> /*backend*/, const Execution& execution) const {
    lines = narrator_of<G>.chosen(Lowering<G, Backend>::plans, execution.choice, execution.call) +
            notes_on<G, Backend>(execution.context.device.architecture == 900);
    return {};
  }
};

/// The action of `workspace_bytes`.
template <class G>
struct Measure {
  Index& bytes;  ///< Where the answer goes.

  /// A job on the CPU uses none.
  template <class Job>
  Status operator()(const Job& /*job*/) const {
    return {};
  }
  /// Finds what an @p execution on a GPU uses.
  template <class Backend, class Execution>
  Status operator()(hana::basic_type<Backend> /*backend*/, const Execution& execution) const {
    const backends::Plan& plan = Lowering<G, Backend>::list[execution.choice.plan];
    bytes = backends::WorkspaceLayout::of(plan, execution.choice, execution.call).bytes();
    return {};
  }
};

}  // namespace detail

/// @addtogroup running
/// @{

/// Checks the arguments, and enqueues the GEMM. On `host`, computes it.
///
/// It never allocates device memory, synchronises, throws or prints, and it may be captured in a
/// graph. A refusal writes nothing. A description or arguments that break a rule do not compile.
/// @param description  from `gemm`, with any clauses
/// @param problem      the sizes
/// @param arguments    in any order: each operand bound once, as in `x(pointer, ld)`, and any of
///                     `stream`, `workspace` and `max_sms`
template <class G, class... Arguments, class Unit = detail::ThisUnit>
  requires detail::LegalCall<G, Arguments...>
Status run(const G& description, const Problem& problem, const Arguments&... arguments) {
  return detail::prepare<Unit>(description, problem, detail::Enqueue<G>{},
                               detail::argument_for<detail::WorkspaceOption>(arguments...),
                               arguments...);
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
  detail::Index bytes = 0;
  const Status status = detail::prepare<Unit>(description, problem, detail::Measure<G>{bytes},
                                              {nullptr, detail::too_many - 1}, arguments...);
  return status.ok() ? static_cast<std::size_t>(bytes) : 0;
}

/// A workspace that lets `run` take its fastest way for @p problem, on any GPU and at any
/// alignment. It needs no GPU, and may be far more than a call uses. It is 0 for a problem that is
/// empty or has invalid sizes.
template <detail::LegalDescription G, class Unit = detail::ThisUnit>
std::size_t workspace_bytes(const G& /*description*/, [[maybe_unused]] const Problem& problem) {
  if constexpr (detail::Schedule<G>::on_host) {
    return 0;
  } else {
    if (!detail::check_sizes(problem).ok() ||
        detail::capped_product({problem.m, problem.n, problem.batch}) == 0)
      return 0;
    constexpr bool transposed = detail::Anatomy<G>::transposed;
    const backends::Extents size{transposed ? problem.n : problem.m,
                                 transposed ? problem.m : problem.n, problem.k, problem.batch};
    detail::Index bytes = 0;
    detail::Dispatch<Unit, G>::for_each(
        ~0U, [&]<class Backend>(boost::hana::basic_type<Backend> /*backend*/) {
          bytes = detail::most(bytes, ample_workspace(detail::Lowering<G, Backend>::plans, size,
                                                      detail::Schedule<G>::request(transposed)));
        });
    return static_cast<std::size_t>(bytes);
  }
}

/// The kernels that a description compiles, for each architecture that is being built for: their
/// policies, tiles, stages and shared memory, and why nothing faster was taken. It needs no GPU.
template <detail::LegalDescription G, class Unit = detail::ThisUnit>
std::string explain(const G& /*description*/) {
  if constexpr (detail::Schedule<G>::on_host) {
    return detail::host_plan;
  } else {
    std::string lines;
    detail::Dispatch<Unit, G>::for_each(
        ~0U, [&]<class Backend>(boost::hana::basic_type<Backend> /*backend*/) {
          for (const backends::Plan& plan : detail::Lowering<G, Backend>::plans)
            lines += detail::narrator_of<G>.compiled(plan);
          lines += detail::notes_on<G, Backend>(true);
        });
    return lines.empty() ? "no kernel: none of the architectures that are being built for runs "
                           "this description\n"
                         : lines;
  }
}

/// What `run` would do with the same arguments on the current GPU, or why it would refuse them.
template <class G, class... Arguments, class Unit = detail::ThisUnit>
  requires detail::LegalCall<G, Arguments...>
std::string explain(const G& description, const Problem& problem, const Arguments&... arguments) {
  std::string lines = "nothing to do: the output is empty\n";
  const Status status = detail::prepare<Unit>(
      description, problem, detail::Narrate<G>{lines},
      detail::argument_for<detail::WorkspaceOption>(arguments...), arguments...);
  return status.ok() ? lines : "refused: " + status.message() + "\n";
}

/// @}

}  // namespace heddle
