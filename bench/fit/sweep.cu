// Times the planner's choices beside their peer, and writes them out for the fit.
//
// Usage: heddle_sweep SEED SECONDS CHOICES KERNEL:SHAPES... Each kernel gets up to SECONDS, and the
// next seed. Of each call's choices it takes each compiled kernel's favourite, and so many more:
// two thirds are those that the cost model likes best, and the rest are drawn from the next best.
#include <heddle/benchmark/measure.hpp>

#include <optional>
#include <random>
#include <set>

#include "../catalogue.hpp"
#include "../peers/cublaslt.hpp"
#include "../shapes.hpp"
#include "sweep.hpp"

namespace heddle::detail::bench {
namespace {

// Keeps each kernel's favourite, and so many others.
void keep_promising(Record& record, std::size_t count, std::mt19937& random) {
  std::vector<TimedChoice>& all = record.choices;
  std::ranges::sort(all, {}, &TimedChoice::microseconds);
  constexpr double hopeless = 3;
  const double best = all.at(0).microseconds;
  std::erase_if(all,
                [&](const TimedChoice& offer) { return offer.microseconds > hopeless * best; });
  std::set<int> seen;
  std::vector<TimedChoice> favourites, others;
  for (const TimedChoice& offer : all)
    (seen.insert(offer.choice.plan).second ? favourites : others).push_back(offer);
  if (others.size() > count) {
    std::shuffle(others.begin() + static_cast<std::ptrdiff_t>(count * 2 / 3), others.end(), random);
    others.resize(count);
  }
  all = favourites;
  all.insert(all.end(), others.begin(), others.end());
}

Record sweep(Gpu& gpu, const Sweepable& subject, const Problem& problem, std::size_t count,
             std::mt19937& random) {
  constexpr double seconds_each = 3e-4;
  constexpr int rounds = 3;
  const Contender own = subject.make(problem);
  const Trial trial(gpu, "0", own, problem, {});
  Record record = subject.list(problem, trial.call(), own.workspace_bytes);
  keep_promising(record, count, random);
  constexpr double longest = 2e6;  // In clocks. Longer calls take much time and teach little.
  if (record.choices[0].microseconds > longest) return {};

  std::deque<Variant> variants;
  std::vector<Runner> runners;
  for (const TimedChoice& offer : record.choices) {
    variants.push_back({"", [&](const Call& call) {
                          subject.force(problem, call, own.workspace_bytes, offer.choice);
                        }});
    try {
      trial.attempt(variants.back());
    } catch (const std::runtime_error&) {
      record.choices = {offer};
      std::cerr << record;
      throw;
    }
    runners.push_back(trial.runner(variants.back()));
  }
  // A peer that is one of Heddle's own kernels is left out.
  const auto known = catalogue().peers.find(subject.peer);
  std::optional<Contender> peer;
  std::optional<Trial> peer_trial;
  if (known != catalogue().peers.end()) {
    peer = known->second(own.signature, problem);
    peer_trial.emplace(gpu, "1", *peer, problem, BenchmarkOptions{});
    Result unused;
    runners.push_back(qualify(gpu, *peer_trial, peer->variants, 8 * seconds_each, unused));
  }

  const std::vector<double> seconds =
      gpu_times(gpu, runners, rounds, seconds_each * static_cast<double>(runners.size()));
  for (std::size_t i = 0; i < record.choices.size(); ++i)
    record.choices[i].microseconds = seconds[i] * 1e6;
  record.peer_microseconds = peer ? seconds.back() * 1e6 : 0;
  return record;
}

}  // namespace
}  // namespace heddle::detail::bench

int main(int argc, char** argv) try {
  using namespace heddle::detail::bench;
  if (argc < 5)
    throw std::invalid_argument("usage: heddle_sweep SEED SECONDS CHOICES KERNEL:SHAPES...");
  const Draws draws{std::stoull(argv[1])};
  const std::chrono::duration<double> seconds(std::stod(argv[2]));
  std::mt19937 random(draws.seed);
  Gpu gpu;
  start_cublaslt();
  std::cout.precision(4);
  for (int i = 4; i < argc; ++i) {
    const std::vector<std::string> words = split(argv[i], ':');
    if (words.size() != 2 || !sweepables().contains(words[0]))
      throw std::invalid_argument(std::string(argv[i]) + " is not a kernel, a colon and shapes");
    const auto end = std::chrono::steady_clock::now() + seconds;
    for (const Shape& shape : parse_shapes(words[1], {draws.seed + i - 4})) {
      if (std::chrono::steady_clock::now() > end) break;
      const Record record =
          sweep(gpu, sweepables().at(words[0]), shape.problem, std::stoull(argv[3]), random);
      if (!record.choices.empty()) std::cout << record << std::flush;
    }
  }
} catch (const std::exception& error) {
  std::cerr << "heddle_sweep: " << error.what() << '\n';
  return 1;
}
