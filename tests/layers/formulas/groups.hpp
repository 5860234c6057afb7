/// @file
/// Grouped products. Each formula serves for groups of rows and for groups of k.
#pragma once

#include <layers/formulas/operands.hpp>

#include <boost/mp11/list.hpp>

namespace layers::formulas {

/// The formulas whose `ends` are of the kind @p Groups.
template <Kind Groups>
struct Grouped {
  static constexpr Operand ends = as(Type::s32, {"ends", Groups});

  /// The first name for row groups, and the second for depth groups.
  static constexpr const char* called(const char* experts, const char* gradients) {
    return Groups == Kind::row_groups ? experts : gradients;
  }

  /// The product alone.
  struct Plain {
    static constexpr const char* name = called("experts", "gradients");
    static constexpr std::array operands{x, w, ends, y};
    static auto assignments(const auto& all) {
      const auto& [x, w, ends, y] = all;
      return std::tuple{y = matmul(x, w, ends)};
    }
  };

  /// The same on the operands of another pass.
  struct Transposed {
    static constexpr const char* name = called("experts_transposed", "gradients_transposed");
    static constexpr std::array operands{x, w, ends, bias, y};
    static auto assignments(const auto& all) {
      const auto& [x, w, ends, bias, y] = all;
      return std::tuple{y += matmul(transpose(x), transpose(w), ends) + bias};
    }
  };

  /// Every kind of input.
  struct Inputs {
    static constexpr const char* name = called("experts_inputs", "gradients_inputs");
    static constexpr std::array operands{x, w, ends, alpha, bias, shift, c, y, i, j};
    static auto assignments(const auto& all) {
      const auto& [x, w, ends, alpha, bias, shift, c, y, i, j] = all;
      return std::tuple{y = alpha * matmul(x, w, ends) + bias + shift * c + i % 7 - j % 5};
    }
  };

  /// A matrix, and reductions on each axis.
  struct Totals {
    static constexpr const char* name = called("experts_totals", "gradients_totals");
    static constexpr std::array operands{x,
                                         w,
                                         ends,
                                         bias,
                                         shift,
                                         y,
                                         rows("peak"),
                                         columns("dbias"),
                                         as(Type::s32, columns("leader")),
                                         single("largest")};
    static auto assignments(const auto& all) {
      const auto& [x, w, ends, bias, shift, y, peak, dbias, leader, largest] = all;
      const auto h = matmul(x, w, ends) + bias;
      return std::tuple{y = h, peak = max(h) + shift, dbias += sum(h) + bias, leader = argmax(h),
                        largest = max(h)};
    }
  };

  /// SwiGLU on gathered rows: two products that share the left factor.
  struct Up {
    static constexpr const char* name = called("experts_up", "gradients_up");
    static constexpr std::array operands{picked(x), w, v, ends, token, y};
    static auto assignments(const auto& all) {
      const auto& [x, gate, up, ends, token, y] = all;
      return std::tuple{y = silu(matmul(x[token], gate, ends)) * matmul(x[token], up, ends)};
    }
  };

  /// Weighted rows, scattered.
  struct Down {
    static constexpr const char* name = called("experts_down", "gradients_down");
    static constexpr std::array operands{x, w, ends, slot, shift, picked(y)};
    static auto assignments(const auto& all) {
      const auto& [x, w, ends, slot, weight, y] = all;
      return std::tuple{y[slot] = matmul(x, w, ends) * weight};
    }
  };

  /// Gathered rows and `partner`, into a scattered output and a plain one.
  struct Routed {
    static constexpr const char* name = called("experts_routed", "gradients_routed");
    static constexpr std::array operands{picked(x), w, ends, token, slot, c, picked(y), saved};
    static auto assignments(const auto& all) {
      const auto& [x, w, ends, token, slot, c, y, saved] = all;
      const auto h = matmul(x[token], w, ends) + c;
      return std::tuple{y[slot] = h, saved = partner(h)};
    }
  };

  /// Two products that are only added.
  struct Summed {
    static constexpr const char* name = called("experts_summed", "gradients_summed");
    static constexpr std::array operands{x, w, u, v, ends, y};
    static auto assignments(const auto& all) {
      const auto& [x, w, u, v, ends, y] = all;
      return std::tuple{y = matmul(x, w, ends) + matmul(u, v, ends)};
    }
  };

  /// Unrelated products, each with a scale that can silence it.
  struct InTurn {
    static constexpr const char* name = called("experts_in_turn", "gradients_in_turn");
    static constexpr std::array operands{x, w, turned(u), v, ends, alpha, beta, y};
    static auto assignments(const auto& all) {
      const auto& [x, w, u, v, ends, alpha, beta, y] = all;
      return std::tuple{y = alpha * matmul(x, w, ends) + beta * matmul(u, v, ends)};
    }
  };

  /// Products that share the right factor, into an output each.
  struct Pair {
    static constexpr const char* name = called("experts_pair", "gradients_pair");
    static constexpr std::array operands{x, u, w, ends, y, saved};
    static auto assignments(const auto& all) {
      const auto& [x, u, w, ends, y, saved] = all;
      return std::tuple{y = matmul(x, w, ends), saved = matmul(u, w, ends)};
    }
  };

  /// LoRA, in which only one product gathers, and only that one names the groups. For rows only.
  struct Adapted {
    static constexpr const char* name = "experts_adapted";
    static constexpr std::array operands{picked(x), w, u, v, ends, token, rank, y};
    static auto assignments(const auto& all) {
      const auto& [x, w, u, v, ends, token, rank, y] = all;
      return std::tuple{y = matmul(u, v, rank) + matmul(x[token], w, ends)};
    }
  };

  using All = boost::mp11::mp_list<Plain, Transposed, Inputs, Totals, Up, Down, Routed, Summed,
                                   InTurn, Pair, Adapted>;
};

using Experts = Grouped<Kind::row_groups>;
using Gradients = Grouped<Kind::depth_groups>;

}  // namespace layers::formulas
