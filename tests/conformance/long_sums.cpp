// One block's sum over a very long k, which is kept in two levels.
#include <support/check.hpp>

namespace conformance {
namespace {

/// Whether `d` is a sum that was made in `float`.
bool sums_floats(const Spec& spec) {
  return gives_product(spec) && !is_integer(spec.types.a) && part_of(spec.types.a) != Type::f64 &&
         spec.sum == Type::none && part_of(spec.types.d) == Type::f32;
}

/// Whether its factors also have 16 bits or more. fp8 has a short range, and short sums.
bool sums_wide_floats(const Spec& spec) {
  return sums_floats(spec) && bits(spec.types.a) >= 16 && bits(spec.types.b) >= 16;
}

/// Whether there is time for such a k.
bool takes_long_k(const Spec& spec) { return spec.long_k || machine::is_gpu(); }

/// A k that gives each slice of @p spec several runs, and a short one.
Index past_one_run(const Spec& spec) { return Index{32968} * std::max(spec.split_k, 1); }

/// @p problem, with no way to slice k unless @p spec says so.
Case unsliced(Case problem, const Spec& spec) {
  problem.max_sms = 1;
  if (!spec.needs_workspace()) problem.workspace = 0;
  return problem;
}

// A block takes one tile after another, so the totals of the last must not show in the next.
const Check exact_runs(
    "RunsAddUp", [](const Spec& spec) { return sums_floats(spec) && takes_long_k(spec); },
    [](const Subject& subject) {
      const Case problem(sized(300, 17), sized(270, 5), past_one_run(subject.spec), 2);
      expect_right(subject, unsliced(problem, subject.spec));
    });

// Beside 2^24, a float loses terms of 1/64, even sixteen at once. Only the first run may do so.
const Check small_terms(
    "LaterTermsStillCount",
    [](const Spec& spec) { return sums_wide_floats(spec) && takes_long_k(spec); },
    [](const Subject& subject) {
      // A call that must have a workspace may use it for up to four slices.
      const bool may_slice = subject.spec.needs_workspace() && subject.spec.split_k == 0;
      const Index k = past_one_run(subject.spec) * (may_slice ? 4 : 1);
      const Case problem = Case(1, 1, k).with_factors(constant(0.125), constant(0.125));
      Trial trial(subject, unsliced(problem.with_scalars(1, 0), subject.spec));
      trial.store(Role::a, {}, 4096);
      trial.store(Role::b, {}, 4096);
      trial.run();
      EXPECT_NEAR(trial.outputs().front().re, 0x1p24 + double(k) / 64, 4096.0 / 64 + 32);
    });

const Check many_ones(
    "TwentyMillionOnes",
    [](const Spec& spec) {
      return sums_wide_floats(spec) && machine::is_gpu() && (spec.long_k || !spec.pins_tile());
    },
    [](const Subject& subject) {
      const Case problem = Case(1, 1, 20'000'000).with_factors(constant(1), constant(1));
      Trial trial(subject, unsliced(problem.with_scalars(1, 0), subject.spec));
      trial.run();
      EXPECT_EQ(trial.outputs().front().re, 20'000'000);
    });

// Tensor cores cut their sums short, and with terms of one sign those errors add up.
const Check small_bias(
    "LongSumsHaveLittleBias",
    [](const Spec& spec) {
      return sums_wide_floats(spec) && machine::is_gpu() && spec.split_k <= 1;
    },
    [](const Subject& subject) {
      Case problem = Case(16, 16, 131072).with_factors(reals(0, 1), reals(0, 1)).with_scalars(1, 0);
      problem.tolerance = 1e-4;
      for (const bool aligned : {true, false}) {
        problem.aligned = aligned;
        problem[Role::a].offset = problem[Role::b].offset = aligned ? 0 : 1;
        expect_right(subject, unsliced(problem, subject.spec));
      }
    });

}  // namespace
}  // namespace conformance
