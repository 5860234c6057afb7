// The cost model. Its constants may be tuned; these are the choices that no tuning should change.
#include <language/asking.hpp>
#include <support/fill.hpp>

namespace language {
namespace {

std::int64_t slices(const std::string& answer) { return number_before(answer, " slice"); }
std::int64_t used(const std::string& answer) {
  return number_before(answer, " bytes of workspace");
}

class Choice : public testing::TestWithParam<Gpu> {};
INSTANTIATE_TEST_SUITE_P(On, Choice, testing::Values(v100, t4, a100, a10, rtx4090, h100),
                         card_name);

TEST_P(Choice, LargeProblemsTakeLargeTilesAndNoWorkspace) {
  const std::string answer = ask(halves, {GetParam(), {8192, 8192, 8192}, plenty});
  EXPECT_GE(tile_area(answer), 128 * 128) << answer;
  EXPECT_EQ(used(answer), 0) << answer;
}

TEST_P(Choice, SmallOutputsAreSpreadOverTheCard) {
  const std::string answer = ask(halves, {GetParam(), {512, 512, 512}});
  EXPECT_LT(tile_area(answer), 128 * 128) << answer;
}

TEST_P(Choice, DeepProblemsAreSlicedIfThereIsAWorkspace) {
  const Problem deep{128, 128, 65536};
  const std::string with = ask(halves, {GetParam(), deep, plenty});
  EXPECT_GE(slices(with) * 128 * 128 / tile_area(with), GetParam().sms / 3) << with;
  const std::string without = ask(halves, {GetParam(), deep});
  EXPECT_EQ(used(without), 0);
  EXPECT_EQ(slices(without) > 1, GetParam().architecture == 900) << without;  // In a cluster.
  EXPECT_THAT(without, HasSubstr("a workspace of " + std::to_string(used(with))));
  EXPECT_EQ(
      slices(ask(halves, {.gpu = GetParam(), .problem = deep, .workspace = plenty, .sms = 1})), 1);
}

TEST_P(Choice, LargeUnalignedFactorsAreCopiedIfThereIsAWorkspace) {
  const Problem odd{16383, 16385, 16381};
  EXPECT_THAT(ask(halves, {GetParam(), odd, plenty}), HasSubstr("copied"));
  EXPECT_THAT(ask(halves, {GetParam(), odd}), HasSubstr("slower loader"));
}

TEST_P(Choice, EachOperandsAlignmentIsItsOwn) {
  const std::string odd_output = ask(halves, {GetParam(), {2048, 50257, 768}, plenty});
  EXPECT_THAT(odd_output, Not(HasSubstr("any alignment")));
  EXPECT_EQ(used(odd_output), 0);
  const std::string odd_a = ask(halves, {GetParam(), {4096, 4096, 4096}, plenty, true});
  EXPECT_THAT(odd_a, HasSubstr("`a` is not aligned"));
  EXPECT_THAT(odd_a, Not(HasSubstr("`b` is")));
}

TEST(ChoiceOnHopper, NarrowerTilesFillAThinLastWave) {
  int narrowed = 0;
  for (std::int64_t n = 4096; n < 16384; n += 256)
    narrowed +=
        ask(halves, {h100, {4096, n, 8192}}).find("the last tiles") != std::string::npos ? 1 : 0;
  EXPECT_GT(narrowed, 0);
  EXPECT_THAT(ask(halves, {h100, {256 * 66, 1024, 8192}}), Not(HasSubstr("the last tiles")));
}

TEST(ChoiceOnHopper, TilesOfFactorsThatRunAcrossKAreWholeBoxes) {
  constexpr auto turned = gemm(matrix<"d", float, row_major> = matmul(
                                   matrix<"a", f16, row_major>, matrix<"b", float, row_major>)) |
                          split_f16;
  const std::string answer = ask(turned, {h100, {563, 8192, 8192}, plenty});
  EXPECT_EQ(tile_area(answer) / number_before(answer, "x") % 64, 0) << answer;
}

TEST(ChoiceOnHopper, LongSumsOfSplitFloatsAreSlicedWhereTheOutputIsThin) {
  constexpr auto g = product<float, f16, float> | split_f16;
  for (const std::int64_t n : {128, 300, 563, 700}) {
    EXPECT_GE(slices(ask(g, {h100, {8192, n, 8192}, plenty})), 2) << n;
  }
  EXPECT_EQ(slices(ask(g, {h100, {8192, 8192, 8192}, plenty})), 1);
}

TEST(ChoiceOnHopper, WhatNeedsMoreThan32BitsIsNotLeftToTma) {
  const std::int64_t many = std::int64_t{1} << 31;
  for (const Problem problem : {Problem{many, 8, 8}, {8, many, 8}, {8, 8, many}, {8, 8, 8, many}}) {
    EXPECT_THAT(ask(halves, {h100, problem, plenty}), Not(HasSubstr("TMA")));
    EXPECT_THAT(ask(product<float> | split_f16 | wgmma, {h100, problem, plenty}),
                HasSubstr("counts sizes and tiles in 32 bits"));
  }
  EXPECT_THAT(ask(product<float> | split_f16, {h100, {1, 1, 1, many / 2 + 1}, plenty}),
              Not(HasSubstr("TMA")));
  EXPECT_THAT(ask(halves, {h100, {many / 4, 256, 256}, plenty}), HasSubstr("TMA"));
}

// The same question is asked again after others, because answers are remembered.
TEST_P(Choice, WorkspaceBytesIsEnoughAndLessIsNeverExceeded) {
  conformance::Dice dice{1};
  const auto size = [&dice] {
    return dice.between(1, 4 << dice.between(0, 12)) * dice.pick({1, 8});
  };
  const auto expect_it = [&](auto g) {
    for (int round = 0; round < 150; ++round) {
      Question question{
          GetParam(), {size(), size(), size(), dice.pick({1, 1, 3})}, plenty, dice.one_in(4)};
      const std::string best = ask(g, question);
      question.workspace = dice.between(0, used(best));
      ASSERT_LE(used(ask(g, question)), std::int64_t(question.workspace));
      question.workspace = workspace_bytes(g, question.problem);
      ASSERT_EQ(ask(g, question), best);
      ASSERT_THAT(best, Not(HasSubstr("would allow")));
    }
  };
  expect_it(halves);
  expect_it(product<float, f16> | split_f16);
}

TEST_P(Choice, EveryDefaultFitsTheCardsSharedMemory) {
  const auto expect_fit = [](auto g, int since = 700) {
    if (GetParam().architecture < since) return;
    for (const Problem problem : {Problem{4096, 4096, 4096}, {4095, 4097, 4093}, {1, 1, 1}}) {
      for (const std::size_t bytes : {std::size_t{0}, plenty}) {
        EXPECT_LE(number_before(ask(g, {GetParam(), problem, bytes}), " bytes of shared"),
                  GetParam().shared_bytes);
      }
    }
  };
  expect_fit(halves);
  expect_fit(product<bf16>);
  expect_fit(product<bf16> | wmma, 800);
  expect_fit(product<e4m3, e5m2, float>);
  expect_fit(product<s8, u8, s32>);
  expect_fit(product<u4, s4, s32>, 750);
  expect_fit(xor_bits, 750);
  expect_fit(product<float>);
  expect_fit(product<float> | tf32);
  expect_fit(product<float> | split_tf32);
  expect_fit(product<float, f16> | split_f16);
  expect_fit(product<double>);
  expect_fit(product<c64>);
}

}  // namespace
}  // namespace language
