// The module's one entry point.
#include "io/containers/archives.hpp"
#include "io/containers/hdf5.hpp"

const lowdim::io::ContainersModule* lowdim_containers_module() {
    using namespace lowdim::io;
    H5dont_atexit();  // at which it would close again a file whose writing failed, and crash
    static constexpr ContainersModule kModule{LOWDIM_VERSION, open_hdf5,  create_hdf5,
                                              open_zip,       read_sheet, open_decompressor};
    return &kModule;
}
