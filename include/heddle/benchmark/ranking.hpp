/// @file
/// The tuner's work at run time: check each candidate, time them in turn, and rank them.
#pragma once

#include <heddle/benchmark/label.hpp>
#include <heddle/benchmark/measure.hpp>

#include <iomanip>
#include <ostream>

namespace heddle {

/// How one candidate did.
/// @ingroup benchmarking
struct Standing {
  std::string clauses;  ///< As they are written after a description: `| hd::stages<3>`.
  double seconds;       ///< The median time of a run.
  double tops;          ///< Tera-operations a second.
};

/// What `tune` found.
/// @ingroup benchmarking
struct Tuning {
  std::vector<Standing> ranking;      ///< The candidates that ran and were right, fastest first.
  std::vector<std::string> failures;  ///< Why the others, or the whole search, failed.

  /// Whether there is a winner.
  [[nodiscard]] bool ok() const { return !ranking.empty(); }
};

namespace detail::bench {

/// The text of @p standing's figures and clauses.
inline std::string line_of(const Standing& standing) {
  std::ostringstream line;
  line << std::fixed << std::setprecision(1) << std::setw(10) << standing.seconds * 1e6 << " us"
       << std::setw(8) << standing.tops << " Tops  " << standing.clauses;
  return line.str();
}

/// Ranks the variants of @p field into @p tuning, and tells @p out how it goes.
/// Throws if there is no GPU, no memory for the operands, or no variant that works.
inline void rank(const Contender& field, const Problem& problem, const BenchmarkOptions& options,
                 std::ostream& out, Tuning& tuning) {
  const std::string label = label_of(field.signature);
  if (!label.empty()) out << "Factors: " << label << '\n';
  Gpu& gpu = shared_gpu();
  const Trial trial(gpu, "0", field, problem, options);
  const auto standings = [&](std::span<const Runner> runners, int rounds, double seconds) {
    std::vector<Standing> all;
    for (const double time : times(gpu, runners, rounds, seconds, options)) {
      const double tops = operations_of(field.signature, problem) / time * 1e-12;
      all.push_back({runners[all.size()].variant->name, time, tops});
    }
    return all;
  };

  std::vector<Runner> runners;
  for (const Variant& variant : field.variants) {
    out << '[' << runners.size() + tuning.failures.size() + 1 << '/' << field.variants.size()
        << "] " << std::flush;
    try {
      trial.attempt(variant);
      const Runner runner = trial.runner(variant);
      out << line_of(standings({&runner, 1}, 1, options.seconds / 10)[0]) << '\n';
      runners.push_back(runner);
    } catch (const std::runtime_error& error) {
      out << tuning.failures.emplace_back(variant.name + " failed: " + error.what()) << '\n';
    }
  }
  if (runners.empty()) throw std::runtime_error("no candidate ran and was right");

  const double seconds = options.seconds * static_cast<double>(runners.size());
  out << "Timing " << runners.size() << " in turn, for about " << seconds << " s:\n" << std::flush;
  tuning.ranking = standings(runners, 9, seconds);
  std::stable_sort(tuning.ranking.begin(), tuning.ranking.end(),
                   [](const Standing& x, const Standing& y) { return x.seconds < y.seconds; });
  int place = 0;
  for (const Standing& standing : tuning.ranking) {
    out << std::setw(3) << ++place << '.' << line_of(standing) << '\n';
  }
  out << "Fastest: " << tuning.ranking[0].clauses << '\n' << std::flush;
}

}  // namespace detail::bench
}  // namespace heddle
