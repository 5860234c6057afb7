// How often the function of `map` is called, and with what.
#include <support/check.hpp>

namespace conformance {
namespace {

/// Expects @p times calls for each element of @p problem, with its sum, and no others.
void expect_calls(const Subject& subject, const Case& problem, Index times) {
  std::vector<Tally> tallies(static_cast<std::size_t>(problem.m * problem.n) + 1);
  const auto bytes = static_cast<Index>(tallies.size() * sizeof(Tally));
  const machine::Buffer memory = machine::allocate(bytes);
  machine::copy(memory.get(), tallies.data(), bytes);

  Trial trial(subject, problem);
  trial.call.ledger = {reinterpret_cast<Tally*>(memory.get()), problem.m, problem.n};
  if (!trial.run()) return;
  machine::wait();
  machine::copy(tallies.data(), memory.get(), bytes);
  ASSERT_EQ(tallies.back().calls, 0) << "outside the problem";
  for (const oracle::Sample& sample : trial.samples()) {
    const Place at = sample.place;
    const Tally& tally = tallies[static_cast<std::size_t>(at.row * problem.n + at.column)];
    ASSERT_EQ(tally.calls, times * problem.batch) << "at " << at.row << ", " << at.column;
    if (problem.batch == 1) {
      ASSERT_EQ(tally.argument, sample.in_float) << "at " << at.row << ", " << at.column;
    }
  }
  trial.expect_right();
}

const Check each_once(
    "FunctorSeesEachElementOnce",
    [](const Spec& spec) {
      return spec.formula == Formula::banded || spec.formula == Formula::banded_twice;
    },
    [](const Subject& subject) {
      const bool twice = subject.spec.formula == Formula::banded_twice;
      // Edges within a run of cells and between runs; a k that is sliced; no k; a batch.
      for (Case problem : {Case(sized(300, 70), sized(1000, 72), sized(4096, 40)), Case(1, 1, 8),
                           Case(67, 35, 24), Case(5, 18, 1024), Case(9, 24, 0), Case(3, 9, 8, 3)}) {
        for (const bool aligned : {true, false}) {
          problem.aligned = aligned;
          problem[Role::a].offset = problem[Role::d].offset = aligned ? 0 : 1;
          expect_calls(subject, problem, twice ? 2 : 1);
        }
        if (twice) expect_calls(subject, problem.with_scalars(0, 0), 1);
      }
    });

}  // namespace
}  // namespace conformance
