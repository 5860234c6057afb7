find_package(Python3 REQUIRED)

file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/backends/*/*.hpp)
add_custom_command(OUTPUT heddle/backends/multistage/main_loop.hpp DEPENDS mutate.py ${headers}
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/mutate.py .)

# What links this gets the mutated headers in place of the library's.
add_library(mutation_switches STATIC switches.cpp heddle/backends/multistage/main_loop.hpp)
target_include_directories(mutation_switches PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(mutation_switches PUBLIC -Og)
target_link_libraries(mutation_switches PUBLIC heddle_emulator suite_runner)

# Each suite has its own main(), so there is a program for each. Both hold the same switches.
add_executable(mutants subjects.cpp)
target_link_libraries(mutants PRIVATE
  mutation_switches conformance_on_emulator conformance_checks conformance_harness)

add_executable(layer_mutants layers.cpp)
target_link_libraries(layer_mutants PRIVATE
  mutation_switches conformance_on_emulator layers_checks layers_reference)

add_test(NAME mutation WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
         COMMAND Python3::Interpreter -B -m unittest test_mutants)
set_property(TEST mutation PROPERTY ENVIRONMENT
  MUTANTS=$<TARGET_FILE:mutants> LAYER_MUTANTS=$<TARGET_FILE:layer_mutants>)
