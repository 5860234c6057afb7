// One description for each kind of kernel. Only the compilers' front ends see this file.
#include <cuda/std/complex>
#include <cuda/std/mdspan>

#include "rivals.hpp"
#include "system_headers.hpp"

#include <heddle/shgemm.hpp>

namespace hd = heddle;

template <class T, class Out = T, class Layout = hd::col_major>
bool use(auto clauses) {
  constexpr auto a = hd::matrix<"a", T, hd::row_major>;
  constexpr auto b = hd::matrix<"b", T, Layout>;
  constexpr auto d = hd::matrix<"d", Out, hd::row_major>;
  constexpr auto bias = hd::per_row<"bias", Out>;
  const cuda::std::mdspan<Out, cuda::std::dextents<int, 2>> span;
  const auto g = hd::gemm(d += hd::matmul(a, b) + bias) | clauses;
  return hd::run(g, {}, a(nullptr), b(nullptr), bias(nullptr), d(span)).ok();
}

template <class A, class B>
bool use_scales(auto clauses) {
  constexpr auto a = hd::matrix<"a", A, hd::row_major>;
  constexpr auto b = hd::matrix<"b", B, hd::col_major>;
  constexpr auto s = hd::per_block<"s", hd::f16, 1, 128, hd::row_major>;
  constexpr auto d = hd::matrix<"d", float, hd::row_major>;
  const auto g = hd::gemm(d = hd::matmul(a * s, b)) | clauses;
  return hd::run(g, {}, a(nullptr), b(nullptr), s(nullptr), d(nullptr)).ok();
}

bool use_front_doors(auto clauses, const float* x, const hd::f16* h, float* y) {
  constexpr auto op_n = hd::blas::fixed<hd::shgemm::op_n>;
  constexpr auto op_t = hd::blas::fixed<hd::blas::Op::t>;
  const auto handle = hd::blas::Handle{} | clauses;
  return hd::blas::gemm(handle, op_t, op_t, 8, 8, 8, x, h, 8, h, 8, x, y, 8).ok() &&
         hd::shgemm::shgemm(handle, op_n, op_n, 8, 8, 8, x, x, 8, h, 8, x, y, 8,
                            hd::blas::fixed<hd::shgemm::fp16>)
             .ok();
}

bool use_all() {
  constexpr auto one = hd::tile<64, 64, 64> | hd::aligned<16>;
  constexpr auto general = hd::tile<64, 64, 64>;
  return use<hd::f16>(hd::sm90 | general) &&
         use<std::int8_t, std::int32_t, hd::row_major>(hd::sm80 | general) &&
         use<float>(hd::sm80 | hd::split_f16 | one) && use<hd::f16>(hd::sm70 | one) &&
         use<hd::f16>(hd::sm75 | hd::wmma | general) &&
         use<cuda::std::complex<float>>(hd::sm80 | hd::tile<64, 64, 8> | hd::aligned<16>) &&
         use<hd::s4, std::int32_t>(hd::host) && use_scales<hd::u4, hd::f16>(hd::sm90 | one) &&
         use_scales<hd::e4m3, hd::e4m3>(hd::sm90 | hd::tile<64, 64, 128> | hd::aligned<16>) &&
         use_front_doors(hd::sm80 | one, nullptr, nullptr, nullptr);
}
