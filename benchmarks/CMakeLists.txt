find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(lowdim-bench ${sources})
target_link_libraries(lowdim-bench PRIVATE lowdim::lowdim lowdim_lapack OpenMP::OpenMP_CXX CLI11::CLI11 fmt::fmt
                                           nlohmann_json::nlohmann_json)
lowdim_unite_folders(lowdim-bench)
