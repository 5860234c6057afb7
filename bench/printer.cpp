#include "printer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <iomanip>
#include <optional>
#include <ostream>

namespace heddle::detail::bench {
namespace {

using Run = benchmark::BenchmarkReporter::Run;

// The figure called `name` of the case itself, or of one of its peers.
std::optional<double> figure(const Run& run, const std::string& name,
                             const std::string& peer = "") {
  const auto found = run.counters.find(peer.empty() ? name : name + ":" + peer);
  return found == run.counters.end() ? std::nullopt : std::optional(found->second.value);
}

// Empty for a figure that was not measured.
std::string format(const char* pattern, std::optional<double> value) {
  std::array<char, 64> letters{};
  if (value) std::snprintf(letters.data(), letters.size(), pattern, *value);
  return letters.data();
}

std::vector<std::string> peers_of(const Run& run) {
  const std::string prefix = "ratio:";
  std::vector<std::string> peers;
  for (const auto& [name, counter] : run.counters) {
    if (name.starts_with(prefix)) peers.push_back(name.substr(prefix.size()));
  }
  return peers;
}

}  // namespace

Printer::Printer(std::size_t name_width, bool explain, std::ostream& csv)
    : name_width_(name_width), explain_(explain), csv_(&csv) {
  csv << "case,contender,m,n,k,batch,us,Tops,TB/s,error,ratio,remarks\n";
}

void Printer::ReportRuns(const std::vector<Run>& runs) {
  for (const Run& run : runs) {
    if (run.run_type != Run::RT_Iteration) continue;
    print(run);
    write_csv(run);
  }
}

void Printer::print(const Run& run) {
  const std::string& name = run.run_name.function_name;
  std::ostream& out = GetOutputStream();
  out << std::left << std::setw(static_cast<int>(name_width_)) << name;
  if (!figure(run, "us")) {
    ++failures_;
    out << " FAILED: " << run.report_label << '\n' << std::flush;
    return;
  }
  const std::optional<double> error = figure(run, "error");
  out << format(" %7.1f us", figure(run, "us")) << format(" %6.1f Tops", figure(run, "Tops"))
      << format(" %.2f TB/s", figure(run, "TB/s")) << format(" err %.1e", error);
  for (const std::string& peer : peers_of(run)) {
    const double ratio = figure(run, "ratio", peer).value_or(0);
    const std::optional<double> tops = figure(run, "Tops", peer);
    out << " | " << format("%.3fx ", ratio) << peer
        << (tops ? format(" %.1f", tops) : format(" %.1f us", figure(run, "us", peer)));
    // A larger error is that of rounding to a short output, which all contenders share.
    if (error > 0 && error < 1e-4) out << format(" err %.1e", figure(run, "error", peer));
    if (std::ranges::count(name, ':') == 2) {
      const std::size_t colon = name.rfind(':');
      ratios_[name.substr(0, colon) + " against " + peer].emplace(ratio, name.substr(colon + 1));
    }
  }
  const std::string& remarks = run.report_label;
  const bool whole = explain_ || remarks.find(" failed: ") != remarks.npos;
  out << " | " << remarks.substr(0, whole ? remarks.npos : remarks.find(" | ")) << '\n'
      << std::flush;
}

void Printer::write_csv(const Run& run) {
  std::vector<std::string> contenders = peers_of(run);
  contenders.insert(contenders.begin(), "");
  for (const std::string& peer : contenders) {
    *csv_ << std::quoted(run.run_name.function_name, '"', '"') << ','
          << std::quoted(peer.empty() ? "heddle" : peer, '"', '"');
    for (const char* size : {"m", "n", "k", "batch"}) {
      *csv_ << ',' << format("%.0f", figure(run, size));
    }
    for (const char* name : {"us", "Tops", "TB/s", "error", "ratio"}) {
      *csv_ << ',' << format("%.6g", figure(run, name, peer));
    }
    *csv_ << ',' << std::quoted(peer.empty() ? run.report_label : "", '"', '"') << '\n';
  }
  csv_->flush();
}

void Printer::Finalize() {
  std::ostream& out = GetOutputStream();
  for (const auto& [workload, ratios] : ratios_) {
    double logarithms = 0;
    for (const auto& [ratio, shape] : ratios) logarithms += std::log(ratio);
    const double mean = std::exp(logarithms / static_cast<double>(ratios.size()));
    const double tenth = std::next(ratios.begin(), std::ssize(ratios) / 10)->first;
    const auto& [worst, worst_shape] = *ratios.begin();
    out << workload << format(": geometric mean %.3fx of ", mean) << ratios.size()
        << format(", tenth percentile %.3fx", tenth) << format(", worst %.3fx at ", worst)
        << worst_shape << '\n';
  }
  if (failures_ > 0) out << failures_ << " FAILED\n";
}

}  // namespace heddle::detail::bench
