#include <support/spec.hpp>

namespace conformance {
namespace {

template <class Enum, std::size_t Count>
std::string word(Enum value, const char* const (&words)[Count]) {
  const std::string found = words[static_cast<std::size_t>(value)];
  return found.empty() ? "" : "_" + found;
}

std::string word(const char* prefix, Type type) {
  if (type == Type::none) return "";
  return prefix + word(type, {"", "f16", "bf16", "e4m3", "e5m2", "e2m1", "e8m0", "f32", "f64",
                              "c32", "c64", "s8", "u8", "s32", "s4", "u4", "b1"});
}

std::string word(const char* prefix, Extents extents) {
  if (extents.m <= 0) return "";
  std::string text = prefix + std::to_string(extents.m);
  for (const int next : {extents.n, extents.k}) {
    if (next > 0) text += "x" + std::to_string(next);
  }
  return text;
}

std::string word(const char* prefix, const Scaling& scaling) {
  if (!scaling) return "";
  return word(prefix, scaling.type) + word("_", Extents{scaling.rows, scaling.columns}) +
         scaling.layouts + word("_less", scaling.zeros) + (scaling.literal ? "_less_literal" : "");
}

}  // namespace

std::string name_of(const Spec& spec) {
  std::string name = word("", spec.types.a) + word("", spec.types.b) + word("", spec.types.d);
  name += std::string("_") + spec.layouts + word("_left", spec.left) + word("_right", spec.right);
  name += word(spec.formula, {"", "product", "bias_relu", "gated", "curves", "arithmetic",
                              "clamped", "indexed", "banded", "chains", "tenth", "banded_twice"});
  name += word(spec.product, {"", "conj_a", "conj_b", "conj_both", "xor"});
  name += word("_c", spec.addend) + word("_side", spec.side) + word("_sum", spec.sum);
  name += word(spec.precision, {"", "tf32", "split_f16", "split_tf32"});
  name += word(spec.backend, {"", "host", "sm70", "sm75", "sm80", "sm90"});
  name += word(spec.family, {"", "simt", "wmma", "mma", "wgmma"}) + word("", spec.wmma_shape);
  name += word("_t", spec.pins_tile() ? spec.block() : Extents{}) + word("_w", spec.warps);
  name += word("_s", {spec.stages}) + word(spec.serial ? "_serial" : "_split", {spec.split_k});
  name += word("_raster", {spec.raster}) + word("_cluster", spec.cluster);
  if (spec.invariant) name += "_invariant";
  return name.substr(1) + (spec.unaligned ? "" : "_aligned");
}

const char* name_of(Role role) {
  static constexpr PerRole<const char*> names{
      {"a", "b", "c", "gate", "d", "scale", "bias", "alpha", "beta"}};
  return names[role];
}

}  // namespace conformance
