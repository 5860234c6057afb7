// After the sections "wgmma.mma_async" and "Shared Memory Matrix Layout" of the PTX manual. Nothing
// here comes from the library.

#include "wgmma_forms.hpp"

#include "fault.hpp"
#include "product.hpp"
#include "tensor_map.hpp"

#include <emulator/hopper.hpp>

#include <algorithm>
#include <map>
#include <mutex>

namespace heddle::emulator {
namespace {

// Each is followed by its options: the factors' signs, and whether they are transposed. A left
// factor in registers cannot be, so that form has one option fewer.
constexpr Form wgmma_forms[] = {
    {"[0-9]+k16.((f16|f32).f16.f16|f32.bf16.bf16)(, -?1){2}(, [01]){1,2}", 900},
    {"[0-9]+k8.f32.tf32.tf32(, -?1){2}", 900},
    {"[0-9]+k32.(f16|f32).(e4m3|e5m2).(e4m3|e5m2)(, -?1){2}", 900},
    {"[0-9]+k32.s32.[su]8.[su]8", 900},
};

/// A table of all values of @p format, if it has few enough. The caller holds a lock.
const float* values_of(const Format& format) {
  static std::map<const Format*, std::vector<float>> tables;
  if (format.bits > 16) return nullptr;
  std::vector<float>& table = tables[&format];
  for (auto bits = static_cast<int>(table.size()); bits < 1 << format.bits; ++bits) {
    double value = 0;
    format.unpack(&bits, std::array{0}, &value);
    table.push_back(static_cast<float>(value));
  }
  return table.data();
}

GroupProduct parse_wgmma(const std::string& name) {
  std::string spaced = name;
  std::ranges::replace_if(spaced, [](char letter) { return letter == '.' || letter == ','; }, ' ');
  std::istringstream text(spaced.substr(spaced.find("m64n") + 4));
  GroupProduct product{name, 0, 0, {}, {}, nullptr, false, std::ranges::count(name, ',') == 3};
  char letter = 0;
  std::string sum, a, b;
  int a_sign = 1, b_sign = 1;
  text >> product.n >> letter >> product.k >> sum >> a >> b >> a_sign >> b_sign;
  if (!product.from_registers) text >> product.a.transposed;
  text >> product.b.transposed;
  product.sum = &format_named(sum);
  product.a.format = &format_named(a);
  product.b.format = &format_named(b);
  product.a.values = values_of(*product.a.format);
  product.b.values = values_of(*product.b.format);
  product.negates = a_sign != b_sign;
  return product;
}

}  // namespace

const GroupProduct& decode_wgmma(const char* opcode, const char* options, int words) {
  static std::mutex mutex;
  static std::map<std::string, GroupProduct> products;
  first_architecture(join(opcode, options), "wgmma.mma_async.sync.aligned.m64n", wgmma_forms);
  std::unique_lock lock(mutex);
  const GroupProduct& product =
      products.try_emplace(join(opcode, options), parse_wgmma(join(opcode, options))).first->second;
  lock.unlock();  // A fault does not unwind the stack.
  const int step = product.sum->name == "s32" && product.n > 32 ? 16 : 8;
  if (product.n < 8 || product.n > 256 || product.n % step != 0) {
    fail("there is no instruction ", product.name);
  }
  if (const int needed = product.n * product.sum->bits / 64; words != needed) {
    fail(product.name, " takes ", needed, " registers where ", words, " were given");
  }
  return product;
}

Descriptor::Descriptor(std::uint64_t bits) {
  constexpr std::uint64_t field = 0x3FFF;  // Of 14 bits, in units of 16 bytes.
  constexpr std::uint64_t base_offset = 7ULL << 49;
  if ((bits & ~(field | field << 16 | field << 32 | base_offset | 3ULL << 62)) != 0) {
    fail("a matrix descriptor has bits outside its fields: 0x", std::hex, bits);
  }
  if ((bits & base_offset) != 0) fail("the emulator's matrix descriptors have no base offset");
  constexpr int swizzles[] = {16, 128, 64, 32};
  start_ = static_cast<int>(bits & field) * 16;
  leading_ = static_cast<int>(bits >> 16 & field) * 16;
  stride_ = static_cast<int>(bits >> 32 & field) * 16;
  swizzle_ = swizzles[bits >> 62];
  // Without a base offset, the matrix must start in the first 128 bytes of the swizzle's pattern.
  if (swizzle_ > 16 && start_ % (8 * swizzle_) >= 128) {
    fail("misaligned: a matrix with a swizzle of ", swizzle_, " bytes starts at ", start_);
  }
}

// The manual's canonical layouts are made of atoms: 8 lines, each as long as the swizzle.
void Descriptor::find_chunks(bool transposed, int first, std::span<int> addresses) const {
  const bool plain = swizzle_ == 16;
  const auto count = static_cast<int>(addresses.size());
  if (!transposed) {
    const int along_k = plain ? leading_ : 16;
    for (int i = 0; i < count; ++i) {
      const int row = first + (i >> 1);
      addresses[i] = swizzled(
          start_ + (row >> 3) * stride_ + (row & 7) * swizzle_ + (i & 1) * along_k, swizzle_);
    }
    return;
  }
  const int along_mn = plain ? stride_ : leading_;
  const int along_k = plain ? leading_ : stride_;
  for (int group = 0; group < count / 16; ++group) {
    const int byte = 2 * first + 16 * group;
    const int top = start_ + byte / swizzle_ * along_mn + byte % swizzle_;
    for (int k = 0; k < 16; ++k) {
      addresses[16 * group + k] = swizzled(top + k / 8 * along_k + k % 8 * swizzle_, swizzle_);
    }
  }
}

}  // namespace heddle::emulator
