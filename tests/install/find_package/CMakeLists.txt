cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX CUDA)

# [find]
find_package(heddle 0.1 REQUIRED)

add_executable(linear linear.cu)
target_link_libraries(linear PRIVATE heddle::heddle)
# [find]
