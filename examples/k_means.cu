// Lloyd's k-means. Finding each point's nearest centre is nearly all of its arithmetic, and is one
// call that stores no distances. The CPU moves the centres.

#include <heddle/heddle.hpp>

#include "support.hpp"

namespace hd = heddle;
using std::int64_t;

// [assign]
constexpr auto x = hd::matrix<"x", hd::f16, hd::row_major>;  // a point in each row
constexpr auto c = hd::matrix<"c", hd::f16, hd::row_major>;  // a centre in each row
constexpr auto norms = hd::per_column<"norms", float>;       // their squared lengths
constexpr auto nearest = hd::per_row<"nearest", std::int32_t>;

// |x - c|^2 is |x|^2 + |c|^2 - 2 x.c, and the first term is the same for every centre.
constexpr auto assign = hd::gemm(nearest = argmin(norms - 2 * matmul(x, transpose(c))));
// [assign]

using Points = example::Array<hd::f16>;
using Labels = example::Array<std::int32_t>;

// The mean of the points that have each label. A centre that has none stays where it is.
Points means(const Points& points, const Labels& labels, const Points& centres, int64_t k) {
  std::vector<double> sums(centres.size()), counts(centres.size() / k);
  for (int64_t i = 0; i < labels.size(); ++i) {
    const int64_t label = std::llround(labels[i]);
    ++counts.at(label);
    for (int64_t l = 0; l < k; ++l) sums[label * k + l] += points[i * k + l];
  }
  std::vector<hd::f16> moved(centres.size());
  for (int64_t i = 0; i < centres.size(); ++i)
    moved[i] = counts[i / k] > 0 ? sums[i] / counts[i / k] : centres[i];
  return Points(std::move(moved));
}

int demonstrate(auto search, const hd::Problem& problem) {
  const int64_t m = problem.m, n = problem.n, k = problem.k;
  Points points = example::random_array<hd::f16>(m * k, 1);
  Points centres = example::random_array<hd::f16>(n * k, 1);  // The first n points.
  Labels labels(m);
  const auto distance = [&](int64_t i, int64_t j) {
    double sum = 0;
    for (int64_t l = 0; l < k; ++l) sum += std::pow(points[i * k + l] - centres[j * k + l], 2);
    return sum;
  };

  bool right = true;
  for (int round = 1; round <= 4; ++round) {
    std::vector<float> squares(n);
    for (int64_t j = 0; j < n; ++j) squares[j] = example::dot(centres, centres, j, j, k);
    example::Array<float> lengths(std::move(squares));
    const double seconds = example::seconds_per_call(
        example::prepare(search, problem, x(points.data()), c(centres.data()),
                         norms(lengths.data()), nearest(labels.data())));
    labels.download();

    // Of a sample of points, none may have a nearer centre than its own, but for rounding.
    constexpr int samples = 256;
    double spread = 0;
    for (int sample = 0; sample < samples; ++sample) {
      const int64_t i = m - 1 - sample * (m / samples), label = std::llround(labels[i]);
      if (label < 0 || label >= n) example::fail("a label is out of range");
      const double own = distance(i, label);
      for (int64_t j = 0; j < n; ++j) right &= own <= distance(i, j) + 1e-3;
      spread += own / samples;
    }
    std::printf("round %d  mean squared distance %.3f, over %d points: %s\n", round, spread,
                samples, right ? "right" : "WRONG");
    example::print_speed("  speed", seconds, problem);
    centres = means(points, labels, centres, k);
  }
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main() {
  example::print_device();
  return example::has_gpu()
             ? demonstrate(assign | hd::aligned<16>, {.m = 1 << 20, .n = 1024, .k = 128})
             : demonstrate(assign | hd::host, {.m = 512, .n = 16, .k = 8});
}
