// How groups and indexed matrices bind, in examples that are small enough to work out by hand.
#include <heddle/heddle.hpp>

#include <gmock/gmock.h>
#include <cuda/std/mdspan>

#include <array>

namespace {

using namespace heddle;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr auto x = matrix<"x", float, row_major>;
constexpr auto w = matrix<"w", float, col_major>;
constexpr auto y = matrix<"y", float, row_major>;
constexpr auto ends = row_groups<"ends">;
constexpr auto token = per_row<"token", std::int32_t>;

/// Three rows of two, in a group of one and a group of two.
class GroupBinding : public testing::Test {
 protected:
  static constexpr float inputs[] = {1, 2, 3, 4, 5, 6};
  static constexpr float weights[] = {1, 0, 0, 10};
  static constexpr std::int32_t offsets[] = {1, 3}, tokens[] = {2, 3, 0};
  std::array<float, 3> y_{};

  /// The output of a call that must have succeeded, which is then cleared.
  std::array<float, 3> after(const Status& status) {
    EXPECT_EQ(status.message(), "ok");
    return std::exchange(y_, {});
  }

  /// Runs a gathering product, with the left factor as it is @p bound.
  Status gather(const auto& bound) {
    return run(gemm(y = matmul(x[token], w, ends)) | host, {3, 1, 2, 2}, bound, w(weights),
               ends(offsets), token(tokens), y(y_.data()));
  }
};

TEST_F(GroupBinding, TheCountOfRowsComesLastOrFromAnMdspan) {
  EXPECT_THAT(after(gather(x(inputs, rows(3)))), ElementsAre(5, 0, 20));
  EXPECT_THAT(after(gather(x(inputs, rows(2)))), ElementsAre(0, 0, 20));
  EXPECT_THAT(after(gather(x(nullptr, rows(0)))), ElementsAre(0, 0, 0));
  EXPECT_THAT(after(gather(x(cuda::std::mdspan(inputs, 3, 2)))), ElementsAre(5, 0, 20));
  EXPECT_THAT(gather(x(cuda::std::mdspan(inputs, 3, 2), rows(4))).message(), HasSubstr("3 x 2"));
  EXPECT_EQ(gather(x(inputs, rows(INT64_MAX))).code(), StatusCode::invalid_problem);
}

// As the left factor it is one array. As the right one it would by default be a batch.
TEST_F(GroupBinding, AMatrixHasOneSizeInAllItsPlaces) {
  std::array<float, 9> gram{};
  const auto multiply = [&gram](const auto& bound) {
    return run(gemm(y = matmul(x, transpose(x), ends)) | host, {3, 3, 2, 2}, bound, ends(offsets),
               y(gram.data()));
  };
  EXPECT_EQ(multiply(x(inputs)).code(), StatusCode::invalid_stride);
  EXPECT_EQ(multiply(x(inputs, 2, 0)).message(), "ok");
  EXPECT_THAT(gram, ElementsAre(5, 11, 17, 11, 25, 39, 17, 39, 61));
}

TEST_F(GroupBinding, GroupsOfKShareOutBothFactors) {
  constexpr auto spans = depth_groups<"spans">;
  std::array<float, 8> moments{};
  EXPECT_EQ(run(gemm(y = matmul(transpose(x), x, spans)) | host, {2, 2, 3, 2}, x(inputs),
                spans(offsets), y(moments.data()))
                .message(),
            "ok");
  EXPECT_THAT(moments, ElementsAre(1, 2, 2, 4, 34, 42, 42, 52));
}

}  // namespace
