// Loads, stores, cp.async, ldmatrix and stmatrix.

#include "memory.hpp"

#include "block.hpp"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace heddle::emulator {
namespace {

/// The size, and so the alignment, of the accesses that move a value of @p bytes.
int access_width(int bytes) {
  const int width = std::min(bytes, 16);
  if (!std::has_single_bit(static_cast<unsigned>(width)) || bytes % width != 0) {
    fail("no instruction moves ", bytes, " bytes");
  }
  return width;
}

void check_global(const char* address, int bytes, int alignment) {
  check_may_use_global();
  if ((reinterpret_cast<std::uintptr_t>(address) & (alignment - 1)) != 0) {
    const void* printable = address;
    fail("misaligned: global address ", printable, " is no multiple of ", alignment);
  }
  check_allocated(address, bytes);
}

/// Checks one thread's access to shared memory, notes it as one of @p kind, and gives its offset.
int reach_shared(Block& block, Passes BankCounts::* kind, const char* address, int bytes) {
  const int width = access_width(bytes);
  const int offset = block.shared.locate(address, bytes, width);
  for (int at = offset; block.banks != nullptr && at < offset + bytes; at += width) {
    block.warp().accesses.add(block.banks->*kind, lane_index(), at, width);
  }
  return offset;
}

/// What a lane brings to ldmatrix or stmatrix.
struct MatrixRow {
  void* registers;
  int offset;
};

/// The four 8 x 8 matrices that those move.
struct Matrices {
  Matrices(const LaneOperands& lanes, bool transposed) : transpose(transposed) {
    for (int lane = 0; lane < 32; ++lane) {
      registers[lane] = static_cast<const MatrixRow*>(lanes[lane])->registers;
      offsets[lane] = static_cast<const MatrixRow*>(lanes[lane])->offset;
    }
  }

  /// Value @p i of @p lane. Each group of four lanes holds one row of each matrix, or one column.
  std::uint16_t& held_by(int lane, int i) {
    const int line = lane / 4;
    const int at = lane % 4 * 2 + i % 2;
    return transpose ? rows[i / 2 * 8 + at][line] : rows[i / 2 * 8 + line][at];
  }

  bool transpose;
  std::array<void*, 32> registers;
  std::array<int, 32> offsets;
  std::uint16_t rows[32][8];
};

}  // namespace

void check_may_use_global() {
  if (!Thread::running().may_use_global) {
    fail("global memory was touched before wait_for_earlier_kernels");
  }
}

void check_allocated(const char* address, int bytes) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the sanitizer only looks.
  if (__asan_region_is_poisoned(const_cast<char*>(address), bytes) != nullptr) {
    const void* printable = address;
    fail("out of bounds: ", bytes, " bytes of global memory at ", printable);
  }
}

char* shared_memory() { return SharedMemory::window(); }

std::uint32_t shared_address(const void* pointer) {
  const Block& block = Block::running();
  return block.address_of(block.shared.locate(static_cast<const char*>(pointer), 0, 1));
}

void load_shared(void* value, const char* from, int bytes) {
  Block& block = Block::running();
  const int offset = reach_shared(block, &BankCounts::loads, from, bytes);
  block.shared.read(block.thread().accessor(), offset, value, bytes);
}

void store_shared(char* to, const void* value, int bytes) {
  Block& block = Block::running();
  const int offset = reach_shared(block, &BankCounts::stores, to, bytes);
  block.shared.write(block.thread().accessor(), offset, value, bytes);
}

void load_global(void* value, const char* from, int bytes) {
  check_global(from, bytes, access_width(bytes));
  std::memcpy(value, from, bytes);
}

void store_global(char* to, const void* value, int bytes) {
  check_global(to, bytes, access_width(bytes));
  std::memcpy(to, value, bytes);
}

void prefetch_l2(const char* address) {
  Thread::running();
  check_allocated(address, 1);
}

void copy_async(char* to, const char* from, int bytes, int valid, bool wanted) {
  Block& block = Block::running();
  block.require(800, "cp.async");
  if (!wanted) {
    if (block.banks != nullptr) {
      block.warp().accesses.add(block.banks->stores, lane_index(), no_access, bytes);
    }
    return;
  }
  if (bytes < 4 || bytes > 16 || valid < 0 || valid > bytes) {
    fail("cp.async cannot copy ", valid, " of ", bytes, " bytes");
  }
  const int offset = reach_shared(block, &BankCounts::stores, to, bytes);
  Copy copy{block.thread().groups, offset, bytes, {}, {}};
  check_global(from, valid > 0 ? bytes : 0, bytes);  // As compute-sanitizer counts it.
  std::copy_n(from, valid, copy.data.begin());
  copy.write = block.shared.begin_write(block.thread().accessor(Means::cp_async), offset, bytes);
  block.thread().copies.push_back(copy);
}

void commit_copies() {
  Block& block = Block::running();
  block.require(800, "cp.async.commit_group");
  ++block.thread().groups;
}

void wait_for_copies(int pending) {
  Block& block = Block::running();
  block.require(800, "cp.async.wait_group");
  Thread& thread = block.thread();
  std::erase_if(thread.copies, [&](const Copy& copy) {
    if (copy.group >= thread.groups - pending) return false;
    std::memcpy(block.shared.data(copy.offset), copy.data.data(), copy.bytes);
    block.shared.end(copy.write, thread.now());
    return true;
  });
}

void ldmatrix(void* registers, const char* row, bool transpose) {
  Block& block = Block::running();
  const char* name = transpose ? "ldmatrix.trans" : "ldmatrix";
  block.require(750, name);
  const MatrixRow mine{registers, block.shared.locate(row, 16, 16)};
  const LaneOperands* lanes = block.meet_warp(name, &mine);
  if (lanes == nullptr) return;

  Matrices matrices(*lanes, transpose);
  const Accessor accessor = block.warp_accessor();
  for (int lane = 0; lane < 32; ++lane) {
    block.shared.read(accessor, matrices.offsets[lane], matrices.rows[lane], 16);
  }
  if (block.banks != nullptr) count_passes(block.banks->loads, matrices.offsets, 16);
  for (int lane = 0; lane < 32; ++lane) {
    std::uint16_t values[8];
    for (int i = 0; i < 8; ++i) values[i] = matrices.held_by(lane, i);
    std::memcpy(matrices.registers[lane], values, sizeof(values));
  }
}

void stmatrix(std::uint32_t row, void* registers, bool transpose) {
  Block& block = Block::running();
  const char* name = transpose ? "stmatrix.trans" : "stmatrix";
  block.require(900, name);
  const MatrixRow mine{registers, block.locate(row, 16, 16)};
  const LaneOperands* lanes = block.meet_warp(name, &mine);
  if (lanes == nullptr) return;

  Matrices matrices(*lanes, transpose);
  for (int lane = 0; lane < 32; ++lane) {
    std::uint16_t values[8];
    std::memcpy(values, matrices.registers[lane], sizeof(values));
    for (int i = 0; i < 8; ++i) matrices.held_by(lane, i) = values[i];
  }
  const Accessor accessor = block.warp_accessor();
  for (int lane = 0; lane < 32; ++lane) {
    block.shared.write(accessor, matrices.offsets[lane], matrices.rows[lane], 16);
  }
  if (block.banks != nullptr) count_passes(block.banks->stores, matrices.offsets, 16);
}

}  // namespace heddle::emulator
