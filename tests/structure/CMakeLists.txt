find_package(Python3 REQUIRED)

add_test(NAME structure.includes WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
         COMMAND Python3::Interpreter -B -m unittest test_includes)

# Its checks are static_asserts, so it passes by compiling.
add_library(structure_concepts OBJECT concepts.cpp)
target_link_libraries(structure_concepts PRIVATE heddle_emulator heddle::heddle heddle_warnings)
