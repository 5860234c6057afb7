set(CMAKE_CXX_FLAGS_RELEASE "")
set(CMAKE_CUDA_FLAGS_RELEASE "")

# What the words mean and how arguments bind: through nvcc, on `host`, with no GPU in sight.
add_executable(language_words expressions.cu binding.cu groups.cu scales.cu)
target_link_libraries(language_words PRIVATE
  heddle::heddle heddle_warnings pytorch_macros GTest::gmock GTest::gtest_main)
add_test(NAME language.words COMMAND language_words)
set_tests_properties(language.words PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)

# What the library answers and chooses. The emulator poses as each card, and no kernel is compiled.
if(TARGET heddle_emulator)
  add_executable(language_plans
    lowering.cpp explain.cpp choices.cpp cards.cpp overlap.cpp layers.cpp narrow.cpp)
  set_target_properties(language_plans PROPERTIES UNITY_BUILD ON)
  target_compile_definitions(language_plans PRIVATE "HEDDLE_EMULATED_ARCHITECTURES=700,750,800,900")
  target_compile_options(language_plans PRIVATE
    -fsanitize=signed-integer-overflow,integer-divide-by-zero,shift -fno-sanitize-recover=all)
  target_link_options(language_plans PRIVATE -fsanitize=undefined)
  target_include_directories(language_plans PRIVATE ..)
  target_link_libraries(language_plans PRIVATE
    heddle_emulator heddle::heddle heddle_warnings GTest::gmock GTest::gtest_main)
  add_test(NAME language.plans COMMAND language_plans)
endif()
