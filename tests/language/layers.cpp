// What the layers of a real model are given, at sizes that only `explain` can afford here.
#include <language/asking.hpp>

namespace language {
namespace {

constexpr auto tokens = matrix<"x", f16, row_major>;
constexpr auto weights = matrix<"w", f16, col_major>;
constexpr auto logits = matmul(tokens, weights);

/// Expects @p g, with the operands @p others, to need a twentieth of an m x n matrix in bf16 at
/// most.
void expect_small_workspace(auto g, const Problem& size, auto... others) {
  const auto x = tokens(far_away<f16>(1));
  const auto w = weights(far_away<f16>(2));
  for (const Gpu& gpu : {v100, t4, a100, a10, h100}) {
    const emulator::Scope card({.gpu = gpu});
    const std::size_t bytes = workspace_bytes(g, size, x, w, others...);
    EXPECT_GT(bytes, 0U);
    EXPECT_LE(bytes, static_cast<std::size_t>(size.m * size.n * 2 / 20))
        << explain(g, size, x, w, others..., workspace(far_away<char>(9), plenty));
    EXPECT_LE(bytes, workspace_bytes(g, size));
  }
}

TEST(Reductions, NeedLittleWorkspace) {
  constexpr auto loss = per_row<"loss", float>;
  constexpr auto index = per_row<"index", s32>;
  constexpr auto sums = per_column<"sums", float>;
  for (const Problem& size : {Problem{8192, 128256, 2048}, Problem{16, 128256, 4096}}) {
    expect_small_workspace(gemm(loss = logsumexp(logits) - sum(where(column == index, logits, 0))),
                           size, loss(far_away<float>(3)), index(far_away<s32>(4)));
  }
  expect_small_workspace(gemm(index = argmin(sums - 2 * logits)), {1048576, 1024, 128},
                         index(far_away<s32>(3)), sums(far_away<float>(4)));
  expect_small_workspace(gemm(sums = sum(logits)), {2048, 4096, 4096}, sums(far_away<float>(3)));
}

// Sums that are promoted have tiles of 192 columns, which heads of 128 do not divide.
TEST(Partners, FitEachDefaultTile) {
  constexpr auto y = matrix<"y", bf16, row_major>;
  constexpr auto x = matrix<"x", e4m3, row_major>;
  constexpr auto xw = matmul(x, matrix<"w", e4m3, col_major>);
  constexpr auto xv = matmul(x, matrix<"v", e4m3, col_major>);
  EXPECT_THAT(explain(gemm(y = partner<64>(xw)) | sm90), HasSubstr("wgmma"));
  EXPECT_THAT(explain(gemm(y = partner<32>(xw) * xv) | sm90), HasSubstr("wgmma"));
}

}  // namespace
}  // namespace language
