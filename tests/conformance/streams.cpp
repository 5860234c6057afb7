// `run` among other work: in graphs, beside busy streams and from several threads. For GPUs only.
#include <support/check.hpp>
#include <support/graphs.hpp>

#include <thread>

namespace conformance {
namespace {

/// Moves @p trial to a stream that waits for no other, once its operands are ready.
Owned<cudaStream_t> own_stream(Trial& trial) {
  check(cudaStreamCreateWithFlags(&trial.call.stream, cudaStreamNonBlocking));
  machine::wait();
  return {trial.call.stream, cudaStreamDestroy};
}

bool is_marked_thorough(const Spec& spec) { return spec.thorough; }

/// The graph of @p trial's call, on its own stream.
Owned<cudaGraph_t> captured(Trial& trial) {
  return conformance::captured(trial.call.stream, [&trial] { trial.run(); });
}

const Check graph_capture("GraphCapture", always, [](const Subject& subject) {
  Case problem(70, 50, 2001);
  problem[Role::alpha].indirect = true;
  problem.workspace = 16 << 20;  // Asking for its size would be an earlier call.
  Trial trial(subject, problem);
  const auto stream = own_stream(trial);
  const auto replay = instantiated(captured(trial));
  for (const double alpha : {1.0, 0.0, -2.0}) {
    if (subject.spec.uses(Role::alpha)) trial.fill(Role::alpha, constant(alpha));
    machine::wait();
    check(cudaGraphLaunch(replay.get(), stream.get()));
    trial.expect_right();
  }
});

// A graph shows all that a call enqueues: no allocation, no copy, and no more blocks than SMs.
const Check few_sms("MaxSmsLimitsEachGrid", always, [](const Subject& subject) {
  Case problem(1001, 999, 1003);
  problem.max_sms = 5;
  Trial trial(subject, problem);
  const auto stream = own_stream(trial);
  const auto graph = captured(trial);
  std::size_t count = 16;
  std::vector<cudaGraphNode_t> nodes(count);
  check(cudaGraphGetNodes(graph.get(), nodes.data(), &count));
  ASSERT_GT(count, 0U);
  nodes.resize(count);
  for (cudaGraphNode_t node : nodes) {
    cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
    check(cudaGraphNodeGetType(node, &type));
    if (type == cudaGraphNodeTypeMemset) continue;
    ASSERT_EQ(type, cudaGraphNodeTypeKernel);
    cudaKernelNodeParams kernel{};
    check(cudaGraphKernelNodeGetParams(node, &kernel));
    EXPECT_LE(kernel.gridDim.x * kernel.gridDim.y * kernel.gridDim.z, 5U);
  }
});

// Kernels may start before the one in front has ended, but must not read what it has yet to write.
const Check chained(
    "EachCallSeesTheLast",
    [](const Spec& spec) {
      return is_linear(spec) && can_run_in_place(spec) && bits(spec.types.d) >= 32;
    },
    [](const Subject& subject) {
      constexpr int calls = 20;
      Case problem = Case(200, 136, 1000).with_scalars(1, 1);
      problem.in_place = true;
      Trial trial(subject, problem);
      for (int call = 0; call < calls; ++call) trial.run();
      trial.fill(Role::alpha, constant(calls));
      trial.expect_right();
    });

const Check beside_others("SameBitsBesideABusyStream", is_marked_thorough,
                          [](const Subject& subject) {
                            Trial noise(subject, {1024, 1024, 256});
                            const auto busy = own_stream(noise);
                            const Extents tile = subject.spec.block();
                            const int depths =
                                2 * (subject.spec.stages != 0 ? subject.spec.stages : 4) + 1;
                            for (int tiles = 1; tiles <= depths; ++tiles) {
                              const Case problem(tile.m, tile.n, tiles * tile.k);
                              Trial trial(subject,
                                          problem.with_factors(reals(-2, 2), reals(-2, 2)));
                              trial.run();
                              const std::vector<std::uint8_t> first = trial.output_bytes();
                              for (int repeat = 0; repeat <= 1000 / depths; ++repeat) {
                                if (cudaStreamQuery(busy.get()) == cudaSuccess) noise.run();
                                cudaGetLastError();  // Forget "not ready".
                                trial.run();
                                if (trial.output_bytes() != first)
                                  ADD_FAILURE() << "repeat " << repeat << " differs";
                              }
                            }
                            noise.expect_right();
                          });

const Check threads("FourThreads", is_marked_thorough, [](const Subject& subject) {
  std::vector<std::unique_ptr<Trial>> trials;
  std::vector<Owned<cudaStream_t>> streams;
  for (unsigned thread = 1; thread <= 4; ++thread) {
    Case problem(16, 256, 8192);
    problem.seed = thread;
    trials.push_back(std::make_unique<Trial>(subject, problem));
    streams.push_back(own_stream(*trials.back()));
  }
  {
    std::vector<std::jthread> workers;
    workers.reserve(trials.size());
    for (const auto& trial : trials) {
      workers.emplace_back([&trial] {
        for (int call = 0; call < 250 && trial->run();) ++call;
      });
    }
  }
  for (const auto& trial : trials) trial->expect_right();
});

}  // namespace
}  // namespace conformance
