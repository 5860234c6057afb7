set(sources sweep.cu ../peers/cublas.cpp ../peers/cublaslt.cpp ../peers/unfused.cu)
foreach(group IN LISTS all_groups)
  if(group MATCHES "${HEDDLE_BENCH_GROUPS}")
    configure_file(group.cu.in groups/${group}.cu @ONLY)
    list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/groups/${group}.cu)
  endif()
endforeach()

# Like heddle_bench, it is built only by name.
add_executable(heddle_sweep EXCLUDE_FROM_ALL ${sources} ../drawn.cpp ../shapes.cpp)
target_include_directories(heddle_sweep PRIVATE ..)
target_link_libraries(heddle_sweep PRIVATE heddle::heddle heddle_warnings CUDA::cublas CUDA::cublasLt)

if(cutlass_peers)
  target_sources(heddle_sweep PRIVATE ../peers/cutlass.cpp)
  target_link_libraries(heddle_sweep PRIVATE ${cutlass_peers})
endif()

add_executable(heddle_fit EXCLUDE_FROM_ALL fit.cpp)
target_link_libraries(heddle_fit PRIVATE heddle::heddle heddle_warnings)
