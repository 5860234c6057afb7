// Which lane holds which element in `mma.sync`, after the section "Matrix multiply-accumulate
// operation using mma instruction" of the PTX manual. Nothing here comes from the library.

#include "fault.hpp"
#include "product.hpp"

#include <algorithm>

namespace heddle::emulator {
namespace {

constexpr Form mma_forms[] = {
    {"m8n8k4.(row|col).(row|col).(f16.f16.f16.f16|f32.f16.f16.f32)", 700},
    {"m16n8k8.row.col.(f16.f16.f16.f16|f32.f16.f16.f32)", 750},
    {"m8n8k16.row.col.s32.[su]8.[su]8.s32", 750},
    {"m8n8k32.row.col.s32.[su]4.[su]4.s32", 750},
    {"m8n8k128.row.col.s32.b1.b1.s32.xor.popc", 750},
    {"m16n8k16.row.col.(f16.f16.f16.f16|f32.f16.f16.f32)", 800},
    {"m16n8k(8|16).row.col.f32.bf16.bf16.f32", 800},
    {"m16n8k(4|8).row.col.f32.tf32.tf32.f32", 800},
    {"m8n8k4.row.col.f64.f64.f64.f64", 800},
    {"m16n8k(16|32).row.col.s32.[su]8.[su]8.s32", 800},
    {"m16n8k(32|64).row.col.s32.[su]4.[su]4.s32", 800},
    {"(m8n8k128|m16n8k128|m16n8k256).row.col.s32.b1.b1.s32.(xor|and).popc", 800},
    {"m16n8k32.row.col.f32.(e4m3|e5m2).(e4m3|e5m2).f32", 890},
    {"m16n8k(4|8|16).row.col.f64.f64.f64.f64", 900},
};

struct Place {
  int row;
  int column;
};

/// The fragment of @p rows x @p columns whose element i in a lane is at `place(lane, i)`.
template <class Table>
Fragment tabulate(const Format& format, int rows, int columns, Table place) {
  Fragment fragment{&format, {}};
  for (int lane = 0; lane < 32; ++lane) {
    for (int i = 0; i < rows * columns / 32; ++i) {
      const auto [row, column] = place(lane, i);
      fragment.places.push_back(row * columns + column);
    }
  }
  return fragment;
}

/// Volta's m8n8k4 is four products, each by four lanes of the warp's low half and four of its high.
void spread_over_quad_pairs(Product& p, bool a_by_rows, bool b_by_rows) {
  const auto which = [](int lane) { return lane / 4 % 4; };
  const auto high = [](int lane) { return lane < 16 ? 0 : 4; };
  p.count = 4;
  p.a = tabulate(*p.a.format, 4 * 8, 4, [&](int lane, int i) {
    const int top = 8 * which(lane) + high(lane);
    return a_by_rows ? Place{top + lane % 4, i} : Place{top + i, lane % 4};
  });
  p.b = tabulate(*p.b.format, 4 * 4, 8, [&](int lane, int i) {
    const int top = 4 * which(lane);
    return b_by_rows ? Place{top + lane % 4, high(lane) + i}
                     : Place{top + i, high(lane) + lane % 4};
  });
  p.c = tabulate(*p.c.format, 4 * 8, 8, [&](int lane, int i) {
    const int top = 8 * which(lane) + high(lane);
    if (p.c.format->bits == 16) return Place{top + lane % 4, i};
    return Place{top + (lane & 1) + (i & 2), (i & 4) + (lane & 2) + (i & 1)};
  });
}

/// The manual's other tables are one rule. A group of four lanes holds a row of a or c, or a column
/// of b, a register's worth in each lane. Further registers go 8 rows down, then on along k.
void spread_over_groups(Product& p) {
  const int per_register = std::max(32 / p.a.format->bits, 1);
  const int halves = p.m / 8;
  const auto depth = [=](int lane, int i, int step) {
    return (4 * step + lane % 4) * per_register + i % per_register;
  };
  p.a = tabulate(*p.a.format, p.m, p.k, [&](int lane, int i) {
    const int number = i / per_register;
    return Place{lane / 4 + 8 * (number % halves), depth(lane, i, number / halves)};
  });
  p.b = tabulate(*p.b.format, p.k, p.n, [&](int lane, int i) {
    return Place{depth(lane, i, i / per_register), lane / 4};
  });
  p.c = tabulate(*p.c.format, p.m, p.n, [](int lane, int i) {
    return Place{lane / 4 + 8 * (i / 2), lane % 4 * 2 + i % 2};
  });
}

void check_registers(const Product& product, const Fragment& fragment, int bytes) {
  const auto needed = static_cast<int>(fragment.of(0).size()) * fragment.format->bits / 8;
  if (bytes != needed) {
    fail(product.name, " takes ", needed, " bytes of registers where ", bytes, " were given");
  }
}

}  // namespace

const Product& decode_mma(const char* opcode, int a_bytes, int b_bytes, int c_bytes) {
  std::vector<std::string> words;
  std::istringstream text(opcode);
  for (std::string word; std::getline(text, word, '.');) words.push_back(word);
  enum : std::uint8_t { shape = 3, a_layout, b_layout, d_type, a_type, b_type };

  Product product{};
  product.name = opcode;
  product.since = first_architecture(opcode, "mma.sync.aligned.", mma_forms);
  char letter = 0;
  std::istringstream(words[shape]) >> letter >> product.m >> letter >> product.n >> letter >>
      product.k;
  product.count = 1;
  product.xor_bits = product.name.ends_with(".xor.popc");
  product.a.format = &format_named(words[a_type]);
  product.b.format = &format_named(words[b_type]);
  product.c.format = &format_named(words[d_type]);
  if (product.since == 700) {
    spread_over_quad_pairs(product, words[a_layout] == "row", words[b_layout] == "row");
  } else {
    spread_over_groups(product);
  }
  check_registers(product, product.a, a_bytes);
  check_registers(product, product.b, b_bytes);
  check_registers(product, product.c, c_bytes);
  return intern(product);
}

}  // namespace heddle::emulator
