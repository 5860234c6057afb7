// Calls among other people's contexts, streams and kernels, on a GPU.
#include "crowded.hpp"

#include <cuda.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <thread>

namespace neighbour {
namespace {

using heddle::f16;

void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

// Memory lasts until the test's device is reset.
template <class T>
T* upload(std::int64_t count, T value) {
  const std::vector<T> values(static_cast<std::size_t>(count), value);
  void* memory = nullptr;
  check(cudaMalloc(&memory, values.size() * sizeof(T)));
  check(cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyDefault));
  check(cudaDeviceSynchronize());
  return static_cast<T*>(memory);
}

template <class T>
std::vector<T> download(const T* memory, std::int64_t count) {
  std::vector<T> values(static_cast<std::size_t>(count));
  check(cudaDeviceSynchronize());
  check(cudaMemcpy(values.data(), memory, values.size() * sizeof(T), cudaMemcpyDefault));
  return values;
}

// Factors of ones, and a bias of 4.
Call ones(std::int64_t m, std::int64_t n, std::int64_t k) {
  constexpr std::size_t bytes = 16 << 20;
  return {{m, n, k},
          upload<f16>(m * k, 1.0F),
          upload<f16>(k * n, 1.0F),
          upload<f16>(n, 4.0F),
          upload<f16>(m * n, 0.0F),
          upload<Visit>(m * n, {}),
          upload<char>(bytes, 0),
          bytes};
}

// Checks the output, and clears it for the next call.
void expect_right(const Call& call) {
  const std::vector<f16> d = download(call.d, call.problem.m * call.problem.n);
  const auto right = [&](f16 x) {
    return __half2float(x) == static_cast<float>(call.problem.k + 4);
  };
  EXPECT_TRUE(std::ranges::all_of(d, right)) << "the first is " << __half2float(d[0]);
  check(cudaMemset(call.d, 0, d.size() * sizeof(f16)));
  check(cudaDeviceSynchronize());
}

class OnGpu : public testing::Test {
 protected:
  void TearDown() override { cudaDeviceReset(); }
};

TEST_F(OnGpu, TheUsersFunctionsAreNotCalled) {
  const Call call = ones(1, 1, 1);
  for (const auto run : {run_recorded, run_in_turns}) {
    ASSERT_EQ(run(call).message(), "ok");
    expect_right(call);
  }
}

TEST_F(OnGpu, TheUsersKernelKeepsItsSharedMemory) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, witness()));
  EXPECT_EQ(attributes.sharedSizeBytes, 48U);
}

TEST_F(OnGpu, AThreadNeedsNoContext) {
  const Call call = ones(256, 256, 256);
  ASSERT_EQ(run_recorded(call).message(), "ok");
  expect_right(call);

  void* pop = nullptr;
  check(
      cudaGetDriverEntryPointByVersion("cuCtxPopCurrent", &pop, 12000, cudaEnableDefault, nullptr));
  CUcontext popped = nullptr;
  ASSERT_EQ(reinterpret_cast<decltype(&cuCtxPopCurrent)>(pop)(&popped), CUDA_SUCCESS);
  ASSERT_EQ(run_recorded(call).message(), "ok");
  expect_right(call);

  std::thread([&] {
    EXPECT_EQ(run_recorded(call).message(), "ok");
    EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  }).join();
  expect_right(call);
}

TEST_F(OnGpu, CallsGoOnAfterAReset) {
  for (int life = 0; life < 2; ++life) {
    const Call call = ones(256, 256, 256);
    ASSERT_EQ(run_recorded(call).message(), "ok");
    expect_right(call);
    check(cudaDeviceReset());
  }
}

TEST_F(OnGpu, TheThreadsOwnDefaultStreamCanBeCaptured) {
  const Call call = ones(256, 256, 256);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  check(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  EXPECT_EQ(run_in_turns(call).message(), "ok");
  check(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  check(cudaGraphInstantiate(&executable, graph, 0));
  check(cudaGraphLaunch(executable, cudaStreamPerThread));
  expect_right(call);
}

// Enqueues the witness, which asks to start early.
void start_witness(Visit* visit) {
  int major = 0;
  check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{1, 1, 0, cudaStreamPerThread, &early, major >= 9 ? 1U : 0U};
  void* argument = static_cast<void*>(&visit);
  check(cudaLaunchKernelExC(&config, witness(), &argument));
}

TEST_F(OnGpu, CappedCallsKeepToTheirSmsAndToTheirTurn) {
  constexpr int cap = 6;
  constexpr std::int64_t side = 1024;
  std::vector<Call> calls;
  for (int i = 0; i < 4; ++i) {
    calls.push_back(ones(side, side, side));
    calls.back().max_sms = cap;
  }
  Visit* const after = upload<Visit>(1, {});
  // The first round loads the kernels, which would keep them apart by itself.
  for (int round = 0; round < 2; ++round) {
    for (std::size_t i = 0; i < calls.size(); ++i)
      ASSERT_EQ((i == 1 ? run_in_turns : run_recorded)(calls[i]).message(), "ok");
    start_witness(after);
  }

  unsigned long long last_end = 0;
  for (const Call& call : calls) {
    const std::vector<Visit> visits = download(call.visits, side * side);
    std::set<unsigned> sms;
    for (const Visit& visit : visits) sms.insert(visit.sm);
    EXPECT_LE(std::ssize(sms), cap);
    const auto [first, last] = std::ranges::minmax(visits, {}, &Visit::nanoseconds);
    EXPECT_GT(first.nanoseconds, 0U);
    EXPECT_GE(first.nanoseconds, last_end);
    last_end = last.nanoseconds;
    expect_right(call);
  }
  EXPECT_GE(download(after, 1)[0].nanoseconds, last_end) << "the next kernel took a free SM";
}

// It comes last, since a process may not recover from a fault.
TEST_F(OnGpu, AFaultIsReportedAsItself) {
  const Call call = ones(256, 256, 256);
  ASSERT_EQ(run_recorded(call).message(), "ok");
  start_witness(nullptr);
  const cudaError_t fault = cudaDeviceSynchronize();
  ASSERT_EQ(fault, cudaErrorIllegalAddress);
  EXPECT_EQ(run_recorded(call).cuda_error(), fault);
  EXPECT_EQ(run_in_turns(call).cuda_error(), fault);
}

}  // namespace
}  // namespace neighbour

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  int gpus = 0;
  return cudaGetDeviceCount(&gpus) == cudaSuccess && gpus > 0 ? RUN_ALL_TESTS() : 77;
}
