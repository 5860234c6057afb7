/// @file
/// The element-wise words, and `transpose`.
#pragma once

#include <layers/formulas/operands.hpp>

namespace layers::formulas {

/// Each function has an output or a weight of its own, so that none hides another's error.
struct Curves {
  static constexpr const char* name = "curves";
  static constexpr std::array operands{x, w, bias, shift, y, saved, as(Type::f32, result("roots"))};
  static auto assignments(const auto& all) {
    const auto& [x, w, bias, shift, y, saved, roots] = all;
    const auto h = matmul(x, w) + bias;
    return std::tuple{y = gelu_tanh(h / 8) + exp(minimum(h, 24) / 8) * shift,
                      saved = log(abs(h)) + maximum(shift, h), roots = sqrt(h) - 4 * rsqrt(h + 1)};
  }
};

/// Values that each type must round or saturate, ties among them.
struct Casts {
  static constexpr const char* name = "casts";
  static constexpr std::array operands{x, w, bias, y, saved};
  static auto assignments(const auto& all) {
    const auto& [x, w, bias, y, saved] = all;
    const auto h = matmul(x, w) + bias;
    return std::tuple{y = cast<bf16>(37 * h + 1) - cast<f16>(301 * h) + cast<e4m3>(19 * h),
                      saved = cast<std::int8_t>(4.5 * h) + cast<std::uint8_t>(h / 2) -
                              cast<e5m2>(h) + cast<std::int32_t>(h / 4)};
  }
};

/// Each comparison sets a bit. Floats could not tell the integers apart.
struct Comparisons {
  static constexpr const char* name = "comparisons";
  static constexpr Fill huge = integers(0x1p28, 0x1p28 + 3);
  static constexpr std::array operands{x,
                                       w,
                                       c,
                                       holding(huge, as(Type::s32, rows("p"))),
                                       holding(huge, as(Type::s32, columns("q"))),
                                       holding(huge, as(Type::s32, result("ids"))),
                                       holding(integers(-3, 3), as(Type::s8, columns("period"))),
                                       y,
                                       saved,
                                       as(Type::s32, result("rest")),
                                       i,
                                       j};
  static auto assignments(const auto& all) {
    const auto& [x, w, c, p, q, ids, period, y, saved, rest, i, j] = all;
    const auto bits = [](auto a, auto b) {
      return (a < b) + 2 * (a <= b) + 4 * (a > b) + 8 * (a >= b) + 16 * (a == b) + 32 * (a != b);
    };
    const auto xw = matmul(x, w);
    return std::tuple{
        y = where(j <= i, bits(xw, c), -xw), saved = bits(p, q),
        rest = where(ids == (1 << 28) + 1, (ids - q + p) % 7, (i - j) % period) + 8 * (p % period)};
  }
};

/// A rotary embedding, of neighbours or of halves.
template <int N>
struct Rotary {
  static constexpr const char* name = N == 1 ? "rotary" : "rotary_halves";
  static constexpr std::array operands{x, w, bias, result("cosine"), result("sine"), y, j};
  static auto assignments(const auto& all) {
    const auto& [x, w, bias, cosine, sine, y, j] = all;
    const auto h = matmul(x, w) + bias;
    return std::tuple{y = h * cosine +
                          where(j % (2 * N) < N, -partner<N>(h), partner<N>(h)) * sine};
  }
};

/// Partners of everything that can have one, at the distances @p Near, @p Middle and @p Far.
template <int Near, int Middle, int Far>
struct Partners {
  static constexpr const char* name = Far > 16 ? "far_partners" : "near_partners";
  static constexpr std::array operands{x, w, c, bias, shift, alpha, y, rows("peak"), i, j};
  static auto assignments(const auto& all) {
    const auto& [x, w, c, bias, shift, alpha, y, peak, i, j] = all;
    const auto xw = matmul(x, w);
    return std::tuple{y = partner<Near>(xw) + 3 * partner<Middle>(bias) + partner<Far>(c) +
                          partner<Middle>(j % 5 + i % 3) + partner(alpha * shift) -
                          partner<Far>(partner<Middle>(xw) * bias + partner<Far>(xw)),
                      peak = max(xw - partner<Far>(xw + c))};
  }
};

/// The user's function in four places: it must be called four times for each element.
struct Mapped {
  static constexpr const char* name = "mapped";
  static constexpr std::array operands{x,
                                       w,
                                       y,
                                       rows("total"),
                                       columns("peak"),
                                       single("least"),
                                       i,
                                       j,
                                       Operand{"band", Kind::function}};
  static auto assignments(const auto& all) {
    const auto& [x, w, y, total, peak, least, i, j, band] = all;
    const auto h = map(band, matmul(x, w), i, j);
    return std::tuple{y = h, total = sum(h), peak = max(partner(h)), least = min(h)};
  }
};

/// A weight gradient and an input gradient, as a backward pass has them.
struct Backward {
  static constexpr const char* name = "backward";
  static constexpr std::array operands{x, w, turned(u), turned(v), rank, y};
  static auto assignments(const auto& all) {
    const auto& [x, w, u, v, rank, y] = all;
    return std::tuple{y += matmul(transpose(x), transpose(w)) -
                           matmul(u, transpose(transpose(v)), rank)};
  }
};

/// One matrix on both sides, conjugated on one. Sums are the only reductions of complex numbers.
struct Gram {
  static constexpr const char* name = "gram";
  static constexpr std::array operands{x, alpha, y, rows("total"), single("trace"), i, j};
  static auto assignments(const auto& all) {
    const auto& [x, alpha, y, total, trace, i, j] = all;
    const auto gram = matmul(conj(transpose(x)), x);
    return std::tuple{y = gram, total += alpha * sum(gram), trace = sum(where(i == j, gram, 0))};
  }
};

}  // namespace layers::formulas
