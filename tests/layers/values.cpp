// Values that are hard to get right: NaN, infinities, ties, and zero scalars.
#include <layers/check.hpp>

namespace layers {
namespace {

using conformance::constant;
using conformance::integers;

bool has_infinities(Type type) {
  return type == Type::f16 || type == Type::bf16 || type == Type::f32 || type == Type::f64;
}

/// Whether the layer reduces `matmul(x, w) + bias + shift` into a `total`, a `highest` and so on.
bool has_every_reduction(const Subject& subject) { return subject.formula.has("soft"); }

// Each operand gets a NaN and both infinities, where they spoil some results and must spare others.
const Check specials(
    "NanAndInfinities", [](const Subject& subject) { return !is_complex(subject.spec.types.a); },
    [](const Subject& subject) {
      for (const std::vector<double>& values :
           {std::vector<double>{NAN}, std::vector<double>{INFINITY, -INFINITY}}) {
        Trial trial(subject, ragged(subject));
        Dice dice{values.size()};
        for (int i = 0; i < std::ssize(subject.formula.operands); ++i) {
          const Operand& operand = subject.formula.operands[i];
          // A float that is split may give NaN for an infinity.
          const bool split = subject.spec.precision >= conformance::Precision::split_f16;
          if (operand.kind >= Kind::scalar || !subject.formula.reads(i) ||
              !has_infinities(operand.type_in(subject.spec)) || (split && operand.like <= Role::b))
            continue;
          // An infinite scale may give NaN where each term alone would be infinite.
          if (operand.is_per_block() && std::isinf(values[0])) continue;
          const View& view = trial.view(operand.name);
          for (const double value : values) {
            trial.store(operand.name, view.place(dice.between(0, view.count() - 1)), value);
          }
        }
        trial.verify();
      }
    });

// What lies past the edge of a tile would count as 0, and so win.
const Check one_sign("ProductsOfOneSign", reduces, [](const Subject& subject) {
  for (const Fill right : {integers(-2, -1), integers(1, 2)}) {
    Trial trial(subject, {.m = 130, .n = right.first < 0 ? 257 : 9, .k = 64});
    for (const Operand& operand : subject.formula.operands) {
      if (operand.like <= Role::b && !operand.is_per_block())
        trial.fill(operand.name, operand.like == Role::a ? integers(1, 2) : right);
    }
    trial.verify();
  }
});

/// A problem of @p lines that are reduced, each @p length long, in which every product is 0.
struct Lines {
  Lines(const Subject& subject, Index lines, Index length)
      : rows(subject.formula.operands[subject.formula.assignments[0].output].kind !=
             Kind::per_column),
        trial(subject, {.m = rows ? lines : length, .n = rows ? length : lines, .k = 8}) {
    for (const char* name : {"x", "bias", "shift"}) {
      if (subject.formula.has(name)) trial.fill(name, constant(0));
    }
  }

  /// Adds @p value to all of line @p number.
  void set_line(Index number, double value) {
    trial.store(rows ? "shift" : "bias", {0, number, number}, value);
  }
  /// Adds @p value at @p position, in every line.
  void set_position(Index position, double value) {
    trial.store(rows ? "bias" : "shift", {0, position, position}, value);
  }
  /// The output @p name for line @p number.
  [[nodiscard]] double result(const char* name, Index number) const {
    return trial.result(name, {0, number, number});
  }

  bool rows;  ///< Whether the lines are rows.
  Trial trial;
};

const Check ties(
    "TiesGoToTheLowestIndex", [](const Subject& subject) { return subject.formula.has("worst"); },
    [](const Subject& subject) {
      Lines lines(subject, 2, 777);
      lines.trial.verify();
      EXPECT_EQ(lines.result("worst", 1), 0);
      for (const Index position : {3, 700}) lines.set_position(position, -1);
      lines.trial.verify();
      EXPECT_EQ(lines.result("worst", 1), 3);
      for (const Index position : {650, 333, 334}) lines.set_position(position, NAN);
      lines.trial.verify();
      EXPECT_EQ(lines.result("worst", 1), 333);
    });

const Check extremes("ExtremeLines", has_every_reduction, [](const Subject& subject) {
  constexpr Index length = 300;
  Lines lines(subject, 5, length);
  const double values[] = {1e4, -INFINITY, -1e4, INFINITY};
  for (int line = 0; line < 4; ++line) {
    lines.set_line(line, values[line]);
    if (subject.formula.has("best") && line < 3) continue;
    lines.trial.verify();  // A scalar sees each line in turn.
  }
  if (subject.formula.has("best")) {
    EXPECT_NEAR(lines.result("soft", 0), 1e4 + std::log(length), 2e-3);
    EXPECT_EQ(lines.result("soft", 1), -INFINITY);
    EXPECT_EQ(lines.result("best", 1), 0);
  }
  lines.set_position(length - 1, NAN);
  lines.trial.verify();
  EXPECT_TRUE(std::isnan(lines.result("soft", 4)));
});

// As in attention, where whole tiles are masked, and the few terms that count come last.
const Check masked("MostTermsMasked", has_every_reduction, [](const Subject& subject) {
  Lines lines(subject, 3, 300);
  for (Index position = 0; position < 298; ++position) lines.set_position(position, -INFINITY);
  lines.set_position(299, -200);
  lines.trial.verify();
});

/// Gives the scalars @p zeros the value 0, and spoils each operand that is then not to be read.
void expect_silence(const Subject& subject, const std::vector<int>& zeros, bool by_pointer) {
  const Formula& formula = subject.formula;
  Trial trial(subject, {.m = 37, .n = 44, .k = 70, .scalars_by_pointer = by_pointer});
  for (int i = 0; i < std::ssize(formula.operands); ++i) {
    const Operand& operand = formula.operands[i];
    if (std::ranges::count(zeros, i) > 0) trial.fill(operand.name, constant(0));
    if (operand.kind >= Kind::scalar || formula.reads(i, zeros)) continue;
    trial.fill(operand.name, conformance::not_a_number);
    if (!by_pointer && !formula.writes(i)) trial.argument(operand.name).data = nullptr;
  }
  trial.give_workspace(subject.exact_workspace(trial.call));
  trial.verify();
}

const Check zero_scalars(
    "ZeroScalars", [](const Subject& subject) { return subject.formula.has("alpha"); },
    [](const Subject& subject) {
      const int alpha = subject.formula.find("alpha"), beta = subject.formula.find("beta");
      for (const bool by_pointer : {false, true}) {
        expect_silence(subject, {alpha}, by_pointer);
        if (beta < 0) continue;
        expect_silence(subject, {beta}, by_pointer);
        expect_silence(subject, {alpha, beta}, by_pointer);
      }
    });

const Check calls(
    "TheFunctionIsCalledOnceInEachPlace",
    [](const Subject& subject) { return subject.formula.has("band"); },
    [](const Subject& subject) {
      using conformance::Tally;
      Trial trial(subject, ragged(subject));
      const Index rows = trial.call.problem.m, columns = trial.call.problem.n;
      std::vector<Tally> tallies(rows * columns + 1);
      const Index bytes = std::ssize(tallies) * Index{sizeof(Tally)};
      const machine::Buffer memory = machine::allocate(bytes);
      machine::copy(memory.get(), tallies.data(), bytes);
      trial.call.ledger = {reinterpret_cast<Tally*>(memory.get()), rows, columns};
      trial.verify();
      machine::copy(tallies.data(), memory.get(), bytes);
      EXPECT_EQ(std::ranges::count(tallies, 4, &Tally::calls), rows * columns);
      EXPECT_EQ(tallies.back().calls, 0) << "it was called outside the output";
    });

// Every row has the same inputs here, and so must have the same bits, however the call is run.
// That leaves out groups, which each have factors of their own.
const Check invariance(
    "RowsAreInvariant",
    [](const Subject& subject) { return subject.spec.invariant && subject.formula.ends() < 0; },
    [](const Subject& subject) {
      constexpr Index n = 40, k = 200;
      const auto last_row = [&](const Case& problem) {
        Trial trial(subject, problem);
        for (const Operand& operand : subject.formula.operands) {
          Fill values = conformance::reals(-2, 2);
          values.rows_alike = operand.like != Role::b;
          if (operand.has_memory()) trial.fill(operand.name, values);
        }
        trial.reset();
        trial.run();
        std::vector<double> row(n);
        for (Index j = 0; j < n; ++j) row[j] = trial.result("y", {0, problem.m - 1, j});
        return row;
      };
      const std::vector<double> alone = last_row({.m = 1, .n = n, .k = k, .rank = 21});
      for (const Memory memory : {Memory::padded, Memory::crooked}) {
        for (const Room room : {Room::ample, Room::least}) {
          const Index m = room == Room::ample ? 78 : 700;
          EXPECT_EQ(last_row({.m = m, .n = n, .k = k, .rank = 21, .memory = memory, .room = room}),
                    alone);
        }
      }
    });

// The second run finds the first one's workspace, and on the emulator its threads take another
// order.
const Check same_bits("SameBitsTwice", any_layer, [](const Subject& subject) {
  Trial trial(subject, machine::is_gpu() ? Case{700, 900, 500} : ragged(subject));
  for (const Operand& operand : subject.formula.operands) {
    if (operand.like <= Role::b) trial.fill(operand.name, conformance::reals(-2, 2));
  }
  trial.reset();
  trial.run();
  const std::vector<Bytes> first = trial.results();
  for (unsigned seed = 2; seed <= (machine::is_gpu() ? 5 : 2); ++seed) {
    machine::reshuffle(seed);
    trial.reset();
    trial.run();
    EXPECT_TRUE(trial.results() == first) << "run " << seed << " differs";
  }
});

}  // namespace
}  // namespace layers
