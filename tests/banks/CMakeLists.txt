add_executable(bank_tests stage_layouts.cpp)
target_compile_options(bank_tests PRIVATE -O0)
target_link_libraries(bank_tests PRIVATE
  heddle_emulator heddle::heddle heddle_warnings GTest::gtest_main)
add_test(NAME banks COMMAND bank_tests)
