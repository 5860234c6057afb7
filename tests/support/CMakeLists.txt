# What runs a suite of checks and descriptions: the conformance suite, or that of layers.
add_library(suite_runner STATIC progress.cpp spec.cpp suite.cpp)
target_include_directories(suite_runner PUBLIC ..)
set_target_properties(suite_runner PROPERTIES UNITY_BUILD ON)
target_compile_options(suite_runner PRIVATE -O0)
target_link_libraries(suite_runner PUBLIC heddle::heddle heddle_warnings GTest::gtest)

# The conformance suite's harness. It knows descriptions only as data and function pointers, so it
# is compiled once, without the library and without sanitizers, for both machines.
add_library(conformance_harness OBJECT main.cpp trial.cpp)
set_target_properties(conformance_harness PROPERTIES UNITY_BUILD ON)
target_compile_options(conformance_harness PRIVATE -O1)
target_link_libraries(conformance_harness PUBLIC suite_runner)

file(CONFIGURE OUTPUT oracle.cu CONTENT "#include <support/oracle.cpp>\n")
add_library(conformance_on_gpu OBJECT gpu.cpp ${CMAKE_CURRENT_BINARY_DIR}/oracle.cu)
target_link_libraries(conformance_on_gpu PUBLIC conformance_harness CUDA::cudart_static)

add_library(suite_without_card OBJECT cpu.cpp no_card.cpp)
target_link_libraries(suite_without_card PUBLIC suite_runner)

# PyTorch's builds turn off the operators and conversions of f16 and bf16. No kernel may need them.
add_library(pytorch_macros INTERFACE)
target_compile_definitions(pytorch_macros INTERFACE __CUDA_NO_HALF_OPERATORS__
  __CUDA_NO_HALF_CONVERSIONS__ __CUDA_NO_HALF2_OPERATORS__ __CUDA_NO_BFLOAT16_CONVERSIONS__)

if(TARGET heddle_emulator)
  add_library(conformance_on_emulator OBJECT cpu.cpp emulated.cpp oracle.cpp)
  target_include_directories(conformance_on_emulator PRIVATE ../emulator/include)
  target_compile_options(conformance_on_emulator PRIVATE -O3 -fno-math-errno)
  target_link_libraries(conformance_on_emulator PUBLIC conformance_harness)
endif()
