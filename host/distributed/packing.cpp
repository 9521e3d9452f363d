#include "distributed/packing.hpp"

#include <array>
#include "lowdim/error.hpp"

namespace lowdim::distributed {

Model broadcast(Group& group, const std::optional<Model>& model) {
    ModelContents contents = model ? model->contents() : ModelContents();
    const auto share = [&](auto values) {
        return values_of<std::remove_const_t<typename decltype(values)::element_type>>(
            group.broadcast(bytes_of(values)));
    };
    const std::vector<Index> counts =
        share(std::span<const Index>(std::array<Index, 2>{std::ssize(contents.fields), std::ssize(contents.arrays)}));

    std::vector<std::pair<std::string, std::string>> fields(contents.fields.begin(), contents.fields.end());
    fields.resize(counts[0]);
    for (const auto& [key, value] : fields) {
        const std::string name = group.broadcast(key);
        contents.fields[name] = group.broadcast(value);
    }
    contents.arrays.resize(counts[1]);
    for (auto& [name, shape, values] : contents.arrays) {
        const std::span<const double> own(static_cast<const double*>(values.data()), values.rows() * values.columns());
        name = group.broadcast(name);
        shape = share(std::span<const Index>(shape));
        const auto all = std::make_shared<const std::vector<double>>(share(own));
        values = Samples(all->data(), shape.size() > 1 ? shape.front() : 1, shape.back()).held_by(all);
    }
    return model ? *model : Model::from(contents);
}

std::string pack(std::span<const backend::PartMoments> parts) {
    std::string bytes;
    const auto put = [&](const auto& values) {
        bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values[0]));
    };
    for (const backend::PartMoments& part : parts) {
        put(std::array{part.rows, Index{std::ssize(part.columns)}, part.products.rows()});
        put(part.prescale);
        put(part.columns);
        for (Index i = 0; i < part.products.rows(); ++i) put(part.products.row(i).first(i + 1));
    }
    return bytes;
}

std::vector<backend::PartMoments> unpack(std::string_view bytes) {
    const auto expect = [](bool holds) {
        if (!holds) throw DataError("the moments are truncated or damaged");
    };
    const auto take = [&](auto values) {
        expect(values.size_bytes() <= bytes.size());
        bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(values.data()), values.size_bytes()));
    };
    std::vector<backend::PartMoments> parts;
    while (!bytes.empty()) {
        std::array<Index, 3> counts{};
        take(std::span(counts));
        const auto [rows, columns, side] = counts;
        expect(rows >= 0 && columns >= 0 && columns <= std::ssize(bytes) / 8);
        expect(side == 0 || (side == columns && side <= std::ssize(bytes) / side));
        auto& part = parts.emplace_back(backend::PartMoments{rows, std::vector<double>(columns),
                                                             std::vector<backend::ColumnMoments>(columns),
                                                             Matrix<double>(side, side)});
        take(std::span(part.prescale));
        take(std::span(part.columns));
        for (Index i = 0; i < side; ++i) take(part.products.row(i).first(i + 1));
    }
    return parts;
}

}  // namespace lowdim::distributed
