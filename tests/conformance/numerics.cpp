// The type in which the expression is evaluated, and the one rounding after it.
#include <support/check.hpp>

namespace conformance {
namespace {

bool has_float_factors(const Spec& spec) { return !is_integer(spec.types.a); }

bool gives_integer_product(const Spec& spec) {
  return gives_product(spec) && is_integer(spec.types.a) && spec.side == Type::none;
}

/// Whether `d` is the sum, in at least `float`.
bool gives_float_sum(const Spec& spec) {
  return gives_product(spec) && has_float_factors(spec) && bits(spec.types.d) >= 32 &&
         !is_integer(spec.types.d) && spec.sum != Type::f16;
}

Fill every_value_of(Type type) {
  return integers(double(least_of(type)), double(greatest_of(type)));
}

Case one_term(double a, double b) {
  return Case(1, 1, 1).with_factors(constant(a), constant(b)).with_scalars(1, 0);
}

// Small integers hide a loss of low bits, and a wrong sign extension.
const Check real_data(
    "RealNumbers", [](const Spec& spec) { return gives_product(spec) && has_float_factors(spec); },
    [](const Subject& subject) {
      const Spec& spec = subject.spec;
      Case problem = Case(40, 24, 100).with_factors(reals(-1, 1), reals(-1, 1)).with_scalars(1, 0);
      const bool short_sums = bits(spec.types.a) == 8 && spec.family != Family::simt;
      problem.tolerance = spec.sum == Type::f16                             ? 0x1p-8
                          : spec.precision == Precision::tf32 || short_sums ? 0x1p-11
                          : part_of(spec.types.a) == Type::f64              ? 0x1p-49
                                                                            : 0x1p-20;
      expect_right(subject, problem);
    });

const Check full_range("FullRange", gives_integer_product, [](const Subject& subject) {
  const Types types = subject.spec.types;
  expect_right(subject, Case(40, 24, 200)
                            .with_factors(every_value_of(types.a), every_value_of(types.b))
                            .with_scalars(1, 0));
});

// These sums need 17 bits. A slice, a warp's share or a long fp8 run that had fewer would show.
const Check long_sums(
    "PartialSumsKeepTheirBits",
    [](const Spec& spec) { return gives_product(spec) && spec.sum != Type::f16; },
    [](const Subject& subject) {
      const bool scales = !is_integer(subject.spec.type_of(Role::alpha));
      expect_right(subject, Case(9, 17, 4096)
                                .with_factors(integers(3, 6), integers(3, 6))
                                .with_scalars(scales ? 1.0 / 64 : 1, 0));
    });

const Check wraps(
    "IntegerSumsWrap",
    [](const Spec& spec) {
      return gives_integer_product(spec) && spec.types.a == spec.types.b &&
             (spec.types.a == Type::u8 || (spec.types.a == Type::s8 && machine::is_gpu()));
    },
    [](const Subject& subject) {
      const double greatest = subject.spec.types.a == Type::u8 ? 255 : 127;
      Case problem = one_term(greatest, greatest);
      problem.k = static_cast<Index>(0x1p31 / (greatest * greatest)) + 100;
      expect_right(subject, problem);
    });

const Check saturates(
    "IntegersSaturate",
    [](const Spec& spec) {
      return gives_product(spec) && spec.types.a == Type::s8 && is_integer(spec.types.d) &&
             bits(spec.types.d) == 8;
    },
    [](const Subject& subject) {
      const bool has_sign = subject.spec.types.d == Type::s8;
      expect_value(subject, one_term(100, 2), has_sign ? 127 : 200);
      expect_value(subject, one_term(-100, 2), has_sign ? -128 : 0);
    });

// Halves make ties, and the larger scalars leave the output type's range.
const Check conversion(
    "OneRounding",
    [](const Spec& spec) {
      return spec.uses(Role::alpha) && !is_integer(spec.type_of(Role::alpha));
    },
    [](const Subject& subject) {
      for (const double alpha : {0.5, 257.0, 4097.0}) {
        expect_right(subject, Case(40, 24, 60).with_scalars(alpha, 1));
      }
      if (is_complex(subject.spec.types.d)) return;
      expect_right(subject, Case(40, 24, 60).with_scalars(0x1p-27, 0));  // Subnormal in f16.
      expect_right(subject, Case(40, 24, 60).with_scalars(0x1p40, 0));
      expect_right(subject, Case(8, 8, 8).with_scalars(NAN, 1));
    });

const Check scaled_first(
    "ScaledBeforeRounding",
    [](const Spec& spec) {
      return is_linear(spec) && has_float_factors(spec) && spec.types.d == Type::f16 &&
             spec.sum != Type::f16;
    },
    [](const Subject& subject) {
      const Case problem = Case(64, 64, 512).with_factors(constant(16), constant(16));
      expect_value(subject, problem.with_scalars(1.0 / 256, 0), 512);
    });

// An `int32_t` or a `double` addend with more than 24 bits shows a detour through `float`.
const Check common_type(
    "CommonType",
    [](const Spec& spec) {
      const Type d = spec.types.d;
      return is_linear(spec) && spec.type_of(Role::c) == d &&
             (part_of(d) == Type::f64 || (d == Type::s32 && gives_integer_product(spec)));
    },
    [](const Subject& subject) {
      Case problem(40, 24, 60);
      problem[Role::c].fill = integers(0x1p27, 0x1p28);
      expect_right(subject, problem);
    });

const Check true_float(
    "FloatKeepsItsBits",
    [](const Spec& spec) {
      return gives_float_sum(spec) && bits(spec.types.a) >= 32 && spec.precision != Precision::tf32;
    },
    [](const Subject& subject) { expect_value(subject, one_term(1024.5, 1), 1024.5); });

const Check tf32_rounds(
    "Tf32Rounds",
    [](const Spec& spec) {
      return gives_float_sum(spec) && spec.precision == Precision::tf32 &&
             spec.backend >= Backend::sm80 && spec.family != Family::simt;
    },
    [](const Subject& subject) {
      for (Case problem : {one_term(1 + 3 * 0x1p-12, 1), one_term(1, 1 + 3 * 0x1p-12)}) {
        for (const bool aligned : {true, false}) {
          problem.aligned = aligned;
          Trial trial(subject, problem);
          if (trial.run()) {
            EXPECT_EQ(trial.samples().front().got.re, 1 + 0x1p-10);
          }
        }
      }
    });

// In its row or column and nowhere else, also through `relu` and `clamp`; an integer becomes 0.
const Check nan_spreads("NanPropagates", has_float_factors, [](const Subject& subject) {
  Trial trial(subject, {20, 20, 40});
  trial.store(Role::a, {0, 3, 39}, NAN);
  trial.store(Role::b, {0, 0, 17}, NAN);
  if (trial.run()) trial.expect_right();
});

}  // namespace
}  // namespace conformance
