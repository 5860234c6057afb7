// `split_f16` and `split_tf32`: float's accuracy from tensor cores, and its range.
#include <support/check.hpp>

namespace conformance {
namespace {

bool is_split(const Spec& spec) {
  return spec.precision >= Precision::split_f16 && gives_product(spec) && spec.types.d == Type::f32;
}

/// The factors of @p spec that are split.
std::vector<Role> float_factors(const Spec& spec) {
  std::vector<Role> roles{Role::a, Role::b};
  std::erase_if(roles, [&spec](Role role) { return spec.type_of(role) != Type::f32; });
  return roles;
}

/// Relative Frobenius errors against `double`.
struct Errors {
  double ours, sgemm;  ///< The second is that of fused multiply-adds in `float`.
};

Errors errors_of(const Subject& subject, const Case& problem) {
  Trial trial(subject, problem.with_scalars(1, 0));
  trial.run();
  double ours = 0, sgemm = 0, norm = 0;
  for (const oracle::Sample& sample : trial.samples()) {
    ours += std::pow(sample.got.re - sample.want.re, 2);
    sgemm += std::pow(sample.in_float - sample.want.re, 2);
    norm += std::pow(sample.want.re, 2);
  }
  return {std::sqrt(ours / norm), std::sqrt(sgemm / norm)};
}

// Tensor cores truncate their sums. With terms of one sign those errors add up.
const Check as_sgemm("AsAccurateAsSgemm", is_split, [](const Subject& subject) {
  for (const Fill values : {reals(-1, 1), reals(0, 1)}) {
    Case problem = Case(sized(512, 16), sized(512, 16), 4096).with_factors(values, values);
    // Slices would flatter the sums. Hopper splits floats in the workspace, so there it must stay.
    problem.max_sms = 1;
    if (!subject.spec.needs_workspace() && !machine::is_gpu()) problem.workspace = 0;
    const Errors error = errors_of(subject, problem);
    // `host` makes the plain sum in `float`, but need not fuse.
    EXPECT_LE(error.ours, error.sgemm * (subject.spec.backend == Backend::host ? 1.1 : 1))
        << "from " << values.first << " to 1";
  }
});

const Check bands("ExponentBands", is_split, [](const Subject& subject) {
  constexpr Index depth = 128;
  for (const Role role : float_factors(subject.spec)) {
    for (const Fill band : {magnitudes(-15, 14), magnitudes(-36, -15), magnitudes(-100, -36)}) {
      Case problem = Case(16, 16, depth).with_factors(reals(-1, 1), reals(-1, 1));
      problem[role].fill = band;
      if (subject.spec.precision == Precision::split_tf32 || band.first >= -15) {
        EXPECT_LE(errors_of(subject, problem).ours, 0x1p-21) << "from 2^" << band.first;
        continue;
      }
      // Below 2^-14 the two halves of `split_f16` hold a value to within 2^-36, and no better.
      problem.tolerance = 0x1p-20;
      Trial trial(subject, problem.with_scalars(1, 0));
      trial.run();
      for (const oracle::Sample& sample : trial.samples()) {
        ASSERT_NEAR(sample.got.re, sample.want.re, sample.slack + depth * 0x1p-36);
      }
    }
  }
});

const Check too_large("TooLargeIsNeverFiniteAndWrong", is_split, [](const Subject& subject) {
  for (const Role role : float_factors(subject.spec)) {
    for (const double large : {65519.0, 65520.0, -1e6, 1e30, 0x1.fffffep127, double{INFINITY}}) {
      Case problem = Case(8, 8, 16).with_factors(reals(-1, 1), reals(-1, 1)).with_scalars(1, 0);
      problem.tolerance = 0x1p-19;
      Trial trial(subject, problem);
      trial.store(role, {0, 5, 5}, large);
      trial.run();
      const double limit = subject.spec.precision == Precision::split_f16 ? 65520 : INFINITY;
      for (const oracle::Sample& sample : trial.samples()) {
        const bool meets_it = (role == Role::a ? sample.place.row : sample.place.column) == 5;
        if (meets_it && std::abs(large) >= limit && !std::isfinite(sample.got.re)) continue;
        ASSERT_TRUE(std::isfinite(sample.want.re)) << "got " << sample.got.re << " from " << large;
        ASSERT_NEAR(sample.got.re, sample.want.re, sample.slack) << "with " << large;
      }
    }
  }
});

}  // namespace
}  // namespace conformance
