find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp checks/*.cpp)
add_executable(lowdim-bench ${sources})
target_include_directories(lowdim-bench PRIVATE .)
target_link_libraries(lowdim-bench PRIVATE lowdim::lowdim lowdim_lapack OpenMP::OpenMP_CXX CLI11::CLI11 fmt::fmt
                                           nlohmann_json::nlohmann_json)

# The results say how the library was built.
string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
get_target_property(library_options lowdim_cpu COMPILE_OPTIONS)
list(FILTER library_options INCLUDE REGEX "^-[fO]")
string(JOIN " " flags ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}} ${library_options})
string(JOIN " " architectures ${CMAKE_CUDA_ARCHITECTURES})
configure_file(build_info.hpp.in build_info.hpp @ONLY ESCAPE_QUOTES)
target_include_directories(lowdim-bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
