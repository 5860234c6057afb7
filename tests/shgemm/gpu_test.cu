// One combination of flags on a GPU, with the default schedule. CMake builds several.

#include "cases.hpp"

namespace front_door_test {
namespace {

using heddle::f16;
using heddle::blas::fixed;
using ShgemmOnGpu = FrontDoor;

void expect_right_with(const sh::shgemmHandle_t& handle) {
  expect_split_right<TYPE_A>(handle, fixed<sh::MODE>, fixed<sh::OP_A>, fixed<sh::OP_B>,
                             fixed<sh::OP_C>);
}

TEST_F(ShgemmOnGpu, IsRightOnTheHandlesStream) {
  sh::shgemmHandle_t handle;
  cudaStream_t stream = nullptr;
  ASSERT_EQ(sh::create(handle), cudaSuccess);
  ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
  sh::set_cuda_stream(handle, stream);
  expect_right_with(handle);
  EXPECT_EQ(sh::destroy(handle), cudaSuccess);
  EXPECT_EQ(handle.workspace, nullptr);
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

TEST_F(ShgemmOnGpu, IsRightWithoutAWorkspace) {
  expect_right_with({});
  expect_right_with({.may_allocate = false});
}

}  // namespace
}  // namespace front_door_test
