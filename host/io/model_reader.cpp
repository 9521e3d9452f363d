#include "io/model_reader.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "io/model_format.hpp"
#include "lowdim/version.hpp"

namespace lowdim::io {

ModelReader::ModelReader(InputFile file) : file_(std::move(file)) {
    SafetensorsReader reader(file_);
    metadata_ = reader.metadata();
    if (metadata_["format"] != kFormatName) throw file_.error("it is a safetensors file, but not a lowdim model");
    format_version_ = number("format_version", 1);
    if (format_version_ > kFormatVersion) {
        throw file_.error(
            "the model has format version {}, which is newer than the {} that lowdim {} reads; upgrade lowdim",
            format_version_, kFormatVersion, version());
    }
    tensors_ = reader.read_tensors();
}

std::vector<double> ModelReader::vector(const char* name, Index size, double least) {
    Tensor tensor = take(name, {size}, least);
    if (auto* values = std::get_if<std::vector<double>>(&tensor.values)) return std::move(*values);
    throw not_float64(name);
}

Matrix<double> ModelReader::matrix(const char* name, Index rows, Index columns) {
    AnyMatrix any = matrix_of_any_type(name, rows, columns);
    if (auto* matrix = std::get_if<Matrix<double>>(&any)) return std::move(*matrix);
    throw not_float64(name);
}

AnyMatrix ModelReader::matrix_of_any_type(const char* name, Index rows, Index columns) {
    const auto tensor = std::make_shared<Tensor>(take(name, {rows, columns}, -std::numeric_limits<double>::max()));
    const auto wrap = [&]<Real T>(std::vector<T>& values) -> AnyMatrix {
        return Matrix<T>(std::shared_ptr<void>(tensor, values.data()), tensor->shape[0], tensor->shape[1],
                         Memory::host);
    };
    return std::visit(wrap, tensor->values);
}

DataError ModelReader::not_float64(const char* name) const {
    return file_.error("tensor '{}' is of type F32, but must be F64", name);
}

const std::string& ModelReader::word(const char* key) const {
    const auto found = metadata_.find(key);
    if (found == metadata_.end()) throw inconsistent(fmt::format("its metadata has no '{}'", key));
    return found->second;
}

DataError ModelReader::bad_value(const char* key) const {
    return inconsistent(fmt::format("its '{}' cannot be '{:.80}'", key, word(key)));
}

Tensor ModelReader::take(const char* name, const Shape& shape, double least) {
    auto node = tensors_.extract(name);
    if (!node) throw inconsistent(fmt::format("it has no tensor '{}'", name));
    Tensor& tensor = node.mapped();
    if (!std::ranges::equal(shape, tensor.shape,
                            [](Index wanted, Index own) { return wanted == kAny || wanted == own; })) {
        std::vector<std::string> wanted;
        for (const Index extent : shape) wanted.push_back(extent == kAny ? "any" : std::to_string(extent));
        throw inconsistent(fmt::format("tensor '{}' has the shape [{}], but must have [{}]", name,
                                       fmt::join(tensor.shape, ", "), fmt::join(wanted, ", ")));
    }
    const auto check_values = [&](const auto& values) {
        for (const double value : values) {
            if (!std::isfinite(value) || value < least)
                throw inconsistent(fmt::format("tensor '{}' holds {}", name, value));
        }
    };
    std::visit(check_values, tensor.values);
    return std::move(tensor);
}

}  // namespace lowdim::io
