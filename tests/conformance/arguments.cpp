// Any stride, any pointer and any batch work.
#include <support/check.hpp>

namespace conformance {
namespace {

const Check padded("PaddedToAlignment", always, [](const Subject& subject) {
  Case problem(127, 125, 61);  // With 16-bit factors in "rcr", the strides are 64, 64 and 128.
  problem.aligned = true;
  expect_right(subject, problem);
});

// Sizes do not matter to the fast path, so the loaders are those of whole tiles.
const Check fast_path(
    "PaddingKeepsTheFastPath",
    [](const Spec& spec) {
      return spec.thorough && spec.unaligned && spec.pins_tile() && spec.backend != Backend::host;
    },
    [](const Subject& subject) {
      const auto plan = [&subject](Case problem, bool aligned) {
        problem.aligned = aligned;
        problem.workspace = 0;
        return subject.explain(Trial(subject, problem).call);
      };
      EXPECT_EQ(plan({127, 125, 61}, true), plan({128, 128, 64}, true));
      EXPECT_NE(plan({127, 125, 61}, false).find("not aligned"), std::string::npos);
    });

const Check moved(
    "OnePointerMoved", [](const Spec& spec) { return spec.unaligned && is_thorough(spec); },
    [](const Subject& subject) {
      for (const Role role : all_roles) {
        if (!subject.spec.uses(role) || is_scalar(role)) continue;
        for (const Index offset : {1, 2, 4}) {
          const Index side = sized(128, 64);
          Case problem(side, side, side);
          problem[role].offset = offset;
          expect_right(subject, problem);
          if (subject.spec.needs_workspace() || role > Role::b) continue;
          problem.workspace = 0;  // Nothing can be repacked.
          expect_right(subject, problem);
        }
      }
    });

const Check batches("Batches", always, [](const Subject& subject) {
  Case problem(33, 40, subject.spec.block().k + 8, 3);
  expect_right(subject, problem);
  for (const Role role : all_roles) problem[role].gap = 16;
  problem[Role::b].shared = problem[Role::c].shared = problem[Role::bias].shared = true;
  problem[Role::a].backwards = true;
  expect_right(subject, problem);
});

const Check pointer_arrays("PointerArrays", always, [](const Subject& subject) {
  Case problem(33, 40, subject.spec.block().k + 8, 3);
  for (const Role role : all_roles) problem[role].indirect = true;
  expect_right(subject, problem);
  // Now the strides suggest an alignment that the hidden pointers lack.
  problem.m = problem.n = 32;
  for (const Role role : all_roles) problem[role].gap = 1;
  expect_right(subject, problem);
});

// They are large enough for the fastest loader, and for a copy of those that it cannot read.
const Check large_tables(
    "LargePointerArrays",
    [](const Spec& spec) { return spec.backend != Backend::host && is_thorough(spec); },
    [](const Subject& subject) {
      const Extents tile = subject.spec.block();
      const Index tiles = sized(8, 4);
      Case problem(tiles * tile.m, tiles * tile.n, sized(8, 2) * tile.k, 3);
      problem.max_sms = 2;
      for (const Role role : all_roles) problem[role].indirect = true;
      problem[Role::a].gap = 1;  // Only its first matrix is aligned, unless all are promised to be.
      expect_right(subject, problem);
      if (!subject.spec.thorough || subject.spec.backend != Backend::sm90 ||
          subject.spec.pins_tile())
        return;
      EXPECT_NE(subject.explain(Trial(subject, problem).call).find("TMA, into"), std::string::npos);
    });

const Check in_place(
    "InPlace", [](const Spec& spec) { return is_linear(spec) && can_run_in_place(spec); },
    [](const Subject& subject) {
      const Index side = is_thorough(subject.spec) ? 130 : 20;
      Case problem =
          Case(side, side, 512).with_factors(constant(1), constant(1)).with_scalars(1, 2);
      problem[Role::c].fill = constant(1);
      problem.in_place = true;
      const bool differs = subject.spec.product == Product::xor_popcount;
      expect_value(subject, problem, rounded(subject.spec.types.d, differs ? 2 : 514));
    });

const Check one_matrix(
    "FactorsAreOneMatrix", [](const Spec& spec) { return spec.types.a == spec.types.b; },
    [](const Subject& subject) {
      Trial trial(subject, {64, 64, 64});
      trial.call.operands[Role::b] = trial.call.operands[Role::a];
      trial.views[Role::b].data = trial.views[Role::a].data;
      if (trial.run()) trial.expect_right();
    });

/// A problem of up to three tiles a side, with everything else about it left to @p dice too.
Case random_case(const Spec& spec, Dice& dice) {
  const Extents tile = spec.block();
  const auto size = [&dice](Index step, Index most_steps) {
    return dice.one_in(4) ? step * dice.between(1, most_steps) : dice.between(1, most_steps * step);
  };
  Case problem(size(tile.m, sized(3, 2)), size(tile.n, sized(3, 2)), size(tile.k, sized(12, 4)),
               dice.pick({1, 1, 2, 3}));
  problem = problem.with_scalars(double(dice.between(-2, 2)), double(dice.between(-2, 2)));
  problem.seed = static_cast<unsigned>(dice.between(1, 1 << 20));
  problem.aligned = dice.one_in(3);
  problem.in_place = can_run_in_place(spec) && dice.one_in(4);
  problem.max_sms = dice.pick({0, 0, 0, 1, 2, 7});
  if (!spec.needs_workspace() && dice.one_in(2)) problem.workspace = 0;
  for (const Role role : all_roles) {
    Placement& where = problem[role];
    where.pad = dice.pick({0, 0, 1, 2, 5, 16});
    where.offset = dice.pick({0, 0, 1, 2, 3, 4, 8});
    where.gap = dice.pick({0, 0, 1, 24});
    where.shared = role != Role::d && dice.one_in(5);
    where.backwards = dice.one_in(6);
    where.indirect = dice.one_in(is_scalar(role) ? 2 : 8);
  }
  return problem;
}

const Check differential("Differential", always, [](const Subject& subject) {
  Dice dice{0};
  for (const char letter : name_of(subject.spec)) dice.state = scramble(dice.state + letter);
  for (Index round = 0; round < sized(25, subject.spec.unaligned ? 12 : 4); ++round) {
    expect_right(subject, random_case(subject.spec, dice));
  }
});

}  // namespace
}  // namespace conformance
