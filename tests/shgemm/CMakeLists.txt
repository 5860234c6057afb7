heddle_add_front_door_test(shgemm_host host_test.cpp false)

# add_gpu_test(TYPE_A MODE OP_A OP_B OP_C): `shgemm` if TYPE_A is float, `hsgemm` if it is f16.
function(add_gpu_test a mode op_a op_b op_c)
  heddle_add_front_door_test(shgemm_gpu_${a}_${mode}_${op_a}${op_b}${op_c} gpu_test.cu true
    TYPE_A=${a} MODE=${mode} OP_A=op_${op_a} OP_B=op_${op_b} OP_C=op_${op_c})
endfunction()

add_gpu_test(float fp16 t n t)
if(HEDDLE_WIDE_TESTS)
  add_gpu_test(float tf32 n n n)
  add_gpu_test(f16 fp16 n t n)
  add_gpu_test(f16 tf32 t t t)
  heddle_add_front_door_test(shgemm_gpu_plain plain_flags_test.cu true)
endif()
