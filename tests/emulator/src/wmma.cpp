// WMMA. CUDA does not say which lane holds which element, so here they are scrambled.

#include "block.hpp"
#include "product.hpp"

#include <bit>

namespace heddle::emulator {
namespace {

constexpr Form wmma_forms[] = {
    {"(m16n16k16|m32n8k16|m8n32k16).(f16|f32).f16.f16", 700},
    {"(m16n16k16|m32n8k16|m8n32k16).s32.(s8.s8|u8.u8)", 720},
    {"m8n8k32.s32.(s4.s4|u4.u4)", 750},
    {"m8n8k128.s32.b1.b1.xor", 750},
    {"m8n8k128.s32.b1.b1", 800},
    {"(m16n16k16|m32n8k16|m8n32k16).f32.bf16.bf16", 800},
    {"m8n8k4.f64.f64.f64", 800},
};

/// Where the element in @p slot of the warp's registers lies in a row-major matrix of @p elements,
/// which is a power of two.
int scramble(int slot, int elements) { return (slot * 77 + 13) & (elements - 1); }

Fragment scrambled(const char* type, int elements) {
  Fragment fragment{&format_named(type), std::vector<int>(elements)};
  for (int slot = 0; slot < elements; ++slot) fragment.places[slot] = scramble(slot, elements);
  return fragment;
}

/// Copies element @p from of @p source to element @p to of @p target.
void move_element(void* target, int to, const void* source, int from, int bits) {
  auto* bytes = static_cast<std::uint8_t*>(target) + to * bits / 8;
  if (bits >= 8) {
    for (int i = 0; i < bits / 8; ++i) bytes[i] = field(source, from * bits / 8 + i, 8);
  } else {
    const int shift = to * bits % 8;
    *bytes = (*bytes & ~(((1U << bits) - 1) << shift)) | field(source, from, bits) << shift;
  }
}

/// One lane's view of a load or a store. The matrix is lines of contiguous elements.
struct Transfer {
  void* registers;
  const WmmaMatrix* matrix;
  const char* address;
  int stride;

  [[nodiscard]] int lines() const { return matrix->by_rows ? matrix->rows : matrix->columns; }
  [[nodiscard]] int elements() const { return matrix->rows * matrix->columns; }
  [[nodiscard]] int line_bytes() const { return elements() / lines() * matrix->bits / 8; }
  [[nodiscard]] int pitch() const { return stride * matrix->bits / 8; }

  /// The offset in shared memory of the first line, if the documented rules are kept.
  [[nodiscard]] int locate(const SharedMemory& shared) const {
    if (stride * matrix->bits % 128 != 0 || pitch() < line_bytes()) {
      fail("misaligned: WMMA cannot use a stride of ", stride, " elements of ", matrix->bits,
           " bits");
    }
    return shared.locate(address, (lines() - 1) * pitch() + line_bytes(), 32);
  }

  /// Calls `move(registers, i, at)` for each element i of each lane: `at` counts along the lines.
  template <class Move>
  void for_each_element(const LaneOperands& lanes, Move move) const {
    const int each = elements() / 32;
    const int column_bits = std::countr_zero(static_cast<unsigned>(matrix->columns));
    for (int lane = 0; lane < 32; ++lane) {
      const auto& other = *static_cast<const Transfer*>(lanes[lane]);
      if (other.matrix != matrix || other.address != address || other.stride != stride) {
        fail("divergence: lane ", lane, " gives WMMA another address, stride or fragment");
      }
      for (int i = 0; i < each; ++i) {
        const int place = scramble(lane * each + i, elements());
        const int by_columns =
            (place & (matrix->columns - 1)) * matrix->rows + (place >> column_bits);
        move(other.registers, i, matrix->by_rows ? place : by_columns);
      }
    }
  }

  /// The hardware loads up to 16 bytes from each of eight lines at a time.
  void count_loads(Passes& passes, int offset) const {
    for (int first = 0; first < lines(); first += 8) {
      for (int at = 0; at < line_bytes(); at += 16) {
        std::array<int, 8> offsets;
        for (int i = 0; i < 8; ++i) offsets[i] = offset + (first + i) * pitch() + at;
        count_passes(passes, offsets, 16);
      }
    }
  }
};

using Lines = std::array<char, 16 * 16 * 4>;

}  // namespace

const Product& decode_wmma(int m, int n, int k, const char* a, const char* b, const char* sum,
                           bool xor_bits) {
  const std::string name =
      join("wmma.m", m, "n", n, "k", k, ".", sum, ".", a, ".", b, xor_bits ? ".xor" : "");
  return intern({name, first_architecture(name, "wmma.", wmma_forms), m, n, k, 1, xor_bits,
                 scrambled(a, m * k), scrambled(b, k * n), scrambled(sum, m * n)});
}

void wmma_load(void* registers, const WmmaMatrix& matrix, const char* from, int stride) {
  Block& block = Block::running();
  const Transfer load{registers, &matrix, from, stride};
  const LaneOperands* lanes = block.meet_warp("wmma.load", &load);
  if (lanes == nullptr) return;
  const int offset = load.locate(block.shared);
  if (block.banks != nullptr) load.count_loads(block.banks->loads, offset);
  Lines lines;
  const Accessor accessor = block.warp_accessor();
  for (int line = 0; line < load.lines(); ++line) {
    block.shared.read(accessor, offset + line * load.pitch(), &lines[line * load.line_bytes()],
                      load.line_bytes());
  }
  load.for_each_element(*lanes, [&](void* target, int i, int at) {
    move_element(target, i, lines.data(), at, matrix.bits);
  });
}

void wmma_store(char* to, int stride, const WmmaMatrix& matrix, const void* registers) {
  Block& block = Block::running();
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): a store only reads them.
  const Transfer store{const_cast<void*>(registers), &matrix, to, stride};
  const LaneOperands* lanes = block.meet_warp("wmma.store", &store);
  if (lanes == nullptr) return;
  const int offset = store.locate(block.shared);
  Lines lines{};
  store.for_each_element(*lanes, [&](const void* source, int i, int at) {
    move_element(lines.data(), at, source, i, matrix.bits);
  });
  const Accessor accessor = block.warp_accessor();
  for (int line = 0; line < store.lines(); ++line) {
    block.shared.write(accessor, offset + line * store.pitch(), &lines[line * store.line_bytes()],
                       store.line_bytes());
  }
}

}  // namespace heddle::emulator
