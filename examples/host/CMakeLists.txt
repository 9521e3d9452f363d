cmake_minimum_required(VERSION 3.25)
project(host_example LANGUAGES CXX)

find_package(lowdim REQUIRED)
add_executable(host_example main.cpp)
target_link_libraries(host_example PRIVATE lowdim::lowdim)
