// What calls ask of CUDA. This file's functions stand in for the runtime's, and pose as an H100.
#include "crowded.hpp"

#include <cuda.h>
#include <gmock/gmock.h>

#include <string_view>
#include <thread>

namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Fake {
  int major = 9;
  int sms = 132;
  const void* probe = nullptr;  // The first kernel that is asked about, which has no functor.
  int static_bytes = 0;
  CUresult fault = CUDA_SUCCESS;
  unsigned long long context = 0;  // 0 if none is current.
  int queries = 0;
  unsigned most_blocks = 0;
  bool has_memory = true;
  std::vector<std::string> work;
} fake;

unsigned long long contexts = 0;

template <class T>
T* far_away(std::uintptr_t n) {
  return reinterpret_cast<T*>(n << 40);  // NOLINT(performance-no-int-to-ptr)
}

CUresult context_id(CUcontext /*context*/, unsigned long long* id) {
  *id = fake.context;
  return fake.context == 0 ? CUDA_ERROR_INVALID_CONTEXT : CUDA_SUCCESS;
}

template <class... Arguments>
CUresult encode(Arguments... /*arguments*/) {
  return fake.context == 0 ? CUDA_ERROR_INVALID_CONTEXT : fake.fault;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int /*device*/) {
  ++fake.queries;
  if (which == cudaDevAttrComputeCapabilityMajor) *value = fake.major;
  if (which == cudaDevAttrComputeCapabilityMinor) *value = 0;
  if (which == cudaDevAttrMultiProcessorCount) *value = fake.sms;
  if (which == cudaDevAttrMaxSharedMemoryPerBlockOptin) *value = 227 * 1024;
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* image, const void* function) {
  if (fake.probe == nullptr) fake.probe = function;
  if (fake.context == 0) fake.context = ++contexts;
  if (fake.major != 9) return cudaErrorNoKernelImageForDevice;
  image->ptxVersion = 90;
  image->maxThreadsPerBlock = 64;
  image->sharedSizeBytes = static_cast<std::size_t>(fake.static_bytes);
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute /*which*/, int bytes) {
  const int taken = function == fake.probe ? 0 : fake.static_bytes;
  return bytes + taken > 227 * 1024 ? cudaErrorInvalidValue : cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveClusters(int* count, const void* /*function*/,
                                           const cudaLaunchConfig_t* config) {
  *count = fake.sms / static_cast<int>(config->gridDim.x);
  return cudaSuccess;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** found, unsigned /*version*/,
                                             unsigned long long /*flags*/,
                                             cudaDriverEntryPointQueryResult* /*result*/) {
  const decltype(&cuTensorMapEncodeTiled) encoder = encode;
  *found = std::string_view(name) == "cuCtxGetId" ? reinterpret_cast<void*>(context_id)
                                                  : reinterpret_cast<void*>(encoder);
  return cudaSuccess;
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* /*function*/,
                                void** /*arguments*/) {
  bool early = false;
  for (unsigned i = 0; i < config->numAttrs; ++i)
    early |= config->attrs[i].id == cudaLaunchAttributeProgrammaticStreamSerialization;
  fake.work.emplace_back(early ? "early" : "in order");
  fake.most_blocks = std::max(fake.most_blocks, config->gridDim.x);
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* /*function*/, dim3 /*grid*/, dim3 /*block*/,
                             void** /*arguments*/, std::size_t /*bytes*/, cudaStream_t /*stream*/) {
  fake.work.emplace_back("empty");
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* /*memory*/, int /*value*/, std::size_t /*bytes*/,
                            cudaStream_t /*stream*/) {
  fake.work.emplace_back("clear");
  return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* /*mode*/) {
  return cudaSuccess;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* /*properties*/) {
  *pool = reinterpret_cast<cudaMemPool_t>(&fake);
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*which*/,
                                    void* /*value*/) {
  return cudaSuccess;
}

// Like the launches, these two have the names that they get for a thread's own default stream.
cudaError_t cudaMallocFromPoolAsync(void** memory, std::size_t /*bytes*/, cudaMemPool_t /*pool*/,
                                    cudaStream_t /*stream*/) {
  if (!fake.has_memory) return cudaErrorMemoryAllocation;
  *memory = far_away<void>(7);
  fake.work.emplace_back("allocate");
  return cudaSuccess;
}

cudaError_t cudaFreeAsync(void* /*memory*/, cudaStream_t /*stream*/) {
  fake.work.emplace_back("free");
  return cudaSuccess;
}
// NOLINTEND(readability-identifier-naming)

namespace neighbour {
namespace {

class Runtime : public testing::Test {
 protected:
  void SetUp() override {
    if (!kernels().starts_with("sm90")) GTEST_SKIP() << "not built for Hopper";
    fake = {};
  }

  // A new thread remembers nothing of earlier calls.
  heddle::Status on_new_thread(heddle::Status (*run)(const Call&)) {
    heddle::Status status;
    std::thread([&] { status = run(call); }).join();
    return status;
  }

  const testing::Matcher<std::string> launch = testing::AnyOf("early", "in order");

  // So long and thin that it takes a second pass.
  Call call{{128, 64, 65536},         far_away<heddle::f16>(1),
            far_away<heddle::f16>(2), far_away<heddle::f16>(3),
            far_away<heddle::f16>(4), far_away<Visit>(5),
            far_away<void>(6),        1 << 30};
};

TEST_F(Runtime, KernelsStartEarlyUnlessTheCallForbidsIt) {
  ASSERT_TRUE(run_recorded(call).ok());
  call.programmatic_launch = false;
  ASSERT_TRUE(run_recorded(call).ok());
  EXPECT_THAT(fake.work, ElementsAre("early", "early", "in order", "in order"));
}

TEST_F(Runtime, ACappedCallOverlapsNothing) {
  call.max_sms = 20;
  ASSERT_TRUE(run_recorded(call).ok());
  ASSERT_TRUE(run_in_turns(call).ok());
  EXPECT_THAT(fake.work,
              ElementsAre("in order", "in order", "empty", "clear", "in order", "empty"));
  EXPECT_LE(fake.most_blocks, 20U);
}

TEST_F(Runtime, BlasAllocatesOnlyWhatItUsesInTheThreadsOwnStream) {
  ASSERT_EQ(run_as_blas(call).message(), "ok");
  call.problem = {4096, 4096, 64};
  ASSERT_EQ(run_as_blas(call).message(), "ok");
  EXPECT_THAT(fake.work, ElementsAre("allocate", launch, launch, "free", launch));
}

TEST_F(Runtime, BlasGoesOnWithoutMemory) {
  fake.has_memory = false;
  ASSERT_EQ(run_as_blas(call).message(), "ok");
  EXPECT_THAT(fake.work, ElementsAre(launch));
}

TEST_F(Runtime, AThreadWithoutAContextGetsOne) {
  ASSERT_TRUE(run_recorded(call).ok());
  fake.context = 0;
  EXPECT_EQ(run_recorded(call).message(), "ok");
}

TEST_F(Runtime, TheDeviceIsRememberedForOneContext) {
  call.problem = {4096, 4096, 64};
  ASSERT_TRUE(run_recorded(call).ok());
  fake.queries = 0;
  ASSERT_TRUE(run_recorded(call).ok());
  EXPECT_EQ(fake.queries, 0);
  fake = {.sms = 16, .context = ++contexts, .work = {}};
  ASSERT_TRUE(run_recorded(call).ok());
  EXPECT_EQ(fake.most_blocks, 16U);
}

TEST_F(Runtime, TheDriversErrorIsReturned) {
  fake.fault = CUDA_ERROR_ILLEGAL_ADDRESS;
  EXPECT_EQ(run_recorded(call).cuda_error(), cudaErrorIllegalAddress);
}

TEST_F(Runtime, ALaterGpuIsToldWhatToBuild) {
  fake.major = 10;
  const heddle::Status status = run_recorded(call);
  EXPECT_EQ(status.code(), heddle::StatusCode::unsupported_device);
  EXPECT_THAT(status.message(), HasSubstr("90a-real;90-virtual"));
}

TEST_F(Runtime, ABuildForHopperGetsNoAdviceToBeOne) {
  EXPECT_THAT(kernels(), testing::Not(HasSubstr("sm_90a")));
}

TEST_F(Runtime, AFunctorsSharedMemoryNeverMisalignsTheStages) {
  fake.static_bytes = 16;
  EXPECT_THAT(on_new_thread(run_recorded).message(), HasSubstr("static shared memory"));
  EXPECT_THAT(fake.work, ElementsAre());
  EXPECT_EQ(on_new_thread(run_in_turns).message(), "ok");
}

}  // namespace
}  // namespace neighbour
