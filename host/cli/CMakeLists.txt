find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp analyze/*.cpp methods/*.cpp)
add_library(lowdim_commands OBJECT ${sources})
target_include_directories(lowdim_commands PUBLIC ..)
target_link_libraries(lowdim_commands PUBLIC lowdim lowdim_report CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)

# The commands only parse and print, and optimising those templates takes most of their build.
target_compile_options(lowdim_commands PUBLIC $<IF:$<CONFIG:Debug,Sanitize>,-O0,-Og>)

add_executable(lowdim_cli mains/lowdim.cpp)
set_target_properties(lowdim_cli PROPERTIES OUTPUT_NAME lowdim)
target_link_libraries(lowdim_cli PRIVATE lowdim_commands)

if(MPI_FOUND)
  add_executable(lowdim-mpi mains/lowdim_mpi.cpp)
  target_link_libraries(lowdim-mpi PRIVATE lowdim_commands MPI::MPI_CXX)
endif()
