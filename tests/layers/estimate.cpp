#include <layers/estimate.hpp>

#include <numbers>
#include <stdexcept>

namespace layers::reference {
namespace {

constexpr Estimate unspecified{{}, INFINITY};

/// Functions may flush results below this to zero.
constexpr double tiny = 0x1p-120;

double size_of(Value x) { return std::fabs(x.re) + std::fabs(x.im); }
bool fits_float(double x) { return static_cast<float>(x) == x; }

/// @p x after one more rounding.
Estimate rounded(Estimate x, Accuracy accuracy) {
  const double size = size_of(x.value);
  if (!std::isfinite(size)) return {x.value};
  if (size + x.slack > accuracy.largest) return unspecified;
  const bool exact = x.slack == 0 && fits_float(x.value.re) && fits_float(x.value.im);
  if (!exact && !x.whole) x.slack += accuracy.rounding * (size + x.slack) + tiny;
  return x;
}

Estimate negated(Estimate x) { return {{-x.value.re, -x.value.im}, x.slack, x.whole}; }

Estimate added(Estimate x, Estimate y) {
  return {x.value + y.value, x.slack + y.slack, x.whole && y.whole};
}

Estimate multiplied(Estimate x, Estimate y) {
  const auto loses_sign = [](Estimate infinite, Estimate small) {
    return std::isinf(infinite.value.re) && small.slack > 0 && size_of(small.value) <= small.slack;
  };
  if (loses_sign(x, y) || loses_sign(y, x)) return unspecified;
  return {x.value * y.value, x.slack * (size_of(y.value) + y.slack) + y.slack * size_of(x.value),
          x.whole && y.whole};
}

Estimate divided(Estimate x, Estimate y) {
  if (y.slack > 0) throw std::logic_error("the reference needs an exact divisor");
  return {{x.value.re / y.value.re, x.value.im == 0 ? 0 : x.value.im / y.value.re},
          x.slack / std::fabs(y.value.re)};
}

Estimate compared(Word word, Estimate x, Estimate y) {
  const double a = x.value.re, b = y.value.re, slack = x.slack + y.slack;
  if (slack > 0 && std::fabs(a - b) <= slack) return unspecified;
  const bool answers[] = {(a < b), a <= b, (a > b), a >= b, a == b, a != b};
  return {{answers[int(word) - int(Word::less)] ? 1.0 : 0.0}, 0, true};
}

/// The greater of two, or with @p sign of -1 the lesser. NaN wins.
Estimate extreme(Estimate x, Estimate y, double sign) {
  const bool first = std::isnan(x.value.re) || sign * x.value.re >= sign * y.value.re;
  return {first ? x.value : y.value, std::max(x.slack, y.slack), x.whole && y.whole};
}

/// @p function of @p x, which is nearly monotonic over the slack of @p x, and has its own @p error.
template <class Function>
Estimate curve(Function function, Estimate x, double error) {
  const double at = x.value.re, value = function(at);
  if (x.slack == 0) return {{value}, std::isfinite(value) ? error : 0};
  const double low = function(at - x.slack), high = function(at + x.slack);
  if (std::isnan(value) && std::isnan(low) && std::isnan(high)) return {{value}};
  if (!std::isfinite(value + low + high)) return unspecified;
  return {{value}, std::max(std::fabs(low - value), std::fabs(high - value)) + error};
}

Estimate transcendental(Word word, Estimate x, Accuracy accuracy) {
  const auto function = [word](double t) {
    const double cubic = std::sqrt(2 / std::numbers::pi) * (t + 0.044715 * t * t * t);
    // clang-format off
    switch (word) {
      case Word::exp:   return std::exp(t);
      case Word::log:   return std::log(t);
      case Word::sqrt:  return std::sqrt(t);
      case Word::rsqrt: return 1 / std::sqrt(t);
      case Word::silu:  return t / (1 + std::exp(-t));
      default:          return t / 2 * (1 + std::tanh(cubic));
    }
    // clang-format on
  };
  const bool activation = word >= Word::silu;
  if (activation && x.value.re == -INFINITY) return unspecified;
  const double size = std::fabs(activation ? x.value.re : function(x.value.re));
  const Estimate result =
      curve(function, x, accuracy.curves * (size + (activation || word == Word::log ? 1 : 0)));
  return std::isinf(result.slack) ? result : rounded(result, accuracy);
}

Estimate total(std::span<const Estimate> terms, Accuracy accuracy) {
  Estimate result{{}, 0, true};
  double size = 0;
  bool integers = true;
  for (const Estimate& term : terms) {
    result = added(result, term);
    size += size_of(term.value);
    integers &= term.value.re == std::rint(term.value.re) && term.slack == 0;
  }
  if (!std::isfinite(size)) return {result.value};
  // In any order, each partial sum of small enough integers is exact.
  const bool exact = result.whole || (integers && size * accuracy.rounding <= 2);
  if (!exact) {
    result.slack += accuracy.rounding * (4 + std::sqrt(double(terms.size()))) * size;
  }
  return result;
}

Estimate extreme(std::span<const Estimate> terms, double sign) {
  Estimate result{{-sign * INFINITY}, 0, true};
  for (const Estimate& term : terms) result = extreme(result, term, sign);
  return result;
}

Estimate place_of_extreme(std::span<const Estimate> terms, double sign) {
  const Estimate best = extreme(terms, sign);
  if (best.slack > 0) throw std::logic_error("the reference needs exact terms to pick among");
  const auto first = std::ranges::find_if(terms, [&](const Estimate& term) {
    return std::isnan(term.value.re) || term.value.re == best.value.re;
  });
  return {{terms.empty() ? -1 : double(first - terms.begin())}, 0, true};
}

Estimate log_of_exponentials(std::span<const Estimate> terms, Accuracy accuracy) {
  const Estimate top = extreme(terms, 1);
  if (!std::isfinite(top.value.re)) return {top.value};
  double exponentials = 0;
  for (const Estimate& term : terms) exponentials += std::exp(term.value.re - top.value.re);
  const double steps = std::sqrt(double(terms.size())) + 2 * std::fabs(top.value.re);
  return rounded({{top.value.re + std::log(exponentials)},
                  top.slack + accuracy.curves + accuracy.rounding * steps},
                 accuracy);
}

bool is_unspecified(const Estimate& x) { return std::isinf(x.slack); }

}  // namespace

bool Estimate::allows(Type type, Value stored) const {
  const auto within = [&](double got, double want) {
    const double low = conformance::rounded(type, want - slack);
    const double high = conformance::rounded(type, want + slack);
    return std::isnan(low) ? std::isnan(got) : low <= got && got <= high;
  };
  return is_unspecified(*this) ||
         (within(stored.re, value.re) && (!is_complex(type) || within(stored.im, value.im)));
}

Estimate apply(const Node& node, const std::array<Estimate, 3>& arguments, Accuracy accuracy) {
  const Estimate &x = arguments[0], &y = arguments[1];
  if (is_unspecified(x)) return unspecified;
  if (node.word == Word::where) return arguments[x.value.re != 0 ? 1 : 2];
  if (is_unspecified(y)) return unspecified;
  switch (node.word) {
    case Word::negate:
      return negated(x);
    case Word::conj:
      return {{x.value.re, -x.value.im}, x.slack, x.whole};
    case Word::plus:
      return rounded(added(x, y), accuracy);
    case Word::minus:
      return rounded(added(x, negated(y)), accuracy);
    case Word::times:
      return rounded(multiplied(x, y), accuracy);
    case Word::over:
      return rounded(divided(x, y), accuracy);
    case Word::remainder:
      return {{y.value.re == 0 ? 0 : double(Index(x.value.re) % Index(y.value.re))}, 0, true};
    case Word::cast:
      return curve([&](double t) { return conformance::rounded(Type(node.whole()), t); }, x, 0);
    case Word::abs:
      return {{std::fabs(x.value.re)}, x.slack, x.whole};
    case Word::maximum:
      return extreme(x, y, 1);
    case Word::minimum:
      return extreme(x, y, -1);
    default:
      return node.word >= Word::exp ? transcendental(node.word, x, accuracy)
                                    : compared(node.word, x, y);
  }
}

Estimate reduce(Word word, std::span<const Estimate> terms, Accuracy accuracy) {
  if (std::ranges::any_of(terms, is_unspecified)) return unspecified;
  const double sign = word == Word::min || word == Word::argmin ? -1 : 1;
  if (word == Word::sum) return total(terms, accuracy);
  if (word == Word::logsumexp) return log_of_exponentials(terms, accuracy);
  return word <= Word::min ? extreme(terms, sign) : place_of_extreme(terms, sign);
}

}  // namespace layers::reference
