// The safetensors format: the header's length in 8 little-endian bytes, a JSON header, and then the tensors' values end
// to end. Only float32 and float64 tensors of up to two axes are handled.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "io/input_file.hpp"

namespace lowdim::io {

using Metadata = std::map<std::string, std::string>;
using ByteSink = std::function<void(std::string_view)>;
using Shape = std::vector<Index>;

struct TensorView {
    std::string name;
    Shape shape;
    std::variant<const double*, const float*> values;
};

/// Values are aligned if the float32 tensors come last.
void write_safetensors(const ByteSink& sink, const Metadata& metadata, const std::vector<TensorView>& tensors);

struct Tensor {
    Shape shape;
    std::variant<std::vector<double>, std::vector<float>> values;
};

/// Reads the header first, so that a caller can refuse a file by its metadata. Memory is taken only as bytes arrive, so
/// a header that lies allocates nothing.
class SafetensorsReader {
public:
    explicit SafetensorsReader(InputFile& file);

    const Metadata& metadata() const { return metadata_; }
    std::map<std::string, Tensor> read_tensors();

private:
    struct Entry {
        std::string name;
        std::string dtype;
        Shape shape;
        std::pair<Index, Index> offsets;
    };

    Index count_values(const Entry& entry) const;

    InputFile& file_;
    Metadata metadata_;
    std::vector<Entry> entries_;  ///< in the order of their values
};

}  // namespace lowdim::io
