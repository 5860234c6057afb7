/// @file
/// What `run`, `explain` and `workspace_bytes` do for a description on `host`.
#pragma once

#include <heddle/core/status.hpp>
#include <heddle/dsl/supported.hpp>

namespace heddle::detail {

/// Runs checked calls of @p G on the CPU, and answers for them. GpuRunner has the same functions.
template <class G>
class HostRunner {
  using Gemm = backends::HostGemm<typename Anatomy<G>::Product>;

 public:
  /// Computes @p job.
  template <class Job>
  static Status run(const Job& job, const Options& options) {
    Status status = check_workspace(job.size, options);
    if (status.ok()) Gemm::run(job, folds_in(options.workspace.data, job.size));
    return status;
  }
  /// Sets @p lines to the one way in which jobs run.
  template <class Job>
  static Status narrate(const Job& job, const Options& options, std::string& lines) {
    lines = kernels();
    return check_workspace(job.size, options);
  }
  /// Sets @p bytes to the workspace that @p job uses.
  template <class Job>
  static Status measure(const Job& job, const Options& /*options*/, Index& bytes) {
    bytes = folds_in(nullptr, job.size).bytes;
    return {};
  }
  /// The workspace for @p problem. Only reductions need one.
  static Index ample_workspace(const Problem& problem) {
    return folds_in(nullptr, Anatomy<G>::oriented(problem, 0)).bytes;
  }
  /// The one way, in words.
  static std::string kernels() { return "host: tile 32x32x32, on the calling thread\n"; }

 private:
  static backends::PartialFolds folds_in(void* workspace, const backends::Extents& size) {
    return Gemm::folds_in(static_cast<char*>(workspace), Anatomy<G>::request().folds, size);
  }

  static Status check_workspace(const backends::Extents& size, const Options& options) {
    const Index needed = folds_in(nullptr, size).bytes;
    if (needed <= options.workspace.bytes) return {};
    return detail::too_little_workspace(options.workspace.bytes, "a reduction", needed);
  }
};

}  // namespace heddle::detail
