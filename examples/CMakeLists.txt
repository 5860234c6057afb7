foreach(name IN ITEMS linear bf16_gemm randomised_svd)
  add_executable(example_${name} ${name}.cu)
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(example_${name} PRIVATE heddle::heddle heddle_warnings)
  add_test(NAME example.${name} COMMAND example_${name})
  set_tests_properties(example.${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS gpu)
endforeach()
target_link_libraries(example_randomised_svd PRIVATE CUDA::cublas CUDA::cusolver)

# PyTorch builds its extension itself (pytorch/check.py). This is the half that does not need it,
# under the macros that PyTorch defines.
add_library(example_fused_linear OBJECT pytorch/fused_linear.cu)
target_link_libraries(example_fused_linear PRIVATE heddle::heddle heddle_warnings)
target_compile_definitions(example_fused_linear PRIVATE
  __CUDA_NO_HALF_OPERATORS__ __CUDA_NO_HALF_CONVERSIONS__ __CUDA_NO_HALF2_OPERATORS__
  __CUDA_NO_BFLOAT16_CONVERSIONS__)
