set(HEDDLE_BENCH_GROUPS "." CACHE STRING
  "A regular expression for the groups of bench/kernels.hpp and bench/layers.hpp that heddle_bench holds")
set(HEDDLE_BENCH_EXTRA_SOURCES "" CACHE STRING "More files of kernels to link into heddle_bench")
set(HEDDLE_CUTLASS_PEERS "" CACHE FILEPATH "libheddle_cutlass_peers.a from an earlier build")

find_package(benchmark REQUIRED)

# All that needs no GPU. None of it is timed.
add_library(heddle_bench_frame STATIC
  arguments.cpp cases.cpp drawn.cpp main.cpp printer.cpp session.cpp shapes.cpp worker.cpp)
target_include_directories(heddle_bench_frame PUBLIC .)
target_link_libraries(heddle_bench_frame PUBLIC heddle::heddle benchmark::benchmark heddle_warnings)
target_compile_options(heddle_bench_frame PRIVATE -O0)

# The rest of the program, but for Heddle's kernels.
add_library(heddle_bench_gpu OBJECT
  measure_case.cu peers/cublas.cpp peers/cublaslt.cpp peers/layers.cu peers/unfused.cu)
target_link_libraries(heddle_bench_gpu PUBLIC heddle_bench_frame CUDA::cublas CUDA::cublasLt)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels.hpp layers.hpp)
file(READ kernels.hpp products)
file(READ layers.hpp layers)
string(REGEX MATCHALL "[a-z0-9_]+\\(auto add\\)" all_groups "${products}${layers}")
list(TRANSFORM all_groups REPLACE "\\(.*" "")
set_property(TARGET heddle_bench_frame PROPERTY GROUPS ${all_groups})

# heddle_add_bench(NAME GROUPS SOURCE...): a benchmark of the groups that match, and of the sources.
function(heddle_add_bench name pattern)
  get_target_property(all_groups heddle_bench_frame GROUPS)
  set(sources ${ARGN})
  foreach(group IN LISTS all_groups)
    if(group MATCHES "${pattern}")
      configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/group.cu.in groups/${group}.cu @ONLY)
      list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/groups/${group}.cu)
    endif()
  endforeach()
  if(NOT sources)
    message(FATAL_ERROR "HEDDLE_BENCH_GROUPS: '${pattern}' matches none of ${all_groups}")
  endif()
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE heddle_bench_gpu)
endfunction()

# Its kernels take minutes to compile, so it is built only by name.
heddle_add_bench(heddle_bench "${HEDDLE_BENCH_GROUPS}" ${HEDDLE_BENCH_EXTRA_SOURCES})
set_property(TARGET heddle_bench PROPERTY EXCLUDE_FROM_ALL ON)

set(cutlass_peers ${HEDDLE_CUTLASS_PEERS})
if(HEDDLE_CUTLASS_DIR AND NOT cutlass_peers)
  add_subdirectory(cutlass EXCLUDE_FROM_ALL)
  set(cutlass_peers heddle_cutlass_peers)
endif()
if(cutlass_peers)
  target_link_libraries(heddle_bench PRIVATE ${cutlass_peers})
  target_sources(heddle_bench PRIVATE peers/cutlass.cpp)
else()
  message(STATUS "heddle_bench will not compare with CUTLASS: HEDDLE_CUTLASS_DIR is not set")
endif()

add_subdirectory(fit)

add_executable(benchmark_linear examples/benchmark_linear.cu)
target_link_libraries(benchmark_linear PRIVATE heddle::heddle benchmark::benchmark heddle_warnings)
add_executable(tune_linear examples/tune_linear.cu)
target_link_libraries(tune_linear PRIVATE heddle::heddle heddle_warnings)
