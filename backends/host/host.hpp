/// @file
/// The CPU backend: the same description, for tests and for machines without a GPU.
#pragma once

#include <heddle/backends/epilogue/epilogue.hpp>
#include <heddle/backends/plan/job.hpp>
#include <heddle/backends/tile/run_length.hpp>

namespace heddle::backends {

/// How the evaluator reaches memory and the user's code on the CPU.
/// @ingroup host
struct OnHost {
  /// Reads a value.
  template <class Value>
  static Value load(const char* from) {
    Value value;
    std::memcpy(static_cast<void*>(&value), from, sizeof(Value));
    return value;
  }

  /// Writes a value.
  template <class Value>
  static void store(char* to, const Value& value) {
    std::memcpy(to, &value, sizeof(Value));
  }

  /// Calls the user's @p function.
  template <class F, class... Args>
  static auto call(const F& function, Args... args) {
    return function(args...);
  }
};

/// A GEMM on the calling thread. It works in tiles, so that each element is converted seldom.
/// @tparam P  the Product
/// @ingroup host
template <class P>
class HostGemm {
  using Sum = typename P::Sum;
  static constexpr int side = 32;
  template <class T>
  using Tile = Array<Array<T, side>, side>;

 public:
  /// Computes @p job.
  template <Epilogue E>
  static void run(const Job<P, E>& job) {
    for (Index batch = 0; batch < job.size.batch; ++batch) {
      for (Index row = 0; row < job.size.m; row += side) {
        for (Index column = 0; column < job.size.n; column += side)
          run_tile(job, batch, row, column);
      }
    }
  }

 private:
  template <Epilogue E>
  static void run_tile(const Job<P, E>& job, Index batch, Index row, Index column) {
    const int rows = inside(job.size.m - row, side);
    const int columns = inside(job.size.n - column, side);
    const Index k = nodes::needs_product(job.epilogue.tree) ? job.size.k : 0;
    const Index length = sums_in_runs<Sum> ? run_length_for(k) : k;
    Tile<Sum> sums = sum_run(job, batch, row, column, 0, length);
    for (Index begin = length; begin < k; begin += length) {
      const Tile<Sum> run = sum_run(job, batch, row, column, begin, least(begin + length, k));
      for (int i = 0; i < rows; ++i) {
        for (int j = 0; j < columns; ++j) sums[i][j] = detail::add(sums[i][j], run[i][j]);
      }
    }
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < columns; ++j) {
        job.epilogue.emit(
            OutputFragment<OnHost, Sum, 1, 1>{
                batch, {row + i}, {column + j}, {{{sums[i][j]}}}, {true}},
            job.epilogue.out);
      }
    }
  }

  // The tile's sums over k in [begin, end).
  template <Epilogue E>
  static Tile<Sum> sum_run(const Job<P, E>& job, Index batch, Index row, Index column, Index begin,
                           Index end) {
    const int rows = inside(job.size.m - row, side);
    const int columns = inside(job.size.n - column, side);
    Tile<Sum> run{};
    for (Index first = begin; first < end; first += side) {
      const int depth = inside(end - first, side);
      const auto a = read<typename P::Left>(job.a, batch, row, rows, first, depth);
      const auto b = read<typename P::Right>(job.b, batch, column, columns, first, depth);
      for (int i = 0; i < rows; ++i) {
        for (int p = 0; p < depth; ++p) {
          for (int j = 0; j < columns; ++j) run[i][j] = add_product(a[p][i], b[p][j], run[i][j]);
        }
      }
    }
    return run;
  }

  template <class F, class V>
  static Tile<Common<Sum>> read(const V& view, Index batch, Index mn, int count, Index k,
                                int depth) {
    Tile<Common<Sum>> tile{};
    for (int p = 0; p < depth; ++p) {
      for (int i = 0; i < count; ++i) {
        const auto run = backends::read_run<OnHost, Common<Sum>, typename F::Element, 1>(
            view.matrix(batch), view.offset(mn + i, k + p));
        tile[p][i] = detail::conjugate_if<F::conjugate>(run[0]);
      }
    }
    return tile;
  }

  static Sum add_product(Common<Sum> a, Common<Sum> b, Sum sum) {
    if constexpr (P::xor_bits) {
      return detail::add(sum, a ^ b);
    } else {
      return detail::multiply_add(a, b, sum);
    }
  }
};

/// The CPU. It takes every product, and ignores the clauses that schedule a GPU.
/// @ingroup host
struct Host {};

}  // namespace heddle::backends
