// What the examples share: arrays, a timer and a spot check. None of it is part of Heddle.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <random>
#include <vector>

#include <heddle/heddle.hpp>

namespace example {

/// The exit code of an example that needs a GPU and finds none.
inline constexpr int skipped = 77;

inline bool has_gpu() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

[[noreturn]] inline void fail(const char* message) {
  std::fprintf(stderr, "%s\n", message);
  std::exit(EXIT_FAILURE);
}

inline void check(cudaError_t error) {
  if (error != cudaSuccess) fail(cudaGetErrorString(error));
}

inline void check(const heddle::Status& status) {
  if (!status.ok()) fail(status.message().c_str());
}

/// Says where the example runs.
inline void print_device() {
  if (!has_gpu()) {
    std::puts("No GPU was found, so this runs a small problem on `host`, the CPU backend.\n");
    return;
  }
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, 0));
  std::printf("Running on %s.\n\n", properties.name);
}

/// An array on the host, with a copy on the GPU if there is one.
template <class T>
class Array {
 public:
  explicit Array(std::vector<T> values) : host_(std::move(values)) {
    if (!has_gpu()) return;
    T* pointer = nullptr;
    check(cudaMalloc(&pointer, bytes()));
    device_.reset(pointer);
    check(cudaMemcpy(pointer, host_.data(), bytes(), cudaMemcpyHostToDevice));
  }
  explicit Array(std::size_t size) : Array(std::vector<T>(size)) {}

  /// The copy that a GEMM works on.
  T* data() { return device_ ? device_.get() : host_.data(); }
  std::int64_t size() const { return std::ssize(host_); }
  std::size_t bytes() const { return host_.size() * sizeof(T); }

  /// Brings what the GPU wrote back to the host's copy, which `[]` reads.
  void download() {
    if (device_) check(cudaMemcpy(host_.data(), device_.get(), bytes(), cudaMemcpyDeviceToHost));
  }
  double operator[](std::int64_t i) const { return static_cast<float>(host_[i]); }

 private:
  std::vector<T> host_;
  std::unique_ptr<T, decltype(&cudaFree)> device_{nullptr, cudaFree};
};

/// Seeded random values, by default uniform in (-1, 1).
template <class T, class Distribution = std::uniform_real_distribution<float>>
Array<T> random_array(std::int64_t size, unsigned seed,
                      Distribution distribution = Distribution(-1, 1)) {
  std::mt19937 engine(seed);
  std::vector<T> values(size);
  for (T& value : values) value = T(distribution(engine));
  return Array<T>(std::move(values));
}

/// A row-major matrix, of zeros or of seeded random values that are uniform in (-scale, scale).
template <class T>
class Matrix : public Array<T> {
 public:
  Matrix(std::int64_t rows, std::int64_t columns) : Array<T>(rows * columns), columns_(columns) {}
  Matrix(std::int64_t rows, std::int64_t columns, unsigned seed, float scale = 1)
      : Array<T>(random_array<T>(rows * columns, seed,
                                 std::uniform_real_distribution<float>(-scale, scale))),
        columns_(columns) {}

  std::int64_t columns() const { return columns_; }
  double operator()(std::int64_t i, std::int64_t j) const { return (*this)[i * columns_ + j]; }

 private:
  std::int64_t columns_;
};

/// A function that runs `description` on these arguments, with a workspace of its own.
auto prepare(auto description, const heddle::Problem& problem, auto... arguments) {
  const std::size_t bytes = heddle::workspace_bytes(description, problem, arguments...);
  return [=, memory = Array<char>(bytes)]() mutable {
    check(heddle::run(description, problem, arguments..., heddle::workspace(memory.data(), bytes)));
  };
}

/// The mean wall-clock time of `work`, after one call to warm up.
template <class Work>
double seconds_per_call(Work work, int calls = 20) {
  const auto time_of = [&, gpu = has_gpu()](int count) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < count; ++i) work();
    if (gpu) check(cudaDeviceSynchronize());
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  time_of(1);
  return time_of(calls) / calls;
}

/// Element (i, j) of a row-major `a` times a column-major `b`, in double.
template <class T>
double dot(const Array<T>& a, const Array<T>& b, std::int64_t i, std::int64_t j, std::int64_t k) {
  double sum = 0;
  for (std::int64_t l = 0; l < k; ++l) sum += a[i * k + l] * b[j * k + l];
  return sum;
}

/// Prints the error of `result` against `expected(i, j)` at random places, for rows of so many
/// `columns`. Returns whether that is within `tolerance`.
template <class T, class Expected>
bool is_right(const char* label, Array<T>& result, std::int64_t columns, double tolerance,
              Expected expected, int samples = 4096) {
  result.download();
  std::mt19937_64 engine(0);
  std::uniform_int_distribution<std::int64_t> place(0, result.size() - 1);
  double difference = 0;
  double norm = 0;
  for (int sample = 0; sample < samples; ++sample) {
    const std::int64_t at = place(engine);
    const double exact = expected(at / columns, at % columns);
    difference = std::hypot(difference, result[at] - exact);
    norm = std::hypot(norm, exact);
  }
  const double error = difference / norm;
  const bool right = error <= tolerance;
  std::printf("%s  %.1e relative to double, over %d elements: %s\n", label, error, samples,
              right ? "right" : "WRONG");
  return right;
}

/// Prints the speed of so many `products` of the size of `problem`.
inline void print_speed(const char* label, double seconds, const heddle::Problem& problem,
                        int products = 1) {
  const double operations = 2.0 * products * problem.m * problem.n * problem.k;
  std::printf("%s  %.3f ms, %.4g Tops\n", label, seconds * 1e3, operations / seconds * 1e-12);
}

/// Prints the error of a row-major `result` against `expected(i, j)`, and the speed. Returns the
/// program's exit code: failure if the error is above `tolerance`.
template <class T, class Expected>
int report(const heddle::Problem& problem, double seconds, Array<T>& result, double tolerance,
           Expected expected) {
  const bool right = is_right("error", result, problem.n, tolerance, expected);
  print_speed("speed", seconds, problem);
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace example
