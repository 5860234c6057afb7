// Sizes, strides, batches and options.
#include <layers/check.hpp>

namespace layers {
namespace {

/// Problems that between them lead to every kernel that a description has.
std::vector<Case> shapes(const Subject& subject) {
  const auto [m, n, k] = subject.spec.block();
  std::vector<Case> all{
      {.m = 1, .n = 1, .k = 1, .rank = 1, .reach = 1, .memory = Memory::packed},
      {.m = m, .n = 2 * n, .k = k, .memory = Memory::packed, .room = Room::least},
      {.m = 2 * m + 3, .n = n + 9, .k = 2 * k + 5, .rank = k + 1, .max_sms = 2},
      {.m = m + 1, .n = n - 1, .k = k + 3, .rank = 5, .memory = Memory::crooked},
      {.m = 33, .n = n + 7, .k = 17, .memory = Memory::crooked, .room = Room::least, .seed = 2},
      {.m = 3, .n = 2 * n + 1, .k = 40, .rank = 3 * k, .room = Room::ample},
      {.m = 2 * m + 1, .n = 2, .k = 33, .reach = 3},
      {.m = 34, .n = 40, .k = 17 * k, .reach = 9 * k + 1, .room = Room::ample},
  };
  if (!subject.spec.pins_tile()) {  // Some kernels pay only for many waves, or for few rows.
    all.push_back({.m = 380, .n = 504, .k = 264, .max_sms = 1});
    all.push_back({.m = 300, .n = 400, .k = 300, .memory = Memory::crooked, .room = Room::ample});
    all.push_back({.m = 1, .n = 40, .k = 3000, .room = Room::ample});
    all.push_back({.m = 16, .n = 512, .k = 520});
  }
  return all;
}

const Check sizes("Shapes", any_layer, [](const Subject& subject) {
  std::string ways;
  for (const Case& problem : shapes(subject)) {
    const Trial trial(subject, problem);
    ways += subject.explain(trial.call);
    trial.verify();
    if (testing::Test::HasFailure()) return;
  }
  if (machine::is_gpu()) return;  // Each card makes its own choices.
  for (const char* words : subject.reaches) {
    EXPECT_TRUE(words == nullptr || ways.find(words) != std::string::npos)
        << "no shape leads to '" << words << "' in:\n"
        << ways;
  }
});

const Check no_depth("NoDepth", any_layer, [](const Subject& subject) {
  verify(subject, {.m = 35, .n = 41, .k = 0, .reach = 0});
  if (!subject.formula.has("rank")) return;
  verify(subject, {.m = 35, .n = 41, .k = 70, .rank = 0});
  verify(subject, {.m = 35, .n = 41, .k = 0, .rank = 0, .reach = 0});
});

// A reduction over nothing still has a result, unless there is nothing to hold it.
const Check empty("Empty", any_layer, [](const Subject& subject) {
  verify(subject, {.m = 0, .n = 300, .k = 8, .batch = 2});
  verify(subject, {.m = 300, .n = 0, .k = 8, .batch = 2, .memory = Memory::packed});
  verify(subject, {.m = 0, .n = 0, .k = 0, .scalars_by_pointer = true});
  verify(subject, {.m = 5, .n = 6, .k = 7, .batch = 0});
});

const Check batches("Batches", any_layer, [](const Subject& subject) {
  const Extents tile = subject.spec.block();
  verify(subject, {.m = 5, .n = 6, .k = 7, .batch = 5, .memory = Memory::packed, .max_sms = 1});
  verify(subject, {.m = 40, .n = tile.n + 2, .k = 24, .batch = 2, .scalars_by_pointer = true});
  verify(subject, {.m = tile.m + 2, .n = 34, .k = 24, .batch = 2, .memory = Memory::tables});
});

// --gtest_random_seed draws others.
const Check drawn("Drawn", any_layer, [](const Subject& subject) {
  Dice dice{GTEST_FLAG_GET(random_seed) + std::hash<std::string>{}(name_of(subject.spec))};
  const Extents tile = subject.spec.block();
  const auto length = [&dice](int side) {
    return dice.one_in(4) ? dice.between(1, 20) : dice.between(1, (large() ? 5 : 2) * side);
  };
  for (int count = large() ? 8 : 1; count > 0; --count) {
    verify(subject, {.m = length(tile.m),
                     .n = length(tile.n),
                     .k = length(2 * tile.k),
                     .batch = dice.pick({1, 1, 2, 3}),
                     .rank = length(tile.k),
                     .reach = length(2 * tile.k),
                     .memory = Memory(dice.between(0, 3)),
                     .room = Room(dice.between(0, 2)),
                     .max_sms = dice.pick({0, 0, 4, 5}),
                     .scalars_by_pointer = dice.one_in(2),
                     .seed = unsigned(dice.between(1, 1000))});
  }
});

// A slice of k past 32768 is summed in runs.
const Check long_sums(
    "LongSums",
    [](const Subject& subject) {
      return subject.spec.sum != Type::f16 && (large() || subject.spec.long_k);
    },
    [](const Subject& subject) {
      const Index k = 32800 * std::clamp(subject.spec.split_k, 1, large() ? 4 : 1);
      const Index side = large() ? 34 : 2;
      verify(subject,
             {.m = side, .n = side, .k = k, .reach = k, .room = Room::least, .max_sms = 4});
    });

const Check waves(
    "Waves", [](const Subject&) { return large(); },
    [](const Subject& subject) {
      verify(subject, {.m = 1403, .n = 1700, .k = 72});
      verify(subject, {.m = 600, .n = 777, .k = 136, .memory = Memory::crooked, .max_sms = 6});
      verify(subject, {.m = 16, .n = 2304, .k = 1024, .room = Room::ample});
    });

// Reductions that cross many tiles, and leave many results.
const Check long_lines("LongLines", reduces, [](const Subject& subject) {
  if (subject.formula.is_square()) return verify(subject, {.m = 200, .n = 200, .k = 8});
  const Index length = large() ? 40000 : 9 * subject.spec.block().n;
  verify(subject, {.m = 2, .n = length + 1, .k = 8});
  verify(subject, {.m = length / subject.formula.columns_step() + 1, .n = 2, .k = 8});
});

}  // namespace
}  // namespace layers
