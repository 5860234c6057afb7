cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX CUDA)

# [fetch]
include(FetchContent)
FetchContent_Declare(heddle GIT_REPOSITORY ${HEDDLE_URL} GIT_TAG main)
FetchContent_MakeAvailable(heddle)

add_executable(linear linear.cu)
target_link_libraries(linear PRIVATE heddle::heddle)
# [fetch]
