file(GLOB library_sources CONFIGURE_DEPENDS backend/*.cpp cpu/*.cpp io/*.cpp methods/*.cpp)
add_library(lowdim SHARED ${library_sources})
add_library(lowdim::lowdim ALIAS lowdim)
target_compile_features(lowdim INTERFACE cxx_std_20)
target_include_directories(lowdim PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE .)
target_include_directories(lowdim SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR} ${CSV_INCLUDE_DIR})
target_compile_definitions(lowdim PRIVATE LOWDIM_VERSION="${PROJECT_VERSION}")
target_compile_options(lowdim PRIVATE -ffp-contract=fast -fno-math-errno)
target_link_libraries(lowdim PRIVATE lowdim_lapack OpenMP::OpenMP_CXX Threads::Threads ZLIB::ZLIB fmt::fmt
                                     ${CSV_LIBRARY} ${CMAKE_DL_LIBS})
set_source_files_properties(backend/cuda_module.cpp PROPERTIES COMPILE_DEFINITIONS
                            LOWDIM_WHY_NO_CUDA="${LOWDIM_WHY_NO_CUDA}")

file(GLOB command_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(lowdim_cli ${command_sources})
set_target_properties(lowdim_cli PROPERTIES OUTPUT_NAME lowdim)
target_include_directories(lowdim_cli PRIVATE .)
target_link_libraries(lowdim_cli PRIVATE lowdim CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
