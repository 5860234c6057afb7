#include <support/progress.hpp>
#include <support/trial.hpp>

#include <gtest/gtest.h>

#include <sstream>

namespace conformance {
namespace {

constexpr Index guard_bytes = 4096;

Index round_up(Index count, Index step) { return (count + step - 1) / step * step; }

std::string text_of(Value value) {
  std::ostringstream text;
  text.precision(12);
  text << value.re;
  if (value.im != 0) text << std::showpos << value.im << 'i';
  return text.str();
}

std::string text_of(const Spec& spec, const Case& problem, const Call& call) {
  std::ostringstream text;
  text << problem.m << 'x' << problem.n << 'x' << problem.k;
  if (problem.batch != 1) text << " batch " << problem.batch;
  for (const Role role : all_roles) {
    if (!spec.uses(role)) continue;
    const Placement& where = problem.operands[role];
    const Argument& bound = call.operands[role];
    text << ' ' << name_of(role) << (where.indirect ? "*" : "") << (where.null ? "=null" : "");
    if (is_scalar(role)) text << '=' << where.fill.first;
    if (is_matrix(role)) text << ':' << bound.ld;
    if (problem.batch > 1 && !is_scalar(role)) text << '/' << bound.batch_stride;
    if (where.offset != 0 && spec.unaligned && !problem.aligned) text << '+' << where.offset;
  }
  text << (problem.in_place ? " in place" : "") << " workspace " << call.workspace_bytes;
  if (problem.max_sms != 0) text << " max_sms " << problem.max_sms;
  return text.str();
}

}  // namespace

Case::Case(Index rows, Index columns, Index depth, Index batches)
    : m(rows), n(columns), k(depth), batch(batches) {
  operands[Role::alpha].fill = constant(2, 1);
  operands[Role::beta].fill = constant(-3, 1);
}

Case Case::with_scalars(double alpha, double beta) const {
  Case result = *this;
  result[Role::alpha].fill = constant(alpha);
  result[Role::beta].fill = constant(beta);
  return result;
}

Case Case::with_factors(Fill a, Fill b) const {
  Case result = *this;
  result[Role::a].fill = a;
  result[Role::b].fill = b;
  return result;
}

Trial::Trial(const Subject& subject, const Case& problem)
    : call{.problem = {problem.m, problem.n, problem.k, problem.batch}, .max_sms = problem.max_sms},
      subject_(subject),
      case_(problem) {
  machine::reshuffle(problem.seed);
  if (problem.in_place) {  // The oracle still reads `c`, which keeps what `d` starts with.
    case_[Role::d].fill = case_[Role::c].fill;
    case_[Role::c] = case_[Role::d];
  }
  for (const Role role : all_roles) {
    if (!subject.spec.uses(role)) continue;
    place(role);
    bind(role);
    if (role != Role::d || problem.in_place) fill(role, case_[role].fill);
  }
  if (problem.in_place) call.operands[Role::c] = call.operands[Role::d];

  call.workspace_bytes =
      problem.workspace ? *problem.workspace : subject.workspace_bytes(call.problem);
  if (call.workspace_bytes > 0) {
    workspace_ =
        machine::allocate(Index(call.workspace_bytes) + problem.workspace_offset + 2 * guard_bytes);
    call.workspace = workspace_.get() + guard_bytes + problem.workspace_offset;
  }
  progress().with.set(text_of(subject.spec, case_, call));
}

void Trial::place(Role role) {
  const Spec& spec = subject_.spec;
  const Placement& where = case_[role];
  const char layout = spec.layout_of(role);
  View& view = views[role];
  view.type = spec.type_of(role);
  view.by_columns = layout == 'c' || layout == 'C';
  view.group = layout == 'R' || layout == 'C' ? spec.interleave() : 1;
  view.batches = is_scalar(role) || where.shared ? 1 : case_.batch;
  view.rows = is_scalar(role) || role == Role::bias ? 1 : (role == Role::b ? case_.k : case_.m);
  view.columns = is_scalar(role) || role == Role::scale ? 1 : (role == Role::a ? case_.k : case_.n);

  const int width = bits(view.type);
  const Index step = std::max((case_.aligned || !spec.unaligned ? 128 : 8) / width, 1);
  view.ld = round_up(where.ld > 0 ? where.ld : std::max<Index>(view.extent() + where.pad, 1), step);
  if (where.ld == 1) view.ld = 1;
  view.batch_stride =
      is_scalar(role) || where.shared ? 0 : round_up(view.groups() * view.ld + where.gap, step);

  const Index span = view.count() == 0 ? 0
                                       : (view.batches - 1) * view.batch_stride +
                                             (view.groups() - 1) * view.ld + view.extent();
  const Index guard = role == Role::d ? guard_bytes : 0;
  const Index before = guard + round_up(where.offset, step) * width / 8;
  const Index bytes = before + (span * width + 7) / 8 + guard;
  memory_[role] = machine::allocate(bytes);
  view.data = memory_[role].get() + before;
  if (role == Role::d) output_bytes_ = bytes;
  // An array of pointers goes backwards too, so that no default stride reaches them by luck.
  if ((where.backwards || where.indirect) && view.count() > 0) {
    view.data += (view.batches - 1) * view.batch_stride * width / 8;
    view.batch_stride = -view.batch_stride;
  }
}

void Trial::bind(Role role) {
  using enum Argument::Form;
  const Placement& where = case_[role];
  const View& view = views[role];
  Argument& bound = call.operands[role];
  bound = {with_strides, where.null ? nullptr : view.data, view.ld, view.batch_stride};
  if (is_scalar(role)) {
    bound.form = where.indirect ? pointer : value;
    if (!where.indirect) bound.data = &scalars_[role];
  } else if (!is_matrix(role)) {
    if (where.shared || case_.batch == 1) bound.form = pointer;
  } else if (where.indirect && !where.null && view.count() > 0) {
    std::vector<std::uint8_t*> pointers(case_.batch);
    for (Index batch = 0; batch < case_.batch; ++batch) {
      pointers[batch] = view.data + view.bit_offset({batch}) / 8;
    }
    const Index bytes = case_.batch * Index{sizeof(void*)};
    pointer_arrays_[role] = machine::allocate(bytes);
    machine::copy(pointer_arrays_[role].get(), static_cast<void*>(pointers.data()), bytes);
    bound = {pointer_array, pointer_arrays_[role].get(), view.ld};
  } else if (view.batch_stride == view.groups() * view.ld) {
    bound.form = view.ld == view.extent() ? pointer : with_ld;
  }
}

void Trial::fill(Role role, Fill values) {
  const Role source = role == Role::d ? Role::c : role;
  oracle::fill(views[role], values, all_roles.size() * case_.seed + static_cast<unsigned>(source));
  if (is_scalar(role)) {
    View by_value = views[role];
    by_value.data = reinterpret_cast<std::uint8_t*>(&scalars_[role]);
    by_value.store({}, values.at({}, 0));
  }
}

bool Trial::run() {
  const heddle::Status status = subject_.run(call);
  if (!status.ok()) ADD_FAILURE() << "refused: " << status.message();
  return status.ok();
}

oracle::Evidence Trial::evidence() const {
  return {subject_.spec.formula, subject_.spec.product, views, case_.tolerance};
}

void Trial::expect_right() {
  machine::wait();
  if (const auto wrong = oracle::first_wrong(evidence())) {
    ADD_FAILURE() << "d[" << wrong->place.batch << "](" << wrong->place.row << ", "
                  << wrong->place.column << ") is " << text_of(wrong->got) << ", not "
                  << text_of(wrong->want);
  }
  oracle::erase(views[Role::d]);
  const std::uint8_t* output = memory_[Role::d].get();
  if (const auto byte = oracle::first_written(output, output_bytes_)) {
    ADD_FAILURE() << "wrote beside the output, at byte " << output + *byte - views[Role::d].data;
  }
  if (workspace_ != nullptr) {
    const auto* end = static_cast<const std::uint8_t*>(call.workspace) + call.workspace_bytes;
    if (oracle::first_written(workspace_.get(), guard_bytes + case_.workspace_offset) ||
        oracle::first_written(end, guard_bytes)) {
      ADD_FAILURE() << "wrote beside the workspace";
    }
  }
}

void Trial::expect_refusal(heddle::StatusCode code, std::initializer_list<std::string> words) {
  const std::vector<std::uint8_t> before = output_bytes();
  const heddle::Status status = subject_.run(call);
  if (status.code() != code) {
    ADD_FAILURE() << "expected code " << int(code) << ", got " << int(status.code()) << ": "
                  << status.message();
  }
  for (const std::string& word : words) {
    if (status.message().find(word) == std::string::npos) {
      ADD_FAILURE() << "no '" << word << "' in: " << status.message();
    }
  }
  if (output_bytes() != before) ADD_FAILURE() << "a refused call wrote to the output";
}

std::vector<oracle::Sample> Trial::samples(std::optional<Index> count) const {
  const Index all = views[Role::d].count();
  return oracle::samples(evidence(), all - count.value_or(all), count.value_or(all));
}

std::vector<Value> Trial::outputs() const {
  machine::wait();
  std::vector<std::uint8_t> bytes = output_bytes();
  View copy = views[Role::d];
  copy.data = bytes.data() + (copy.data - memory_[Role::d].get());
  std::vector<Value> values;
  values.reserve(static_cast<std::size_t>(copy.count()));
  for (Index i = 0; i < copy.count(); ++i) values.push_back(copy.load(copy.place(i)));
  return values;
}

std::vector<std::uint8_t> Trial::output_bytes() const {
  std::vector<std::uint8_t> bytes(output_bytes_);
  machine::copy(bytes.data(), memory_[Role::d].get(), output_bytes_);
  return bytes;
}

void expect_right(const Subject& subject, const Case& problem) {
  Trial trial(subject, problem);
  if (trial.run()) trial.expect_right();
}

void expect_value(const Subject& subject, const Case& problem, double value) {
  Trial trial(subject, problem);
  if (!trial.run()) return;
  const Value last = trial.samples(1).front().got;
  if (last.re != value)
    ADD_FAILURE() << "d ends with " << text_of(last) << ", not " << text_of({value});
  trial.expect_right();
}

}  // namespace conformance
