/// @file
/// Timing several things in turn. A GPU's clock follows its power draw, so only times that were
/// taken side by side can be compared.
#pragma once

#include <heddle/benchmark/operands.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>

namespace heddle::detail::bench {

/// One variant, with the operands that it is timed on.
struct Runner {
  const Variant* variant;    ///< What to launch.
  const Operands* operands;  ///< What to launch it on.

  /// Enqueues @p count launches, each on the next copy of the operands.
  void launch(Index count) const {
    for (Index i = 0; i < count; ++i) variant->launch(operands->call(i));
  }
};

/// Measures the GPU's time between two points of a stream.
class Stopwatch {
 public:
  /// Times what @p enqueue puts on @p stream, without waiting for it.
  template <class Enqueue>
  Stopwatch(cudaStream_t stream, Enqueue enqueue) : start_(event()), stop_(event()) {
    require(cudaEventRecord(start_.get(), stream), "record an event");
    enqueue();
    require(cudaEventRecord(stop_.get(), stream), "record an event");
  }

  /// Waits for the work, and gives its time.
  [[nodiscard]] double seconds() const {
    float milliseconds = 0;
    require(cudaEventSynchronize(stop_.get()), "finish the timed launches");
    require(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "read the time");
    return milliseconds * 1e-3;
  }

 private:
  using Event = Owner<cudaEvent_t, cudaEventDestroy>;

  static Event event() {
    cudaEvent_t created = nullptr;
    require(cudaEventCreate(&created), "create an event");
    return Event(created);
  }

  Event start_, stop_;
};

/// A runner's launches as a CUDA graph, which takes the CPU out of the measurement.
class Replay {
 public:
  /// Captures about @p seconds of launches: a whole number of passes over the operands' copies.
  Replay(const Runner& runner, cudaStream_t stream, double seconds) : stream_(stream) {
    const Index copies = runner.operands->copies();
    capture(runner, copies);
    const double pass = most(start().seconds(), 1e-6);  // This also warms up.
    const auto passes = static_cast<Index>(std::ceil(seconds / pass));
    const Index in_graph = std::clamp<Index>(most_launches / copies, 1, most(passes, 1));
    if (in_graph > 1) capture(runner, in_graph * copies);
    repeats_ = most(passes / in_graph, 1);
    seconds_ = pass * static_cast<double>(in_graph * repeats_);
  }

  /// Enqueues one sample.
  [[nodiscard]] Stopwatch start() const {
    return {stream_, [this] {
              for (Index i = 0; i < repeats_; ++i) {
                require(cudaGraphLaunch(graph_.get(), stream_), "launch a graph");
              }
            }};
  }

  /// The launches in one sample.
  [[nodiscard]] Index launches() const { return captured_ * repeats_; }

  /// About how long one sample takes: never less than one pass, whatever was asked for.
  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  static constexpr Index most_launches = 256;  // Longer graphs only take longer to build.

  void capture(const Runner& runner, Index launches) {
    require(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal), "begin a capture");
    std::exception_ptr failure;
    try {
      runner.launch(launches);
    } catch (...) {
      failure = std::current_exception();  // The capture must end either way.
    }
    cudaGraph_t graph = nullptr;
    const cudaError_t ended = cudaStreamEndCapture(stream_, &graph);
    const Owner<cudaGraph_t, cudaGraphDestroy> owner(graph);
    if (failure) std::rethrow_exception(failure);
    require(ended, "capture a graph");
    cudaGraphExec_t executable = nullptr;
    require(cudaGraphInstantiateWithFlags(&executable, graph, 0), "instantiate a graph");
    graph_.reset(executable);
    require(cudaGraphUpload(executable, stream_), "upload a graph");
    captured_ = launches;
  }

  cudaStream_t stream_;
  Owner<cudaGraphExec_t, cudaGraphExecDestroy> graph_;
  Index captured_ = 0;
  Index repeats_ = 1;
  double seconds_ = 0;
};

/// For each of @p count runners, the results of `sample(runner)` in @p rounds rounds. Every other
/// round goes backwards, so that a drifting clock favours nobody.
template <class Sample>
auto in_turn(std::size_t count, int rounds, Sample sample) {
  std::vector<std::vector<decltype(sample(0))>> samples(count);
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t turn = 0; turn < count; ++turn) {
      const std::size_t runner = round % 2 == 0 ? turn : count - 1 - turn;
      samples[runner].push_back(sample(runner));
    }
  }
  return samples;
}

/// The mean of the middle half of @p values. Like the median it ignores outliers, but it does not
/// jump when a power limit makes the clock swing between two speeds.
inline double midmean(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const auto quarter = static_cast<std::ptrdiff_t>(values.size() / 4);
  const auto first = values.begin() + quarter, last = values.end() - quarter;
  return std::accumulate(first, last, 0.0) / static_cast<double>(last - first);
}

/// Each runner's typical GPU time a launch, from @p rounds rounds that take about @p seconds in
/// all. Launches that are too long for so many rounds get fewer.
inline std::vector<double> gpu_times(const Gpu& gpu, std::span<const Runner> runners, int rounds,
                                     double seconds) {
  const double each = seconds / rounds / static_cast<double>(runners.size());
  std::vector<Replay> replays;
  for (const Runner& runner : runners) replays.emplace_back(runner, gpu.stream(), each);
  constexpr int fewest_rounds = 12;  // Enough for the midmean to drop three at each end.
  double round = 0;
  for (const Replay& replay : replays) round += replay.seconds();
  while (rounds > fewest_rounds && (rounds - 1) * round >= seconds) --rounds;
  // All samples are enqueued before any is read, so the GPU never rests between them.
  const auto watches =
      in_turn(runners.size(), rounds, [&](std::size_t i) { return replays[i].start(); });
  std::vector<double> typical;
  for (std::size_t i = 0; i < runners.size(); ++i) {
    std::vector<double> samples;
    for (const Stopwatch& watch : watches[i]) samples.push_back(watch.seconds());
    typical.push_back(midmean(samples) / static_cast<double>(replays[i].launches()));
  }
  return typical;
}

/// Each runner's typical CPU time a launch, in bursts too short to fill the driver's queue.
inline std::vector<double> host_times(const Gpu& gpu, std::span<const Runner> runners) {
  constexpr int rounds = 31, burst = 64;
  const auto samples = in_turn(runners.size(), rounds, [&](std::size_t i) {
    gpu.wait();
    const auto start = std::chrono::steady_clock::now();
    runners[i].launch(burst);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / burst;
  });
  std::vector<double> typical(samples.size());
  std::transform(samples.begin(), samples.end(), typical.begin(), midmean);
  return typical;
}

/// Each runner's time a launch, on the side that @p options asks about.
inline std::vector<double> times(const Gpu& gpu, std::span<const Runner> runners, int rounds,
                                 double seconds, const BenchmarkOptions& options) {
  return options.host_time ? host_times(gpu, runners) : gpu_times(gpu, runners, rounds, seconds);
}

}  // namespace heddle::detail::bench
