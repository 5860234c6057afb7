/// @file
/// Clauses as a user writes them.
#pragma once

#include <heddle/benchmark/describe.hpp>

namespace heddle::detail::bench {

/// The clause that sets @p Key to @p V.
template <class Key, class V>
std::string text_of(Setting<Key, V> /*setting*/) {
  using Words = std::initializer_list<const char*>;
  const auto pick = [](auto position, Words words) {
    return words.begin()[static_cast<std::size_t>(position)];
  };
  if constexpr (std::is_same_v<Key, keys::Backend>) {
    using namespace backends;
    return pick(position_of<Types<Sm70, Sm75, Sm80, Sm90, Host>, V>,
                {"sm70", "sm75", "sm80", "sm90", "host"});
  } else if constexpr (std::is_same_v<Key, keys::Family>) {
    return pick(V::value, {"", "simt", "wmma", "mma", "wgmma"});
  } else if constexpr (std::is_same_v<Key, keys::Precision>) {
    return pick(V::value, {"", "tf32", "split_f16", "split_tf32"});
  } else if constexpr (std::is_same_v<Key, keys::Accumulate>) {
    return text({"accumulate<",
                 pick(position_of<Types<f16, std::int32_t, float, double, c32, c64>, V>,
                      {"hd::f16", "int32_t", "float", "double", "cuda::std::complex<float>",
                       "cuda::std::complex<double>"}),
                 ">"});
  } else if constexpr (std::is_same_v<Key, keys::Invariant>) {
    return "invariant";
  } else if constexpr (std::is_same_v<Key, keys::SplitK>) {
    return text({V::serial ? "split_k_serial<" : "split_k<", V::value, ">"});
  } else if constexpr (OneOf<Key, keys::Stages, keys::Raster, keys::Aligned>) {
    return text({pick(position_of<Types<keys::Stages, keys::Raster, keys::Aligned>, Key>,
                      {"stages<", "raster<", "aligned<"}),
                 V::value, ">"});
  } else {
    using Keys = Types<keys::Tile, keys::WmmaShape, keys::Warps, keys::Cluster>;
    const bool two = OneOf<Key, keys::Warps, keys::Cluster> && V::k == 1;
    return text({pick(position_of<Keys, Key>, {"tile<", "wmma_shape<", "warps<", "cluster<"}), V::m,
                 ", ", V::n, two ? "" : text({", ", V::k}), ">"});
  }
}

/// Legal clauses, as they are written after a description: `| hd::sm80 | hd::stages<3>`.
template <class... Settings>
std::string text_of(Clauses<Settings...> /*clauses*/) {
  std::string words;
  ((words += text({words.empty() ? "" : " ", "| hd::", bench::text_of(Settings{})})), ...);
  return words.empty() ? "(no more clauses)" : words;
}

}  // namespace heddle::detail::bench
