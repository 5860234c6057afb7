// What heddle_bench shows: a line for each case, a summary of each workload, and CSV.
#pragma once

#include <benchmark/benchmark.h>

#include <map>
#include <set>
#include <string>
#include <vector>

namespace heddle::detail::bench {

class Printer : public benchmark::BenchmarkReporter {
 public:
  /// @param name_width  the length of the longest case's name
  /// @param explain     whether to print more than the plan's summary when all went well
  /// @param csv         receives a row for each case and peer
  Printer(std::size_t name_width, bool explain, std::ostream& csv);

  bool ReportContext(const Context&) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override;

  /// How many cases failed.
  [[nodiscard]] int failures() const { return failures_; }

 private:
  void print(const Run& run);
  void write_csv(const Run& run);

  std::size_t name_width_;
  bool explain_;
  std::ostream* csv_;
  int failures_ = 0;
  // Each ratio with its shape, by kernel, workload and peer.
  std::map<std::string, std::multiset<std::pair<double, std::string>>> ratios_;
};

}  // namespace heddle::detail::bench
