// Llama's gated MLP, y = (silu(x wg) * (x wu)) wd, and all its gradients: nine products in six
// calls, with no other kernel. A `d` in front of a name marks the loss's gradient for that matrix.

#include <heddle/heddle.hpp>

#include "support.hpp"

namespace hd = heddle;
using hd::bf16, hd::row_major, std::int64_t;

constexpr auto x = hd::matrix<"x", bf16, row_major>;  // tokens x width
constexpr auto y = hd::matrix<"y", bf16, row_major>;
constexpr auto dx = hd::matrix<"dx", bf16, row_major>;
constexpr auto dy = hd::matrix<"dy", bf16, row_major>;
constexpr auto g = hd::matrix<"g", bf16, row_major>;  // tokens x hidden
constexpr auto u = hd::matrix<"u", bf16, row_major>;
constexpr auto t = hd::matrix<"t", bf16, row_major>;
constexpr auto dg = hd::matrix<"dg", bf16, row_major>;
constexpr auto du = hd::matrix<"du", bf16, row_major>;
constexpr auto wg = hd::matrix<"wg", bf16, row_major>;  // width x hidden
constexpr auto wu = hd::matrix<"wu", bf16, row_major>;
constexpr auto dwg = hd::matrix<"dwg", bf16, row_major>;
constexpr auto dwu = hd::matrix<"dwu", bf16, row_major>;
constexpr auto wd = hd::matrix<"wd", bf16, row_major>;  // hidden x width
constexpr auto dwd = hd::matrix<"dwd", bf16, row_major>;

// [forward]
constexpr auto xg = matmul(x, wg);
constexpr auto xu = matmul(x, wu);
constexpr auto widen = hd::gemm(t = silu(xg) * xu, g = xg, u = xu);  // Saves g and u for later.
constexpr auto narrow = hd::gemm(y = matmul(t, wd));
// [forward]

// [backward]
constexpr auto dt = matmul(dy, transpose(wd));  // It is never stored.
constexpr auto slope = sigmoid(g) * (1 + g - silu(g));
constexpr auto to_gates = hd::gemm(dg = dt * u * slope, du = dt * silu(g));
constexpr auto to_input = hd::gemm(dx = matmul(dg, transpose(wg)) + matmul(du, transpose(wu)));
constexpr auto to_wd = hd::gemm(dwd = matmul(transpose(t), dy));
constexpr auto to_wg_wu = hd::gemm(dwg = matmul(transpose(x), dg), dwu = matmul(transpose(x), du));
// [backward]

using Matrix = example::Matrix<bf16>;

struct Layer {
  int64_t tokens, width, hidden;
  float scale = 3 / std::sqrt(static_cast<float>(width));  // Gives g and u a deviation of 1.
  Matrix x{tokens, width, 1}, dy{tokens, width, 2}, y{tokens, width}, dx{tokens, width};
  Matrix wg{width, hidden, 3, scale}, wu{width, hidden, 4, scale}, wd{hidden, width, 5, scale};
  Matrix g{tokens, hidden}, u{tokens, hidden}, t{tokens, hidden};
  Matrix dg{tokens, hidden}, du{tokens, hidden};
  Matrix dwg{width, hidden}, dwu{width, hidden}, dwd{hidden, width};
};

// Checks each result against the matrices that it was made from, which are checked before it.
bool is_right(Layer& l) {
  const auto flipped = [](const Matrix& a) { return [&a](auto i, auto j) { return a(j, i); }; };
  const auto product = [](auto a, auto b, int64_t k) {
    return [=](int64_t i, int64_t j) {
      double sum = 0;
      for (int64_t p = 0; p < k; ++p) sum += a(i, p) * b(p, j);
      return sum;
    };
  };
  const auto silu = [](double v) { return v / (1 + std::exp(-v)); };
  const auto slope = [&](double v) { return (silu(v + 1e-6) - silu(v - 1e-6)) / 2e-6; };
  const auto xg = product(std::cref(l.x), std::cref(l.wg), l.width);
  const auto xu = product(std::cref(l.x), std::cref(l.wu), l.width);
  const auto dt = product(std::cref(l.dy), flipped(l.wd), l.width);
  const auto by_gate = product(std::cref(l.dg), flipped(l.wg), l.hidden);
  const auto by_up = product(std::cref(l.du), flipped(l.wu), l.hidden);

  bool right = true;
  const auto check = [&](const char* name, Matrix& result, auto expected) {
    right &= example::is_right(name, result, result.columns(), 0x1p-8, expected, 512);
  };
  check("g  ", l.g, xg);
  check("u  ", l.u, xu);
  check("t  ", l.t, [&](auto i, auto j) { return silu(xg(i, j)) * xu(i, j); });
  check("y  ", l.y, product(std::cref(l.t), std::cref(l.wd), l.hidden));
  check("dg ", l.dg, [&](auto i, auto j) { return dt(i, j) * l.u(i, j) * slope(l.g(i, j)); });
  check("du ", l.du, [&](auto i, auto j) { return dt(i, j) * silu(l.g(i, j)); });
  check("dx ", l.dx, [&](auto i, auto j) { return by_gate(i, j) + by_up(i, j); });
  check("dwd", l.dwd, product(flipped(l.t), std::cref(l.dy), l.tokens));
  check("dwg", l.dwg, product(flipped(l.x), std::cref(l.dg), l.tokens));
  check("dwu", l.dwu, product(flipped(l.x), std::cref(l.du), l.tokens));
  return right;
}

int demonstrate(auto clauses, Layer l) {
  const hd::Problem wide{l.tokens, l.hidden, l.width}, slim{l.tokens, l.width, l.hidden};
  const auto step = [&](auto description, const hd::Problem& problem, auto... arguments) {
    return example::prepare(description | clauses, problem, arguments...);
  };
  const auto time = [](auto... steps) {
    return example::seconds_per_call([&] { (steps(), ...); });
  };

  const double forward = time(step(widen, wide, x(l.x.data()), wg(l.wg.data()), wu(l.wu.data()),
                                   t(l.t.data()), g(l.g.data()), u(l.u.data())),
                              step(narrow, slim, t(l.t.data()), wd(l.wd.data()), y(l.y.data())));
  const double backward = time(
      step(to_gates, wide, dy(l.dy.data()), wd(l.wd.data()), g(l.g.data()), u(l.u.data()),
           dg(l.dg.data()), du(l.du.data())),
      step(to_input, slim, dg(l.dg.data()), wg(l.wg.data()), du(l.du.data()), wu(l.wu.data()),
           dx(l.dx.data())),
      step(to_wd, {l.hidden, l.width, l.tokens}, t(l.t.data()), dy(l.dy.data()), dwd(l.dwd.data())),
      step(to_wg_wu, {l.width, l.hidden, l.tokens}, x(l.x.data()), dg(l.dg.data()), du(l.du.data()),
           dwg(l.dwg.data()), dwu(l.dwu.data())));

  const bool right = is_right(l);
  example::print_speed("forward ", forward, wide, 3);
  example::print_speed("backward", backward, wide, 6);
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main() {
  example::print_device();
  return example::has_gpu()
             ? demonstrate(hd::aligned<16>, {.tokens = 4096, .width = 4096, .hidden = 14336})
             : demonstrate(hd::host, {.tokens = 24, .width = 32, .hidden = 56});
}
