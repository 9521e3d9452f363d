find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp ../report/*.cpp)
add_executable(lowdim_cli ${sources})
set_target_properties(lowdim_cli PROPERTIES OUTPUT_NAME lowdim)
target_include_directories(lowdim_cli PRIVATE ..)
target_link_libraries(lowdim_cli PRIVATE lowdim::lowdim CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
lowdim_unite_folders(lowdim_cli)

# The command only parses and prints, and optimising those templates takes most of their build.
target_compile_options(lowdim_cli PRIVATE $<IF:$<CONFIG:Debug,Sanitize>,-O0,-O1>)
