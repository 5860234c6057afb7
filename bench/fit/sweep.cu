// Times the choices of Hopper's kernel beside its peer, and writes them out for the fit.
//
// Usage: heddle_sweep KERNEL SHAPES SEED DRAWS CHOICES. Of each call's choices it takes so many:
// two thirds are those that the cost model likes best, and the rest are drawn from the next best.
#include <heddle/benchmark/measure.hpp>

#include <random>

#include "../catalogue.hpp"
#include "../peers/cublaslt.hpp"
#include "../shapes.hpp"
#include "sweep.hpp"

namespace heddle::detail::bench {
namespace {

void keep_promising(Record& record, std::size_t count, std::mt19937& random) {
  std::vector<TimedChoice>& all = record.choices;
  std::erase_if(all, [&](const TimedChoice& offer) {
    const backends::Plan& plan = record.plans[offer.choice.plan];
    return plan.family != backends::Family::wgmma ||
           plan.a.requirement == backends::OperandRequirement::nothing;
  });
  std::ranges::sort(all, {}, &TimedChoice::microseconds);
  constexpr double hopeless = 1.6;
  const double best = all.at(0).microseconds;
  std::erase_if(all,
                [&](const TimedChoice& offer) { return offer.microseconds > hopeless * best; });
  if (all.size() <= count) return;
  std::shuffle(all.begin() + static_cast<std::ptrdiff_t>(count * 2 / 3), all.end(), random);
  all.resize(count);
}

Record sweep(Gpu& gpu, const Sweepable& subject, const Problem& problem, std::size_t count,
             std::mt19937& random) {
  constexpr double seconds_each = 6e-4;
  constexpr int rounds = 4;
  const Contender own = subject.make(problem);
  const Trial trial(gpu, "0", own, problem, {});
  Record record = subject.list(problem, trial.call(), own.workspace_bytes);
  keep_promising(record, count, random);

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
  const Contender peer = catalogue().peers.at(subject.peer)(own.signature, problem);
  const Trial peer_trial(gpu, "1", peer, problem, {});
  Result unused;
  runners.push_back(qualify(gpu, peer_trial, peer.variants, 8 * seconds_each, unused));

  const std::vector<double> seconds =
      gpu_times(gpu, runners, rounds, seconds_each * static_cast<double>(runners.size()));
  for (std::size_t i = 0; i < record.choices.size(); ++i)
    record.choices[i].microseconds = seconds[i] * 1e6;
  record.peer_microseconds = seconds.back() * 1e6;
  return record;
}

}  // namespace
}  // namespace heddle::detail::bench

int main(int argc, char** argv) try {
  using namespace heddle::detail::bench;
  if (argc != 6)
    throw std::invalid_argument("usage: heddle_sweep KERNEL SHAPES SEED DRAWS CHOICES");
  if (!sweepables().contains(argv[1]))
    throw std::invalid_argument(std::string("no kernel is called ") + argv[1]);
  const Draws draws{std::stoull(argv[3]), std::stoull(argv[4])};
  const std::vector<Shape> shapes = parse_shapes(argv[2], draws);
  std::mt19937 random(draws.seed);
  Gpu gpu;
  start_cublaslt();
  std::cout.precision(4);
  for (const Shape& shape : shapes)
    std::cout << sweep(gpu, sweepables().at(argv[1]), shape.problem, std::stoull(argv[5]), random)
              << std::flush;
} catch (const std::exception& error) {
  std::cerr << "heddle_sweep: " << error.what() << '\n';
  return 1;
}
