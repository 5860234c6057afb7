# One suite, two programs: conformance_emulator and conformance_gpu. Each runs every check (the .cpp
# files here) on every description (the rows in tables/) that it applies to.
set(HEDDLE_CONFORMANCE_TABLES
    host defaults words layouts mixtures simt wmma sm70 sm75 sm80 split sm90 sm90_defaults
    CACHE STRING "The conformance tables to build")
set(HEDDLE_CPU_ONLY_TABLES host CACHE STRING "A regular expression for those not to build for a GPU")

# Optimising host code would take longer than running it. nvcc optimises kernels regardless.
set(CMAKE_CXX_FLAGS_RELEASE "")
set(CMAKE_CUDA_FLAGS_RELEASE "")

# How many translation units share each table's rows: without the wide rows, and with them.
set(units_host 1 1)
set(units_defaults 1 8)
set(units_words 1 2)
set(units_layouts 0 5)
set(units_mixtures 0 6)
set(units_simt 1 4)
set(units_wmma 1 4)
set(units_sm70 1 3)
set(units_sm75 1 4)
set(units_sm80 2 6)
set(units_split 1 4)
set(units_sm90 1 10)
set(units_sm90_defaults 1 8)

# Adds a test that is reported as skipped, in place of one whose kernels are not compiled.
function(add_unbuilt_gpu_test name)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "It was not built for a GPU")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "not built" LABELS gpu)
endfunction()

# Adds the program conformance_<machine>, and a test for each of its tables.
function(add_conformance machine extension foreign_tables)
  set(program conformance_${machine})
  add_executable(${program})
  target_link_libraries(${program} PRIVATE ${ARGN} conformance_checks conformance_harness)
  set(wide 0)
  if(HEDDLE_WIDE_TESTS)
    set(wide 1)
  endif()
  foreach(table IN LISTS HEDDLE_CONFORMANCE_TABLES)
    list(GET units_${table} ${wide} shards)
    if(shards EQUAL 0)
      continue()
    elseif(table MATCHES "${foreign_tables}")
      if(NOT table STREQUAL "host")
        add_unbuilt_gpu_test(${program}.${table})
      endif()
      continue()
    endif()
    foreach(shard RANGE 1 ${shards})
      set(source ${CMAKE_CURRENT_BINARY_DIR}/${table}_${shard}.${extension})
      configure_file(shard.in ${source} @ONLY)
      target_sources(${program} PRIVATE ${source})
      if(machine STREQUAL emulator AND table MATCHES "^sm90")
        set_property(SOURCE ${source} PROPERTY COMPILE_DEFINITIONS HEDDLE_EMULATED_ARCHITECTURES=900)
      endif()
    endforeach()
    set(${program}_has_tables ON PARENT_SCOPE)
    add_test(NAME ${program}.${table} COMMAND ${program} --gtest_filter=${table}/*)
    set_tests_properties(${program}.${table} PROPERTIES
      SKIP_RETURN_CODE 77 LABELS ${machine} ENVIRONMENT HEDDLE_TEST_SECONDS=120)
  endforeach()
endfunction()

add_library(conformance_checks OBJECT
  shapes.cpp arguments.cpp scalars.cpp numerics.cpp accuracy.cpp slices.cpp refusals.cpp huge.cpp
  functors.cpp invariance.cpp long_sums.cpp range.cpp thin.cpp)
set_target_properties(conformance_checks PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

target_link_libraries(conformance_checks PRIVATE conformance_harness)

add_conformance(gpu cu "^(${HEDDLE_CPU_ONLY_TABLES})$" conformance_on_gpu)
target_link_libraries(conformance_gpu PRIVATE pytorch_macros)
target_sources(conformance_gpu PRIVATE streams.cpp)

# In a process of its own, each of these is its description's first call.
if(conformance_gpu_has_tables)
  add_test(NAME conformance_gpu.first_call COMMAND conformance_gpu --gtest_filter=*.GraphCapture)
  set_tests_properties(conformance_gpu.first_call PROPERTIES SKIP_RETURN_CODE 77 LABELS gpu)
else()
  add_unbuilt_gpu_test(conformance_gpu.first_call)
endif()

if(TARGET heddle_emulator)
  add_conformance(emulator cpp "^$" heddle_emulator conformance_on_emulator)
  target_sources(conformance_emulator PRIVATE devices.cpp harness.cpp)
  target_compile_options(conformance_emulator PRIVATE -Og)
endif()
