// `explain` and `workspace_bytes`: what they say, and that any question gets an answer.
#include <language/asking.hpp>

namespace language {
namespace {

using testing::AllOf;

constexpr Problem cube{1024, 1024, 1024};

TEST(Explain, ShowsThePinnedPlanAsItWasWritten) {
  constexpr auto schedule = sm80 | tile<128, 256, 64> | warps<2, 4> | stages<3>;
  const auto plan = AllOf(StartsWith("sm80 mma"), HasSubstr("128x256x64"), HasSubstr("2x4x1"),
                          HasSubstr("3 stages"), HasSubstr("147456 bytes"), HasSubstr("m16n8k16"),
                          HasSubstr("cp.async"), HasSubstr("swizzled"));
  EXPECT_THAT(explain(halves | schedule), plan);
  EXPECT_THAT(ask(halves | schedule, {a100, cube}), plan);
  // Its kernel computes the transpose, which is none of the user's business.
  EXPECT_THAT(explain(product<f16, f16, f16, col_major> | schedule), plan);
}

TEST(Explain, ShowsTheClausesThatActOnEachCall) {
  EXPECT_THAT(ask(halves | split_k<5> | raster<3> | cluster<1, 2>, {h100, cube, plenty}),
              AllOf(HasSubstr("5 slices"), HasSubstr("raster 3"), HasSubstr("cluster 1x2")));
}

TEST(Explain, ListsEachArchitectureOfTheBuild) {
  EXPECT_THAT(explain(halves), AllOf(HasSubstr("sm70 mma"), HasSubstr("sm75 mma"),
                                     HasSubstr("sm80 mma"), HasSubstr("sm90 wgmma")));
  EXPECT_THAT(explain(halves | host), StartsWith("host"));
}

TEST(Explain, OffersAnyAlignmentOnlyWhereRunTakesIt) {
  const auto expect_it = [](auto g) {
    EXPECT_THAT(explain(g), HasSubstr("any alignment"));
    EXPECT_THAT(explain(g | aligned<16>), Not(HasSubstr("any alignment")));
  };
  expect_it(halves);
  expect_it(product<c64>);
}

TEST(Explain, EachCardTakesItsBestBackend) {
  EXPECT_THAT(ask(halves, {v100, cube}), StartsWith("sm70 mma"));
  EXPECT_THAT(ask(halves, {t4, cube}), StartsWith("sm75 mma"));
  EXPECT_THAT(ask(halves, {a10, cube}), StartsWith("sm80 mma"));
  EXPECT_THAT(ask(halves, {h100, cube}), AllOf(StartsWith("sm90 wgmma"), Not(HasSubstr("sm_90a"))));
  EXPECT_THAT(ask(halves | sm70, {h100, cube}), StartsWith("sm70 mma"));
}

TEST(Explain, NamesTheMissingFlag) {
  const Question question{h100_without_flag, cube};
  EXPECT_THAT(ask(halves, question), AllOf(StartsWith("sm80 mma"), HasSubstr("sm_90a")));
  EXPECT_THAT(ask(product<e4m3, e5m2, float>, question),
              AllOf(StartsWith("sm80 mma"), HasSubstr("sm_90a")));
  EXPECT_THAT(ask(halves | sm90, question), AllOf(StartsWith("refused"), HasSubstr("sm_90a")));
  EXPECT_THAT(ask(halves, {a100, cube}), Not(HasSubstr("sm_90a")));
}

TEST(Explain, SaysWhyTensorCoresAreNotUsed) {
  EXPECT_THAT(ask(product<bf16>, {t4, cube}),
              AllOf(HasSubstr("bf16"), HasSubstr("falls back to simt")));
  EXPECT_THAT(ask(product<float>, {a100, cube}),
              AllOf(HasSubstr("simt"), HasSubstr("`split_f16`")));
}

TEST(Explain, GivesRefusalsAndEmptyProblems) {
  EXPECT_THAT(ask(halves, {a100, {8, -2, 8}}), AllOf(StartsWith("refused"), HasSubstr("-2")));
  EXPECT_THAT(ask(halves, {.gpu = a100, .problem = cube, .sms = 0}), HasSubstr("`max_sms` is 0"));
  EXPECT_THAT(ask(halves | sm80, {t4, cube}), AllOf(HasSubstr("sm_75"), HasSubstr("sm_80")));
  EXPECT_THAT(ask(halves | sm80 | tile<128, 256, 64> | warps<2, 4> | stages<3>, {a10, cube}),
              AllOf(StartsWith("refused"), HasSubstr("147456"), HasSubstr("101376")));
  EXPECT_THAT(ask(halves, {a100, {0, 8, 8}}), HasSubstr("empty"));
}

TEST(DefaultStages, FitTheCardAtHand) {
  const auto expect_stages = [](auto g, Gpu roomy, int many, Gpu cramped, int few) {
    for (const bool move_a : {false, true}) {
      EXPECT_EQ(number_before(ask(g, {roomy, cube, 0, move_a}), " stage"), many);
      EXPECT_EQ(number_before(ask(g, {cramped, cube, 0, move_a}), " stage"), few);
    }
  };
  expect_stages(halves | sm80 | tile<128, 256, 64>, a100, 3, a10, 2);
  expect_stages(halves | sm80 | wmma | tile<128, 128, 64>, a100, 3, a10, 2);
  expect_stages(halves | sm80 | wmma | tile<128, 256, 32>, a100, 4, a10, 3);
  expect_stages(halves | sm70 | wmma | tile<128, 128, 64>, v100, 2, t4, 1);
  // Two stages would fit but for their padding.
  EXPECT_THAT(ask(halves | sm75 | wmma | tile<128, 128, 64>, {t4, cube}), HasSubstr("1 stage,"));
}

TEST(Invariant, SlicesOnlyByAClause) {
  constexpr Problem deep{16, 128, 65536};
  for (const Gpu gpu : {t4, a100, h100}) {
    EXPECT_THAT(ask(halves, {gpu, deep, plenty}), HasSubstr("slices of k"));
    EXPECT_THAT(ask(halves | invariant, {gpu, deep, plenty}),
                AllOf(HasSubstr(" 1 slice of k"), HasSubstr("`invariant`")));
  }
  EXPECT_EQ(workspace_bytes(halves | sm80 | aligned<16> | invariant, deep), 0U);
}

TEST(Invariant, KeepsToOneInstruction) {
  constexpr auto g = product<float> | sm90 | split_f16 | invariant;
  EXPECT_THAT(ask(g, {h100, cube, plenty}), StartsWith("sm90 mma"));
  EXPECT_THAT(ask(g | wgmma, {h100, cube, plenty}), StartsWith("sm90 wgmma"));
}

TEST(WorkspaceBytes, IsZeroWhereNoneCanHelp) {
  EXPECT_EQ(workspace_bytes(halves | host | split_k<4>, cube), 0U);
  EXPECT_EQ(workspace_bytes(halves | sm80 | aligned<16> | split_k<1>, cube), 0U);
  for (const Problem problem :
       {Problem{0, 8, 8}, {8, 8, 8, 0}, {8, 8, -1}, {INT64_MAX, INT64_MAX, 8}}) {
    EXPECT_EQ(workspace_bytes(halves, problem), 0U);
  }
}

TEST(WorkspaceBytes, HoldsFloatSumsForEachSliceOrForAll) {
  constexpr auto g = halves | sm80 | aligned<16>;
  constexpr std::size_t sums = sizeof(float) * 1024 * 1024;
  EXPECT_THAT(workspace_bytes(g | split_k<8>, cube),
              AllOf(testing::Ge(8 * sums), testing::Lt(9 * sums)));
  EXPECT_THAT(workspace_bytes(g | split_k_serial<8>, cube),
              AllOf(testing::Ge(sums), testing::Lt(2 * sums)));
}

TEST(WorkspaceBytes, OfACallIsZeroIfItUsesNoneOrIsRefused) {
  EXPECT_EQ(bytes_for(halves, {h100, {1, 128256, 4096}}), 0U);
  EXPECT_EQ(bytes_for(halves | host, {h100, cube}), 0U);
  EXPECT_EQ(bytes_for(halves, {h100, {8, -2, 8}}), 0U);
  EXPECT_EQ(bytes_for(halves | sm80, {t4, cube}), 0U);
}

TEST(WorkspaceBytes, OfACallIsTheLeastThatGivesThePlanOfPlenty) {
  int used = 0;
  for (int i = 0; i < 3 * 4 * 4; ++i) {
    const Problem problems[] = {cube, {128, 128, 65536}, {4095, 4097, 4093}, {16, 900, 9000, 3}};
    Question question{i % 3 == 0 ? t4 : (i % 3 == 1 ? a100 : h100), problems[i / 3 % 4], plenty,
                      i / 12 % 2 == 1, i / 24 == 0 ? 1000 : 20};
    const std::string best = ask(halves, question);
    question.workspace = 1;  // It is ignored.
    question.workspace = bytes_for(halves, question);
    EXPECT_EQ(ask(halves, question), best);
    EXPECT_LE(question.workspace, workspace_bytes(halves, question.problem));
    if (question.workspace-- == 0) continue;
    ++used;
    EXPECT_NE(ask(halves, question), best);
  }
  EXPECT_GT(used, 12);
}

// This program traps on signed overflow and on division by zero.
TEST(ExtremeSizes, AreAnsweredWithoutOverflow) {
  const std::int64_t sizes[] = {
      0, 1, 1000, INT32_MAX, std::int64_t{1} << 40, std::int64_t{1} << 57, INT64_MAX, INT64_MIN};
  const auto expect_answers = [&](auto g) {
    for (int i = 0; i < 8 * 8 * 8 * 8; ++i) {
      const Problem problem{sizes[i % 8], sizes[i / 8 % 8], sizes[i / 64 % 8], sizes[i / 512]};
      const std::string answer = ask(g, {i % 3 == 0 ? a100 : h100, problem, plenty});
      const std::size_t bytes = workspace_bytes(g, problem);
      ASSERT_LT(bytes, std::size_t{1} << 63) << answer;
      if (double(problem.m) * double(problem.n) * double(problem.batch) > 0x1p63) {
        ASSERT_THAT(answer, StartsWith("refused"));
      }
    }
  };
  expect_answers(halves);
  expect_answers(product<c64> | split_k_serial<7>);
  expect_answers(xor_bits | split_k<65536>);
}

TEST(ExtremeStrides, AreAnsweredWithoutOverflow) {
  const auto expect_answers = [](auto a, auto b) {
    constexpr auto d = matrix<"d", s32, row_major>;
    auto* const memory = far_away<typename decltype(a)::Element>(1);
    const std::int64_t strides[] = {INT64_MIN, -(std::int64_t{1} << 57), -256,          0,
                                    256,       std::int64_t{1} << 50,    INT64_MAX - 7, INT64_MAX};
    for (int i = 0; i < 8 * 8 * 4; ++i) {
      const std::int64_t ld = strides[i % 8], stride = strides[i / 8 % 8];
      const Problem problem{i / 64 % 2 == 0 ? 1 : 9, 8, 256, i / 128 == 0 ? 1 : 9};
      const std::string answer = explain(gemm(d = matmul(a, b)), problem, a(memory, ld, stride),
                                         b(memory), d(far_away<s32>(2)));
      const bool overflows = (problem.m > 1 && ld >= INT64_MAX - 7) ||
                             (problem.batch > 1 && std::abs(double(stride)) > 0x1p62);
      if (ld < 256 || overflows) {
        ASSERT_THAT(answer, StartsWith("refused: `a`")) << ld << ", " << stride;
      }
    }
  };
  expect_answers(matrix<"a", f16, row_major>, matrix<"b", f16, col_major>);
  expect_answers(matrix<"a", s4, row_major>, matrix<"b", s4, col_major>);
}

}  // namespace
}  // namespace language
