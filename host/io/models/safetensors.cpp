#include "io/models/safetensors.hpp"

#include "core/json.hpp"
#include "io/bytes/limits.hpp"

namespace lowdim::io {
namespace {

static_assert(std::endian::native == std::endian::little, "values are stored as they lie in memory");

using Json = nlohmann::json;
constexpr const char* kMetadataKey = "__metadata__";

/// What the header says of a tensor.
struct Entry {
    std::string name;
    std::string dtype;
    std::vector<Index> shape;
    std::pair<Index, Index> offsets;
};

/// Adds to `values` until there are `count`.
template <class Values>
Values read_values(const ByteSource& source, Index count, std::string_view what, Values values = {}) {
    constexpr Index kChunk = 1 << 17;
    while (std::ssize(values) < count) {
        const Index done = std::ssize(values);
        values.resize(std::min(done + kChunk, count));
        const std::span chunk(reinterpret_cast<char*>(&values[done]), (values.size() - done) * sizeof(values[0]));
        if (source(chunk) < chunk.size()) fail<DataError>("the file is truncated: it ends inside {}", what);
    }
    return values;
}

std::string read_json_header(const ByteSource& source) {
    const std::uint64_t length = read_values<std::vector<std::uint64_t>>(source, 1, "its header").front();
    const auto start = read_values<std::string>(source, 1, "its header");
    if (start != "{") throw DataError("it is not a model file: it does not start as the safetensors format does");
    if (length > kLongestModelHeader) fail<DataError>("it is not a model file: its header claims {} bytes", length);
    return read_values(source, static_cast<Index>(length), "its header", start);
}

Samples read_tensor(const ByteSource& source, const Entry& entry, Index offset) {
    constexpr Index kLongestAxis = Index{1} << 29;
    const std::string what = "tensor " + in_quotes(entry.name);
    if (entry.dtype != "F64" && entry.dtype != "F32")
        fail<DataError>("{} is of type {:.20}, but must be F64 or F32", what, entry.dtype);
    const auto impossible = [](Index extent) { return extent < 0 || extent > kLongestAxis; };
    if (entry.shape.size() > 2 || std::ranges::any_of(entry.shape, impossible))
        fail<DataError>("{} has an impossible shape", what);

    const Index rows = entry.shape.size() > 1 ? entry.shape.front() : 1;
    const Index columns = entry.shape.empty() ? 1 : entry.shape.back();
    const auto read = [&]<Real T>(T) {
        const Index end = offset + rows * columns * Index{sizeof(T)};
        if (entry.offsets != std::pair(offset, end))
            fail<DataError>("{} claims bytes {} to {}, but its shape and place give {} to {}", what,
                            entry.offsets.first, entry.offsets.second, offset, end);
        const auto values =
            std::make_shared<const std::vector<T>>(read_values<std::vector<T>>(source, rows * columns, what));
        return Samples(values->data(), rows, columns).held_by(values);
    };
    return entry.dtype == "F32" ? read(float{}) : read(double{});
}

}  // namespace

void write_safetensors(const ByteSink& sink, ModelContents contents) {
    // With float32 last, and the header padded, all the values are aligned.
    std::ranges::partition(contents.arrays, [](const auto& array) { return array.values.dtype() == Dtype::f64; });
    const auto size = [](const Samples& values) -> std::size_t {
        return values.rows() * values.columns() * size_of(values.element());
    };
    Json header{{kMetadataKey, contents.fields}};
    std::size_t offset = 0;
    for (const auto& [name, shape, values] : contents.arrays) {
        header[name] = {{"dtype", values.dtype() == Dtype::f32 ? "F32" : "F64"},
                        {"shape", shape},
                        {"data_offsets", {offset, offset + size(values)}}};
        offset += size(values);
    }
    std::string text = header.dump();
    text.resize((text.size() + 7) / 8 * 8, ' ');
    const std::uint64_t length = text.size();

    sink({reinterpret_cast<const char*>(&length), sizeof(length)});
    sink(text);
    for (const auto& [name, shape, values] : contents.arrays) {
        if (size(values) > 0) sink({static_cast<const char*>(values.data()), size(values)});
    }
}

ModelContents read_safetensors(const ByteSource& source, const std::function<bool(const ModelContents&)>& accept) {
    ModelContents contents;
    std::vector<Entry> entries;
    try {
        const Json header = parse_json(read_json_header(source), kMostHeaderItems);
        for (const auto& [name, value] : header.items()) {
            if (name == kMetadataKey) {
                value.get_to(contents.fields);
            } else if (has_fraction(value.at("shape")) || has_fraction(value.at("data_offsets"))) {
                fail<DataError>("the shape and offsets of tensor {} must be whole numbers", in_quotes(name));
            } else {
                entries.push_back({name, value.at("dtype"), value.at("shape"), value.at("data_offsets")});
            }
        }
    } catch (const Json::exception& error) {
        fail<DataError>("its safetensors header is damaged: {:.200}", error.what());
    }
    if (!accept(contents)) return contents;

    std::ranges::sort(entries, {}, &Entry::offsets);
    Index offset = 0;
    for (const Entry& entry : entries)
        contents.arrays.push_back(
            {entry.name, entry.shape, read_tensor(source, entry, std::exchange(offset, entry.offsets.second))});
    if (char more = 0; source({&more, 1}) > 0) throw DataError("there are bytes after its last tensor");
    return contents;
}

}  // namespace lowdim::io
