find_package(Python3 REQUIRED)

file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/backends/*/*.hpp)
add_custom_command(OUTPUT heddle/backends/multistage/main_loop.hpp DEPENDS mutate.py ${headers}
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/mutate.py .)

add_executable(mutants subjects.cpp heddle/backends/multistage/main_loop.hpp)
target_include_directories(mutants PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(mutants PRIVATE -Og)
target_link_libraries(mutants PRIVATE
  heddle_emulator conformance_on_emulator conformance_checks conformance_harness)

add_test(NAME mutation WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
         COMMAND Python3::Interpreter -B -m unittest test_mutants)
set_property(TEST mutation PROPERTY ENVIRONMENT MUTANTS=$<TARGET_FILE:mutants>)
