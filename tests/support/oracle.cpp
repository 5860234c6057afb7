#include <support/for_each.hpp>
#include <support/formulas.hpp>
#include <support/oracle.hpp>

namespace conformance::oracle {
namespace {

struct Write {
  View view;
  Fill values;
  std::uint64_t seed;

  __host__ __device__ void operator()(Index index) const {
    view.for_byte(view.place(index), [this](Place at) { view.store(at, values.at(at, seed)); });
  }
};

struct WriteOne {
  View view;
  Place place;
  Value value;

  __host__ __device__ void operator()(Index) const { view.store(place, value); }
};

struct Erase {
  View view;

  __host__ __device__ void operator()(Index index) const {
    view.for_byte(view.place(index), [this](Place at) { view.erase(at); });
  }
};

template <class Word>
struct IsWritten {
  const Word* words;

  __host__ __device__ bool operator()(Index index) const { return words[index] != Word(-1); }
};

/// A factor as plain doubles: all the real parts, then any imaginary ones.
struct Plain {
  View view;
  bool complex;  ///< Whether either factor is.
  bool conjugate;
  bool by_columns;  ///< Whether they are column-major.
  double* numbers;

  __host__ __device__ void operator()(Index index) const {
    const Place at = view.place(index);
    const Value value = view.load(at);
    if (by_columns) index = (at.batch * view.columns + at.column) * view.rows + at.row;
    numbers[index] = value.re;
    if (complex) numbers[view.count() + index] = conjugate ? -value.im : value.im;
  }

  [[nodiscard]] __host__ __device__ const double* matrix(Index batch) const {
    return numbers + batch % view.batches * view.rows * view.columns;
  }
  [[nodiscard]] __host__ __device__ const double* column(Place at) const {
    return matrix(at.batch) + at.column * (by_columns ? view.rows : 1);
  }
  /// The distance from one element of a column to the next.
  [[nodiscard]] __host__ __device__ Index step() const { return by_columns ? 1 : view.columns; }
};

/// The sum of @p count terms. It keeps four running sums, which do not wait for each other.
template <class Term>
__host__ __device__ double sum_of(Index count, Term term) {
  double first = 0, second = 0, third = 0, fourth = 0;
  Index l = 0;
  for (; l + 4 <= count; l += 4) {
    first += term(l);
    second += term(l + 1);
    third += term(l + 2);
    fourth += term(l + 3);
  }
  for (; l < count; ++l) first += term(l);
  return (first + second) + (third + fourth);
}

/// Works out what each element of the output should be.
struct Judge {
  Evidence evidence;
  Plain a, b;

  /// The sum for one element, and the sum of its terms' sizes.
  [[nodiscard]] __host__ __device__ Expected sum(Place at) const {
    const Index k = a.view.columns, n = b.step();
    const double* x = a.matrix(at.batch) + at.row * k;
    const double* y = b.column(at);
    Expected total;
    if (evidence.product == Product::xor_popcount) {
      for (Index l = 0; l < k; ++l) total.value.re += x[l] != y[l * n] ? 1 : 0;
    } else if (a.view.type == Type::s32) {  // Its products are too long for a double.
      std::uint32_t wrapped = 0;
      for (Index l = 0; l < k; ++l) wrapped += std::uint32_t(Index(x[l]) * Index(y[l * n]));
      total.value.re = wrapped;
    } else if (a.complex) {
      const Index x_im = a.view.count(), y_im = b.view.count();
      for (Index l = 0; l < k; ++l) {
        const Value term = Value{x[l], x[x_im + l]} * Value{y[l * n], y[y_im + l * n]};
        total = {total.value + term, total.slack + fabs(term.re) + fabs(term.im)};
      }
    } else {
      total.value.re = sum_of(k, [=](Index l) { return x[l] * y[l * n]; });
      if (evidence.tolerance > 0)
        total.slack = sum_of(k, [=](Index l) { return fabs(x[l] * y[l * n]); });
    }
    if (is_integer(a.view.type)) total.value.re = std::int32_t(Index(total.value.re));
    return total;
  }

  [[nodiscard]] __host__ __device__ double sum_in_float(Place at) const {
    const Index k = a.view.columns, n = b.step();
    const double* x = a.matrix(at.batch) + at.row * k;
    const double* y = b.column(at);
    float total = 0;
    for (Index l = 0; l < k; ++l) total = fmaf(float(x[l]), float(y[l * n]), total);
    return total;
  }

  [[nodiscard]] __host__ __device__ Sample sample(Index index) const {
    const Place at = evidence.operands[Role::d].place(index);
    PerRole<Value> in;
    for (auto role = Role::c; role <= Role::beta; role = Role(int(role) + 1)) {
      if (evidence.operands[role].data != nullptr) in[role] = evidence.operands[role].load(at);
    }
    const Expected product = sum(at);
    const Expected want = evaluate(evidence.formula, product.value, in, at.row, at.column);
    const double sum_slack = evidence.tolerance > 0 ? evidence.tolerance * product.slack : 0;
    return {at, in[Role::d], want.value, want.slack + sum_slack, 0};
  }

  [[nodiscard]] __host__ __device__ bool agree(double got, double want, double slack) const {
    const Type type = evidence.operands[Role::d].type;
    if (std::isnan(want)) return is_integer(type) ? got == 0 : std::isnan(got);
    if (slack == 0 || std::isinf(want)) return got == rounded(type, want);
    return rounded(type, want - slack) <= got && got <= rounded(type, want + slack);
  }

  /// Whether element number @p index is wrong.
  __host__ __device__ bool operator()(Index index) const {
    const Sample it = sample(index);
    return !agree(it.got.re, it.want.re, it.slack) ||
           (is_complex(evidence.operands[Role::d].type) && !agree(it.got.im, it.want.im, it.slack));
  }
};

struct Collect {
  Judge judge;
  Index first;
  Sample* samples;

  __host__ __device__ void operator()(Index index) const {
    samples[index] = judge.sample(first + index);
    samples[index].in_float = judge.sum_in_float(samples[index].place);
  }
};

/// A Judge, and the memory that it reads.
class Court {
  Plain plain(const Evidence& evidence, Role role, Product alone) {
    const View& view = evidence.operands[role];
    const bool complex =
        is_complex(evidence.operands[Role::a].type) || is_complex(evidence.operands[Role::b].type);
    const bool conjugate = evidence.product == alone || evidence.product == Product::conj_both;
    const Index parts = complex ? 2 : 1;
    memory_.push_back(machine::allocate(view.count() * parts * Index{sizeof(double)}));
    // A GPU's threads read a row of `b` together, and a CPU goes down one column.
    const bool by_columns = role == Role::b && !machine::is_gpu();
    const Plain result{view, complex, conjugate, by_columns,
                       reinterpret_cast<double*>(memory_.back().get())};
    for_each(view.count(), result);
    return result;
  }

  std::vector<machine::Buffer> memory_;

 public:
  explicit Court(const Evidence& evidence)
      : judge{evidence, plain(evidence, Role::a, Product::conj_a),
              plain(evidence, Role::b, Product::conj_b)} {}

  Judge judge;
};

}  // namespace

void fill(const View& view, Fill values, std::uint64_t seed) {
  for_each(view.count(), Write{view, values, seed});
}

void store(const View& view, Place place, Value value) {
  for_each(1, WriteOne{view, place, value});
}

void erase(const View& view) { for_each(view.count(), Erase{view}); }

std::optional<Index> first_written(const std::uint8_t* memory, Index bytes) {
  Index clean = 0;
  if (reinterpret_cast<std::uintptr_t>(memory) % 8 == 0) {
    const IsWritten<std::uint64_t> by_words{reinterpret_cast<const std::uint64_t*>(memory)};
    clean = 8 * find_first(bytes / 8, by_words).value_or(bytes / 8);
  }
  if (clean == bytes) return std::nullopt;
  const std::optional<Index> rest =
      find_first(bytes - clean, IsWritten<std::uint8_t>{memory + clean});
  return rest ? std::optional(clean + *rest) : rest;
}

std::optional<Sample> first_wrong(const Evidence& evidence) {
  const std::optional<Index> index =
      find_first(evidence.operands[Role::d].count(), Court(evidence).judge);
  if (!index) return std::nullopt;
  return samples(evidence, *index, 1).front();
}

std::vector<Sample> samples(const Evidence& evidence, Index first, Index count) {
  const Index bytes = count * Index{sizeof(Sample)};
  const machine::Buffer memory = machine::allocate(bytes);
  for_each(count, Collect{Court(evidence).judge, first, reinterpret_cast<Sample*>(memory.get())});
  std::vector<Sample> result(count);
  machine::copy(result.data(), memory.get(), bytes);
  return result;
}

}  // namespace conformance::oracle
