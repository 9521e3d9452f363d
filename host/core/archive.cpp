#include "core/archive.hpp"

#include "core/host_matrix.hpp"
#include "core/json.hpp"

namespace lowdim {

bool Archive::has(const char* name, bool in_state) const {
    if (!restores_) return in_state;
    return contents_.fields.contains(name) ||
           std::ranges::count(contents_.arrays, name, &ModelContents::Array::name) > 0;
}

void Archive::vector(const char* name, std::vector<double>& values, Index size, double least) {
    if (restores_) {
        const Samples& stored = take(name, {size}, least);
        values.resize(stored.columns());
        return stored.read(as_row(values));
    }
    const auto copy = std::make_shared<const std::vector<double>>(values);
    contents_.arrays.push_back({name, {std::ssize(values)}, Samples(as_row(*copy)).held_by(copy)});
}

void Archive::matrix(const char* name, Matrix<double>& values, Index rows, Index columns) {
    if (!restores_) return contents_.arrays.push_back({name, {values.rows(), values.columns()}, values});
    values = copy_as<double>(take(name, {rows, columns}, -HUGE_VAL));
}

void Archive::matrix(const char* name, AnyMatrix& values) {
    const Samples stored = restores_ ? take(name, {kAny, kAny}, -HUGE_VAL, true) : values;
    if (!restores_) return contents_.arrays.push_back({name, {stored.rows(), stored.columns()}, stored});
    values = stored.dtype() == Dtype::f32 ? AnyMatrix(copy_as<float>(stored)) : copy_as<double>(stored);
}

template <class Value>
void Archive::field(const char* key, Value& value) {
    require(contents_.fields.contains(key), "its metadata has no '{}'", key);
    std::string& text = contents_.fields[key];
    if constexpr (std::same_as<Value, std::string>) {
        restores_ ? value = text : text = value;
    } else if (!restores_) {
        text = json_text(value);
    } else {
        try {
            // A whole number must be written as one, so that all its 64 bits are read. None is negative.
            const nlohmann::json parsed = parse_json(text);
            expect(!std::is_integral_v<Value> || std::same_as<Value, bool> || parsed.is_number_unsigned(), key);
            expect(std::same_as<Value, double> || !has_fraction(parsed), key);
            parsed.get_to(value);
        } catch (const nlohmann::json::exception&) {
            expect(false, key);
        }
    }
}

template void Archive::field(const char*, std::string&);
template void Archive::field(const char*, bool&);
template void Archive::field(const char*, Index&);
template void Archive::field(const char*, std::uint64_t&);
template void Archive::field(const char*, double&);
template void Archive::field(const char*, std::vector<bool>&);
template void Archive::field(const char*, std::vector<Index>&);
template void Archive::field(const char*, std::vector<std::string>&);

void Archive::expect(bool holds, const char* key) const {
    require(holds, "its '{}' cannot be '{:.80}'", key, contents_.fields.at(key));
}

const Samples& Archive::take(const char* name, const std::vector<Index>& shape, double least,
                             bool may_be_narrow) const {
    const auto array = std::ranges::find(contents_.arrays, name, &ModelContents::Array::name);
    require(array != contents_.arrays.end(), "it has no tensor '{}'", name);
    const Samples& values = array->values;

    std::vector<std::string> wanted;
    for (const Index extent : shape) wanted.push_back(extent == kAny ? "any" : std::to_string(extent));
    const auto fits = [](Index expected, Index own) { return expected == kAny || expected == own; };
    require(std::ranges::equal(shape, array->shape, fits), "tensor '{}' has the shape [{}], but must have [{}]", name,
            fmt::join(array->shape, ", "), fmt::join(wanted, ", "));
    require(values.rows() == (shape.size() > 1 ? array->shape.front() : 1) && values.columns() == array->shape.back() &&
                values.memory() == Memory::host,
            "tensor '{}' does not have its shape on the host", name);
    require(values.dtype() == Dtype::f64 || may_be_narrow, "tensor '{}' is of type F32, but must be F64", name);
    for_each_block(values, 1 + values.rows(), [&](const auto& block, Index) {
        for (Index i = 0; i < block.rows && block.columns > 0; ++i) {
            for (const double value : block.row(i))
                require(std::isfinite(value) && value >= least, "tensor '{}' holds {}", name, value);
        }
    });
    return values;
}

}  // namespace lowdim
