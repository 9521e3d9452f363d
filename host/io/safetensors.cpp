#include "io/safetensors.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "backend/wording.hpp"
#include "io/json.hpp"

namespace lowdim::io {
namespace {

static_assert(std::endian::native == std::endian::little, "values are stored as they lie in memory");

using Json = nlohmann::json;

constexpr const char* kMetadataKey = "__metadata__";

template <class Values>
Values read_values(InputFile& file, Index count, std::string_view what) {
    constexpr Index kChunk = 1 << 17;
    Values values;
    while (std::ssize(values) < count) {
        const Index done = std::ssize(values);
        values.resize(std::min(done + kChunk, count));
        const std::span chunk(reinterpret_cast<char*>(&values[done]), (values.size() - done) * sizeof(values[0]));
        if (file.read(chunk) < chunk.size()) throw file.error("the file is truncated: it ends inside {}", what);
    }
    return values;
}

std::string read_json_header(InputFile& file) {
    const std::string_view start = file.peek(sizeof(std::uint64_t) + 1);
    if (start.size() > sizeof(std::uint64_t) && start.back() != '{') {
        throw file.error("it is not a model file: it does not start as the safetensors format does");
    }
    const std::uint64_t length = read_values<std::vector<std::uint64_t>>(file, 1, "its header").front();
    if (length > kLongestModelHeader) throw file.error("it is not a model file: its header claims {} bytes", length);
    return read_values<std::string>(file, static_cast<Index>(length), "its header");
}

}  // namespace

void write_safetensors(const ByteSink& sink, const Metadata& metadata, const std::vector<TensorView>& tensors) {
    const auto bytes_of = [](const TensorView& tensor) {
        const Index each = std::visit([](const auto* values) -> Index { return sizeof(*values); }, tensor.values);
        return std::reduce(tensor.shape.begin(), tensor.shape.end(), each, std::multiplies());
    };
    Json header{{kMetadataKey, metadata}};
    Index offset = 0;
    for (const TensorView& tensor : tensors) {
        header[tensor.name] = {{"dtype", std::holds_alternative<const float*>(tensor.values) ? "F32" : "F64"},
                               {"shape", tensor.shape},
                               {"data_offsets", {offset, offset + bytes_of(tensor)}}};
        offset += bytes_of(tensor);
    }
    std::string text = header.dump();
    text.resize((text.size() + 7) / 8 * 8, ' ');  // so that the values are aligned
    const std::uint64_t length = text.size();

    sink({reinterpret_cast<const char*>(&length), sizeof(length)});
    sink(text);
    for (const TensorView& tensor : tensors) {
        const char* start =
            std::visit([](const auto* values) { return reinterpret_cast<const char*>(values); }, tensor.values);
        if (const std::size_t bytes = bytes_of(tensor); bytes > 0) sink({start, bytes});
    }
}

SafetensorsReader::SafetensorsReader(InputFile& file) : file_(file) {
    try {
        const Json header = parse_json(file, read_json_header(file), kMostHeaderItems);
        for (const auto& [name, value] : header.items()) {
            if (name == kMetadataKey) {
                metadata_ = value.get<Metadata>();
            } else {
                entries_.push_back({name, value.at("dtype"), value.at("shape"), value.at("data_offsets")});
            }
        }
    } catch (const Json::exception& error) {
        throw file.error("its safetensors header is damaged: {:.200}", error.what());
    }
    std::ranges::sort(entries_, {}, &Entry::offsets);
}

Index SafetensorsReader::count_values(const Entry& entry) const {
    constexpr Index kLongestAxis = Index{1} << 29;
    if (entry.dtype != "F64" && entry.dtype != "F32") {
        throw file_.error("tensor {} is of type {:.20}, but must be F64 or F32", in_quotes(entry.name), entry.dtype);
    }
    const auto impossible = [](Index extent) { return extent < 0 || extent > kLongestAxis; };
    if (entry.shape.size() > 2 || std::ranges::any_of(entry.shape, impossible)) {
        throw file_.error("tensor '{}' has an impossible shape", entry.name);
    }
    return std::reduce(entry.shape.begin(), entry.shape.end(), Index{1}, std::multiplies());
}

std::map<std::string, Tensor> SafetensorsReader::read_tensors() {
    std::map<std::string, Tensor> tensors;
    Index offset = 0;
    for (const Entry& entry : entries_) {
        const Index count = count_values(entry);
        const bool narrow = entry.dtype == "F32";
        const Index end = offset + count * (narrow ? 4 : 8);
        if (entry.offsets != std::pair(offset, end)) {
            throw file_.error("tensor '{}' claims bytes {} to {}, but its shape and place give {} to {}", entry.name,
                              entry.offsets.first, entry.offsets.second, offset, end);
        }
        Tensor& tensor = tensors[entry.name] = {entry.shape, {}};
        if (narrow) tensor.values.emplace<std::vector<float>>();
        const std::string what = fmt::format("tensor '{}'", entry.name);
        std::visit([&]<class Values>(Values& values) { values = read_values<Values>(file_, count, what); },
                   tensor.values);
        offset = end;
    }
    if (!file_.peek(1).empty()) throw file_.error("there are bytes after its last tensor");
    return tensors;
}

}  // namespace lowdim::io
