# The code that the pages show, and the support table.

add_executable(docs_snippets snippets/first.cu snippets/language.cu snippets/running.cu)
add_executable(support_table support_table.cu)
target_compile_definitions(support_table PRIVATE PAGE="${CMAKE_CURRENT_SOURCE_DIR}/support.md")

foreach(program IN ITEMS docs_snippets support_table)
  # Their kernels never run, and Turing's PTX is the quickest to build.
  set_target_properties(${program} PROPERTIES CUDA_ARCHITECTURES 75-virtual)
  target_compile_options(${program} PRIVATE -Xcompiler=-O0)
  target_link_libraries(${program} PRIVATE heddle::heddle heddle_warnings)
  add_test(NAME ${program} COMMAND ${program})
endforeach()
