// Every combination of flags, on `host`.

#include <gmock/gmock.h>

#include "cases.hpp"

namespace front_door_test {
namespace {

template <class A>
void expect_all_flags_right(auto mode) {
  for (const auto op_a : {sh::op_n, sh::op_t}) {
    for (const auto op_b : {sh::op_n, sh::op_t}) {
      expect_split_right<A>(placed(), mode, op_a, op_b);
      expect_split_right<A>(placed(), mode, op_a, op_b, sh::op_t);
    }
  }
}

TEST(Shgemm, FloatTimesHalfTakesEveryFlag) {
  expect_all_flags_right<float>(sh::fp16);
  expect_all_flags_right<float>(sh::tf32);
}

TEST(Shgemm, HalfTimesFloatTakesEveryFlag) {
  expect_all_flags_right<heddle::f16>(heddle::blas::fixed<sh::fp16>);
}

TEST(Shgemm, RefusalsNameTheirCauseAndWriteNothing) {
  const float a[2] = {1, 2};
  const heddle::f16 b = 1.0f;
  float c[2] = {7, 7};
  const auto refusal = [&](int ldc, int mode, int op_c) {
    return sh::shgemm(placed(), sh::op_n, sh::op_n, 2, 1, 1, a, a, 2, &b, 1, a, c, ldc,
                      static_cast<sh::tc_t>(mode), static_cast<sh::operation_t>(op_c))
        .message();
  };
  EXPECT_THAT(refusal(1, sh::fp16, sh::op_n), testing::HasSubstr("`c`"));
  EXPECT_THAT(refusal(2, 5, sh::op_n), testing::HasSubstr("`mode` is 5"));
  EXPECT_THAT(refusal(2, sh::tf32, 2), testing::HasSubstr("`op_c` is 2"));
  EXPECT_THAT(c, testing::Each(7));
}

TEST(Shgemm, AHandleWhoseAllocationFailedHasNoWorkspace) {
  sh::shgemmHandle_t handle;
  EXPECT_NE(sh::create(handle, std::size_t{1} << 60), cudaSuccess);
  EXPECT_EQ(handle.workspace, nullptr);
  EXPECT_EQ(handle.workspace_bytes, 0U);
}

}  // namespace
}  // namespace front_door_test
