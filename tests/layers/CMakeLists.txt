# Whole layers in one description: several outputs, two products, reductions, groups, indexed rows
# and quantised factors. One suite, three programs: layers_host, layers_emulator and layers_gpu. Each
# runs every check on every row of the three files of tables that it applies to.
find_package(Threads REQUIRED)
set(HEDDLE_LAYER_TABLES older sm80 sm90 defaults groups_older groups_sm80 groups_sm90 groups_defaults
  scaled_older scaled_sm80 scaled_sm90 scaled_defaults
  CACHE STRING "The tables of layers with kernels to build")

# Optimising host code would take longer than running it. nvcc optimises kernels regardless.
set(CMAKE_CXX_FLAGS_RELEASE "")
set(CMAKE_CUDA_FLAGS_RELEASE "")

# How many translation units share each table's rows: without the wide rows, and with them.
set(units_host 1 2)
set(units_older 1 3)
set(units_sm80 2 10)
set(units_sm90 1 16)
set(units_defaults 1 13)
set(units_groups_host 1 2)
set(units_groups_older 1 2)
set(units_groups_sm80 1 7)
set(units_groups_sm90 1 16)
set(units_groups_defaults 1 16)
set(units_scaled_host 1 2)
set(units_scaled_older 1 4)
set(units_scaled_sm80 1 12)
set(units_scaled_sm90 1 16)
set(units_scaled_defaults 1 16)

add_library(layers_reference OBJECT estimate.cpp formula.cpp reference.cpp routes.cpp term.cpp trial.cpp)
target_compile_options(layers_reference PRIVATE -O2)
add_library(layers_checks OBJECT
  groups.cpp indices.cpp main.cpp quantised.cpp refusals.cpp shapes.cpp values.cpp)
foreach(library IN ITEMS layers_reference layers_checks)
  set_target_properties(${library} PROPERTIES UNITY_BUILD ON)
  target_link_libraries(${library} PUBLIC suite_runner Threads::Threads)
endforeach()

# Adds the program layers_<machine>, and a test for each of its TABLES.
function(add_layers machine extension)
  cmake_parse_arguments("" "" "" "TABLES;LIBRARIES" ${ARGN})
  set(program layers_${machine})
  add_executable(${program})
  target_link_libraries(${program} PRIVATE ${_LIBRARIES} layers_checks layers_reference)
  foreach(table IN LISTS _TABLES)
    set(wide 0)
    if(HEDDLE_WIDE_TESTS)
      set(wide 1)
    endif()
    set(header tables.hpp)
    if(table MATCHES "^groups")
      set(header group_tables.hpp)
    elseif(table MATCHES "^scaled")
      set(header scaled_tables.hpp)
    endif()
    list(GET units_${table} ${wide} shards)
    foreach(shard RANGE 1 ${shards})
      configure_file(shard.in ${table}_${shard}.${extension} @ONLY)
      target_sources(${program} PRIVATE ${table}_${shard}.${extension})
      if(machine STREQUAL emulator AND table MATCHES "sm90|defaults")
        set_property(SOURCE ${table}_${shard}.cpp PROPERTY COMPILE_DEFINITIONS HEDDLE_EMULATED_ARCHITECTURES=900)
      elseif(machine STREQUAL emulator AND table STREQUAL scaled_sm80)
        set_property(SOURCE ${table}_${shard}.cpp PROPERTY COMPILE_DEFINITIONS HEDDLE_EMULATED_ARCHITECTURES=800,890)
      endif()
    endforeach()
    add_test(NAME ${program}.${table} COMMAND ${program} --gtest_filter=${table}/*)
    set_tests_properties(${program}.${table} PROPERTIES
      SKIP_RETURN_CODE 77 LABELS ${machine} ENVIRONMENT HEDDLE_TEST_SECONDS=120)
  endforeach()
endfunction()

set(sanitizers -fsanitize=address,integer-divide-by-zero,signed-integer-overflow -fno-sanitize-recover=all)
add_layers(host cpp TABLES host groups_host scaled_host LIBRARIES suite_without_card)
target_compile_options(layers_host PRIVATE -Og ${sanitizers})
target_link_options(layers_host PRIVATE ${sanitizers})

set(kernel_tables ${HEDDLE_LAYER_TABLES})
if(TARGET heddle_emulator)
  add_layers(emulator cpp TABLES ${kernel_tables} LIBRARIES heddle_emulator conformance_on_emulator)
  target_compile_options(layers_emulator PRIVATE -Og)
endif()

# A frugal build compiles no table for a GPU. Its program then only keeps streams.cpp compiling.
if(heddle_frugal)
  add_unbuilt_gpu_test(layers_gpu)
  set(kernel_tables "")
endif()
add_layers(gpu cu TABLES ${kernel_tables} LIBRARIES conformance_on_gpu pytorch_macros)
target_sources(layers_gpu PRIVATE streams.cpp)
