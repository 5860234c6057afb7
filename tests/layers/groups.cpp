// Groups of awkward sizes, ends that are wrong, and the calls that groups rule out.
#include <layers/check.hpp>

#include <numeric>

namespace layers {
namespace {

bool has_groups(const Subject& subject) { return subject.formula.ends() >= 0; }

/// @p problem, but with @p total rows or steps of k, whichever the groups share out.
Case with_total(const Subject& subject, Case problem, Index total) {
  (subject.formula.has(Kind::row_groups) ? problem.m : problem.k) = total;
  return problem;
}

/// Runs @p problem with the given @p total and @p ends, and checks all of it.
void verify_ends(const Subject& subject, Case problem, Index total,
                 const std::vector<Index>& ends) {
  if (testing::Test::HasFailure()) return;
  problem.groups = std::ssize(ends);
  Trial trial(subject, with_total(subject, problem, total));
  trial.set_ends(ends);
  trial.verify();
}

/// The same for groups of the given @p lengths.
void verify_lengths(const Subject& subject, const Case& problem, std::vector<Index> lengths) {
  std::partial_sum(lengths.begin(), lengths.end(), lengths.begin());
  verify_ends(subject, problem, lengths.back(), lengths);
}

const Check uneven("UnevenGroups", has_groups, [](const Subject& subject) {
  verify_lengths(subject, {.m = 20, .n = 40, .k = 40}, {0, 1, 127, 129, 0});
  verify_lengths(
      subject,
      {.m = 9, .n = 19, .k = 9, .memory = Memory::crooked, .room = Room::least, .max_sms = 4},
      {0, 1, 127, 129, 0});
  const Extents tile = subject.spec.block();
  const Index whole = subject.formula.has(Kind::row_groups) ? tile.m : tile.k;
  verify_lengths(subject, {.m = 8, .n = 16, .k = 16, .memory = Memory::packed}, {whole, 2 * whole});
  verify_lengths(subject, {.m = 8, .n = 16, .k = 16}, {5});
  verify_lengths(subject, {.m = 8, .n = 16, .k = 16}, {0, 0, 0});
});

// On the emulator each group costs a whole tile, so there are fewer.
const Check many("ManyTinyGroups", has_groups, [](const Subject& subject) {
  const bool emulated = !machine::is_gpu() && subject.spec.backend != Backend::host;
  const bool empty_is_free = subject.formula.has(Kind::row_groups);
  std::vector<Index> lengths(emulated && !empty_is_free ? 35 : 1024);
  Dice dice{1};
  for (Index& length : lengths) length = dice.one_in(emulated && empty_is_free ? 100 : 2) ? 1 : 0;
  verify_lengths(subject, {.m = 3, .n = 8, .k = 8, .max_sms = machine::is_gpu() ? 0 : 4}, lengths);
});

// Each allocation ends where its operand does, so a sanitizer sees any step outside.
const Check bad_ends("BadEnds", has_groups, [](const Subject& subject) {
  constexpr Case problem{.m = 24, .n = 24, .k = 24, .memory = Memory::packed, .bare = true};
  verify_ends(subject, problem, 72, {30, 10, -5, 41, 40});
  verify_ends(subject, problem, 72, {INT32_MIN, 7, 73, INT32_MAX, 9});
  verify_ends(subject, problem, 72, {-1, -1});
  verify_ends(subject, problem, 0, {5, INT32_MAX});
});

// The groups on either side, and what lies past the last end, are all NaN.
const Check neighbours("NanStaysInItsGroup", has_groups, [](const Subject& subject) {
  const Formula& formula = subject.formula;
  const std::vector<Index> ends{3, 22, 33, 64};
  Trial trial(subject, with_total(subject, {.m = 16, .n = 24, .k = 24, .groups = 4}, 80));
  trial.set_ends(ends);
  for (const Operand& operand : formula.operands) {
    if (operand.like > Role::b || is_integer(operand.type_in(subject.spec))) continue;
    if (!formula.is_shared_out(formula.find(operand.name))) continue;
    const View& view = trial.view(operand.name);
    for (Index number = 0; number < view.count(); ++number) {
      const Place place = view.place(number);
      const Index along = view.columns == 80 ? place.column : place.row;
      const auto group = std::ranges::upper_bound(ends, along) - ends.begin();
      if (group % 2 == 0) view.store(place, {NAN, NAN});
    }
  }
  trial.verify();
});

// Small groups take other kernels than large ones. --gtest_random_seed draws other problems.
const Check drawn_groups("DrawnGroups", has_groups, [](const Subject& subject) {
  Dice dice{GTEST_FLAG_GET(random_seed) + std::hash<std::string>{}(name_of(subject.spec))};
  for (int count = machine::is_gpu() ? 20 : 1; count > 0; --count) {
    std::vector<Index> ends(dice.between(1, 9));
    Index total = 0;
    for (Index& end : ends) {
      total += dice.between(0, dice.pick({0, 8, 8, 40, 70, 300}));
      end = dice.one_in(10) ? dice.between(-total, 2 * total) : total;
    }
    const auto length = [&] {
      return dice.one_in(4) ? dice.between(1, 70) : 8 * dice.between(1, 36);
    };
    verify_ends(subject,
                {.m = length(),
                 .n = length(),
                 .k = length(),
                 .memory = Memory(dice.between(0, 3)),
                 .room = Room(dice.between(0, 2)),
                 .max_sms = dice.pick({0, 4, 5}),
                 .seed = unsigned(dice.between(1, 1000))},
                total + dice.pick({0, 0, 5}), ends);
  }
});

const Check group_waves(
    "WavesOfGroups",
    [](const Subject& subject) { return has_groups(subject) && machine::is_gpu(); },
    [](const Subject& subject) {
      const bool rows = subject.formula.has(Kind::row_groups);
      verify(subject,
             {.m = rows ? 5000 : 300, .n = 520, .k = rows ? 136 : 2500, .groups = rows ? 64 : 24});
      verify(subject, {.m = 200, .n = rows ? 1536 : 136, .k = 512, .groups = 70, .seed = 2});
    });

const Check one_array("SharedOutArraysTakeNoBatch", has_groups, [](const Subject& subject) {
  Trial trial(subject, {.m = 36, .n = 40, .k = 24});
  for (const Operand& operand : subject.formula.operands) {
    if (!subject.formula.is_shared_out(subject.formula.find(operand.name))) continue;
    Argument& bound = trial.argument(operand.name);
    const Argument sound = bound;
    bound.form = Argument::Form::with_strides;
    bound.batch_stride = 4096;
    trial.expect_refusal(heddle::StatusCode::invalid_stride, operand.name);
    if (operand.kind == Kind::matrix) {
      bound.form = Argument::Form::pointer_array;
      trial.expect_refusal(heddle::StatusCode::invalid_stride, operand.name);
    }
    bound = sound;
  }
});

}  // namespace
}  // namespace layers
