#include "methods/packed_moments.hpp"

#include <array>
#include "lowdim/error.hpp"

namespace lowdim::methods {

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

}  // namespace lowdim::methods
