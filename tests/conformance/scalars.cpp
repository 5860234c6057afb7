// A chain of products with a zero scalar is exactly zero, and its other operands are not read.
#include <support/check.hpp>

namespace conformance {
namespace {

bool has_both_scalars(const Spec& spec) { return spec.uses(Role::beta); }

/// Sets @p scalar to zero in each way that there is, with NaN or nothing for the @p unread.
void expect_unread(const Subject& subject, Role scalar, std::initializer_list<Role> unread) {
  const Extents tile = subject.spec.block();
  Case problem(tile.m, tile.n + 3, 2 * tile.k);  // A whole tile and a partial one.
  for (const Role role : unread) problem[role].fill = not_a_number;
  for (const bool by_pointer : {true, false}) {
    problem[scalar].fill = constant(by_pointer ? 0.0 : -0.0);
    problem[scalar].indirect = by_pointer;
    expect_right(subject, problem);
  }
  problem[scalar].fill = constant(0);
  for (const Role role : unread) problem[role].null = true;
  expect_right(subject, problem);
}

const Check zero_beta("ZeroBeta", has_both_scalars, [](const Subject& subject) {
  expect_unread(subject, Role::beta, {Role::c});
});

const Check zero_alpha("ZeroAlpha", has_both_scalars, [](const Subject& subject) {
  expect_unread(subject, Role::alpha, {Role::a, Role::b, Role::gate, Role::scale});
});

const Check imaginary(
    "ImaginaryScalarsAreNotZero",
    [](const Spec& spec) { return is_linear(spec) && is_complex(spec.type_of(Role::alpha)); },
    [](const Subject& subject) {
      Case problem(9, 7, 20);
      problem[Role::alpha].fill = problem[Role::beta].fill = constant(0, 1);
      expect_right(subject, problem);
    });

// `bias` stands both inside and outside a chain with `beta`.
const Check still_needed(
    "UsedOutsideAZeroChain", [](const Spec& spec) { return spec.formula == Formula::chains; },
    [](const Subject& subject) {
      Case problem = Case(9, 7, 20).with_scalars(1, 0);
      problem[Role::bias].null = true;
      Trial(subject, problem).expect_refusal(heddle::StatusCode::null_pointer, {"`bias`"});
    });

}  // namespace
}  // namespace conformance
