cmake_minimum_required(VERSION 3.22)
project(heddle VERSION 0.1.0 DESCRIPTION "GEMMs written as expressions, for CUDA" LANGUAGES CXX)

include(CMakeDependentOption)
option(HEDDLE_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(HEDDLE_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "CMake's usual switch: OFF leaves the tests out" ON)
endif()
cmake_dependent_option(HEDDLE_BUILD_TESTS
  "Build the tests" ${PROJECT_IS_TOP_LEVEL} "BUILD_TESTING OR NOT PROJECT_IS_TOP_LEVEL" OFF)
cmake_dependent_option(HEDDLE_BUILD_EMULATOR_TESTS
  "Also run the kernels on the CPU emulator (needs Boost.Context)" ON HEDDLE_BUILD_TESTS OFF)
option(HEDDLE_WIDE_TESTS "Also build the GPU tests that CI has no time to compile" OFF)
set(HEDDLE_CUTLASS_DIR "" CACHE PATH "Prefix of CUTLASS's headers, an optional benchmark peer")
set(HEDDLE_CUDA12_DIR "" CACHE PATH "Prefix of a CUDA 12 toolkit, for the machine-code checks")

find_package(Boost 1.74 REQUIRED)

add_library(heddle INTERFACE)
add_library(heddle::heddle ALIAS heddle)
target_include_directories(heddle INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(heddle INTERFACE Boost::headers)
# A flag, because CMake knows the feature cuda_std_20 only from 3.25.2 on.
target_compile_options(heddle INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)

# A checkout that is only installed or packed needs no CUDA.
if(NOT PROJECT_IS_TOP_LEVEL)
  find_package(CUDAToolkit 12.5 REQUIRED)
  include(cmake/heddleCuda.cmake)
  heddle_use_cuda_toolkit(heddle)
endif()

include(cmake/Install.cmake)

if(HEDDLE_BUILD_EXAMPLES OR HEDDLE_BUILD_BENCHMARKS OR HEDDLE_BUILD_TESTS)
  include(cmake/Development.cmake)
endif()
if(HEDDLE_BUILD_TESTS)
  enable_testing()
endif()
if(HEDDLE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(HEDDLE_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(HEDDLE_BUILD_TESTS)
  add_subdirectory(tests)
  add_subdirectory(docs)
endif()
