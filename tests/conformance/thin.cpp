// Products with a short side, and batches of small matrices.
#include <support/check.hpp>

namespace conformance {
namespace {

bool has_thin_kernel(const Spec& spec) {
  return !spec.pins_tile() && !spec.invariant && spec.backend != Backend::host &&
         spec.family <= Family::simt && spec.precision <= Precision::tf32 &&
         (!is_complex(spec.types.a) || spec.precision != Precision::tf32);
}

Index log_uniform(Dice& dice, Index least_bits, Index most_bits) {
  const Index least = Index{1} << dice.between(least_bits, most_bits - 1);
  return dice.between(least, 2 * least - 1);
}

const Check vectors("ThinVectorsTakeTheThinKernel", has_thin_kernel, [](const Subject& subject) {
  const Index side = sized(3001, 301);
  for (const Case& problem : {Case(1, side, side), Case(side, 1, side), Case(1, 1, 30 * side)}) {
    expect_right(subject, problem);
    if (!subject.spec.thorough || !subject.spec.unaligned) continue;
    EXPECT_NE(subject.explain(Trial(subject, problem).call).find("thin kernel"), std::string::npos);
  }
});

// Few SMs, and no workspace, make the kernel share its threads out in other ways.
const Check drawn_thin("ThinShapes", has_thin_kernel, [](const Subject& subject) {
  Dice dice{11};
  for (unsigned round = 1; round <= sized(60, 16); ++round) {
    const Index sides = dice.between(1, 3);
    const auto size = [&](bool thin) {
      return thin ? log_uniform(dice, 0, 5) : log_uniform(dice, 5, sized(15, 11));
    };
    Case problem(size((sides & 1) != 0), size((sides & 2) != 0), size(false), dice.pick({1, 1, 2}));
    problem.k = std::min(problem.k, 1 + sized(1 << 25, 1 << 19) / (problem.m * problem.n));
    problem.seed = round;
    problem.max_sms = dice.pick({0, 0, 1, 3});
    if (dice.one_in(3)) problem.workspace = 0;
    for (const Role role : all_roles) problem[role].pad = dice.pick({0, 0, 3});
    expect_right(subject, problem);
  }
});

// The last block has fewer matrices than the others.
const Check tiny_batches("ThinBatches", has_thin_kernel, [](const Subject& subject) {
  Dice dice{12};
  for (unsigned round = 1; round <= sized(40, 8); ++round) {
    const auto size = [&] { return log_uniform(dice, 0, sized(7, 4)); };
    Case problem(size(), size(), size(), dice.between(2, sized(3000, 150)));
    problem.batch = std::min(problem.batch, 2 + (1 << 24) / (problem.m * problem.n * problem.k));
    problem.seed = round;
    problem.max_sms = dice.pick({0, 2});
    problem[Role::b].shared = dice.one_in(4);
    for (const Role role : all_roles) problem[role].indirect = dice.one_in(3);
    expect_right(subject, problem);
  }
});

// One block takes it all, so each of its threads has more than one run.
const Check long_dot(
    "ThinRunsAddUp", [](const Spec& spec) { return has_thin_kernel(spec) && is_thorough(spec); },
    [](const Subject& subject) {
      Case problem(1, 1, 256 * 4096 + 777);
      problem.workspace = 0;
      expect_right(subject, problem);
    });

// Lines of one element that follow each other are one line the other way.
const Check promised_vectors(
    "ThinVectorsKeepAPromise",
    [](const Spec& spec) { return has_thin_kernel(spec) && !spec.unaligned; },
    [](const Subject& subject) {
      for (Case problem : {Case(200, 1, 72), Case(1, 200, 72), Case(72, 80, 1)}) {
        for (const Role role : {Role::a, Role::b, Role::d}) {
          const bool along_rows = subject.spec.layout_of(role) == 'r';
          const Index rows = role == Role::b ? problem.k : problem.m;
          const Index columns = role == Role::a ? problem.k : problem.n;
          if ((along_rows ? columns : rows) == 1) problem[role].ld = 1;
        }
        expect_right(subject, problem);
      }
    });

}  // namespace
}  // namespace conformance
