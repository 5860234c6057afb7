#include <layers/parallel.hpp>
#include <layers/reference.hpp>

namespace layers::reference {
namespace {

/// One side of a product, before it is read.
struct Side {
  Factor factor;
  bool left;  ///< Whether it is the left one, whose lines are its rows.
  const Formula& formula;
  const std::vector<View>& operands;
  Type wide;  ///< The type to which a scaled value is rounded, if any.

  [[nodiscard]] const View& matrix() const { return operands[factor.operand]; }
  /// Whether its lines along k are the rows of its matrix.
  [[nodiscard]] bool along_rows() const { return left != factor.transposed; }

  /// How many members of the batch have values of their own.
  [[nodiscard]] Index batches() const {
    Index most = 0;
    for (const int operand : {factor.operand, factor.index, factor.scale, factor.zero}) {
      if (operand >= 0) most = std::max(most, operands[operand].batches);
    }
    return most;
  }

  /// Its value at number @p step along k, in one of the problem's rows or columns.
  [[nodiscard]] Value at(Index batch, Index line, Index step) const {
    const Place place = along_rows() ? Place{batch, line, step} : Place{batch, step, line};
    const Index row = factor.index < 0 ? place.row : Index(operands[factor.index].load(place).re);
    Value value;
    if (row >= 0 && row < matrix().rows) value = matrix().load({batch, row, place.column});
    if (factor.conjugate) value.im = -value.im;
    if (factor.scale < 0) return value;

    const Extents block = formula.operands[factor.scale].block;
    const Place in_blocks{batch, place.row / block.m, place.column / block.n};
    const double zero = factor.zero < 0 ? factor.literal : operands[factor.zero].load(in_blocks).re;
    const float scaled =
        (float(value.re) - float(zero)) * float(operands[factor.scale].load(in_blocks).re);
    return {wide == Type::none ? scaled : conformance::rounded(wide, scaled)};
  }
};

/// A factor's values, with those of each line along k together.
struct Lines {
  /// @param lines  the problem's rows or columns
  Lines(const Side& side, Index lines)
      : count(lines),
        depth(side.along_rows() ? side.matrix().columns : side.matrix().rows),
        shared(side.batches() == 1),
        elements(side.batches() * count * depth) {
    in_parallel(std::ssize(elements), [&](Index index) {
      elements[index] = side.at(index / depth / count, index / depth % count, index % depth);
    });
  }

  [[nodiscard]] const Value* line(Index batch, Index number) const {
    return elements.data() + ((shared ? 0 : batch) * count + number) * depth;
  }

  Index count, depth;
  bool shared;
  std::vector<Value> elements;
};

/// The number of the element at @p place in a packed batch of matrices of @p size.
Index number_of(Place place, Place size) {
  return (place.batch * size.row + place.row) * size.column + place.column;
}

/// The inverse of number_of.
Place place_of(Index number, Place size) {
  return {number / size.column / size.row, number / size.column % size.row, number % size.column};
}

/// The batch, rows and columns of an output of @p kind, in a problem of @p size.
Place size_of(Kind kind, Place size) {
  return {size.batch, kind == Kind::per_row ? size.row : 1,
          kind == Kind::per_column ? size.column : 1};
}

}  // namespace

Reference::Reference(const Formula& formula, Place size, std::vector<View> operands)
    : formula_(formula),
      size_(size),
      operands_(std::move(operands)),
      by_rows_(formula.has(Kind::row_groups)) {
  if (formula.ends() >= 0) find_groups();
  for (int i = 0; i < std::ssize(operands_); ++i) {
    if (!formula.operands[i].setting) continue;
    const Value value = operands_[i].load({});
    if (value.re == 0 && value.im == 0) zeros_.push_back(i);
  }
  for (const Node* product : formula.all(Word::matmul)) multiply(*product);
  for (const Assignment& each : formula.assignments) {
    reduce_all(*each.expression, formula.operands[each.output].kind);
    if (each.index >= 0) find_sources(each);
  }
}

void Reference::find_groups() {
  const Factor right((*formula_.all(Word::matmul).front())[1]);
  const View& factor = operands_[right.operand];
  const Index total = by_rows_ ? size_.row : (right.transposed ? factor.columns : factor.rows);
  for (Index group = 0; group < size_.batch; ++group) {
    const Index begin = std::ssize(group_of_);
    const auto given = Index(operands_[formula_.ends()].load({0, 0, group}).re);
    groups_.push_back({begin, std::clamp(given, begin, total)});
    group_of_.resize(groups_.back().end, group);
  }
}

void Reference::find_sources(const Assignment& scattered) {
  const View& output = operands_[scattered.output];
  std::vector<Index>& sources = sources_[scattered.output];
  sources.assign(output.batches * output.rows, -1);
  for (Index batch = 0; batch < output.batches; ++batch) {
    for (Index row = 0; row < size_.row; ++row) {
      const auto target = Index(operands_[scattered.index].load({batch, row}).re);
      if (target >= 0 && target < output.rows) sources[batch * output.rows + target] = row;
    }
  }
}

std::optional<Place> Reference::source(const Assignment& assignment, Place place) const {
  const View& output = operands_[assignment.output];
  if (assignment.index >= 0) {
    place.row = sources_.at(assignment.output)[place.batch * output.rows + place.row];
    if (place.row < 0) return {};
  }
  if (by_rows_ && formula_.operands[assignment.output].kind <= Kind::per_row) {
    if (place.row >= std::ssize(group_of_)) return {};
    place.batch = group_of_[place.row];
  }
  return place;
}

Reference::Stretch Reference::rows_of(Index batch) const {
  return by_rows_ ? groups_[batch] : Stretch{0, size_.row};
}

Index Reference::number_of_sum(Place place) const {
  return number_of({by_rows_ ? 0 : place.batch, place.row, place.column}, size_);
}

void Reference::multiply(const Node& product) {
  if (products_.contains(&product)) return;
  const Factor left(product[0]), right(product[1]);
  if (part_of(operands_[left.operand].type) == Type::f64) accuracy_ = in_double;
  const Type wide =
      conformance::Types{operands_[left.operand].type, operands_[right.operand].type, {}}.wide();
  const Lines a({left, true, formula_, operands_, wide}, size_.row);
  const Lines b({right, false, formula_, operands_, wide}, size_.column);
  std::vector<Value>& sums = products_[&product];
  sums.resize((by_rows_ ? std::ssize(group_of_) : size_.batch * size_.row) * size_.column);
  const auto one_sum = [&](Index number) {
    Place place = place_of(number, size_);
    if (by_rows_) place.batch = group_of_[place.row];
    const Stretch steps = by_rows_ || groups_.empty() ? Stretch{0, a.depth} : groups_[place.batch];
    const Value *row = a.line(place.batch, place.row), *column = b.line(place.batch, place.column);
    Value total;
    for (Index step = steps.begin; step < steps.end; ++step)
      total = total + row[step] * column[step];
    sums[number] = total;
  };
  in_parallel(std::ssize(sums), one_sum, 1 + a.depth / 32);
}

void Reference::reduce_all(const Node& node, Kind output) {
  if (node.word < Word::sum) {
    for (const auto& next : node.arguments) reduce_all(*next, output);
    return;
  }
  const Place kept = size_of(output, size_);
  const Index count = kept.batch * kept.row * kept.column;
  std::vector<Estimate> results(count);
  const auto one_result = [&](Index number) {
    Place first = place_of(number, kept);
    const Stretch rows = rows_of(first.batch);
    if (output != Kind::per_row) first.row = rows.begin;
    if (output == Kind::per_row && (first.row < rows.begin || first.row >= rows.end)) return;
    const Place over{1, output == Kind::per_row ? 1 : rows.end - rows.begin,
                     output == Kind::per_column ? 1 : size_.column};
    const Index length = over.row * over.column;
    std::vector<Estimate> terms(length);
    in_parallel(length, [&](Index term) {
      const Place step = place_of(term, over);
      terms[term] = evaluate(
          node[0], {first.batch, first.row + step.row, first.column + step.column}, Kind::matrix);
    });
    results[number] = reduce(node.word, terms, accuracy_);
    const bool finds_row = output == Kind::per_column && length > 0 &&
                           (node.word == Word::argmax || node.word == Word::argmin);
    if (finds_row) results[number].value.re += double(first.row);
  };
  in_parallel(count, one_result,
              size_.batch * size_.row * size_.column / std::max<Index>(count, 1));
  reductions_[{&node, output}] = std::move(results);
}

Estimate Reference::load(int operand, Place place) const {
  const Kind kind = formula_.operands[operand].kind;
  if (kind == Kind::row) return {{double(place.row)}, 0, true};
  if (kind == Kind::column) return {{double(place.column)}, 0, true};
  return {operands_[operand].load(place), 0, is_integer(operands_[operand].type)};
}

Estimate Reference::evaluate(const Node& node, Place place, Kind output) const {
  if (node.word == Word::operand) return load(node.whole(), place);
  if (node.word <= Word::whole_literal) return {{node.number}, 0, node.word == Word::whole_literal};
  if (node.word == Word::matmul) {
    const auto is_whole = [this](const Factor& factor) {
      return is_integer(operands_[factor.operand].type) && factor.scale < 0;
    };
    return {products_.at(&node)[number_of_sum(place)], 0,
            is_whole(Factor(node[0])) && is_whole(Factor(node[1]))};
  }
  if (node.word == Word::partner) {
    return evaluate(node[0], {place.batch, place.row, place.column ^ node.whole()}, output);
  }
  if (node.word >= Word::sum) {
    return reductions_.at({&node, output})[number_of(place, size_of(output, size_))];
  }
  if (is_dead_chain(node, zeros_)) return {};
  std::array<Estimate, 3> arguments;
  for (std::size_t i = 0; i < node.arguments.size(); ++i) {
    arguments[i] = evaluate(node[i], place, output);
  }
  return apply(node, arguments, accuracy_);
}

}  // namespace layers::reference
