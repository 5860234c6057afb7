// Makes every choice that the planner is offered for a description into a variant that can be
// timed.
#pragma once

#include <heddle/benchmark/describe.hpp>

#include <map>

#include "../add.hpp"
#include "record.hpp"

namespace heddle::detail::bench {

/// A description whose choices can be listed and forced.
struct Sweepable {
  std::string peer;                               ///< The first of its peers.
  std::function<Contender(const Problem&)> make;  ///< It, as `run` takes it.
  /// All of its offers for a call, with the cost model's clocks in place of times.
  std::function<Record(const Problem&, const Call&, std::size_t workspace_bytes)> list;
  /// Enqueues a call in the way of a choice.
  std::function<void(const Problem&, const Call&, std::size_t workspace_bytes,
                     const backends::Choice&)>
      force;
};

inline std::map<std::string, Sweepable>& sweepables() {
  static std::map<std::string, Sweepable> linked;
  return linked;
}

struct AllOffers final : backends::Offers {
  std::vector<TimedChoice> list;
  void take(const backends::Choice& choice, double clocks) override {
    list.push_back({choice, clocks});
  }
};

/// Takes the place of kernels::Add.
struct AddSweepable {
  template <class G, class Unit = ThisUnit>
  void operator()(const std::string& name, G g, const char* /*shapes*/, const std::string& peers,
                  BenchmarkOptions /*options*/ = {}, kernels::Calling calling = {}) const {
    const auto with_execution = [g](const Problem& problem, const Call& call, std::size_t bytes,
                                    auto act) {
      require(Subject<G>::with_arguments(call, bytes, [&](auto... all) {
        const Options options = detail::options_in(all...);
        const auto choose = [&](const auto& job) {
          return GpuRunner<Unit, G>::with_choice(job, options, act);
        };
        return detail::with_job(g, problem, options, choose, all...);
      }));
    };
    const auto list = [=](const Problem& problem, const Call& call, std::size_t bytes) {
      Record record{name, 0, {}, {}, {}};
      with_execution(problem, call, bytes,
                     [&]<class Backend>(hana::basic_type<Backend>, const auto& execution) {
                       constexpr backends::Plans plans = Lowering<G, Backend>::plans;
                       AllOffers offers;
                       collect_offers(plans, execution.call, offers);
                       record = {
                           name, 0, execution.call, {plans.begin(), plans.end()}, offers.list};
                       return Status{};
                     });
      return record;
    };
    const auto force = [=](const Problem& problem, const Call& call, std::size_t bytes,
                           const backends::Choice& choice) {
      with_execution(
          problem, call, bytes,
          [&]<class Backend, class Execution>(hana::basic_type<Backend>, const Execution& planned) {
            return Execution{{planned.context, planned.call, choice}, planned.job}.run(
                typename Lowering<G, Backend>::Bundles{});
          });
    };
    sweepables()[name] = {peers.substr(0, peers.find(',')),
                          [g, calling](const Problem& problem) {
                            return kernels::called<false>(g, problem, calling);
                          },
                          list, force};
  }
};

}  // namespace heddle::detail::bench
