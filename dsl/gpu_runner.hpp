/// @file
/// What `run`, `explain` and `workspace_bytes` do for a description that runs on a GPU.
#pragma once

#include <heddle/dsl/dispatch.hpp>

namespace heddle::detail {

/// Runs checked calls of @p G on the current GPU, by the kernels of @p Unit, and answers for them.
template <class Unit, class G>
class GpuRunner {
  using Kernels = Dispatch<Unit, G>;
  static constexpr backends::Request request = Anatomy<G>::request();

 public:
  /// Chooses how to run @p job, and calls @p act with the backend's type and the Execution.
  template <class Job, class Act>
  static Status with_choice(const Job& job, const Options& options, Act act) {
    backends::Context context{{},
                              options.stream,
                              static_cast<char*>(options.workspace.data),
                              options.workspace.bytes,
                              options.max_sms};
    Status status =
        detail::from_cuda(backends::ptx::describe_device<Unit>(context.device), "find a GPU");
    if (!status.ok()) return status;
    // A kernel that starts early takes the SMs that the last one leaves free.
    if (!options.programmatic_launch || context.limited())
      context.device.programmatic_launch = false;

    const backends::CallProfile profile = backends::profile_of(job, request, context);
    bool compiled = false;
    Kernels::for_each(
        only(context.device.generation), [&]<class Backend>(hana::basic_type<Backend> backend) {
          compiled = true;
          constexpr backends::Plans plans = Lowering<G, Backend>::plans;
          const backends::Choice choice = backends::choose(plans, profile);
          using Execution = ExecutionOn<Unit, G, Backend, decltype(job.epilogue)>;
          status = choice.plan < 0 ? backends::why_none_runs(plans, profile)
                                   : act(backend, Execution{{context, profile, choice}, job});
        });
    return compiled ? status : Kernels::refusal(context.device);
  }

  /// Enqueues @p job.
  template <class Job>
  static Status run(const Job& job, const Options& options) {
    return with_choice(job, options, []<class Backend>(hana::basic_type<Backend>, const auto& how) {
      return how.run(typename Lowering<G, Backend>::Bundles{});
    });
  }

  /// Sets @p lines to the way in which @p job would run.
  template <class Job>
  static Status narrate(const Job& job, const Options& options, std::string& lines) {
    return with_choice(
        job, options, [&]<class Backend>(hana::basic_type<Backend>, const auto& how) {
          lines = narrator_of<G>.chosen(Lowering<G, Backend>::plans, how.choice, how.call) +
                  detail::notes_on<G, Backend>(how.context.device.architecture == 900);
          return Status{};
        });
  }

  /// Sets @p bytes to the workspace that @p job would use.
  template <class Job>
  static Status measure(const Job& job, const Options& options, Index& bytes) {
    return with_choice(job, options,
                       [&]<class Backend>(hana::basic_type<Backend>, const auto& how) {
                         const backends::Plan& plan = Lowering<G, Backend>::list[how.choice.plan];
                         bytes = backends::WorkspaceLayout::of(plan, how.choice, how.call).bytes();
                         return Status{};
                       });
  }

  /// A workspace that does for any call of @p problem, which is valid and not empty. Each
  /// `depth` is taken to be at most its k.
  static Index ample_workspace(const Problem& problem) {
    const Index second_k = Anatomy<G>::Product::Second::in_turn ? Index{problem.k} : -1;
    const backends::Extents size = Anatomy<G>::oriented(problem, problem.k + most(second_k, 0));
    Index bytes = 0;
    Kernels::for_each(~0U, [&]<class Backend>(hana::basic_type<Backend> /*backend*/) {
      bytes = most(bytes,
                   backends::ample_workspace(Lowering<G, Backend>::plans, size, second_k, request));
    });
    return bytes;
  }

  /// The kernels that are compiled, in words.
  static std::string kernels() {
    // Without a GPU, a build for sm_90 cannot be told from one for sm_90a. Neither gets advice.
    constexpr bool lacks_hopper = (generations_in<Unit>() & only(Generation::sm90)) == 0;
    std::string lines;
    Kernels::for_each(~0U, [&]<class Backend>(hana::basic_type<Backend> /*backend*/) {
      for (const backends::Plan& plan : Lowering<G, Backend>::plans)
        lines += narrator_of<G>.compiled(plan);
      lines += detail::notes_on<G, Backend>(lacks_hopper);
    });
    return lines.empty() ? "no kernel: none of the architectures that are being built for runs "
                           "this description\n"
                         : lines;
  }
};

}  // namespace heddle::detail
