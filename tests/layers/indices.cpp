// Indices that are outside their matrices, and the counts of rows that go with them.
#include <layers/check.hpp>

namespace layers {
namespace {

bool has_indices(const Subject& subject) {
  return std::ranges::any_of(subject.formula.operands, &Operand::picked);
}

// Each allocation ends where its operand does, so a sanitizer sees any step outside.
const Check bad_indices("BadIndices", has_indices, [](const Subject& subject) {
  constexpr Index count = 40;
  Trial trial(subject,
              {.m = count, .n = 24, .k = 24, .spare = 0, .memory = Memory::packed, .bare = true});
  const Index outside[] = {-1, count, INT32_MIN, INT32_MAX, count + 1, 1 << 28};
  for (int i = 0; i < std::ssize(subject.formula.operands); ++i) {
    if (!subject.formula.is_index(i)) continue;
    for (Index row = 0; row < count; ++row) {
      const Index index = row % 3 == 1 ? outside[row / 3 % 6] : count - 1 - row;
      trial.store(subject.formula.operands[i].name, {0, row}, double(index));
    }
  }
  // The nearest row cannot stand in for zeros.
  if (subject.formula.operands[0].picked && !is_integer(subject.spec.types.a)) {
    for (const Index row : {Index{0}, count - 1}) trial.view("x").store({0, row, 5}, {NAN, NAN});
  }
  trial.verify();
});

// The matrix has no rows, one row, and far more than are picked.
const Check counts("CountsOfRows", has_indices, [](const Subject& subject) {
  for (const Index spare : {-20, -19, 300}) {
    verify(subject, {.m = 20, .n = 24, .k = 24, .spare = spare});
    verify(subject,
           {.m = 20, .n = 9, .k = 9, .batch = 2, .spare = spare, .memory = Memory::crooked});
  }
});

// Rows of whole chunks take the quickest ways in and out, and with few SMs a block has many tiles.
const Check whole_chunks("PickedRowsOfWholeChunks", has_indices, [](const Subject& subject) {
  const auto [m, n, k] = subject.spec.block();
  verify(subject, {.m = 2 * m + 3, .n = n + 16, .k = 2 * k + 16, .max_sms = 2});
  verify(subject, {.m = 20, .n = 3 * n + 16, .k = k + 16, .max_sms = 2});
});

const Check no_count("ACountIsNeeded", has_indices, [](const Subject& subject) {
  Trial trial(subject, {.m = 36, .n = 40, .k = 24});
  for (const Operand& operand : subject.formula.operands) {
    if (!operand.picked) continue;
    std::optional<Index>& rows = trial.argument(operand.name).rows;
    const std::optional<Index> sound = std::exchange(rows, std::nullopt);
    trial.expect_refusal(heddle::StatusCode::invalid_problem, "rows(count)");
    rows = -1;
    trial.expect_refusal(heddle::StatusCode::invalid_problem, "negative");
    rows = sound;
  }
});

}  // namespace
}  // namespace layers
