/// @file
/// The checks that come before anything is written.
#pragma once

#include <heddle/core/problem.hpp>
#include <heddle/core/status.hpp>
#include <heddle/core/use.hpp>

namespace heddle::detail {

/// Refuses negative sizes, and sizes whose offsets would overflow.
inline Status check_sizes(const Problem& problem) {
  const char* names[] = {"m", "n", "k", "batch"};
  const Index sizes[] = {problem.m, problem.n, problem.k, problem.batch};
  for (int i = 0; i < 4; ++i) {
    if (sizes[i] < 0)
      return refuse(StatusCode::invalid_problem,
                    {"`", names[i], "` is ", sizes[i], ", but a size cannot be negative"});
  }
  const Index output = capped_product({problem.m, problem.n, problem.batch});
  if (output == too_many ||
      (output > 0 && capped_product({most(sizes[0], sizes[1]), problem.k}) == too_many)) {
    return refuse(StatusCode::invalid_problem,
                  {"the offsets of ", problem.batch, " products of ", problem.m, " x ", problem.n,
                   " x ", problem.k, " would overflow 64 bits"});
  }
  return {};
}

/// Checks one Use against a problem, and completes it.
class UseCheck {
 public:
  /// Prepares to check @p use in @p problem.
  UseCheck(Use& use, const Problem& problem)
      : use_(use),
        binding_(use.binding),
        batch_(use.single || use.role == Role::ends ? least(Index{problem.batch}, 1)
                                                    : Index{problem.batch}) {
    if (use.kind == Kind::matrix || use.kind == Kind::per_row)
      rows_ = use.role == Role::right ? use.depth : Index{problem.m};
    if (use.kind == Kind::matrix || use.kind == Kind::per_column)
      columns_ = use.role == Role::left ? use.depth : Index{problem.n};
    if (use.role == Role::ends) rows_ = problem.batch;
    if (use.indexed) rows_ = most(binding_.has_count ? binding_.count : binding_.rows, 0);
    if (use.transposed) std::swap(rows_, columns_);
    if (use.block_rows != 0) {
      rows_ = ceil_div(least(rows_, too_many), use.block_rows);
      columns_ = ceil_div(least(columns_, too_many), use.block_columns);
    }
    const Index length = use.along == Along::row ? columns_ : rows_;
    const Index lines = use.along == Along::row ? rows_ : columns_;
    run_ = use.interleave == 0 ? least(length, too_many) : capped_product({lines, use.interleave});
    runs_ = use.interleave == 0 ? lines : ceil_div(least(length, too_many), use.interleave);
    use.live = use.live && (use.in_totals || least(problem.m, problem.n) > 0) && batch_ > 0 &&
               rows_ > 0 && columns_ > 0;
  }

  /// Runs the checks. With @p promised, anything that is not aligned to 16 bytes is refused.
  Status run(bool promised) {
    Status status = check_sharing();
    if (status.ok()) status = check_extents();
    if (status.ok()) status = check_strides();
    if (status.ok() && use_.live && !binding_.by_value)
      status = check_memory(promised && use_.block_rows == 0);
    return status;
  }

  /// Refuses a problem that gives the operand another size in its @p other use.
  [[nodiscard]] Status agrees(const UseCheck& other) const {
    if (!use_.live || !other.use_.live) return {};
    if (use_.single != other.use_.single && binding_.batch_stride != other.binding_.batch_stride) {
      return fail(StatusCode::invalid_stride,
                  {"the groups share it out in one place of the expression, so in the other it "
                   "cannot be a batch: bind it with a batch stride of 0"});
    }
    if (rows_ == other.rows_ && columns_ == other.columns_) return {};
    return fail(StatusCode::invalid_problem,
                {"the problem makes it ", other.rows_, " x ", other.columns_,
                 " in one place of the expression, and ", rows_, " x ", columns_, " in another"});
  }

 private:
  [[nodiscard, gnu::cold, gnu::noinline]] Status fail(StatusCode code,
                                                      std::initializer_list<Piece> pieces) const {
    return refuse(code, {"`", use_.name, "`: ", text(pieces)});
  }
  [[nodiscard]] Index per_byte() const { return ceil_div(8, use_.bits); }
  [[nodiscard, gnu::noinline]] Index bytes_of(Index count) const {
    return use_.bits < 8 ? ceil_div(count, per_byte()) : capped_product({count, use_.bits / 8});
  }

  Status check_sharing() {
    if (use_.indexed && !binding_.has_count && binding_.rows < 0) {
      return fail(StatusCode::invalid_problem,
                  {"an index picks its rows, so bind it with rows(count) as its last argument"});
    }
    if (binding_.has_count && binding_.count < 0) {
      return fail(StatusCode::invalid_problem,
                  {"rows is ", binding_.count, ", but a size cannot be negative"});
    }
    if (binding_.has_count && binding_.count != rows_ && !use_.transposed && use_.live) {
      return fail(StatusCode::invalid_problem,
                  {"it is bound with rows(", binding_.count, "), but the problem needs ", rows_});
    }
    if (use_.single && (binding_.table || binding_.matrices > 1 || binding_.batch_stride != 0)) {
      return fail(StatusCode::invalid_stride,
                  {"the groups share it out, so it is one array, with no batch stride or table"});
    }
    if (use_.indexed) binding_.count = rows_;
    return {};
  }

  [[nodiscard]] Status check_extents() const {
    if (binding_.rows < 0) return {};
    if (binding_.rows != rows_ || binding_.columns != columns_) {
      return fail(StatusCode::invalid_problem,
                  {"the mdspan is ", binding_.rows, " x ", binding_.columns,
                   ", but the problem needs ", rows_, " x ", columns_});
    }
    if (binding_.matrices >= 0 && binding_.matrices != batch_) {
      return fail(StatusCode::invalid_problem, {"the mdspan holds a batch of ", binding_.matrices,
                                                ", but the problem's is ", batch_});
    }
    if (binding_.step != 1 && run_ > 1) {
      return fail(StatusCode::invalid_stride,
                  {"the mdspan's stride along a ", use_.along == Along::row ? "row" : "column",
                   " is ", binding_.step, ", but the operand's layout needs 1"});
    }
    return {};
  }

  Status check_strides() {
    if (!binding_.has_ld) binding_.ld = round_up(most(run_, 1), per_byte());
    if (binding_.ld < most(run_, 1)) {
      const char* lines =
          use_.interleave != 0 ? "groups" : (use_.along == Along::row ? "rows" : "columns");
      return run_ == 0 ? fail(StatusCode::invalid_stride,
                              {"ld is ", binding_.ld, ", but it must be at least 1"})
                       : fail(StatusCode::invalid_stride, {"ld is ", binding_.ld, ", but its ",
                                                           lines, " hold ", run_, " elements"});
    }
    if (binding_.has_stride && use_.kind == Kind::scalar && !use_.result) {
      return fail(StatusCode::invalid_stride,
                  {"a scalar that is only read has one value for the whole batch, and no stride"});
    }
    if (!binding_.has_stride && use_.result) binding_.batch_stride = run_;
    if (!binding_.has_stride && use_.kind == Kind::matrix)
      binding_.batch_stride = capped_product({binding_.ld, runs_});
    // A stride that is never taken should cost neither a refusal nor the fast path.
    if (runs_ <= 1) binding_.ld = round_up(most(run_, 1), 128 / use_.bits);
    if (batch_ <= 1 || binding_.table) binding_.batch_stride = 0;
    if (binding_.ld % per_byte() != 0 || binding_.batch_stride % per_byte() != 0) {
      return fail(StatusCode::invalid_stride,
                  {"packed lines start on a byte, so ld (", binding_.ld, ") and the batch stride (",
                   binding_.batch_stride, ") must be multiples of ", per_byte()});
    }
    return {};
  }

  Status check_memory(bool promised) {
    const Index stride = most(binding_.batch_stride, -most(binding_.batch_stride, -too_many));
    const Index span =
        capped_product({binding_.ld, runs_ - 1}) + capped_product({stride, batch_ - 1}) + run_;
    if (most(span, bytes_of(span)) >= too_many) {
      return fail(StatusCode::invalid_problem,
                  {"with ld ", binding_.ld, " and batch stride ", binding_.batch_stride,
                   ", its offsets would overflow 64 bits"});
    }
    if (binding_.data == nullptr)
      return fail(StatusCode::null_pointer, {"the pointer is null, but it would be used"});
    const auto address =
        static_cast<Index>(reinterpret_cast<std::uintptr_t>(binding_.data) % (2 * too_many));
    const Index alignment = binding_.table ? Index{sizeof(void*)} : use_.alignment;
    if (address % alignment != 0) {
      return fail(StatusCode::misaligned,
                  {"the pointer is ", address % alignment, " bytes past a multiple of ", alignment,
                   ", which its type needs"});
    }
    const Index ld_bytes = bytes_of(binding_.ld);
    const Index stride_bytes = binding_.batch_stride < 0 ? -bytes_of(stride) : bytes_of(stride);
    use_.bytes =
        binding_.table
            ? Footprint{address, capped_product({batch_, alignment}), {}, {}}
            : Footprint{address, bytes_of(run_), {ld_bytes, runs_ - 1}, {stride_bytes, batch_ - 1}};
    // The pointers in a table cannot be seen from here.
    use_.aligned = (binding_.table ? promised || use_.alignment == 16 : address % 16 == 0) &&
                   ld_bytes % 16 == 0 && stride_bytes % 16 == 0;
    // Lines of one element that follow each other are one line the other way.
    const bool vector =
        binding_.ld == 1 && (binding_.table || address % 16 == 0) && stride_bytes % 16 == 0;
    if (promised && !use_.aligned && !vector && use_.kind != Kind::scalar && !use_.result) {
      return fail(StatusCode::misaligned,
                  {"`aligned<16>` promises multiples of 16 bytes, but the pointer is ",
                   binding_.table ? 0 : address % 16, " past one, ld is ", ld_bytes,
                   " bytes and the batch stride ", stride_bytes});
    }
    return {};
  }

  Use& use_;
  Binding& binding_;
  Index batch_;
  Index rows_ = 1;
  Index columns_ = 1;
  Index run_;   // Contiguous elements.
  Index runs_;  // How many such runs a matrix has.
};

/// Whether @p input is an element-wise input whose every element is the @p output's own.
inline bool in_place(const Use& input, const Use& output) {
  const Binding& x = input.binding;
  const Binding& y = output.binding;
  return input.role == Role::element_wise && input.kind == output.kind && !input.read_across &&
         !output.indexed && input.bits == output.bits && input.along == output.along &&
         input.interleave == output.interleave && x.data == y.data && x.table == y.table &&
         x.ld == y.ld && x.batch_stride == y.batch_stride;
}

/// What a description asks of a call, beside what each Use does.
struct Demands {
  bool promised;        ///< Whether all operands must be aligned to 16 bytes.
  int reach;            ///< What `partner` needs n to be a multiple of.
  bool finds_index;     ///< Whether there is an `argmax` or an `argmin`.
  Footprint workspace;  ///< The workspace's bytes.
};

/// Refuses sizes that do not meet the @p demands, or that do not suit one of @p count @p uses.
inline Status check_demands(const Problem& problem, const Use* uses, int count,
                            const Demands& demands) {
  Status status = check_sizes(problem);
  for (int i = 0; i < count && status.ok(); ++i) {
    if (uses[i].role != Role::left || uses[i].depth == problem.k) continue;
    if (uses[i].depth < 0) {
      return refuse(StatusCode::invalid_problem, {"`", uses[i].depth_name, "` is ", uses[i].depth,
                                                  ", but a size cannot be negative"});
    }
    status = check_sizes({problem.m, problem.n, uses[i].depth, problem.batch});
  }
  if (!status.ok()) return status;
  if (problem.n % demands.reach != 0) {
    return refuse(StatusCode::invalid_problem,
                  {"`n` is ", problem.n, ", but `partner<", demands.reach / 2,
                   ">` needs a multiple of ", demands.reach});
  }
  constexpr Index most_indices = INT32_MAX - 1024;  // With room for a tile past the edge.
  if (demands.finds_index && most(problem.m, problem.n) > most_indices) {
    return refuse(
        StatusCode::invalid_problem,
        {"`argmax` and `argmin` count in 32 bits, so m and n cannot pass ", most_indices});
  }
  return {};
}

/// Refuses an @p output that overlaps itself, or any of the uses in (@p output, @p end).
inline Status check_overlap(const Use* output, const Use* end) {
  if (overlaps_itself(output->bytes)) {
    return refuse(StatusCode::overlap,
                  {"`", output->name, "`: with a batch stride of ", output->binding.batch_stride,
                   " and ld ", output->binding.ld, ", the output's matrices overlap each other"});
  }
  for (const Use* other = output + 1; other != end; ++other) {
    if (in_place(*other, *output) || !overlap(output->bytes, other->bytes)) continue;
    return refuse(StatusCode::overlap,
                  {"`", output->name, "`: the output overlaps `", other->name, "`, which starts ",
                   other->bytes.start - output->bytes.start, " bytes from it"});
  }
  return {};
}

/// Checks and completes @p count @p uses, of which the first are the outputs.
[[gnu::noinline]] inline Status check_uses(const Problem& problem, Use* uses, int count,
                                           const Demands& demands) {
  Status status = check_demands(problem, uses, count, demands);
  for (int i = 0; i < count && status.ok(); ++i) {
    UseCheck check(uses[i], problem);
    status = check.run(demands.promised);
    // Only a factor can have a second use of another size.
    for (int j = 0; j < i && uses[j].role != Role::element_wise && status.ok(); ++j) {
      if (uses[j].name == uses[i].name) status = check.agrees({uses[j], problem});
    }
  }
  for (int i = 0; i < count && status.ok(); ++i) {
    if (uses[i].role == Role::output) status = check_overlap(uses + i, uses + count);
    if (status.ok() && overlap(demands.workspace, uses[i].bytes)) {
      return refuse(StatusCode::overlap, {"`workspace`: its ", demands.workspace.length,
                                          " bytes overlap `", uses[i].name, "`"});
    }
  }
  return status;
}

}  // namespace heddle::detail
