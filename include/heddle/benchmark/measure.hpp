/// @file
/// One measurement from start to end: fill, check, choose among variants, time, check again.
#pragma once

#include <heddle/benchmark/reference.hpp>
#include <heddle/benchmark/timing.hpp>

#include <deque>
#include <optional>

namespace heddle::detail::bench {

/// How one contender did.
struct Result {
  std::string name;             ///< The contender's.
  std::string variant;          ///< The name of its fastest variant.
  std::string plan;             ///< Its own account of what it ran, if it gives one.
  std::string failure;          ///< Why it has no time; empty if it has one.
  double seconds = 0;           ///< The typical time of a launch.
  std::optional<double> error;  ///< The largest relative error of an output, if checked.
};

/// One contender with its operands, and the reference that it is held to.
class Trial {
 public:
  /// Makes the operands, in the memory that @p gpu keeps under the name @p slot.
  Trial(Gpu& gpu, const std::string& slot, const Contender& contender, const Problem& problem,
        const BenchmarkOptions& options)
      : gpu_(&gpu), operands_(gpu, slot, contender, problem, options.data) {
    const bool sensible = options.seconds > 0 && options.seconds <= 86400;
    if (!sensible) throw std::runtime_error("`seconds` must be above 0, and at most 86400");
    if (options.verify) reference_.emplace(gpu, contender.signature, problem, operands_.call(0));
  }

  /// The arguments of the launch that is checked.
  [[nodiscard]] Call call() const { return operands_.call(0); }

  /// @p variant on these operands.
  [[nodiscard]] Runner runner(const Variant& variant) const { return {&variant, &operands_}; }

  /// Launches @p variant once on poisoned outputs, and throws unless all goes well.
  /// @return the error of the result, if it is checked
  std::optional<double> attempt(const Variant& variant) const {
    operands_.poison();
    runner(variant).launch(1);
    gpu_->wait();
    return reference_ ? std::optional(reference_->check()) : std::nullopt;
  }

  /// Wipes the outputs, so that check_timed judges what is launched from now on.
  void start_timed() const { operands_.poison(); }

  /// Throws if the timed launches of @p variant left a wrong result. In place they build on each
  /// other, so one more is judged, on the outputs' first values.
  void check_timed(const Variant& variant) const {
    if (reference_)
      static_cast<void>(operands_.in_place() ? attempt(variant) : reference_->check());
  }

 private:
  Gpu* gpu_;
  Operands operands_;
  std::optional<Reference> reference_;
};

/// The fastest of the @p variants that pass @p trial, whose name and error go to @p result.
/// Throws the last failure if none passes.
inline Runner qualify(const Gpu& gpu, const Trial& trial, const std::vector<Variant>& variants,
                      double seconds, Result& result) {
  std::vector<Runner> runners;
  std::vector<std::optional<double>> errors;
  std::string failure = "it has no kernel for this problem";
  for (const Variant& variant : variants) {
    try {
      errors.push_back(trial.attempt(variant));
      runners.push_back(trial.runner(variant));
    } catch (const std::runtime_error& error) {
      failure = error.what();
    }
  }
  if (runners.empty()) throw std::runtime_error(failure);
  std::size_t best = 0;
  if (runners.size() > 1) {
    const std::vector<double> each = gpu_times(gpu, runners, 3, seconds);
    best = std::min_element(each.begin(), each.end()) - each.begin();
  }
  result.variant = runners[best].variant->name;
  if (runners.size() < variants.size()) {
    result.variant += text({" (", variants.size() - runners.size(), " failed: ", failure, ")"});
  }
  result.error = errors[best];
  return runners[best];
}

/// Checks the @p contenders on @p problem, and times in turn those that are right.
///
/// A contender's failure is told in its result. If the first fails, the others are not tried.
/// Throws if the timing itself fails.
inline std::vector<Result> measure(Gpu& gpu, std::span<const Contender> contenders,
                                   const Problem& problem, const BenchmarkOptions& options) {
  std::vector<Result> results(contenders.size());
  const auto succeeds = [](Result& result, auto step) {
    try {
      step();
    } catch (const std::runtime_error& error) {
      result.failure = error.what();
    }
    return result.failure.empty();
  };

  std::deque<Trial> trials;  // Runners point into them.
  std::vector<Runner> runners;
  std::vector<Result*> finalists;
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    results[i].name = contenders[i].name;
    const bool qualified = succeeds(results[i], [&] {
      trials.emplace_back(gpu, std::to_string(i), contenders[i], problem, options);
      if (contenders[i].plan) results[i].plan = contenders[i].plan(trials.back().call());
      runners.push_back(
          qualify(gpu, trials.back(), contenders[i].variants, options.seconds / 3, results[i]));
    });
    if (qualified) finalists.push_back(&results[i]);
    if (finalists.empty()) return {results[0]};
    if (trials.size() > finalists.size()) trials.pop_back();
  }

  for (const Trial& trial : trials) trial.start_timed();
  const std::vector<double> seconds = times(gpu, runners, 45, options.seconds, options);
  for (std::size_t i = 0; i < finalists.size(); ++i) {
    finalists[i]->seconds = seconds[i];
    if (!succeeds(*finalists[i], [&] { trials[i].check_timed(*runners[i].variant); })) {
      finalists[i]->failure += ", but only when it was repeated";
    }
  }
  return results;
}

}  // namespace heddle::detail::bench
