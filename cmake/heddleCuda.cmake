# heddle_use_cuda_toolkit(TARGET): gives C++ files the headers that nvcc finds by itself, so that
# they can run descriptions on `host`.
function(heddle_use_cuda_toolkit target)
  foreach(folder IN LISTS CUDAToolkit_INCLUDE_DIRS)
    foreach(headers IN ITEMS "${folder}" "${folder}/cccl") # CUDA 13 keeps CCCL apart.
      if(IS_DIRECTORY "${headers}")
        target_include_directories(${target} SYSTEM INTERFACE
          "$<BUILD_INTERFACE:$<$<COMPILE_LANGUAGE:CXX>:${headers}>>")
      endif()
    endforeach()
  endforeach()
endfunction()
