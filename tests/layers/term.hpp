/// @file
/// The language's words once more, on trees that are built at run time. A formula that is given
/// these in place of the library's operands yields what the reference evaluates.
#pragma once

#include <layers/operand.hpp>

#include <memory>
#include <vector>

namespace layers::reference {

// clang-format off
enum class Word {
  operand, literal, whole_literal, matmul, transpose, pick, partner,
  negate, conj, plus, minus, times, over, remainder, where, cast,
  less, at_most, greater, at_least, equal, unequal,
  abs, maximum, minimum, exp, log, sqrt, rsqrt, silu, gelu_tanh,
  sum, max, min, argmax, argmin, logsumexp,
};
// clang-format on

/// A word and its arguments.
struct Node {
  Word word;
  std::vector<std::shared_ptr<const Node>> arguments;
  /// A literal's value, an operand's place in its formula, `partner`'s N, or the Type of a `cast`.
  double number = 0;

  const Node& operator[](std::size_t argument) const { return *arguments[argument]; }
  [[nodiscard]] int whole() const { return static_cast<int>(number); }
};

/// `output = expression`.
struct Assignment {
  int output;  ///< Its place among the formula's operands.
  std::shared_ptr<const Node> expression;
  int index = -1;  ///< The place of the operand that scatters its rows, if there is one.
};

/// An expression.
class Term {
 public:
  Term(Word word, std::initializer_list<Term> arguments, double number = 0);
  Term(int literal);     // NOLINT(google-explicit-constructor)
  Term(double literal);  // NOLINT(google-explicit-constructor)
  Term(const Term& other);
  ~Term();

  // NOLINTNEXTLINE(misc-unconventional-assign-operator)
  Assignment operator=(const Term& expression) const;
  Assignment operator+=(const Term& expression) const;
  Term operator[](const Term& index) const { return {Word::pick, {*this, index}}; }

 private:
  std::shared_ptr<const Node> node_;
};

/// What a word's function takes. It is as good a match as the library's templates, and more
/// special.
using Given = const Term&;

inline Term matmul(Given a, Given b) { return {Word::matmul, {a, b}}; }
inline Term matmul(Given a, Given b, Given depth) { return {Word::matmul, {a, b, depth}}; }
inline Term transpose(Given x) { return {Word::transpose, {x}}; }
template <int N = 1>
Term partner(Given x) {
  return {Word::partner, {x}, N};
}

inline Term operator-(Given x) { return {Word::negate, {x}}; }
inline Term conj(Given x) { return {Word::conj, {x}}; }
inline Term operator+(Given x, Given y) { return {Word::plus, {x, y}}; }
inline Term operator-(Given x, Given y) { return {Word::minus, {x, y}}; }
inline Term operator*(Given x, Given y) { return {Word::times, {x, y}}; }
inline Term operator/(Given x, Given y) { return {Word::over, {x, y}}; }
inline Term operator%(Given x, Given y) { return {Word::remainder, {x, y}}; }
inline Term where(Given condition, Given x, Given y) { return {Word::where, {condition, x, y}}; }

inline Term operator<(Given x, Given y) { return {Word::less, {x, y}}; }
inline Term operator<=(Given x, Given y) { return {Word::at_most, {x, y}}; }
inline Term operator>(Given x, Given y) { return {Word::greater, {x, y}}; }
inline Term operator>=(Given x, Given y) { return {Word::at_least, {x, y}}; }
inline Term operator==(Given x, Given y) { return {Word::equal, {x, y}}; }
inline Term operator!=(Given x, Given y) { return {Word::unequal, {x, y}}; }

inline Term abs(Given x) { return {Word::abs, {x}}; }
inline Term maximum(Given x, Given y) { return {Word::maximum, {x, y}}; }
inline Term minimum(Given x, Given y) { return {Word::minimum, {x, y}}; }
inline Term exp(Given x) { return {Word::exp, {x}}; }
inline Term log(Given x) { return {Word::log, {x}}; }
inline Term sqrt(Given x) { return {Word::sqrt, {x}}; }
inline Term rsqrt(Given x) { return {Word::rsqrt, {x}}; }
inline Term silu(Given x) { return {Word::silu, {x}}; }
inline Term gelu_tanh(Given x) { return {Word::gelu_tanh, {x}}; }

inline Term sum(Given x) { return {Word::sum, {x}}; }
inline Term max(Given x) { return {Word::max, {x}}; }
inline Term min(Given x) { return {Word::min, {x}}; }
inline Term argmax(Given x) { return {Word::argmax, {x}}; }
inline Term argmin(Given x) { return {Word::argmin, {x}}; }
inline Term logsumexp(Given x) { return {Word::logsumexp, {x}}; }

}  // namespace layers::reference
