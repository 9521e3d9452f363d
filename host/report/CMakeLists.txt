file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lowdim_report STATIC ${sources})
set_target_properties(lowdim_report PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(lowdim_report PUBLIC ..)
target_link_libraries(lowdim_report PUBLIC lowdim fmt::fmt)
target_compile_options(lowdim_report PRIVATE $<IF:$<CONFIG:Debug,Sanitize>,-O0,-Og>)  # as for the commands
