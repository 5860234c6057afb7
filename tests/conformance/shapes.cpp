// Any size works: the edges of tiles, every depth of the pipeline, and many waves of blocks.
#include <support/check.hpp>

namespace conformance {
namespace {

// The one check that is small enough for compute-sanitizer.
const Check small("Small", always, [](const Subject& subject) {
  const Extents tile = subject.spec.block();
  Case problem(tile.m + 9, tile.n + 17, 5 * tile.k + 3);
  problem.aligned = true;
  expect_right(subject, problem);
  if (!subject.spec.unaligned) return;
  problem.aligned = false;
  expect_right(subject, problem);
  if (subject.spec.needs_workspace()) return;
  problem.workspace = 0;
  expect_right(subject, problem);
});

const Check edges("Edges", always, [](const Subject& subject) {
  const Extents tile = subject.spec.block();
  for (const Case& problem :
       {Case(1, 1, 1), Case(2, 4, 3), Case(1, 105, 107), Case(105, 1, 7),
        Case(tile.m, tile.n, tile.k), Case(tile.m - 1, tile.n + 1, tile.k + 1),
        Case(tile.m + 1, tile.n - 1, 2 * tile.k - 1), Case(2 * tile.m, 2 * tile.n, tile.k / 2)}) {
    expect_right(subject, problem);
  }
});

const Check depths("Depths", always, [](const Subject& subject) {
  const Extents tile = subject.spec.block();
  const Index stages = subject.spec.stages != 0 ? subject.spec.stages : sized(8, 4);
  for (Index tiles = 1; tiles <= 2 * stages + 1; ++tiles) {
    Case problem(tile.m, tile.n, tiles * tile.k);
    problem.seed = static_cast<unsigned>(tiles);
    expect_right(subject, problem);
  }
});

const Check empty("Empty", always, [](const Subject& subject) {
  for (Case problem : {Case(0, 8, 8), Case(8, 0, 8), Case(8, 8, 8, 0), Case(0, 0, 0)}) {
    for (const Role role : all_roles) problem[role].null = !is_scalar(role);
    expect_right(subject, problem);
  }
});

const Check no_depth("NoDepth", always, [](const Subject& subject) {
  Case problem = Case(128, 128, 0).with_scalars(1, 2);
  problem[Role::a].null = problem[Role::b].null = true;
  expect_right(subject, problem);
  if (!is_linear(subject.spec)) return;
  problem[Role::c].fill = constant(3);
  expect_value(subject, problem, 6);
});

// More tiles than blocks, in a grid whose sides no raster or cluster divides.
const Check waves("Waves", is_thorough, [](const Subject& subject) {
  const Extents tile = subject.spec.block();
  for (const int max_sms : {0, 1, 3}) {
    Case problem(5 * tile.m - 3, 3 * tile.n - 5, sized(9, 1) * tile.k + 8);
    problem.max_sms = max_sms;
    expect_right(subject, problem);
    if (subject.spec.backend != Backend::sm90) continue;
    problem.k =
        sized(9, 2) * tile.k;  // For lines that end inside a sector, TMA may be passed over.
    expect_right(subject, problem);
  }
});

const Check reported(
    "ReportedShapes",
    [](const Spec& spec) { return machine::is_gpu() || spec.tile.m + spec.tile.n == 64 + 128; },
    [](const Subject& subject) {
      expect_right(subject, {384, 640, 96});
      if (!machine::is_gpu()) return;
      expect_right(subject, {1000, 999, 1001});
      if (subject.spec.thorough) expect_right(subject, {1752, 4720, 584});
    });

// On the emulator, Hopper has the most to choose from, and its card has 8 SMs.
bool chooses(const Spec& spec) {
  return !spec.pins_tile() && (machine::is_gpu() || spec.backend == Backend::sm90);
}

std::vector<Case> landmark_cases() {
  if (!machine::is_gpu()) {
    return {Case(256, 256, 256),   Case(512, 512, 520),  Case(1, 1024, 1024), Case(1024, 1, 512),
            Case(16, 1536, 512),   Case(128, 512, 1024), Case(64, 64, 8192),  Case(128, 8, 5000),
            Case(1024, 1024, 64),  Case(255, 257, 253),  Case(64, 3141, 96),  Case(35, 1057, 256),
            Case(256, 256, 64, 3), Case(256, 64, 256, 3)};
  }
  return {Case(512, 512, 512),     Case(1024, 1024, 1024), Case(2048, 2048, 1024),
          Case(4096, 4096, 512),   Case(1, 4096, 4096),    Case(4096, 1, 4096),
          Case(16, 6144, 4096),    Case(128, 4096, 4096),  Case(128, 128, 16384),
          Case(512, 8, 50000),     Case(4096, 4096, 64),   Case(2047, 2049, 1021),
          Case(256, 50257, 96),    Case(35, 8457, 1024),   Case(1024, 1024, 64, 12),
          Case(1024, 64, 1024, 12)};
}

// The next four reach every tile, cluster and count of slices that the library chooses among.
const Check landmarks("ChosenForLandmarks", chooses, [](const Subject& subject) {
  for (Case problem : landmark_cases()) {
    expect_right(subject, problem);
    problem.workspace = 0;
    if (subject.spec.thorough) expect_right(subject, problem);
  }
});

const Check widths("ChosenForWidths", chooses, [](const Subject& subject) {
  if (!machine::is_gpu()) {
    for (Index side = 8; side <= 256; side += 8) {  // One SM takes it all, in a tile that wide.
      for (Case problem : {Case(side, 120, 136), Case(120, side, 136), Case(56, side, 136)}) {
        problem.aligned = true;
        problem.max_sms = 1;
        expect_right(subject, problem);
      }
    }
    return;
  }
  for (Index side = 8; side <= 2200; side += 8 * (1 + side / 56)) {
    expect_right(subject, {side, 2112, 200});
    expect_right(subject, {2112, side, 200});
  }
});

// With a few waves on a few SMs, many of these end in narrower tiles.
const Check last_waves("ChosenForLastWaves", chooses, [](const Subject& subject) {
  for (int n = 600; n <= sized(3000, 1500); n += 88) {
    Case problem(n % 3 == 0 ? 120 : sized(500, 250), n, sized(1032, 264));
    problem.max_sms = static_cast<int>(sized(4 + n % 5, 2 + n % 5));
    expect_right(subject, problem);
  }
});

const Check scales("ChosenForAnyScale", chooses, [](const Subject& subject) {
  Dice dice{7};
  const auto size = [&dice](Index most_bits) {
    const Index least = Index{1} << dice.between(0, most_bits - 1);
    return dice.between(least, 2 * least);
  };
  const Index side_bits = sized(13, 10);
  const Index most_terms = Index{1} << sized(31, 25);
  for (unsigned round = 1; round <= sized(100, 40); ++round) {
    Case problem(size(side_bits), size(side_bits), size(sized(14, 12)), dice.pick({1, 1, 1, 3}));
    problem.k = std::min(problem.k, 1 + most_terms / (problem.m * problem.n * problem.batch));
    problem.seed = round;
    problem.aligned = !dice.one_in(3);
    if (dice.one_in(4)) problem.workspace = 0;
    if (dice.one_in(6)) problem.max_sms = static_cast<int>(dice.between(1, sized(100, 7)));
    expect_right(subject, problem);
  }
});

}  // namespace
}  // namespace conformance
