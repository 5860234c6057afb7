#include <layers/term.hpp>

namespace layers::reference {

Term::Term(Word word, std::initializer_list<Term> arguments, double number) {
  Node node{word, {}, number};
  for (const Term& argument : arguments) node.arguments.push_back(argument.node_);
  node_ = std::make_shared<const Node>(std::move(node));
}

Term::Term(int literal) : Term(Word::whole_literal, {}, literal) {}
Term::Term(double literal) : Term(Word::literal, {}, literal) {}
Term::Term(const Term& other) = default;
Term::~Term() = default;

// NOLINTNEXTLINE(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment)
Assignment Term::operator=(const Term& expression) const {
  const Node& target = *node_;
  if (target.word == Word::pick) return {target[0].whole(), expression.node_, target[1].whole()};
  return {target.whole(), expression.node_};
}

Assignment Term::operator+=(const Term& expression) const { return *this = *this + expression; }

}  // namespace layers::reference
