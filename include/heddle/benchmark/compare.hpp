/// @file
/// Turns a measurement into named figures.
#pragma once

#include <heddle/benchmark/label.hpp>
#include <heddle/benchmark/measure.hpp>
#include <heddle/benchmark/report.hpp>

namespace heddle::detail::bench {

/// One line about @p results: the first one's failure and plan, the @p label of its factors if
/// they have one, then each peer's choice or failure.
inline std::string remarks_on(std::span<const Result> results, const std::string& label = "") {
  const Result& subject = results[0];
  std::string remarks = subject.failure.empty() ? "" : subject.failure + " | ";
  remarks += subject.plan.substr(0, subject.plan.find('\n'));
  if (!label.empty()) remarks += subject.plan.empty() ? label : " | " + label;
  for (const Result& peer : results.subspan(1)) {
    if (!peer.failure.empty()) {
      remarks += text({" | ", peer.name, " failed: ", peer.failure});
    } else if (!peer.variant.empty()) {
      remarks += text({" | ", peer.name, ": ", peer.variant});
    }
  }
  return remarks;
}

/// Measures the first of @p contenders, with the others as its peers.
///
/// The figures are the sizes, `us`, `Tops`, `TB/s` and `error`, and for each peer `us:NAME`,
/// `Tops:NAME`, `error:NAME` and `ratio:NAME`, which is its time divided by the first one's.
/// With @p explain, the remarks go on with the whole plan.
inline Report compare(Gpu& gpu, std::span<const Contender> contenders, const Problem& problem,
                      const BenchmarkOptions& options, bool explain = false) {
  const std::vector<Result> results = measure(gpu, contenders, problem, options);
  const Result& subject = results[0];
  const std::string remarks =
      remarks_on(results, label_of(contenders[0].signature)) + (explain ? "\n" + subject.plan : "");
  if (!subject.failure.empty()) return {{}, remarks};

  const auto number = [](Index count) { return static_cast<double>(count); };
  Report report{{{"m", number(problem.m)},
                 {"n", number(problem.n)},
                 {"k", number(problem.k)},
                 {"batch", number(problem.batch)}},
                remarks};
  if (!options.host_time) {
    report.figures["TB/s"] =
        number(traffic_of(contenders[0].signature, problem)) / subject.seconds * 1e-12;
  }
  for (const Result& result : results) {
    if (!result.failure.empty()) continue;
    const std::string of = &result == &subject ? "" : ":" + result.name;
    report.figures["us" + of] = result.seconds * 1e6;
    if (!options.host_time) {
      const Signature& own = contenders[&result - &subject].signature;
      report.figures["Tops" + of] = operations_of(own, problem) / result.seconds * 1e-12;
    }
    if (result.error) report.figures["error" + of] = *result.error;
    if (!of.empty()) report.figures["ratio" + of] = result.seconds / subject.seconds;
  }
  return report;
}

}  // namespace heddle::detail::bench
