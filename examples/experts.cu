// A mixture of experts: each token goes through a few gated MLPs of its choice, and their results
// are mixed. No row is copied or padded on the way.

#include <numeric>

#include <heddle/heddle.hpp>

#include "support.hpp"

namespace hd = heddle;
using hd::bf16, hd::col_major, hd::row_major, std::int32_t, std::int64_t;

constexpr auto x = hd::matrix<"x", bf16, row_major>;        // tokens x width
constexpr auto gate = hd::matrix<"gate", bf16, col_major>;  // width x hidden, for each expert
constexpr auto up = hd::matrix<"up", bf16, col_major>;
constexpr auto down = hd::matrix<"down", bf16, col_major>;  // hidden x width, for each expert
constexpr auto t = hd::matrix<"t", bf16, row_major>;  // a row for each choice, sorted by expert
constexpr auto z = hd::matrix<"z", bf16, row_major>;  // a row for each choice, sorted by token
constexpr auto shares = hd::matrix<"shares", bf16, row_major>;  // 1 x choices, for each token
constexpr auto y = hd::matrix<"y", bf16, row_major>;            // 1 x width, for each token

// [experts]
constexpr auto ends = hd::row_groups<"ends">;          // where each expert's rows end
constexpr auto token = hd::per_row<"token", int32_t>;  // the row of x that each row reads
constexpr auto slot = hd::per_row<"slot", int32_t>;    // the row of z that it writes

constexpr auto widen =
    hd::gemm(t = silu(matmul(x[token], gate, ends)) * matmul(x[token], up, ends));
constexpr auto narrow = hd::gemm(z[slot] = matmul(t, down, ends));
constexpr auto mix = hd::gemm(y = matmul(shares, z));  // A batch, with a member for each token.
// [experts]

struct Sizes {
  int tokens, choices, experts;
  int64_t width, hidden;
};

// The tokens' choices, and the same sorted by expert.
struct Routing {
  std::vector<int32_t> chosen, ends, token, slot;
};

// Stands in for a router. Low numbers are chosen more often, and the last expert never.
Routing route(const Sizes& s) {
  std::mt19937 engine(0);
  std::uniform_int_distribution<int32_t> any(0, s.experts - 2);
  Routing r{{}, std::vector<int32_t>(s.experts), {}, {}};
  for (int32_t i = 0; i < s.tokens * s.choices; ++i) {
    r.chosen.push_back(std::min({any(engine), any(engine)}));
    ++r.ends[r.chosen[i]];
    r.slot.push_back(i);
  }
  std::partial_sum(r.ends.begin(), r.ends.end(), r.ends.begin());
  std::ranges::stable_sort(r.slot, {}, [&](int32_t i) { return r.chosen[i]; });
  for (const int32_t i : r.slot) r.token.push_back(i / s.choices);
  return r;
}

int demonstrate(auto clauses, const Sizes& s) {
  using Matrix = example::Matrix<bf16>;
  const int rows = s.tokens * s.choices;
  const float scale = 3 / std::sqrt(static_cast<float>(s.width));
  Matrix xs(s.tokens, s.width, 1), mixture(s.tokens, s.choices, 2);
  Matrix gates(s.experts * s.hidden, s.width, 3, scale),
      ups(s.experts * s.hidden, s.width, 4, scale);
  Matrix downs(s.experts * s.width, s.hidden, 5, scale);
  Matrix ts(rows, s.hidden), zs(rows, s.width), ys(s.tokens, s.width);
  const Routing routing = route(s);
  example::Array<int32_t> all_ends(routing.ends), tokens(routing.token), slots(routing.slot);

  const hd::Problem wide{rows, s.hidden, s.width, s.experts};
  auto first = example::prepare(widen | clauses, wide, x(xs.data(), hd::rows(s.tokens)),
                                token(tokens.data()), ends(all_ends.data()), gate(gates.data()),
                                up(ups.data()), t(ts.data()));
  auto second = example::prepare(narrow | clauses, {rows, s.width, s.hidden, s.experts},
                                 t(ts.data()), ends(all_ends.data()), down(downs.data()),
                                 z(zs.data(), hd::rows(rows)), slot(slots.data()));
  auto third = example::prepare(mix | clauses, {1, s.width, s.choices, s.tokens},
                                shares(mixture.data()), z(zs.data()), y(ys.data()));
  const double seconds = example::seconds_per_call([&] {
    first();
    second();
    third();
  });

  // The whole layer in double, from the choices as they were before sorting.
  const auto expected = [&](int64_t i, int64_t j) {
    double sum = 0;
    for (int choice = 0; choice < s.choices; ++choice) {
      const int64_t expert = routing.chosen[i * s.choices + choice];
      for (int64_t unit = 0; unit < s.hidden; ++unit) {
        const double g = example::dot(xs, gates, i, expert * s.hidden + unit, s.width);
        const double u = example::dot(xs, ups, i, expert * s.hidden + unit, s.width);
        sum += mixture(i, choice) * g / (1 + std::exp(-g)) * u * downs(expert * s.width + j, unit);
      }
    }
    return sum;
  };
  const bool right = example::is_right("error", ys, s.width, 0x1p-7, expected, 64);
  example::print_speed("speed", seconds, wide, 3);
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main() {
  example::print_device();
  return example::has_gpu()
             ? demonstrate(
                   hd::aligned<16>,
                   {.tokens = 4096, .choices = 8, .experts = 64, .width = 2048, .hidden = 768})
             : demonstrate(hd::host,
                           {.tokens = 24, .choices = 2, .experts = 5, .width = 32, .hidden = 56});
}
