// Loads, stores, cp.async and ldmatrix.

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
  const void* printable = address;
  if (!Block::running().thread().may_use_global) {
    fail("global memory was touched before wait_for_earlier_kernels");
  }
  if ((reinterpret_cast<std::uintptr_t>(address) & (alignment - 1)) != 0) {
    fail("misaligned: global address ", printable, " is no multiple of ", alignment);
  }
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the sanitizer only looks.
  if (__asan_region_is_poisoned(const_cast<char*>(address), bytes) != nullptr) {
    fail("out of bounds: ", bytes, " bytes of global memory at ", printable);
  }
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

}  // namespace

char* shared_memory() { return SharedMemory::window(); }

std::uint32_t shared_address(const void* pointer) {
  return Block::running().shared.locate(static_cast<const char*>(pointer), 0, 1);
}

void load_shared(void* value, const char* from, int bytes) {
  Block& block = Block::running();
  const int offset = reach_shared(block, &BankCounts::loads, from, bytes);
  block.shared.read(block.thread_index(), offset, value, bytes);
}

void store_shared(char* to, const void* value, int bytes) {
  Block& block = Block::running();
  const int offset = reach_shared(block, &BankCounts::stores, to, bytes);
  block.shared.write(block.thread_index(), offset, value, bytes);
}

void load_global(void* value, const char* from, int bytes) {
  check_global(from, bytes, access_width(bytes));
  std::memcpy(value, from, bytes);
}

void store_global(char* to, const void* value, int bytes) {
  check_global(to, bytes, access_width(bytes));
  std::memcpy(to, value, bytes);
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
  Copy copy{block.thread().groups, reach_shared(block, &BankCounts::stores, to, bytes), bytes, {}};
  check_global(from, valid > 0 ? bytes : 0, bytes);  // As compute-sanitizer counts it.
  std::copy_n(from, valid, copy.data.begin());
  block.shared.reserve(block.thread_index(), copy.offset, bytes);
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
    block.shared.land(block.thread_index(), copy.offset, copy.data.data(), copy.bytes);
    return true;
  });
}

void ldmatrix(void* registers, const char* row, bool transpose) {
  struct Operands {
    void* registers;
    int offset;
  };
  Block& block = Block::running();
  const char* name = transpose ? "ldmatrix.trans" : "ldmatrix";
  block.require(750, name);
  const Operands mine{registers, block.shared.locate(row, 16, 16)};
  const LaneOperands* lanes = block.meet_warp(name, &mine);
  if (lanes == nullptr) return;
  const auto of = [lanes](int lane) { return *static_cast<const Operands*>((*lanes)[lane]); };

  std::uint16_t matrices[4][8][8];
  std::array<int, 32> offsets;
  for (int lane = 0; lane < 32; ++lane) {
    offsets[lane] = of(lane).offset;
    block.shared.read(whole_warp(block.warp_index()), offsets[lane], matrices[lane / 8][lane % 8],
                      16);
  }
  if (block.banks != nullptr) count_passes(block.banks->loads, offsets, 16);

  // Each group of four lanes receives one row of each matrix, or one column.
  for (int lane = 0; lane < 32; ++lane) {
    std::uint16_t values[8];
    for (int i = 0; i < 8; ++i) {
      const int line = lane / 4;
      const int at = lane % 4 * 2 + i % 2;
      values[i] = transpose ? matrices[i / 2][at][line] : matrices[i / 2][line][at];
    }
    std::memcpy(of(lane).registers, values, sizeof(values));
  }
}

}  // namespace heddle::emulator
