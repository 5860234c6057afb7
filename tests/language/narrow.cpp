// Which instruction narrow and scaled factors are given, at sizes that only `explain` can afford.
#include <language/asking.hpp>

namespace language {
namespace {

/// The operands of a quantised linear layer.
template <class Wide, class Code = u4>
struct Weights {
  static constexpr auto x = matrix<"x", Wide, row_major>;
  static constexpr auto q = matrix<"q", Code, col_major>;
  static constexpr auto s = per_block<"s", float, 128, 1, col_major>;
  static constexpr auto y = matrix<"y", bf16, row_major>;
  static constexpr auto layer = gemm(y = matmul(x, q* s));

  /// What `explain` says of @p g to @p question, whose `move_a` moves the weights.
  static std::string ask(const auto& g, const Question& question) {
    const emulator::Scope card({.gpu = question.gpu});
    return explain(g, question.problem, x(far_away<Wide>(1)),
                   q(far_away<Code>(2) + (question.move_a ? 1 : 0)), s(far_away<float>(3) + 1),
                   y(far_away<bf16>(4)), workspace(far_away<char>(5), question.workspace));
  }
};

constexpr Problem decoding{16, 4096, 4096}, prefill{4096, 4096, 4096};

TEST(NarrowFactors, UseTheTensorCoresOfTheWideType) {
  using Halves = Weights<f16>;
  EXPECT_THAT(Halves::ask(Halves::layer, {v100, decoding}), StartsWith("sm70 mma"));
  EXPECT_THAT(Halves::ask(Halves::layer, {t4, decoding}), StartsWith("sm75 mma"));
  EXPECT_THAT(Halves::ask(Halves::layer, {a10, prefill}), StartsWith("sm80 mma"));
  EXPECT_THAT(ask(product<bf16, s8>, {a100, decoding}), HasSubstr("f32.bf16.bf16"));
  EXPECT_THAT(ask(product<bf16, s8>, {t4, decoding}), HasSubstr("falls back to simt"));
  EXPECT_THAT(ask(product<e4m3>, {rtx4090, prefill}), HasSubstr("m16n8k32.row.col.f32.e4m3.e4m3"));
}

TEST(NarrowFactors, UseWgmmaIfTmaCanLoadThem) {
  using Codes = Weights<bf16>;
  for (const Problem& size : {decoding, prefill}) {
    EXPECT_THAT(Codes::ask(Codes::layer, {h100, size}), HasSubstr("widened in registers"));
  }
  EXPECT_THAT(Codes::ask(Codes::layer, {h100, prefill, 0, true}), StartsWith("sm90 mma"));
  EXPECT_THAT(Codes::ask(Codes::layer, {h100, prefill, plenty, true}), StartsWith("sm90 wgmma"));
  using Bytes = Weights<e4m3, e4m3>;
  EXPECT_THAT(Bytes::ask(Bytes::layer, {h100, prefill}), HasSubstr("the scales of their blocks"));
}

TEST(NarrowFactors, LeaveToMmaWhatWgmmaCannotDo) {
  using Codes = Weights<bf16>;
  EXPECT_THAT(explain(Codes::layer | sm90 | split_k<2>), Not(HasSubstr("sm90 wgmma")));
  EXPECT_THAT(explain(Codes::layer | sm90 | tile<64, 64, 128>), Not(HasSubstr("sm90 wgmma")));
  const Question ragged{h100, {4096, 4097, 4096}, plenty};
  EXPECT_THAT(Codes::ask(Codes::layer, ragged), StartsWith("sm90 mma"));
  EXPECT_THAT(Codes::ask(Codes::layer | sm90 | wgmma, ragged),
              AllOf(StartsWith("refused"), HasSubstr("leave `wgmma` out")));
}

TEST(NarrowFactors, KeepClausesThatOnlySimtAllows) {
  EXPECT_THAT(explain(product<bf16, s8> | sm80 | simt), StartsWith("sm80 simt"));
  EXPECT_THAT(explain(product<e4m3> | sm80 | simt), StartsWith("sm80 simt"));
  EXPECT_THAT(explain(product<bf16, s8> | sm80 | tile<64, 64, 8>), StartsWith("sm80 simt"));
  EXPECT_THAT(explain(product<e4m3> | sm80 | tile<64, 64, 8>), StartsWith("sm80 simt"));
}

}  // namespace
}  // namespace language
