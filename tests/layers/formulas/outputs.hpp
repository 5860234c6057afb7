/// @file
/// Several matrices from one product.
#pragma once

#include <layers/formulas/operands.hpp>

namespace layers::formulas {

/// The product alone.
struct Product {
  static constexpr const char* name = "product";
  static constexpr std::array operands{x, w, y};
  static auto assignments(const auto& all) {
    const auto& [x, w, y] = all;
    return std::tuple{y = matmul(x, w)};
  }
};

/// A linear layer with a bias and a residual, and a scalar that can silence its product.
struct Residual {
  static constexpr const char* name = "residual";
  static constexpr std::array operands{x, w, alpha, bias, c, y};
  static auto assignments(const auto& all) {
    const auto& [x, w, alpha, bias, c, y] = all;
    return std::tuple{y = alpha * matmul(x, w) + bias + c};
  }
};

/// An activation, and what the backward pass needs of it.
struct Saved {
  static constexpr const char* name = "saved";
  static constexpr std::array operands{x, w, bias, y, saved};
  static auto assignments(const auto& all) {
    const auto& [x, w, bias, y, saved] = all;
    const auto h = matmul(x, w) + bias;
    return std::tuple{saved = h, y = gelu_tanh(h)};
  }
};

/// Outputs that are alike, and that each read the other's old value.
struct Swapped {
  static constexpr const char* name = "swapped";
  static constexpr std::array operands{x, w, c, y, saved};
  static auto assignments(const auto& all) {
    const auto& [x, w, c, y, saved] = all;
    return std::tuple{y = saved + matmul(x, w), saved = 2 * y - c};
  }
};

/// As many outputs as there can be, of mixed types and layouts. Some have no product.
struct Eight {
  static constexpr const char* name = "eight";
  static constexpr std::array operands{x,
                                       w,
                                       bias,
                                       y,
                                       turned(saved),
                                       as(Type::e4m3, result("tiny")),
                                       turned(as(Type::s8, result("bytes"))),
                                       as(Type::s4, result("nibbles")),
                                       as(Type::f64, result("wide")),
                                       turned(as(Type::bf16, result("copy"))),
                                       as(Type::s32, result("place")),
                                       i,
                                       j};
  static auto assignments(const auto& all) {
    const auto& [x, w, bias, y, saved, tiny, bytes, nibbles, wide, copy, place, i, j] = all;
    const auto h = matmul(x, w) + bias;
    return std::tuple{y = h + saved,       saved += h * y, tiny = 9 * h, bytes = h * 4.5 + nibbles,
                      nibbles = h - bytes, wide = h / 4,   copy = y,     place = 1000 * i + j};
  }
};

/// As many outputs of one width and layout, which Hopper writes by TMA, from two products.
struct EightAlike {
  static constexpr const char* name = "eight_alike";
  static constexpr std::array operands{x,
                                       w,
                                       v,
                                       result("y0"),
                                       result("y1"),
                                       result("y2"),
                                       result("y3"),
                                       result("y4"),
                                       result("y5"),
                                       as(Type::f16, result("y6")),
                                       as(Type::bf16, result("y7"))};
  static auto assignments(const auto& all) {
    const auto& [x, w, v, y0, y1, y2, y3, y4, y5, y6, y7] = all;
    const auto g = matmul(x, w);
    const auto h = matmul(x, v);
    return std::tuple{y0 = g,  y1 = h,      y2 = g - h,  y3 = g * h,
                      y4 = y7, y5 = g + y6, y6 = 37 * h, y7 += g};
  }
};

/// Integers throughout, which wrap nowhere at these sizes.
struct Integers {
  static constexpr const char* name = "integers";
  static constexpr std::array operands{x,
                                       w,
                                       holding(integers(0x1p25, 0x1p25 + 9), bias),
                                       y,
                                       as(Type::s32, result("exact")),
                                       rows("best"),
                                       columns("least"),
                                       single("count")};
  static auto assignments(const auto& all) {
    const auto& [x, w, bias, y, exact, best, least, count] = all;
    const auto xw = matmul(x, w);
    return std::tuple{y = maximum(abs(xw), 3), exact = xw + bias, best = argmax(xw + bias),
                      least = min(xw - bias), count += sum(xw > 0)};
  }
};

}  // namespace layers::formulas
