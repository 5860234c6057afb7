add_library(heddle_cutlass_peers STATIC
  sm80_f16_rc.cu sm80_f16_rr.cu sm80_f16_cr.cu sm80_f16_cc.cu
  sm80_s8.cu sm80_tf32.cu sm80_f64.cu sm75_f16.cu wmma_f16.cu)
target_compile_options(heddle_cutlass_peers PRIVATE -std=c++17 --expt-relaxed-constexpr)
target_include_directories(heddle_cutlass_peers SYSTEM PRIVATE ${HEDDLE_CUTLASS_DIR}/include)
