cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(heddle 0.1 REQUIRED)

add_executable(plain plain.cpp)
target_compile_features(plain PRIVATE cxx_std_20)
target_link_libraries(plain PRIVATE heddle::heddle)
