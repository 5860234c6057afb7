/// @file
/// Reductions, on each axis.
#pragma once

#include <layers/formulas/operands.hpp>

namespace layers::formulas {

/// Every reduction into vectors of one kind, with no matrix stored.
template <Kind Axis>
struct Every {
  static constexpr const char* name = Axis == Kind::per_row ? "each_row" : "each_column";
  static constexpr std::array operands{x,
                                       w,
                                       bias,
                                       shift,
                                       Operand{"total", Axis},
                                       Operand{"highest", Axis},
                                       Operand{"lowest", Axis},
                                       as(Type::s32, {"best", Axis}),
                                       as(Type::s32, {"worst", Axis}),
                                       Operand{"soft", Axis}};
  static auto assignments(const auto& all) {
    const auto& [x, w, bias, shift, total, highest, lowest, best, worst, soft] = all;
    const auto h = matmul(x, w) + bias + shift;
    return std::tuple{total = sum(h),   highest = max(h),  lowest = min(h),
                      best = argmax(h), worst = argmin(h), soft = logsumexp(h)};
  }
};

using EachRow = Every<Kind::per_row>;
using EachColumn = Every<Kind::per_column>;

/// Every reduction into a scalar.
struct Whole {
  static constexpr const char* name = "whole";
  static constexpr std::array operands{
      x, w, bias, shift, single("total"), single("highest"), single("lowest"), single("soft")};
  static auto assignments(const auto& all) {
    const auto& [x, w, bias, shift, total, highest, lowest, soft] = all;
    const auto h = matmul(x, w) + bias + shift;
    return std::tuple{total = sum(h), highest = max(h), lowest = min(h), soft = logsumexp(h)};
  }
};

/// A matrix, and a reduction on each axis with work around it.
struct Statistics {
  static constexpr const char* name = "statistics";
  static constexpr std::array operands{x,
                                       w,
                                       c,
                                       alpha,
                                       holding(integers(1, 3), rows("eps")),
                                       y,
                                       as(Type::bf16, rows("rstd")),
                                       columns("dbias"),
                                       single("largest")};
  static auto assignments(const auto& all) {
    const auto& [x, w, c, alpha, eps, y, rstd, dbias, largest] = all;
    const auto h = alpha * matmul(x, w) + c;
    return std::tuple{y = h, rstd = rsqrt(sum(h * h) / 64 + eps), dbias += sum(h),
                      largest = maximum(largest, max(abs(h))) / 448};
  }
};

/// Reductions' outputs whose old values are read by each other, and by a matrix.
struct OldTotals {
  static constexpr const char* name = "old_totals";
  static constexpr std::array operands{
      x, w, single("total"), rows("low"), rows("high"), columns("peak"), y, j};
  static auto assignments(const auto& all) {
    const auto& [x, w, total, low, high, peak, y, j] = all;
    const auto xw = matmul(x, w);
    return std::tuple{total += sum(xw > 0), low = high + min(xw) + total, high = low + max(xw),
                      peak = max(xw + peak) - total + j, y = xw - low + peak * total};
  }
};

/// Reductions inside chains of `*`, and chains inside reductions.
struct Silenced {
  static constexpr const char* name = "silenced";
  static constexpr std::array operands{x, w, c, alpha, beta, rows("total"), columns("peak")};
  static auto assignments(const auto& all) {
    const auto& [x, w, c, alpha, beta, total, peak] = all;
    const auto xw = matmul(x, w);
    return std::tuple{total = alpha * sum(xw) + beta * total, peak = max(alpha * xw + c * beta)};
  }
};

/// The loss of a language model's output layer. Some targets are outside, as ignored ones are.
struct CrossEntropy {
  static constexpr const char* name = "cross_entropy";
  static constexpr std::array operands{
      x, w, holding(integers(-1, 140), as(Type::s32, rows("target"))), rows("loss"), j};
  static auto assignments(const auto& all) {
    const auto& [x, w, target, loss, j] = all;
    const auto z = matmul(x, w);
    return std::tuple{loss = logsumexp(z) - sum(where(j == target, z, 0))};
  }
};

/// The assignment step of k-means.
struct Nearest {
  static constexpr const char* name = "nearest";
  static constexpr std::array operands{x, w, bias, as(Type::s32, rows("worst"))};
  static auto assignments(const auto& all) {
    const auto& [x, centres, norms, nearest] = all;
    return std::tuple{nearest = argmin(norms - 2 * matmul(x, centres))};
  }
};

/// A product and its bias gradient.
struct ColumnSum {
  static constexpr const char* name = "column_sum";
  static constexpr std::array operands{x, w, y, columns("total")};
  static auto assignments(const auto& all) {
    const auto& [x, w, y, total] = all;
    return std::tuple{y = matmul(x, w), total = sum(matmul(x, w))};
  }
};

}  // namespace layers::formulas
