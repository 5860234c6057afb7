// `invariant`: a row has the same bits wherever it stands, and however the call is run.
#include <support/check.hpp>

namespace conformance {
namespace {

// Sums of real numbers show their order in their last bits. All rows of all matrices of the batch
// hold the same ones, so each must come out as that row does alone.
Case rows_alike(Index m, Index n, Index k, Index batch = 1) {
  Case problem = Case(m, n, k, batch).with_scalars(0.3, -0.7);
  for (const Role role : {Role::a, Role::c, Role::gate, Role::scale, Role::bias}) {
    problem[role].fill = reals(-1, 1);
    problem[role].fill.rows_alike = true;
  }
  problem[Role::b].fill = reals(-1, 1);
  problem[Role::b].shared = true;
  problem.aligned = true;
  return problem;
}

std::vector<Value> outputs_of(const Subject& subject, const Case& problem) {
  Trial trial(subject, problem);
  trial.run();
  return trial.outputs();
}

void expect_rows(const Subject& subject, const Case& problem, const std::vector<Value>& alone) {
  const std::vector<Value> all = outputs_of(subject, problem);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Value want = alone[i % alone.size()];
    ASSERT_TRUE(all[i].re == want.re && all[i].im == want.im)
        << "row " << i / alone.size() << ", column " << i % alone.size() << " is off by "
        << all[i].re - want.re;
  }
}

void expect_invariant(const Subject& subject, Index n, Index k, const std::vector<Index>& heights) {
  const std::vector<Value> alone = outputs_of(subject, rows_alike(1, n, k));
  for (const Index m : heights) {
    expect_rows(subject, rows_alike(m, n, k), alone);
    // The emulator has time for the other ways on few rows only.
    if (!machine::is_gpu() && m > 2) continue;

    Case misaligned = rows_alike(m, n, k);
    misaligned.aligned = false;
    for (const Role role : all_roles) misaligned[role].offset = misaligned[role].pad = 1;
    Case limited = rows_alike(m, n, k);
    limited.max_sms = 3;
    Case indirect = rows_alike(m, n, k, 2);
    indirect[Role::a].indirect = true;
    for (Case problem : {misaligned, limited, indirect, rows_alike(m, n, k, 3)}) {
      expect_rows(subject, problem, alone);
      if (subject.spec.needs_workspace()) continue;
      problem.workspace = 0;
      expect_rows(subject, problem, alone);
    }
  }
}

/// Whether @p spec has the clause, and a formula that does not ask for the row's position.
bool is_invariant(const Spec& spec) {
  using enum Formula;
  const Formula formula = spec.formula;
  return spec.invariant && formula != indexed && formula != banded && formula != banded_twice &&
         formula != tenth;
}

// Without the clause, this k would be sliced for few rows. It ends within a tile.
const Check same_bits("RowsAreInvariant", is_invariant, [](const Subject& subject) {
  if (!machine::is_gpu()) {
    expect_invariant(subject, 40, 584, {2, 78, 260});
    return;
  }
  expect_invariant(subject, 520, 4168, {2, 3, 16, 65, 78, 129, 300, 777, 2048, 5000});
  expect_invariant(subject, 4096, 1024, {2, 78, 1200});
  expect_invariant(subject, 1, 1001, {2, 78, 5000});
  expect_invariant(subject, 72, 40008, {2, 300});  // Summed in runs.
});

/// Whether @p spec has the clause, and adds all of k in one warp's accumulators.
bool adds_in_order(const Spec& spec) {
  return is_invariant(spec) && spec.split_k <= 1 && spec.warps.k <= 1;
}

const Check same_on_other_tiles(
    "TilesAreInvariant", [](const Spec& spec) { return adds_in_order(spec) && spec.pins_tile(); },
    [](const Subject& subject) {
      // Its name, but for its schedule.
      const auto meaning = [](Spec spec) {
        spec.tile = spec.warps = spec.cluster = chosen;
        spec.stages = spec.raster = spec.split_k = 0;
        spec.unaligned = false;
        return name_of(spec);
      };
      const auto other = std::ranges::find_if(subjects(), [&](const Subject& each) {
        return &each != &subject && adds_in_order(each.spec) &&
               meaning(each.spec) == meaning(subject.spec);
      });
      if (other == subjects().end()) GTEST_SKIP() << "no other tile of it is built";
      expect_rows(subject, rows_alike(3, 40, 616), outputs_of(*other, rows_alike(1, 40, 616)));
    });

}  // namespace
}  // namespace conformance
