// How wgmma runs, after the section "Asynchronous Warpgroup Level Matrix Multiply-Accumulate
// Operation" of the PTX manual.

#include "wgmma.hpp"

#include "cluster.hpp"
#include "vectorised.hpp"
#include "wgmma_forms.hpp"

#include <emulator/hopper.hpp>

#include <bit>
#include <cstring>

namespace heddle::emulator {
namespace {

/// What a register holds while a wgmma has it: NaN as a float, and as two of f16.
constexpr std::uint32_t garbage = 0x7FC5'7FC5;

constexpr int warp_rows = 16;
constexpr int a_chunks = 2 * warp_rows;
constexpr int most_columns = 256;
constexpr int most_depth = 32;

/// The offsets in shared memory of the chunks that a warp reads: the left factor's, then the right.
class Chunks {
 public:
  Chunks(const Block& block, const GroupProduct& product, std::uint64_t a, std::uint64_t b)
      : lefts_(product.from_registers ? 0 : a_chunks),
        all_(std::span(room_).first(lefts_ + 2 * product.n)) {
    if (!product.from_registers) {
      Descriptor(a).find_chunks(product.a.transposed, block.warp_index() % 4 * warp_rows, left());
    }
    Descriptor(b).find_chunks(product.b.transposed, 0, right());
    const auto base = static_cast<int>(block.address_of(0) & 0x3FFFF);  // As descriptors have it.
    int lowest = INT32_MAX, highest = 0;
    for (int& offset : all_) {
      offset -= base;
      lowest = std::min(lowest, offset);
      highest = std::max(highest, offset);
    }
    for (const int offset : {lowest, highest}) std::ignore = block.shared.locate(offset, 16, 16);
  }

  [[nodiscard]] std::span<int> left() const { return all_.first(lefts_); }
  [[nodiscard]] std::span<int> right() const { return all_.subspan(lefts_); }

 private:
  std::array<int, a_chunks + 2 * most_columns> room_;
  int lefts_;
  std::span<int> all_;
};

/// Fills @p matrix, which has a row for each k, from the @p chunks of a factor.
template <class Stored, class Bytes>
void decode_as(const GroupFactor& factor, int chunks, Bytes bytes_of_chunk, double* matrix) {
  constexpr int count = 16 / sizeof(Stored);
  const int width = chunks / 2;
  const int step = factor.transposed ? 1 : width;
  for (int i = 0; i < chunks; ++i) {
    Stored stored[count];
    std::memcpy(stored, bytes_of_chunk(i), 16);
    double* to = matrix + (factor.transposed ? i % 16 * width + i / 16 * 8  //
                                             : i % 2 * count * width + i / 2);
    for (int j = 0; j < count; ++j) {
      if constexpr (sizeof(Stored) == 4) {
        to[j * step] = std::bit_cast<float>(stored[j] & tf32_bits);
      } else {
        to[j * step] = factor.values[stored[j]];
      }
    }
  }
}

template <class Bytes>
void decode(const GroupFactor& factor, int chunks, Bytes bytes_of_chunk, double* matrix) {
  if (factor.format->bits == 8) decode_as<std::uint8_t>(factor, chunks, bytes_of_chunk, matrix);
  if (factor.format->bits == 16) decode_as<std::uint16_t>(factor, chunks, bytes_of_chunk, matrix);
  if (factor.format->bits == 32) decode_as<std::uint32_t>(factor, chunks, bytes_of_chunk, matrix);
}

/// @p sums += @p a * @p b, of which only the @p kept bits stay. Both have a row for each k.
HEDDLE_VECTORISED void add_product(int n, int k, const double* a, const double* b, double* sums,
                                   std::uint64_t kept) {
  using Eight = double __attribute__((vector_size(64), aligned(8)));
  using Bits = std::uint64_t __attribute__((vector_size(64), aligned(8), may_alias));
  for (int column = 0; column < n; column += 8) {
    for (int top = 0; top < warp_rows; top += 4) {
      double* corner = sums + top * n + column;
      Eight part[4];
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) part[i] = *reinterpret_cast<const Eight*>(corner + i * n);
      for (int at = 0; at < k; ++at) {
        const Eight y = *reinterpret_cast<const Eight*>(b + at * n + column);
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i) part[i] += a[at * warp_rows + top + i] * y;
      }
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) {
        *reinterpret_cast<Bits*>(corner + i * n) = reinterpret_cast<Bits>(part[i]) & kept;
      }
    }
  }
}

/// The bits of a double that a sum keeps from one instruction to the next.
std::uint64_t kept_bits(const GroupProduct& product) {
  return product.sum->name == "f32" ? bits_kept_of_sums(*product.a.format) : ~0ULL;
}

/// Calls `visit(registers, places)` for each lane: where each of its sums is in the warp's rows.
template <class Visit>
void for_each_lane(const GroupProduct& product, const TensorCore::Registers& registers,
                   Visit visit) {
  std::array<int, most_columns / 2> room;
  const auto places = std::span(room).first(product.n / 2);
  for (int lane = 0; lane < 32; ++lane) {
    const int first = lane / 4 * product.n + lane % 4 * 2;
    for (int i = 0; i < std::ssize(places); ++i) {
      places[i] = first + (i >> 1 & 1) * 8 * product.n + (i >> 2) * 8 + (i & 1);
    }
    visit(std::span(registers[lane], product.n * product.sum->bits / 64), places);
  }
}

/// Has the lanes meet at @p instruction, which the whole warpgroup must issue.
/// @returns the warp's TensorCore to one lane, and null to the others
TensorCore* meet_for(const char* instruction, int operand = 0) {
  Block& block = Block::running_on_hopper(instruction);
  if (block.meet_warp(instruction) == nullptr) return nullptr;
  block.keep_step(instruction, operand);
  return &block.warp().tensor_core;
}

/// What a lane brings to a wgmma.
struct GroupOperands {
  std::uint32_t* sums;
  const std::uint32_t* a_registers;  ///< Null if the left factor is in shared memory.
  std::uint64_t a, b;
  bool add;
};

/// The left factor that @p lanes hold. A group of four has a row, a pair of values in each lane.
/// Further registers go 8 rows down, then on along k.
TensorCore::Values gather_left(const GroupProduct& product, const LaneOperands& lanes) {
  TensorCore::Values values(product.k * warp_rows);
  for (int lane = 0; lane < 32; ++lane) {
    std::array<int, 8> places;
    for (int i = 0; i < 8; ++i) {
      const int k = i / 4 * 8 + lane % 4 * 2 + i % 2;
      places[i] = k * warp_rows + lane / 4 + i / 2 % 2 * 8;
    }
    const auto& operands = *static_cast<const GroupOperands*>(lanes[lane]);
    product.a.format->unpack(operands.a_registers, places, values.data());
  }
  return values;
}

/// Has the lanes meet at @p product, and the last of them issue it.
void meet_and_issue(const GroupProduct& product, const GroupOperands& mine) {
  const char* name = product.name.c_str();
  Block& block = Block::running_on_hopper(name);
  if (product.from_registers != (mine.a_registers != nullptr)) {
    fail(name, " takes its left factor from ",
         product.from_registers ? "registers" : "a descriptor");
  }
  const LaneOperands* lanes = block.meet_warp(name, &mine);
  if (lanes == nullptr) return;
  TensorCore::Registers registers;
  for (int lane = 0; lane < 32; ++lane) {
    const auto& other = *static_cast<const GroupOperands*>((*lanes)[lane]);
    if (other.a != mine.a || other.b != mine.b || other.add != mine.add) {
      fail("divergence: lane ", lane, " gives wgmma other operands");
    }
    registers[lane] = other.sums;
  }
  block.keep_step(name, (mine.a * 0x9E3779B97F4A7C15 + mine.b) * 3 + (mine.add ? 1 : 0));
  TensorCore& core = block.warp().tensor_core;
  if (product.from_registers) {
    core.issue(block, product, registers, gather_left(product, *lanes), mine.b, mine.add);
  } else {
    core.issue(block, product, registers, mine.a, mine.b, mine.add);
  }
}

}  // namespace

// A row of the left factor reaches only its own row of the sums, so a kernel may let wgmma read on
// past the rows that it has loaded. Chunks that did not come in the same way as the right factor
// are taken for such strays. A race for one makes its sums NaN, where any other race is a fault.
void TensorCore::issue(Block& block, const GroupProduct& product, const Registers& registers,
                       std::uint64_t a, std::uint64_t b, bool add) {
  const Chunks chunks(block, product, a, b);
  const Accessor accessor = block.warp_accessor(Means::wgmma);
  Underway reads = block.shared.begin_read(accessor, chunks.right());
  std::array<int, a_chunks> held;
  std::size_t count = 0;
  std::uint32_t strays = 0, spoiled = 0;
  for (int i = 0; i < a_chunks; ++i) {
    const int offset = chunks.left()[i];
    if (block.shared.came_the_same_way(offset, chunks.right()[0])) {
      held[count++] = offset;
    } else {
      strays |= 1U << i;
      spoiled |= block.shared.is_settled(accessor, offset) ? 0 : 1U << i;
    }
  }
  reads.end = block.shared.begin_read(accessor, std::span(held).first(count)).end;
  Sums& sums = take(product, registers);
  queue_.push_back(
      {groups_, &product, &sums, a, b, add, reads, &accessor.heard, strays, spoiled, {}});
}

void TensorCore::issue(Block& block, const GroupProduct& product, const Registers& registers,
                       Values a, std::uint64_t b, bool add) {
  if (!fenced_in_group_) fail("a wgmma reads registers with no wgmma_fence since the last commit");
  const Accessor accessor = block.warp_accessor(Means::wgmma);
  const Underway reads = block.shared.begin_read(accessor, Chunks(block, product, 0, b).right());
  Sums& sums = take(product, registers);
  queue_.push_back(
      {groups_, &product, &sums, 0, b, add, reads, &accessor.heard, 0, 0, std::move(a)});
}

void TensorCore::wait(Block& block, int pending) {
  const Event end{block.cluster.clocks.now(), block.lanes()[0].view.agent, Event::any_lane};
  std::erase_if(queue_, [&](const Instruction& instruction) {
    if (instruction.group >= groups_ - pending) return false;
    run(block, instruction);
    block.shared.end(instruction.reads, end);
    if (--instruction.sums->users == 0) give_back(*instruction.sums);
    return true;
  });
}

TensorCore::Sums& TensorCore::take(const GroupProduct& product, const Registers& registers) {
  auto sums = std::ranges::find(taken_, registers, &Sums::registers);
  if (sums == taken_.end()) {
    if (!fenced_) fail("a wgmma takes registers with no wgmma_fence since they were in use");
    if (spare_.empty()) spare_.emplace_back();
    sums = spare_.begin();
    taken_.splice(taken_.end(), spare_, sums);
    sums->registers = registers;
    sums->product = &product;
    sums->values.resize(warp_rows * product.n);
    for_each_lane(product, registers, [&](std::span<std::uint32_t> words, auto places) {
      product.sum->unpack(words.data(), places, sums->values.data());
      std::ranges::fill(words, garbage);
    });
  } else if (sums->product->n != product.n || sums->product->sum != product.sum) {
    fail("race: a wgmma of another shape is still in flight on these registers");
  }
  ++sums->users;
  return *sums;
}

void TensorCore::give_back(Sums& sums) {
  for_each_lane(*sums.product, sums.registers, [&](std::span<std::uint32_t> words, auto places) {
    if (std::ranges::count(words, garbage) != std::ssize(words)) {
      fail("race: a register was written while a wgmma had it");
    }
    sums.product->sum->pack(sums.values.data(), places, words.data());
  });
  spare_.splice(spare_.end(), taken_, std::ranges::find(taken_, sums.registers, &Sums::registers));
  fenced_ = false;
}

void TensorCore::run(Block& block, const Instruction& instruction) {
  alignas(64) thread_local double a[most_depth * warp_rows];
  alignas(64) thread_local double b[most_depth * most_columns];
  const GroupProduct& product = *instruction.product;
  const Chunks chunks(block, product, instruction.a, instruction.b);
  const Accessor issuer{
      *instruction.heard, {0, block.lanes()[0].view.agent, Event::all_lanes}, 0, Means::wgmma};
  std::array<unsigned char, 16> poison;
  poison.fill(SharedMemory::poison);
  const auto left_chunk = [&](int i) {
    const int offset = chunks.left()[i];
    const bool spoiled =
        (instruction.spoiled >> i & 1) != 0 ||
        ((instruction.strays >> i & 1) != 0 && !block.shared.is_settled(issuer, offset));
    return spoiled ? poison.data() : block.shared.data(offset);
  };
  if (product.from_registers) {
    std::ranges::copy(instruction.left, a);
  } else {
    decode(product.a, a_chunks, left_chunk, a);
  }
  decode(product.b, 2 * product.n, [&](int i) { return block.shared.data(chunks.right()[i]); }, b);
  for (int i = 0; product.negates && i < product.k * warp_rows; ++i) a[i] = -a[i];

  std::vector<double>& sums = instruction.sums->values;
  if (!instruction.add) std::ranges::fill(sums, 0);
  add_product(product.n, product.k, a, b, sums.data(), kept_bits(product));
  if (product.sum->bits == 16) {
    for (double& sum : sums) sum = nearest_f16(sum);
  }
}

void wgmma(const GroupProduct& product, std::uint32_t* sums, std::uint64_t a, std::uint64_t b,
           bool add) {
  meet_and_issue(product, {sums, nullptr, a, b, add});
}

void wgmma_from_registers(const GroupProduct& product, std::uint32_t* sums, const std::uint32_t* a,
                          std::uint64_t b, bool add) {
  // The loads that filled `a` are done, so nothing of the async proxy can overtake them.
  fence_proxy_async();
  meet_and_issue(product, {sums, a, 0, b, add});
}

void wgmma_fence() {
  if (TensorCore* core = meet_for("wgmma.fence")) core->fence();
}

void wgmma_commit() {
  if (TensorCore* core = meet_for("wgmma.commit_group")) core->commit();
}

void wgmma_wait(int pending) {
  if (TensorCore* core = meet_for("wgmma.wait_group", pending)) {
    core->wait(Block::running(), pending);
  }
}

}  // namespace heddle::emulator
