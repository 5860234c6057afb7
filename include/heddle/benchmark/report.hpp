/// @file
/// Hands a measurement's figures to Google Benchmark.
#pragma once

#include <benchmark/benchmark.h>

#include <exception>
#include <functional>
#include <map>
#include <string>

namespace heddle::detail::bench {

/// The outcome of one benchmark.
struct Report {
  std::map<std::string, double> figures;  ///< By name. Empty if the benchmark failed.
  std::string remarks;  ///< Why it failed, its plan and its peers' choices, joined by " | ".
};

/// Registers a benchmark called @p name, whose outcome is what @p make_report returns or throws.
///
/// The harness repeats launches itself, so Google Benchmark sees one iteration of the median time.
inline void register_report(const std::string& name, std::function<Report()> make_report) {
  const auto body = [make_report = std::move(make_report)](benchmark::State& state) {
    Report report;
    try {
      report = make_report();
    } catch (const std::exception& error) {
      report.remarks = error.what();
    }
    state.SetLabel(report.remarks);
    if (report.figures.empty()) {
      state.SkipWithError(report.remarks.c_str());
      return;
    }
    while (state.KeepRunning()) state.SetIterationTime(report.figures.at("us") * 1e-6);
    state.counters.insert(report.figures.begin(), report.figures.end());
  };
  benchmark::RegisterBenchmark(name.c_str(), body)
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
}

}  // namespace heddle::detail::bench
