// `tf32` and `split_tf32` at the top of float's range.
#include <support/check.hpp>

namespace conformance {
namespace {

bool rounds_to_tf32(const Spec& spec) {
  return (spec.precision == Precision::tf32 || spec.precision == Precision::split_tf32) &&
         gives_product(spec) && part_of(spec.types.d) == Type::f32;
}

/// Calls @p expect with @p value * @p other, from each float factor and each way to load it.
void for_each_product(const Subject& subject, double value, double other, auto expect) {
  for (const Role role : {Role::a, Role::b}) {
    if (part_of(subject.spec.type_of(role)) != Type::f32) continue;
    for (const int way : {0, 1, 2}) {  // Aligned; misaligned; misaligned with no workspace.
      Case problem = Case(8, 8, 8).with_factors(constant(other), constant(other));
      problem[role].fill = constant(0);
      problem.aligned = way == 0;
      problem[role].offset = way == 0 ? 0 : 1;
      if (way == 2 && !subject.spec.needs_workspace()) problem.workspace = 0;
      Trial trial(subject, problem.with_scalars(1, 0));
      trial.store(role, {}, value);
      trial.run();
      expect(trial.outputs().front().re);
    }
  }
}

const Check largest_floats("FiniteFloatsStayFinite", rounds_to_tf32, [](const Subject& subject) {
  const double error = subject.spec.precision == Precision::tf32 ? 0x1p-11 : 0x1p-22;
  for (const double value : {-0x1.fffffep127, 0x1.fffffep127, 0x1.ffep127, -0x1.ffdffep127}) {
    for (const double other : {0.0, 1.0}) {
      for_each_product(subject, value, other, [&](double got) {
        EXPECT_NEAR(got, value * other, std::abs(value * other) * error) << value << " * " << other;
      });
    }
  }
});

const Check infinities("InfinitiesAndNansStay", rounds_to_tf32, [](const Subject& subject) {
  // A split, and a complex product, also multiply an infinity by zeros.
  const bool keeps_sign =
      subject.spec.precision == Precision::tf32 && !is_complex(subject.spec.types.d);
  for (const double value : {double{INFINITY}, -double{INFINITY}}) {
    for_each_product(subject, value, 1, [&](double got) {
      EXPECT_TRUE(got == value || (!keeps_sign && std::isnan(got))) << got << " from " << value;
    });
    for_each_product(subject, value, 0, [](double got) { EXPECT_TRUE(std::isnan(got)) << got; });
  }
  for_each_product(subject, NAN, 1, [](double got) { EXPECT_TRUE(std::isnan(got)) << got; });
});

}  // namespace
}  // namespace conformance
