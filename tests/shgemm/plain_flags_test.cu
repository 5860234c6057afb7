// Plain flags on a GPU, which compile a smaller set of kernels for each of their values.

#include "../blas/rules.hpp"
#include "cases.hpp"

namespace front_door_test {
namespace {

using PlainShgemmOnGpu = FrontDoor;

void expect_all_flags_right(const sh::shgemmHandle_t& handle) {
  for (const auto mode : {sh::fp16, sh::tf32}) {
    for (const auto op_a : {sh::op_n, sh::op_t}) {
      for (const auto op_b : {sh::op_n, sh::op_t})
        expect_split_right<float>(handle, mode, op_a, op_b);
    }
  }
}

TEST_F(PlainShgemmOnGpu, IsRightWithAWorkspaceOfAnySize) {
  for (const std::size_t bytes : {std::size_t{64} << 20, std::size_t{256}}) {
    sh::shgemmHandle_t handle;
    ASSERT_EQ(sh::create(handle, bytes), cudaSuccess);
    expect_all_flags_right(handle);
    EXPECT_EQ(sh::destroy(handle), cudaSuccess);
  }
}

TEST_F(PlainShgemmOnGpu, IsRightWithoutAWorkspace) {
  expect_all_flags_right({});
  expect_all_flags_right({.may_allocate = false});
}

TEST_F(PlainShgemmOnGpu, KeepsTheRulesOfBlasForNoProduct) {
  expect_rules_kept<float, heddle::f16, float>(
      sh::shgemmHandle_t{}, [&](auto h, int k, auto alpha, auto a, auto b, auto beta, auto c) {
        return sh::shgemm(h, sh::op_n, sh::op_n, 8, 2, k, alpha, a, 8, b, 8, beta, c, 8, sh::fp16);
      });
}

}  // namespace
}  // namespace front_door_test
