foreach(way IN ITEMS install cpack fetch_content nvcc no_tests toolkit)
  add_test(NAME install.${way} COMMAND ${CMAKE_COMMAND} -E env
    CMAKE=${CMAKE_COMMAND} CPACK=${CMAKE_CPACK_COMMAND} CMAKE_GENERATOR=${CMAKE_GENERATOR}
    CUDACXX=${CMAKE_CUDA_COMPILER} ${CMAKE_CURRENT_SOURCE_DIR}/consume.sh ${way})
endforeach()
