// The module's one entry point.
#include "io/parquet/arrow.hpp"

const lowdim::io::ParquetModule* lowdim_parquet_module() {
    using namespace lowdim::io;
    static constexpr ParquetModule kModule{LOWDIM_VERSION, open_with_arrow, create_with_arrow};
    return &kModule;
}
