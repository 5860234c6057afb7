#include <layers/formula.hpp>

namespace layers {
namespace {

using reference::Assignment;
using reference::Node;
using reference::Word;

bool contains(const Node& node, int operand, const std::vector<int>& zeros) {
  if (node.word == Word::operand) return node.whole() == operand;
  return !is_dead_chain(node, zeros) && std::ranges::any_of(node.arguments, [&](const auto& next) {
    return contains(*next, operand, zeros);
  });
}

void collect(const Node& node, Word word, std::vector<const Node*>& found) {
  if (node.word == word) found.push_back(&node);
  for (const auto& next : node.arguments) collect(*next, word, found);
}

}  // namespace

Factor::Factor(const Node& side) {
  const Node* node = &side;
  for (; node->word != Word::operand; node = &(*node)[0]) {
    if (node->word == Word::pick) index = (*node)[1].whole();
    if (node->word == Word::conj) conjugate = !conjugate;
    if (node->word == Word::transpose) transposed = !transposed;
    if (node->word == Word::times) scale = (*node)[1].whole();
    if (node->word != Word::minus) continue;
    if ((*node)[1].word == Word::operand) {
      zero = (*node)[1].whole();
    } else {
      literal = (*node)[1].number;
    }
  }
  operand = node->whole();
}

bool is_dead_chain(const Node& node, const std::vector<int>& zeros) {
  const auto kills = [&](const auto& factor) {
    return factor->word == Word::operand ? std::ranges::count(zeros, factor->whole()) > 0
                                         : is_dead_chain(*factor, zeros);
  };
  return node.word == Word::times && !zeros.empty() && std::ranges::any_of(node.arguments, kills);
}

int Formula::find(std::string_view wanted) const {
  const auto found = std::ranges::find(operands, wanted, &Operand::name);
  return found == operands.end() ? -1 : int(found - operands.begin());
}

std::vector<const Node*> Formula::all(Word word) const {
  std::vector<const Node*> found;
  for (const Assignment& each : assignments) collect(*each.expression, word, found);
  return found;
}

bool Formula::writes(int operand) const {
  return std::ranges::count(assignments, operand, &Assignment::output) > 0;
}

bool Formula::reduces() const {
  return std::ranges::any_of(assignments, [this](const Assignment& each) {
    return operands[each.output].kind != Kind::matrix;
  });
}

bool Formula::is_shared_out(int operand) const {
  const auto is_factor = [&](int side) {
    return std::ranges::any_of(all(Word::matmul), [&](const Node* product) {
      return Factor((*product)[side]).has(operand);
    });
  };
  if (has(Kind::depth_groups)) return is_factor(0) || is_factor(1);
  return has(Kind::row_groups) && operands[operand].kind <= Kind::per_row && !is_factor(1);
}

bool Formula::scatters(int operand) const {
  return std::ranges::count(assignments, operand, &Assignment::index) > 0;
}

bool Formula::is_index(int operand) const {
  return scatters(operand) || std::ranges::any_of(all(Word::pick), [&](const Node* pick) {
           return (*pick)[1].whole() == operand;
         });
}

bool Formula::is_under(Word word, int operand) const {
  return std::ranges::any_of(all(word),
                             [&](const Node* node) { return contains(*node, operand, {}); });
}

bool Formula::reads(int operand, const std::vector<int>& zeros) const {
  return std::ranges::any_of(assignments, [&](const Assignment& each) {
    return each.index == operand || contains(*each.expression, operand, zeros);
  });
}

Index Formula::columns_step() const {
  Index step = 1;
  for (const Node* node : all(Word::partner)) step = std::max<Index>(step, 2 * node->whole());
  return step;
}

bool Formula::is_square() const {
  return std::ranges::any_of(all(Word::matmul), [](const Node* product) {
    return Factor((*product)[0]).operand == Factor((*product)[1]).operand;
  });
}

}  // namespace layers
