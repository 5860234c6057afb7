// Layers in graphs, and one after another in a stream. For GPUs only.
#include <layers/check.hpp>
#include <support/graphs.hpp>

namespace layers {
namespace {

using conformance::check;
using conformance::Owned;

const Check in_a_graph("GraphCapture", any_layer, [](const Subject& subject) {
  Trial trial(subject, {.m = 200, .n = 300, .k = 520, .scalars_by_pointer = true});
  check(cudaStreamCreateWithFlags(&trial.call.stream, cudaStreamNonBlocking));
  const Owned<cudaStream_t> stream(trial.call.stream, cudaStreamDestroy);
  const auto replay =
      conformance::instantiated(conformance::captured(stream.get(), [&trial] { trial.run(); }));
  for (const double alpha : {0.0, -2.0}) {
    if (subject.formula.has("alpha")) trial.fill("alpha", conformance::constant(alpha));
    trial.route(unsigned(5 - alpha));  // The graph must read the ends and the indices anew.
    trial.reset();
    check(cudaGraphLaunch(replay.get(), stream.get()));
    trial.expect_right();
  }
});

// A kernel may start before the one in front has ended. It must wait before it reads an old value,
// or writes the workspace that the call before is still reading.
const Check back_to_back("EachCallSeesTheLast", any_layer, [](const Subject& subject) {
  const Trial trial(subject, {.m = 300, .n = 400, .k = 200});
  const auto after_ten_calls = [&trial](bool waiting) {
    trial.reset();
    for (int call = 0; call < 10; ++call) {
      trial.run();
      if (waiting) machine::wait();
    }
    return trial.results();
  };
  EXPECT_TRUE(after_ten_calls(false) == after_ten_calls(true));
});

}  // namespace
}  // namespace layers
