// Fits the constants of the cost model to sweeps, and says how well the model then chooses.
//
// Usage: heddle_fit ROUNDS FITTED HELD_OUT. The two are files of heddle_sweep's. With 0 rounds it
// only reports on the library's constants. Otherwise it starts from those, and prints better ones.
#include <heddle/backends/multistage/cost.hpp>
#include <heddle/backends/pipeline/cost.hpp>
#include <heddle/backends/pipeline/gather_cost.hpp>
#include <heddle/backends/pipeline/lay_out.hpp>
#include <heddle/backends/thin/cost.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <fstream>
#include <iomanip>
#include <iterator>
#include <map>
#include <numeric>
#include <random>

#include "record.hpp"

namespace heddle::detail::bench {
namespace {

struct Constants {
  backends::pipeline::CostConstants tma;
  backends::ModelConstants others;
};
using Numbers = std::array<double, sizeof(Constants) / sizeof(double)>;

/// A Record, ready to be estimated many times.
class Sample {
 public:
  explicit Sample(Record swept) : record_(std::move(swept)) {
    for (const auto& [choice, microseconds] : record_.choices) {
      const backends::Plan& plan = record_.plans.at(choice.plan);
      layouts_.push_back(
          plan.family == backends::Family::wgmma
              ? backends::pipeline::lay_out(plan, choice, choice.doubled ? doubled_ : record_.call)
              : backends::pipeline::BlockLayout{});
      times_.push_back(std::log(microseconds));
    }
  }

  [[nodiscard]] const std::string& kernel() const { return record_.kernel; }
  [[nodiscard]] bool is_quantised() const { return record_.is_quantised(); }

  /// The logarithm of the time of the model's favourite over that of the fastest.
  [[nodiscard]] double loss(const Constants& constants) const {
    const std::vector<double> guesses = estimates(constants);
    return times_[std::ranges::min_element(guesses) - guesses.begin()] - std::ranges::min(times_);
  }

  /// That loss made smooth: choices count by how near their estimates are to the lowest. The
  /// estimates' errors count a little too, which keeps them clocks that other kernels' compare
  /// with.
  [[nodiscard]] double objective(const Constants& constants) const {
    constexpr double nearness = 0.012;
    constexpr double clocks_per_microsecond = 1750;
    const std::vector<double> guesses = estimates(constants);
    const double lowest = std::ranges::min(guesses);
    const double fastest = std::ranges::min(times_);
    double weights = 0;
    double lost = 0;
    double errors = 0;
    for (std::size_t i = 0; i < guesses.size(); ++i) {
      const double weight = std::exp((lowest - guesses[i]) / nearness);
      weights += weight;
      lost += weight * (times_[i] - fastest);
      errors += std::abs(guesses[i] - times_[i] - std::log(clocks_per_microsecond));
    }
    lost /= weights;
    return lost + 4 * lost * lost + 0.2 * errors / static_cast<double>(guesses.size());
  }

 private:
  [[nodiscard]] std::vector<double> estimates(const Constants& constants) const {
    std::vector<double> logarithms(layouts_.size());
    for (std::size_t i = 0; i < layouts_.size(); ++i)
      logarithms[i] = std::log(clocks(i, constants));
    return logarithms;
  }

  [[nodiscard]] double clocks(std::size_t i, const Constants& constants) const {
    using namespace backends;
    const Choice& choice = record_.choices[i].choice;
    const Plan& plan = record_.plans[choice.plan];
    const CallProfile& call = choice.doubled ? doubled_ : record_.call;
    if (plan.thin()) return thin::Cost(plan, choice, call, constants.others).clocks();
    if (plan.family != Family::wgmma)
      return multistage::Cost(plan, choice, call, constants.others).clocks();
    if (plan.a.requirement == OperandRequirement::nothing)
      return pipeline::GatherCost(plan, choice, call, constants.others).clocks();
    return CallCost(plan, choice, call, constants.others).copying() +
           pipeline::Cost(plan, choice, call, layouts_[i], constants.tma, constants.others.decoding)
               .clocks();
  }

  Record record_;
  backends::CallProfile doubled_ = backends::pipeline::doubled(record_.call);
  std::vector<backends::pipeline::BlockLayout> layouts_;
  std::vector<double> times_;  // Their logarithms.
};

std::vector<Sample> read_samples(const std::string& path) {
  std::ifstream file(path);
  std::vector<Sample> samples{std::istream_iterator<Record>(file), std::istream_iterator<Record>()};
  if (samples.empty()) throw std::invalid_argument("there are no records in " + path);
  return samples;
}

/// Scales a few constants at a time by random factors, and keeps each change that helps.
///
/// Each is drawn a little towards where it started. Those that the data leave free would otherwise
/// wander to values that suit no other card. Quantised kernels alone move only their own.
Constants fit(const std::vector<Sample>& samples, int rounds) {
  const std::size_t first =
      std::ranges::all_of(samples, &Sample::is_quantised)
          ? (sizeof(Constants) - sizeof(backends::DecodingConstants)) / sizeof(double)
          : 0;
  const auto start = std::bit_cast<Numbers>(Constants{});
  const auto objective = [&](const Numbers& numbers) {
    constexpr double pull = 0.15;
    const double strayed = std::transform_reduce(
        numbers.begin(), numbers.end(), start.begin(), 0.0, std::plus{},
        [](double now, double before) { return pull * std::pow(std::log(now / before), 2); });
    return std::accumulate(samples.begin(), samples.end(), strayed,
                           [&](double sum, const Sample& one) {
                             return sum + one.objective(std::bit_cast<Constants>(numbers));
                           });
  };
  std::mt19937 random(rounds);
  std::normal_distribution<double> normal;
  Numbers best = start;
  double least = objective(best);
  for (int round = 0; round < rounds; ++round) {
    Numbers tried = best;
    const double reach = 0.5 / (1 << random() % 4);
    for (int i = 0; i <= round % 3; ++i)
      tried.at(first + random() % (tried.size() - first)) *= std::exp(reach * normal(random));
    if (const double value = objective(tried); value < least) {
      least = value;
      best = tried;
    }
  }
  return std::bit_cast<Constants>(best);
}

void report(const std::string& title, const std::vector<Sample>& samples,
            const Constants& constants) {
  std::map<std::string, std::vector<double>> losses;
  for (const Sample& sample : samples) {
    for (const std::string& key : {sample.kernel(), std::string("all")})
      losses[key].push_back(sample.loss(constants));
  }
  std::cout << title << ": time of the model's choice over the fastest (calls, mean, worst)\n";
  for (const auto& [kernel, all] : losses) {
    const double mean =
        std::accumulate(all.begin(), all.end(), 0.0) / static_cast<double>(all.size());
    std::cout << "  " << kernel << ' ' << all.size() << ' ' << std::exp(mean) << ' '
              << std::exp(std::ranges::max(all)) << '\n';
  }
}

}  // namespace
}  // namespace heddle::detail::bench

int main(int argc, char** argv) try {
  using namespace heddle::detail::bench;
  if (argc != 4) throw std::invalid_argument("usage: heddle_fit ROUNDS FITTED HELD_OUT");
  const std::vector<Sample> fitted = read_samples(argv[2]);
  const std::vector<Sample> held_out = read_samples(argv[3]);
  const Constants constants = fit(fitted, std::stoi(argv[1]));
  std::cout << std::setprecision(4);
  report("fitted", fitted, constants);
  report("held out", held_out, constants);
  std::cout << std::setprecision(3)
            << "constants, in the order of CostConstants, ModelConstants and DecodingConstants:";
  for (const double number : std::bit_cast<Numbers>(constants)) std::cout << ' ' << number;
  std::cout << '\n';
} catch (const std::exception& error) {
  std::cerr << "heddle_fit: " << error.what() << '\n';
  return 1;
}
