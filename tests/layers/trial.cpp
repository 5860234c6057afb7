#include <layers/parallel.hpp>
#include <layers/reference.hpp>
#include <layers/routes.hpp>
#include <layers/trial.hpp>
#include <support/progress.hpp>

#include <gtest/gtest.h>

#include <atomic>
#include <sstream>

namespace layers {
namespace {

constexpr Index guard_bytes = 4096;

Index rounded_up(Index count, Index step) { return (count + step - 1) / step * step; }

bool is_written(const Bytes& bytes) {
  return std::ranges::any_of(bytes, [](std::uint8_t byte) { return byte != 0xff; });
}

Index depth_of(const Operand& depth, const Case& problem) {
  return depth.name == "rank" ? problem.rank : problem.reach;
}

/// The rows of a matrix that an index picks from.
Index count_of(const Case& problem) { return std::max<Index>(problem.m + problem.spare, 0); }

/// The rows and the columns of @p operand, which follow from its kind and its place in a product.
std::pair<Index, Index> shape_of(const Formula& formula, int operand, const Case& problem) {
  if (operand == formula.ends()) return {1, problem.batch};
  const Index m = formula.operands[operand].picked ? count_of(problem) : problem.m;
  for (const reference::Node* product : formula.all(reference::Word::matmul)) {
    const Index k = product->arguments.size() == 2 || (*product)[2].whole() == formula.ends()
                        ? problem.k
                        : depth_of(formula.operands[(*product)[2].whole()], problem);
    for (const int side : {0, 1}) {
      const Factor factor((*product)[side]);
      if (!factor.has(operand)) continue;
      Index rows = side == 0 ? m : k, columns = side == 0 ? k : problem.n;
      if (factor.transposed) std::swap(rows, columns);
      if (factor.operand == operand) return {rows, columns};
      const Extents block = formula.operands[operand].block;
      return {(rows + block.m - 1) / block.m, (columns + block.n - 1) / block.n};
    }
  }
  const Kind kind = formula.operands[operand].kind;
  return {kind == Kind::matrix || kind == Kind::per_row ? m : 1,
          kind == Kind::matrix || kind == Kind::per_column ? problem.n : 1};
}

std::string text_of(const Case& problem) {
  constexpr const char* memories[] = {"packed", "padded", "crooked", "tables"};
  constexpr const char* rooms[] = {"exact", "ample", "least"};
  std::ostringstream text;
  text << problem.m << 'x' << problem.n << 'x' << problem.k << " batch " << problem.batch
       << " rank " << problem.rank << " reach " << problem.reach << " spare " << problem.spare
       << ", " << memories[int(problem.memory)] << ", " << rooms[int(problem.room)]
       << " room, max_sms " << problem.max_sms
       << (problem.scalars_by_pointer ? ", scalars by pointer" : "") << ", seed " << problem.seed;
  return text.str();
}

/// Fails the test if an element of @p got is not what @p assignment gives it.
void compare(const reference::Reference& wanted, const reference::Assignment& assignment,
             std::string_view name, const View& got) {
  const auto is_wrong = [&](Index number) {
    const Place place = got.place(number);
    const std::optional<Place> source = wanted.source(assignment, place);
    return source && !wanted.at(assignment, *source).allows(got.type, got.load(place));
  };
  std::atomic<Index> wrong = 0;
  in_parallel(got.count(), [&](Index number) {
    if (is_wrong(number)) ++wrong;
  });
  if (wrong == 0) return;
  Index first = 0;
  while (!is_wrong(first)) ++first;
  const Place place = got.place(first);
  const reference::Estimate want =
      wanted.at(assignment, wanted.source(assignment, place).value_or(place));
  ADD_FAILURE() << name << '[' << place.batch << "](" << place.row << ", " << place.column
                << ") is " << got.load(place).re << ", not " << want.value.re << " within "
                << want.slack << "; " << wrong << " of " << got.count() << " are wrong";
}

}  // namespace

Trial::Trial(const Subject& subject, const Case& problem) : subject_(subject), case_(problem) {
  const Formula& formula = subject.formula;
  case_.n = rounded_up(problem.n, subject.needs_boxes() ? 8 : formula.columns_step());
  if (formula.is_square()) case_.m = case_.n;
  if (formula.ends() >= 0 && problem.batch > 0) {
    case_.batch = problem.groups != 0 ? problem.groups : problem.batch + 2;
  }
  conformance::progress().with.set(text_of(case_));
  machine::reshuffle(problem.seed);

  const int count = int(formula.operands.size());
  call = {.problem = {case_.m, case_.n, case_.k, case_.batch},
          .operands = std::vector<Argument>(count),
          .max_sms = problem.max_sms};
  views_.resize(count);
  memory_.resize(count);
  Dice dice{problem.seed};
  for (int i = 0; i < count; ++i) {
    const Operand& operand = formula.operands[i];
    if (operand.kind == Kind::depth) call.operands[i].ld = depth_of(operand, problem);
    if (!operand.has_memory()) continue;
    lay_out(i, dice);
    bind(i, dice);
    if (operand.picked) call.operands[i].rows = count_of(case_);
    if (formula.reads(i)) fill(operand.name, operand.fill);
  }
  route(problem.seed);
  if (problem.room == Room::ample) {
    give_workspace(subject.ample_workspace(call.problem));
  } else if (problem.room == Room::exact || subject.needs_workspace()) {
    give_workspace(subject.exact_workspace(call));
  }
}

Memory Trial::memory_of(const Operand& operand) const {
  const bool boxed =
      subject_.needs_boxes() && operand.kind == Kind::matrix && operand.like > Role::b;
  return boxed && case_.memory != Memory::packed ? Memory::padded : case_.memory;
}

void Trial::lay_out(int operand, Dice& dice) {
  const Operand& declared = subject_.formula.operands[operand];
  const Spec& spec = subject_.spec;
  const bool output = subject_.formula.writes(operand), matrix = declared.kind == Kind::matrix;
  const Memory memory = memory_of(declared);
  const bool packed = memory == Memory::packed, crooked = memory >= Memory::crooked;
  const char layout = declared.layout_in(spec);
  View& view = views_[operand];
  view.type = declared.type_in(spec);
  view.by_columns = layout == 'c' || layout == 'C';
  view.group = layout == 'R' || layout == 'C' ? spec.interleave() : 1;
  std::tie(view.rows, view.columns) = shape_of(subject_.formula, operand, case_);
  const bool shared =
      declared.is_ends() || subject_.formula.is_shared_out(operand) ||
      (!output && (declared.setting || (packed && !matrix) || (crooked && dice.one_in(5))));
  view.batches = shared ? 1 : case_.batch;

  const int width = bits(view.type);
  const bool aligned = (!spec.unaligned && !declared.is_per_block()) || memory == Memory::padded;
  const Index step = std::max((aligned ? 128 : 8) / width, 1);
  const auto extra = [&] { return crooked ? dice.between(0, 3) : Index{packed ? 0 : 1}; };
  view.ld = matrix ? rounded_up(std::max<Index>(view.extent() + extra(), 1), step) : view.extent();
  view.batch_stride = shared ? 0 : rounded_up(view.groups() * view.ld + extra(), step);
  if (packed && !shared && declared.kind == Kind::scalar) view.batch_stride = 1;

  const Index span = view.count() == 0 ? 0
                                       : (view.batches - 1) * view.batch_stride +
                                             (view.groups() - 1) * view.ld + view.extent();
  const Index guard = output && !case_.bare ? guard_bytes : 0;
  memory_[operand] =
      Guarded(guard + rounded_up(extra(), step) * width / 8, (span * width + 7) / 8, guard);
  view.data = memory_[operand].on_host();
  if (crooked && view.count() > 0 && dice.one_in(4)) {
    view.data += (view.batches - 1) * view.batch_stride * width / 8;
    view.batch_stride = -view.batch_stride;
  }
}

void Trial::bind(int operand, Dice& dice) {
  using enum Argument::Form;
  const Operand& declared = subject_.formula.operands[operand];
  const bool output = subject_.formula.writes(operand);
  const View& view = views_[operand];
  std::uint8_t* data = memory_[operand].on_machine(view.data);
  Argument& bound = call.operands[operand];
  bound = {with_strides, data, view.ld, view.batch_stride};
  if (declared.setting) {
    bound = case_.scalars_by_pointer ? Argument{pointer, data} : Argument{value, view.data};
  } else if (subject_.formula.is_shared_out(operand)) {
    bound.form = view.ld == view.extent() ? pointer : with_ld;
  } else if (declared.kind != Kind::matrix) {
    if (view.batch_stride == (output ? view.extent() : 0)) bound.form = pointer;
  } else if (memory_of(declared) == Memory::tables && view.count() > 0 && dice.one_in(2)) {
    std::vector<std::uint8_t*> pointers(case_.batch);
    for (Index i = 0; i < case_.batch; ++i) pointers[i] = data + view.bit_offset({i}) / 8;
    const Index bytes = case_.batch * Index{sizeof(void*)};
    bound = {pointer_array, tables_.emplace_back(machine::allocate(bytes)).get(), view.ld};
    machine::copy(bound.data, static_cast<void*>(pointers.data()), bytes);
  } else if (view.batch_stride == view.groups() * view.ld) {
    bound.form = view.ld == view.extent() ? pointer : with_ld;
  }
}

void Trial::fill(std::string_view name, Fill values) {
  const View& all = view(name);
  const std::uint64_t seed = 64 * case_.seed + place_of(name);
  in_parallel(all.count(), [&](Index number) {
    all.for_byte(all.place(number), [&](Place place) { all.store(place, values.at(place, seed)); });
  });
}

void Trial::store(std::string_view name, Place place, double value) {
  view(name).store(place, {value});
}

void Trial::set_ends(const std::vector<Index>& ends) {
  for (Index i = 0; i < case_.batch; ++i) store("ends", {0, 0, i}, double(ends.at(i)));
}

void Trial::route(unsigned seed) {
  const Formula& formula = subject_.formula;
  Dice dice{seed};
  if (formula.ends() >= 0) {
    set_ends(drawn_ends(dice, case_.batch, formula.has(Kind::row_groups) ? case_.m : case_.k));
  }
  for (int i = 0; i < std::ssize(views_); ++i) {
    if (!formula.is_index(i)) continue;
    for (Index batch = 0; batch < views_[i].batches; ++batch) {
      const std::vector<Index> picks =
          drawn_indices(dice, case_.m, count_of(case_), formula.scatters(i));
      for (Index row = 0; row < case_.m; ++row) views_[i].store({batch, row}, {double(picks[row])});
    }
  }
}

void Trial::share(std::string_view input, std::string_view output) {
  views_[place_of(input)] = view(output);
  argument(input) = argument(output);
  const Argument& bound = argument(input);
  if (subject_.formula.operands[place_of(input)].kind != Kind::matrix) {
    argument(input) = {Argument::Form::with_strides, bound.data, bound.ld, bound.batch_stride};
  }
  fill(input, subject_.formula.operands[place_of(input)].fill);
  give_workspace(subject_.exact_workspace(call));
}

void Trial::give_workspace(std::size_t bytes) {
  workspace_ = machine::allocate(Index(bytes) + 2 * guard_bytes + 1);
  call.workspace = bytes == 0 ? nullptr : workspace_.get() + guard_bytes + 1;
  call.workspace_bytes = bytes;
}

void Trial::reset() const {
  machine::wait();
  for (const Guarded& each : memory_) each.upload();
  machine::wait();
}

void Trial::run() const {
  const heddle::Status status = subject_.run(call);
  if (!status.ok()) ADD_FAILURE() << "refused: " << status.message();
}

void Trial::verify() const {
  reset();
  run();
  if (!testing::Test::HasFailure()) expect_right();
}

View Trial::view_in(int operand, Bytes& bytes) const {
  View copy = views_[operand];
  copy.data = bytes.data() + (copy.data - memory_[operand].image().data());
  return copy;
}

void Trial::expect_right() const {
  machine::wait();
  const Formula& formula = subject_.formula;
  const reference::Reference wanted(formula, {case_.batch, case_.m, case_.n}, views_);
  for (const reference::Assignment& each : formula.assignments) {
    const std::string_view name = formula.operands[each.output].name;
    Bytes bytes = memory_[each.output].download(), before = memory_[each.output].image();
    const View got = view_in(each.output, bytes), old = view_in(each.output, before);
    compare(wanted, each, name, got);
    in_parallel(got.count(), [&](Index number) {
      got.for_byte(got.place(number), [&](Place place) {
        if (!wanted.source(each, place)) return;
        got.erase(place);
        old.erase(place);
      });
    });
    EXPECT_TRUE(bytes == before) << "wrote beside " << name
                                 << ", or in a row that nothing leads to";
  }
  for (int i = 0; i < std::ssize(memory_); ++i) {
    EXPECT_TRUE(formula.writes(i) || memory_[i].download() == memory_[i].image())
        << "wrote to the input " << formula.operands[i].name;
  }
  if (call.workspace == nullptr) return;
  const auto* first = static_cast<const std::uint8_t*>(call.workspace);
  for (const std::uint8_t* band : {first - guard_bytes, first + call.workspace_bytes}) {
    Bytes bytes(guard_bytes);
    machine::copy(bytes.data(), band, guard_bytes);
    EXPECT_FALSE(is_written(bytes)) << "wrote beside the workspace";
  }
}

void Trial::expect_refused(const heddle::Status& status, heddle::StatusCode code) const {
  if (status.code() != code) {
    ADD_FAILURE() << "expected code " << int(code) << ", got " << int(status.code()) << ": "
                  << status.message();
  }
  machine::wait();
  for (const Guarded& each : memory_) {
    if (each.download() != each.image()) ADD_FAILURE() << "a refused call wrote something";
  }
}

void Trial::expect_refusal(heddle::StatusCode code, std::string_view words) const {
  reset();
  const heddle::Status status = subject_.run(call);
  expect_refused(status, code);
  if (status.message().find(words) == std::string::npos) {
    ADD_FAILURE() << "no '" << words << "' in: " << status.message();
  }
}

void Trial::expect_right_or(heddle::StatusCode code) const {
  reset();
  const heddle::Status status = subject_.run(call);
  if (status.ok()) {
    expect_right();
  } else {
    expect_refused(status, code);
  }
}

double Trial::result(std::string_view name, Place place) const {
  machine::wait();
  Bytes bytes = memory_[place_of(name)].download();
  return view_in(place_of(name), bytes).load(place).re;
}

std::vector<Bytes> Trial::results() const {
  machine::wait();
  std::vector<Bytes> all;
  all.reserve(subject_.formula.assignments.size());
  for (const reference::Assignment& each : subject_.formula.assignments) {
    all.push_back(memory_[each.output].download());
  }
  return all;
}

}  // namespace layers
