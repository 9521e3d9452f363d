cmake_minimum_required(VERSION 3.25)
project(device_example LANGUAGES CXX)

find_package(lowdim REQUIRED)
find_package(CUDAToolkit REQUIRED)
add_executable(device_example main.cpp)
target_link_libraries(device_example PRIVATE lowdim::lowdim CUDA::cudart)
