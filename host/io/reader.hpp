#pragma once

#include <cmath>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "io/input_file.hpp"
#include "io/row_buffer.hpp"
#include "lowdim/io.hpp"

namespace lowdim::io {

/// What the start of a file says of it.
struct Schema {
    Index columns = 0;
    std::vector<std::string> names{};  ///< empty with no header
    Dtype dtype = Dtype::f64;          ///< what its values are computed in by default
};

struct ReadRequest {
    std::vector<Index> keep;  ///< the columns to read, in order
    RowBuffer& rows;
    std::vector<std::string>& warnings;
    std::function<void()> report;  ///< to call now and then, while no other thread uses the file
};

/// One format's reader. Making it reads the schema, and `read` reads the rest.
class Reader {
public:
    virtual ~Reader() = default;

    virtual Schema schema() const = 0;

    /// Appends every row. A kept value that is not finite is a `DataError` that names its place in the file.
    virtual void read(const ReadRequest& request) = 0;
};

/// Whether a float64 value is too small to keep its digits in `T`.
template <Real T>
bool underflows(double value) {
    return std::same_as<T, float> && value != 0 && std::abs(value) < std::numeric_limits<float>::min();
}

inline constexpr std::string_view kUnderflowWarning = ": some values are too small for float32; `dtype` f64 keeps them";

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

std::unique_ptr<Reader> open_npy(InputFile& file);
bool is_idx(InputFile& file);
std::unique_ptr<Reader> open_idx(InputFile& file);
std::unique_ptr<Reader> open_text(InputFile& file, const ReadOptions& options);

}  // namespace lowdim::io
