// Narrow and scaled factors: partial blocks, every code, and the one rounding.
#include <layers/check.hpp>

namespace layers {
namespace {

using conformance::reals;

bool is_quantised(const Subject& subject) { return subject.spec.is_quantised(); }

const Check partial_blocks("PartialBlocks", is_quantised, [](const Subject& subject) {
  for (const Index m : {1, 3, 67})
    verify(subject, {.m = m, .n = 130, .k = 200, .memory = Memory::packed});
  verify(subject, {.m = 130, .n = 3, .k = 257, .room = Room::least});
  verify(subject, {.m = 9, .n = 131, .k = 289, .memory = Memory::crooked, .room = Room::ample});
  // The factors are aligned by their sizes alone, and the scales are not.
  verify(subject, {.m = 32, .n = 160, .k = 352, .batch = 2, .memory = Memory::packed});
});

// Each seed puts other operands in pointer arrays.
const Check pointer_arrays("BlocksInPointerArrays", is_quantised, [](const Subject& subject) {
  for (unsigned seed = 2; seed <= 5; ++seed) {
    verify(subject,
           {.m = 16, .n = 32, .k = 160, .batch = 2, .memory = Memory::tables, .seed = seed});
  }
});

// The tile follows the number of tokens, which are the lines of the wider factor.
const Check tokens(
    "EachCountOfTokens",
    [](const Subject& subject) { return is_quantised(subject) && !subject.spec.pins_tile(); },
    [](const Subject& subject) {
      const bool rows = bits(subject.spec.types.a) >= bits(subject.spec.types.b);
      const Index width = large() ? 1096 : 72, k = large() ? 1056 : 160;
      for (const Index count : {8, 16, 17, 33, 64, 65, 129, 256, 257}) {
        verify(subject, {rows ? count : width, rows ? width : count, k});
      }
    });

/// The names of a factor's operands in a formula of one product.
struct Names {
  Role role;
  const char *matrix, *scale, *zero;
};

constexpr Names sides[] = {{Role::a, "x", "sx", "zx"}, {Role::b, "w", "sw", "zw"}};

/// Whether the sums of one product reach the outputs as they are, and so can be compared exactly.
bool shows_its_sums(const Subject& subject) {
  const Formula& formula = subject.formula;
  return is_quantised(subject) && !formula.has("u") && !formula.has("v") && !formula.reduces();
}

/// Gives each element of @p view the value that @p function makes of its place.
void store_all(const View& view, const std::function<double(Place)>& function) {
  for (Index number = 0; number < view.count(); ++number) {
    view.store(view.place(number), {function(view.place(number))});
  }
}

/// A problem whose sums are the values of one factor, since the other's lines each hold a single 1.
struct Revealed {
  static constexpr Index lines = 256, depth = 136;

  Revealed(const Subject& layer, const Names& side)
      : subject(layer),
        names(side),
        trial(layer, side.role == Role::a ? Case{lines, depth, depth} : Case{depth, lines, depth}) {
    const Names& other = sides[side.role == Role::a ? 1 : 0];
    const double zero = layer.spec.scaling_of(other.role).literal.value_or(0);
    store_all(trial.view(other.matrix),
              [zero](Place place) { return zero + (place.row == place.column ? 1 : 0); });
    fill(other.scale, conformance::constant(1));
    for (const char* name : {other.zero, "bias", "c"}) fill(name, conformance::constant(0));
  }

  /// Fills the operand @p name, if there is one.
  void fill(const char* name, Fill values) {
    if (subject.formula.has(name)) trial.fill(name, values);
  }

  const Subject& subject;
  const Names& names;
  Trial trial;
};

/// Calls @p prepare on a Revealed for each factor that can have one and is @p wanted, and checks
/// it.
void reveal(const Subject& subject, bool (*wanted)(const Spec&, Role), void (*prepare)(Revealed&)) {
  for (const Names& side : sides) {
    if (!wanted(subject.spec, side.role)) continue;
    Revealed revealed(subject, side);
    prepare(revealed);
    revealed.trial.verify();
  }
}

/// Whether the other factor than @p role can be made of ones and zeros.
bool can_reveal(const Spec& spec, Role role) {
  const Role other = role == Role::a ? Role::b : Role::a;
  const double zero = spec.scaling_of(other).literal.value_or(0);
  const auto holds = [&](double x) { return conformance::rounded(spec.type_of(other), x) == x; };
  return holds(zero) && holds(zero + 1);
}

/// The check @p name: `reveal`, on each layer where it has something to do.
template <bool (*Wanted)(const Spec&, Role), void (*Prepare)(Revealed&)>
Check revealing(const char* name) {
  static constexpr auto possible = [](const Spec& spec, Role role) {
    return Wanted(spec, role) && can_reveal(spec, role);
  };
  return {name,
          [](const Subject& subject) {
            return shows_its_sums(subject) &&
                   (possible(subject.spec, Role::a) || possible(subject.spec, Role::b));
          },
          [](const Subject& subject) { reveal(subject, possible, Prepare); }};
}

/// The value of pattern number @p code of @p type, counted round and round.
double value_of(Type type, Index code) { return decode(type, code % (Index{1} << bits(type))); }

bool is_narrow(const Spec& spec, Role role) { return bits(spec.type_of(role)) <= 8; }

/// Puts each finite code at each step of k. One that is not finite spoils a whole line, so each of
/// those stands only once.
void store_every_code(Revealed& revealed) {
  const View& view = revealed.trial.view(revealed.names.matrix);
  store_all(view, [&view](Place place) {
    const double value = value_of(view.type, place.row + place.column);
    const Index step = view.rows == Revealed::depth ? place.row : place.column;
    return std::isfinite(value) || step == 5 ? value : 0;
  });
  revealed.fill(revealed.names.scale, conformance::constant(1));
}

const Check every_code = revealing<is_narrow, store_every_code>("EveryCode");

bool is_scaled(const Spec& spec, Role role) { return bool(spec.scaling_of(role)); }

/// Uses all the bits of the scales and the zeros, so that a second rounding would show.
void store_reals(Revealed& revealed) {
  const Names& names = revealed.names;
  const Type type = revealed.trial.view(names.matrix).type;
  const Fill values =
      is_integer(type) ? reals(double(least_of(type)), double(greatest_of(type))) : reals(-7, 7);
  revealed.fill(names.matrix, values);
  revealed.fill(names.zero, values);
  revealed.fill(names.scale, conformance::magnitudes(-18, 5));
}

const Check one_rounding = revealing<is_scaled, store_reals>("ScaledValuesAreRoundedOnce");

bool has_exponents(const Spec& spec, Role role) { return spec.scaling_of(role).type == Type::e8m0; }

void store_every_exponent(Revealed& revealed) {
  revealed.fill(revealed.names.matrix, conformance::integers(-1, 1));
  const Spec& spec = revealed.subject.spec;
  const Type type = spec.type_of(revealed.names.role);
  const bool limited = spec.types.wide() == Type::bf16 && is_integer(type) && bits(type) == 4;
  store_all(revealed.trial.view(revealed.names.scale), [limited](Place place) {
    const double scale = value_of(Type::e8m0, 255 + place.row + place.column);
    return limited && scale >= 0x1p122 ? 1 : scale;  // The library promises nothing for those.
  });
}

const Check every_exponent = revealing<has_exponents, store_every_exponent>("EveryExponent");

/// The least or the greatest value of the integer @p type.
double end_of(Type type, bool greatest) {
  return double(greatest ? greatest_of(type) : least_of(type));
}

bool has_whole_zeros(const Spec& spec, Role role) {
  return is_integer(spec.type_of(role)) && spec.scaling_of(role).zeros != Type::none;
}

/// Lets each end of the matrix's type meet each as a zero: for u4, 0 and 15.
void store_ends(Revealed& revealed) {
  const Type type = revealed.trial.view(revealed.names.matrix).type;
  Dice dice{1};
  for (const char* name : {revealed.names.matrix, revealed.names.zero}) {
    store_all(revealed.trial.view(name), [&](Place) { return end_of(type, dice.one_in(2)); });
  }
}

const Check far_zeros = revealing<has_whole_zeros, store_ends>("ExtremeCodesAndZeros");

// The sum of a block is an integer first. At its largest it must still become the right float.
const Check largest_sums(
    "LargestSumsOfABlock",
    [](const Subject& subject) {
      const Spec& spec = subject.spec;
      return shows_its_sums(subject) && is_integer(spec.types.a) && is_integer(spec.types.b) &&
             !spec.left.literal && !spec.right.literal;
    },
    [](const Subject& subject) {
      Trial trial(subject, {.m = 32, .n = 32, .k = 256});
      for (const Names& side : sides) {
        const View& view = trial.view(side.matrix);
        store_all(view, [&view](Place place) {
          return end_of(view.type, (view.rows == 256 ? place.column : place.row) % 2 == 0);
        });
        if (subject.formula.has(side.scale)) trial.fill(side.scale, conformance::constant(1));
        if (subject.formula.has(side.zero)) trial.fill(side.zero, conformance::constant(0));
      }
      trial.verify();
    });

}  // namespace
}  // namespace layers
