// TMA's tiled mode, after the sections "Tensors" and "cp.async.bulk.tensor" of the PTX manual.

#include "cluster.hpp"
#include "memory.hpp"
#include "numbers.hpp"
#include "tensor_map.hpp"

#include <emulator/hopper.hpp>

#include <cstring>

namespace heddle::emulator {
namespace {

/// One box of a tensor, and its place in shared memory, where its lines follow each other.
class Box {
 public:
  Box(const CUtensorMap& map, Coordinates corner) : tensor_(Tensor::of(map)) {
    if (std::ssize(corner) != tensor_.rank) {
      fail("TMA is given ", corner.size(), " coordinates for a map of rank ", tensor_.rank);
    }
    std::ranges::copy(corner, corner_.begin());
    if (corner_[0] * tensor_.strides[0] % 16 != 0) {
      fail("misaligned: a box starts at element ", corner_[0], " of a line, not on 16 bytes");
    }
  }

  [[nodiscard]] int bytes() const {
    int product = line_bytes();
    for (int i = 1; i < most_dimensions; ++i) product *= tensor_.box[i];
    return product;
  }

  [[nodiscard]] bool starts_before(int i) const { return corner_[i] < 0; }
  [[nodiscard]] bool hangs_over(int i) const {
    return starts_before(i) || corner_[i] + tensor_.box[i] > tensor_.sizes[i];
  }

  /// Puts it at the shared @p address of @p block.
  /// @returns the offsets of its chunks, which last until the next call
  std::span<const int> place(const Block& block, std::uint32_t address) {
    thread_local std::vector<int> offsets;
    offset_ = block.locate(address, bytes(), 128);
    offsets.resize(bytes() / 16);
    for (int at = offset_; int& offset : offsets) {
      offset = swizzled(std::exchange(at, at + 16), tensor_.swizzle);
    }
    return offsets;
  }

  void load(SharedMemory& shared) const {
    for_each_chunk(1, [&](int offset, const char* global, int inside) {
      std::uint32_t words[4] = {};
      if (inside == 16) {
        std::memcpy(words, global, 16);
      } else if (inside > 0) {
        std::memcpy(words, global, inside);
      }
      if (tensor_.rounds_to_tf32) {
        for (std::uint32_t& word : words) word = nearest_even_tf32(word);
      }
      std::memcpy(shared.data(offset), words, 16);
    });
  }

  // An H100 clips a store's lines only at multiples of 16 bytes, and overwrites what lies between.
  void store(SharedMemory& shared) const {
    for_each_chunk(16, [&](int offset, char* global, int inside) {
      if (inside > 0) std::memcpy(global, shared.data(offset), 16);
    });
  }

 private:
  [[nodiscard]] int line_bytes() const {
    return tensor_.box[0] * static_cast<int>(tensor_.strides[0]);
  }

  // Calls `visit(offset, global, inside)` for each chunk, of whose bytes the first `inside` are in
  // the tensor. Lines end on a multiple of `step` bytes.
  template <class Visit>
  void for_each_chunk(int step, Visit visit) const {
    const std::int64_t start = corner_[0] * tensor_.strides[0];
    const std::int64_t length = (tensor_.sizes[0] * tensor_.strides[0] + step - 1) / step * step;
    const auto first = static_cast<int>(std::clamp<std::int64_t>(-start, 0, line_bytes()));
    const auto last = static_cast<int>(std::clamp<std::int64_t>(length - start, 0, line_bytes()));
    std::array<int, most_dimensions> within{};
    for (int line = offset_, end = offset_ + bytes(); line < end; line += line_bytes()) {
      auto address = reinterpret_cast<std::uintptr_t>(tensor_.data) + start;  // It may wrap round.
      bool exists = first < last;
      for (int i = 1; i < tensor_.rank && exists; ++i) {
        const std::int64_t at = corner_[i] + within[i];
        exists = at >= 0 && at < tensor_.sizes[i];
        address += exists ? static_cast<std::uintptr_t>(at) * tensor_.strides[i] : 0;
      }
      char* global = reinterpret_cast<char*>(address);  // NOLINT(performance-no-int-to-ptr)
      if (exists) check_allocated(global + first, last - first);
      // An H100 faults on a line outside the tensor if the tensor's start is on no page.
      if (!exists && reinterpret_cast<std::uintptr_t>(tensor_.data) < 4096)
        fail("TMA touches the start of a tensor that has no memory there");
      for (int at = 0; at < line_bytes(); at += 16) {
        const int inside = exists && at >= first ? std::min(last - at, 16) : 0;
        visit(swizzled(line + at, tensor_.swizzle), inside > 0 ? global + at : nullptr, inside);
      }
      for (int i = 1; i < tensor_.rank && ++within[i] == tensor_.box[i]; ++i) within[i] = 0;
    }
  }

  Tensor tensor_;
  std::array<std::int64_t, most_dimensions> corner_{};
  int offset_ = 0;
};

}  // namespace

void prefetch_tensor_map(const CUtensorMap& map) {
  Block::running_on_hopper("prefetch.tensormap");
  Tensor::of(map);
}

void tma_prefetch(const CUtensorMap& map, Coordinates corner) {
  Block::running_on_hopper("cp.async.bulk.prefetch.tensor");
  [[maybe_unused]] const Box checked(map, corner);
}

void tma_load(std::uint32_t to, const CUtensorMap& map, Coordinates corner, std::uint32_t barrier,
              std::uint32_t blocks) {
  Block& block = Block::running_on_hopper("cp.async.bulk.tensor");
  check_may_use_global();
  if (blocks == 0) fail("a multicast goes to no block");
  Box box(map, corner);
  const std::span<const int> chunks = box.place(block, to);
  if (BoxCounts* counts = settings().boxes; counts != nullptr) {
    ++counts->loaded;
    for (int i = 0; i < most_dimensions; ++i) counts->overhanging[i] += box.hangs_over(i) ? 1 : 0;
  }
  for (int rank = 0; rank < 32; ++rank) {
    if ((blocks >> rank & 1) == 0) continue;
    Block& target = block.cluster.reach(rank, "a TMA load");
    Mbarrier& counter = Mbarrier::find(target, block.locate(barrier, 8, 8));
    const Underway write = target.shared.begin_write(block.thread().accessor(Means::tma_load),
                                                     chunks, counter.agent());
    counter.send(box.bytes(), write, [box, &target] { box.load(target.shared); });
  }
}

void tma_store(const CUtensorMap& map, Coordinates corner, std::uint32_t from) {
  Block& block = Block::running_on_hopper("cp.async.bulk.tensor");
  check_may_use_global();
  Box box(map, corner);
  for (int i = 0; i < most_dimensions; ++i) {
    if (box.starts_before(i)) fail("a TMA store has a negative coordinate in dimension ", i);
  }
  Thread& thread = block.thread();
  const Underway read =
      block.shared.begin_read(thread.accessor(Means::tma_store), box.place(block, from));
  if (BoxCounts* counts = settings().boxes; counts != nullptr) ++counts->stored;
  thread.stores.push_back({thread.store_groups, read, [box, &block] { box.store(block.shared); }});
}

void tma_store_commit() {
  ++Block::running_on_hopper("cp.async.bulk.commit_group").thread().store_groups;
}

void tma_store_wait_read(int pending) {
  Block& block = Block::running_on_hopper("cp.async.bulk.wait_group");
  Thread& thread = block.thread();
  std::erase_if(thread.stores, [&](const BulkStore& store) {
    if (store.group >= thread.store_groups - pending) return false;
    store.leave();
    block.shared.end(store.read, thread.now());
    return true;
  });
}

}  // namespace heddle::emulator
