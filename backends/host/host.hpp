/// @file
/// The CPU backend: the same description, for tests and for machines without a GPU.
#pragma once

#include <heddle/backends/epilogue/partial_folds.hpp>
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
  using Square = Array<Array<T, side>, side>;
  using Second = typename P::Second;

 public:
  /// The tables of States at @p workspace. All tiles merge into one State for each result.
  static PartialFolds folds_in(char* workspace, const FoldBytes& each, const Extents& size) {
    return PartialFolds::of(workspace, each, size, most(size.m, 1), most(size.n, 1), P::groups);
  }

  /// Computes @p job, whose reductions keep their States in @p folds.
  template <Epilogue E>
  static void run(const Job<P, E>& job, PartialFolds folds) {
    folds.ends = job.ends;
    Group group;
    for (Index batch = 0; batch < job.size.batch; ++batch) {
      if constexpr (P::groups != Grouping::none) group = job.ends.template after<OnHost>(group);
      const Index bottom = P::groups == Grouping::rows ? group.end : job.size.m;
      for (Index row = top_of(group); row < bottom; row += side) {
        for (Index column = 0; column < job.size.n; column += side) {
          run_tile(
              job, folds, group,
              {batch, row, column, 0, 0, 0, static_cast<std::int16_t>(inside(bottom - row, side)),
               static_cast<std::int16_t>(inside(job.size.n - column, side))});
        }
      }
    }
    if constexpr (E::reduces) {
      write_totals<axes[0]>(job.epilogue, folds);
      write_totals<axes[1]>(job.epilogue, folds);
      write_totals<axes[2]>(job.epilogue, folds);
    }
  }

 private:
  static Index top_of(const Group& group) { return P::groups == Grouping::rows ? group.begin : 0; }

  template <Epilogue E>
  static void run_tile(const Job<P, E>& job, const PartialFolds& folds, const Group& group,
                       const Tile<Index>& tile) {
    Array<Square<Sum>, E::Taps::count> sums;
    for (int t = 0; t < sums.size; ++t) {
      const Tap tap = E::Taps::at(t);
      Tile<Index> partner = tile;
      partner.column ^= tap.mask & -side;
      sums[t] = sums_of(job, tap.plane, group, partner);
    }
    const auto cell = [&](int i, int j) {
      FragmentFor<E, Sum, 1, 1, OnHost> at{
          tile.batch, {tile.row + i}, {tile.column + j}, {}, {true}};
      for (int t = 0; t < sums.size; ++t)
        at.sums[t][0][0] = sums[t][i][j ^ (E::Taps::at(t).mask % side)];
      return at;
    };
    // Reductions come first, since they may read the old values of outputs.
    nodes::for_each_fold(job.epilogue.totals(), [&](const auto& fold, const auto& argument) {
      fold_tile(fold, folds, tile, tile.row == top_of(group), [&](int i, int j) {
        return argument.template evaluate<typename E::Value>(cell(i, j))[0];
      });
    });
    for (int i = 0; i < tile.rows; ++i) {
      for (int j = 0; j < tile.columns; ++j) job.epilogue.emit(cell(i, j));
    }
  }

  // Merges the values that `value_at` gives in `tile` into the States of `fold`.
  template <class F, class ValueAt>
  static void fold_tile(const F& fold, const PartialFolds& folds, const Tile<Index>& tile,
                        bool topmost, ValueAt value_at) {
    using State = typename F::State;
    constexpr bool down = F::axis == Kind::per_column;
    constexpr bool whole = F::axis == Kind::scalar;
    const Index first = down ? tile.row : tile.column;
    const auto leave = [&](int line, const State& state) {
      char* place = folds.at(fold, tile, line);
      const bool fresh = (down || tile.column == 0) && (F::axis == Kind::per_row || topmost);
      OnHost::store(place, fresh ? state : F::merge(OnHost::load<State>(place), state));
    };
    State all = F::none();
    for (int line = 0; line < (down ? tile.columns : tile.rows); ++line) {
      State state = F::none();
      for (int i = 0; i < (down ? tile.rows : tile.columns); ++i) {
        state = F::add(state, down ? value_at(i, line) : value_at(line, i),
                       [&](int /*number*/) { return static_cast<int>(first + i); });
      }
      if (!whole) leave(line, state);
      all = F::merge(all, state);
    }
    if (whole) leave(0, all);
  }

  template <Kind Axis, Epilogue E>
  static void write_totals(const E& epilogue, const PartialFolds& folds) {
    for (Index number = 0; E::Totals::template has<Axis> && number < folds.totals(Axis); ++number) {
      const TotalPlace place = folds.total<OnHost>(Axis, number);
      const auto total = [&]<class F>(const F& fold) {
        if (place.parts == 0) return F::none();
        return OnHost::load<typename F::State>(
            folds.along(Axis).at(fold, place.first, place.result));
      };
      const TotalCell<OnHost, decltype(total)> cell(place, Axis, true, total);
      E::Totals::template evaluate<Axis>(
          epilogue.totals(), cell,
          [&](int /*number*/, const auto& out, const auto& values) { out.take(cell, values); });
    }
  }

  // The sums of one accumulator.
  template <Epilogue E>
  static Square<Sum> sums_of(const Job<P, E>& job, int plane, const Group& group,
                             const Tile<Index>& tile) {
    Square<Sum> sums{};
    if (!nodes::needs_product(job.epilogue.tree, 1 << plane)) return sums;
    const auto& [a, b, a2, b2] = job.factors;
    const auto add = [&](const auto& left, const auto& right, Index k) {
      const bool cut = P::groups == Grouping::depth;
      add_product(sums, left, right, tile, cut ? group.begin : 0, cut ? group.end : k);
    };
    const Index k = job.size.k - most(job.second_k, 0);
    if (plane == 0) add(a, b, k);
    if constexpr (Second::in_turn) {
      if (plane == Second::planes - 1) add(a2, b2, job.second_k);
    } else if constexpr (Second::has_left) {
      if (plane == Second::planes - 1) add(a2, b, k);
    } else if constexpr (Second::has_right) {
      if (plane == Second::planes - 1) add(a, b2, k);
    }
    return sums;
  }

  // Adds the product of `a` and `b`, over k in [first, end), to `sums`.
  template <class A, class B>
  static void add_product(Square<Sum>& sums, const A& a, const B& b, const Tile<Index>& tile,
                          Index first, Index end) {
    const Index length = sums_in_runs<Sum> ? run_length_for(end - first) : end - first;
    for (Index begin = first; begin < end; begin += length) {
      const Square<Sum> run = sum_run(a, b, tile, begin, least(begin + length, end));
      for (int i = 0; i < tile.rows; ++i) {
        for (int j = 0; j < tile.columns; ++j) sums[i][j] = detail::add(sums[i][j], run[i][j]);
      }
    }
  }

  // The tile's sums over k in [begin, end).
  template <class A, class B>
  static Square<Sum> sum_run(const A& left, const B& right, const Tile<Index>& tile, Index begin,
                             Index end) {
    const int rows = tile.rows;
    const int columns = tile.columns;
    Square<Sum> run{};
    for (Index first = begin; first < end; first += side) {
      const int depth = inside(end - first, side);
      const auto a = read<typename P::Left>(left, tile.batch, tile.row, rows, first, depth);
      const auto b = read<typename P::Right>(right, tile.batch, tile.column, columns, first, depth);
      for (int i = 0; i < rows; ++i) {
        for (int p = 0; p < depth; ++p) {
          for (int j = 0; j < columns; ++j) run[i][j] = add_term(a[p][i], b[p][j], run[i][j]);
        }
      }
    }
    return run;
  }

  template <class F, class V>
  static Square<Common<Sum>> read(const V& view, Index batch, Index mn, int count, Index k,
                                  int depth) {
    Square<Common<Sum>> tile{};
    for (int i = 0; i < count; ++i) {
      Index row = mn + i;
      if constexpr (HasIndex<V>) row = view.index.template at<OnHost>(batch, row);
      for (int p = 0; row >= 0 && p < depth; ++p)
        tile[p][i] = detail::conjugate_if<F::conjugate>(element(view, batch, row, k + p));
      if constexpr (is_scaled<F>) {
        // No block is less deep than a tile.
        const Index down = (mn + i) / F::Blocks::across;
        const Index along = k / F::Blocks::deep;
        const float scale = element(view.blocks.scales, batch, down, along);
        const float zero = element(view.blocks.zeros, batch, down, along);
        for (int p = 0; p < depth; ++p)
          tile[p][i] =
              detail::widen(detail::convert<typename P::Wide>((tile[p][i] - zero) * scale));
      }
    }
    return tile;
  }

  // One element of a `view`, which for zeros may be a number or Absent.
  template <class V>
  static Common<Sum> element([[maybe_unused]] const V& view, [[maybe_unused]] Index batch,
                             [[maybe_unused]] Index row, [[maybe_unused]] Index column) {
    if constexpr (std::is_same_v<V, Absent>) {
      return 0;
    } else if constexpr (std::is_same_v<V, float>) {
      return view;
    } else {
      return backends::read_run<OnHost, Common<Sum>, typename V::Element, 1>(
          view.matrix(batch), view.offset(row, column))[0];
    }
  }

  static Sum add_term(Common<Sum> a, Common<Sum> b, Sum sum) {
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
