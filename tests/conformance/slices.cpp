// Slices of k, and the workspace that they and repacking use.
#include <support/check.hpp>

namespace conformance {
namespace {

bool demands_slices(const Spec& spec) { return spec.split_k > 1 && spec.backend != Backend::host; }
bool may_slice(const Spec& spec) { return spec.split_k > 1 || spec.thorough; }

// The second and third runs meet whatever the one before left behind.
const Check dirty("DirtyWorkspace", may_slice, [](const Subject& subject) {
  for (const Case& problem : {Case(sized(1024, 65), sized(1024, 30), sized(8192, 1024)),
                              Case(9, 20, sized(20001, 2001), 2)}) {
    Trial trial(subject, problem);
    for (Index run = 0; run < sized(3, 2); ++run) {
      if (trial.run()) trial.expect_right();
    }
  }
});

const Check shallow("MoreSlicesThanDepth", may_slice, [](const Subject& subject) {
  const Index tile_k = subject.spec.block().k;
  for (const Index k : {Index{8}, tile_k + 1, (subject.spec.split_k + 1) * tile_k}) {
    expect_right(subject, {17, 24, k});
  }
});

// With fewer blocks than it has work for, the second pass goes round its loop.
const Check one_sm("SlicesOnOneSm", demands_slices, [](const Subject& subject) {
  Case problem(41, 24, subject.spec.split_k * subject.spec.block().k);
  problem.max_sms = 1;
  expect_right(subject, problem);
});

// Each tile of a factor is read so often that it pays to copy the odd lines to the workspace first.
const Check repacked(
    "WorthRepacking", [](const Spec& spec) { return spec.unaligned && is_thorough(spec); },
    [](const Subject& subject) {
      const Extents tile = subject.spec.block();
      Case problem(8 * tile.m - 3, 8 * tile.n - 5, tile.k + 3);
      problem.max_sms = 1;
      expect_right(subject, problem);
    });

const Check too_short("WorkspaceTooShort", demands_slices, [](const Subject& subject) {
  Case problem(64, 64, 4096);
  problem.aligned = true;
  problem.workspace = 0;
  Trial(subject, problem).expect_refusal(heddle::StatusCode::workspace_too_small, {"workspace"});

  // `workspace_bytes` also allows for repacking, so the least that will do has to be searched for.
  problem.k = subject.spec.split_k * subject.spec.block().k;
  problem.workspace.reset();
  Trial probe(subject, problem);
  std::size_t refused = 0, accepted = probe.call.workspace_bytes;
  while (refused + 1 < accepted) {
    probe.call.workspace_bytes = (refused + accepted) / 2;
    (subject.run(probe.call).ok() ? accepted : refused) = probe.call.workspace_bytes;
  }
  problem.workspace = accepted;
  expect_right(subject, problem);
  problem.workspace = refused;
  Trial(subject, problem)
      .expect_refusal(heddle::StatusCode::workspace_too_small, {std::to_string(refused)});
});

// Without a clause that needs one, a workspace is an offer, whatever its size and address.
const Check any_size(
    "AnyWorkspaceWillDo", [](const Spec& spec) { return spec.thorough && !spec.needs_workspace(); },
    [](const Subject& subject) {
      Case problem(sized(200, 33), sized(150, 17), sized(4001, 501));
      const auto asked = Index(subject.workspace_bytes({problem.m, problem.n, problem.k}));
      for (const Index bytes : {Index{0}, Index{1}, asked / 3, asked - 1, asked}) {
        problem.workspace = std::max<Index>(bytes, 0);
        problem.workspace_offset = bytes % 2 == 0 ? 4 : 0;
        expect_right(subject, problem);
      }
    });

// With no workspace, Hopper adds the slices of a small output inside a cluster.
const Check in_cluster(
    "SlicesInAClusterRepeat",
    [](const Spec& spec) {
      return spec.backend == Backend::sm90 && !spec.pins_tile() && !spec.needs_workspace();
    },
    [](const Subject& subject) {
      for (Case problem : {Case(72, 56, sized(20000, 3000)), Case(8, 136, sized(9000, 1500))}) {
        problem.aligned = true;
        problem.workspace = 0;
        expect_right(subject, problem);
        Trial trial(subject, problem.with_factors(reals(-2, 2), reals(-2, 2)));
        trial.run();
        const std::vector<std::uint8_t> first = trial.output_bytes();
        machine::reshuffle(2);
        trial.run();
        ASSERT_TRUE(trial.output_bytes() == first);
      }
    });

// Real numbers show the order of a sum. On the emulator, each run has another order of threads.
const Check repeatable("SameBitsEachTime", may_slice, [](const Subject& subject) {
  const Case problem(33, 24, sized(10000, 1000));
  Trial trial(subject, problem.with_factors(reals(-2, 2), reals(-2, 2)));
  trial.run();
  const std::vector<std::uint8_t> first = trial.output_bytes();
  for (unsigned run = 2; run <= sized(20, 3); ++run) {
    machine::reshuffle(run);
    trial.run();
    ASSERT_TRUE(trial.output_bytes() == first) << "run " << run << " differs from the first";
  }
});

}  // namespace
}  // namespace conformance
