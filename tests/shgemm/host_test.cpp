// Every combination of flags, on `host`.

#include <gmock/gmock.h>

#include "../blas/rules.hpp"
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

TEST(Shgemm, KeepsTheRulesOfBlasForNoProduct) {
  using heddle::f16;
  constexpr auto mode = heddle::blas::fixed<sh::fp16>;
  expect_rules_kept<float, f16, float>(
      placed(), [&](auto h, int k, auto alpha, auto a, auto b, auto beta, auto c) {
        return sh::shgemm(h, sh::op_n, sh::op_n, 8, 2, k, alpha, a, 8, b, 8, beta, c, 8, mode);
      });
  expect_rules_kept<f16, float, float>(
      placed(), [&](auto h, int k, auto alpha, auto a, auto b, auto beta, auto c) {
        return sh::hsgemm(h, sh::op_t, sh::op_n, 8, 2, k, alpha, a, 8, b, 8, beta, c, 8, mode);
      });
}

TEST(Shgemm, TakesTheOriginalsSettingsAndResult) {
  const float a = 2, one = 1;
  const heddle::f16 b = 3.0f;
  float c = 0;
  sh::shgemmHandle_t handle;
  const auto add = [&] {
    return sh::shgemm(placed(handle), sh::op_n, sh::op_n, 1, 1, 1, &one, &a, 1, &b, 1, &one, &c, 1,
                      sh::fp16);
  };
  testing::internal::CaptureStdout();
  sh::enable_kernel_level_fixing(handle, sh::detail::P1);
  add();  // With warnings as errors.
  sh::disable_kernel_level_fixing(handle);
  const sh::detail::kernel_level level = add();
  EXPECT_LT(level, sh::detail::num_levels);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");

  testing::internal::CaptureStdout();
  sh::set_debug_mode(handle, 1);
  const heddle::Status status = add();
  EXPECT_THAT(testing::internal::GetCapturedStdout(), testing::StartsWith("host: tile"));
  EXPECT_TRUE(status.ok());
  EXPECT_EQ(c, 18);

  sh::set_debug_mode(handle, 0);
  auto result = add();
  result = heddle::Status(heddle::StatusCode::overlap, "another call's");
  EXPECT_FALSE(result.ok());
  result = add();
  EXPECT_TRUE(result.ok());
}

TEST(Shgemm, EitherNameSetsTheStream) {
  sh::shgemmHandle_t handle;
  const auto used = [&] { return heddle::detail::stream_of(placed(handle)); };
  handle.cuda_stream = cudaStreamLegacy;
  EXPECT_EQ(used(), cudaStreamLegacy);
  sh::set_cuda_stream(handle, cudaStreamPerThread);
  EXPECT_EQ(used(), cudaStreamPerThread);
  EXPECT_EQ(handle.cuda_stream, cudaStreamPerThread);
  handle.stream = cudaStreamLegacy;
  EXPECT_EQ(used(), cudaStreamLegacy);
  handle.cuda_stream = nullptr;
  EXPECT_EQ(used(), nullptr);
}

TEST(Shgemm, AHandleWhoseAllocationFailedHasNoWorkspace) {
  sh::shgemmHandle_t handle;
  EXPECT_NE(sh::create(handle, std::size_t{1} << 60), cudaSuccess);
  EXPECT_EQ(handle.workspace, nullptr);
  EXPECT_EQ(handle.workspace_bytes, 0U);
}

}  // namespace
}  // namespace front_door_test
