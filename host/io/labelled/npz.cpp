// Zip archives of .npy files, as numpy.savez and scipy.sparse.save_npz write them.
#include <map>

#include "io/arrays/array_reader.hpp"
#include "io/bytes/containers.hpp"
#include "io/labelled/matrix_file.hpp"
#include "io/sparse/compressed.hpp"
#include "io/sparse/entry_sorter.hpp"

namespace lowdim::io {
namespace {

class Npz {
public:
    explicit Npz(const std::string& path) : name(path) {
        for (ZipMember& member : containers().open_zip(path)) {
            if (member.name.ends_with(".npy"))
                members.emplace(member.name.substr(0, member.name.size() - 4), std::move(member));
        }
    }

    InputFile open(const std::string& array) const {
        if (!members.contains(array)) fail<DataError>("{}: the sparse matrix has no array '{}'", name, array);
        return {fmt::format("{}, array {}", name, in_quotes(array)), members.at(array).open()};
    }

    /// All its values in C order, which can be read only forward.
    StoredVector vector(const std::string& array, std::vector<Index>* shape = nullptr) const {
        const auto file = std::make_shared<InputFile>(open(array));
        const ArrayHeader header = read_npy_header(*file);
        double size = 1;
        for (const Index extent : header.shape) size *= extent >= 0 ? static_cast<double>(extent) : HUGE_VAL;
        if (!(size < 0x1p56)) throw file->error("the header has an impossible shape");
        if (header.fortran_order && header.shape.size() > 1)
            throw file->error("it is in Fortran order; save the matrix as CSR");
        if (shape != nullptr) *shape = header.shape;
        const Index width = header.type->size;
        const auto read = [file, start = file->offset(), width, end = static_cast<Index>(size) * width](
                              Index first, std::span<char> bytes, int) {
            const auto take = [&](std::span<char> to) {
                if (file->read(to) < to.size()) throw file->error("it is truncated: it ends before its header says");
            };
            for (std::vector<char> skipped; file->offset() < start + first * width; take(skipped))
                skipped.resize(std::min<Index>(start + first * width - file->offset(), 1 << 20));
            take(bytes);
            if (file->offset() == start + end && !file->peek(1).empty())
                throw file->error("more bytes follow the array");
        };
        return {header.type, header.swapped, static_cast<Index>(size), read};
    }

    /// Its three letters, which may be stored in bytes or in UTF-32.
    std::string format() const {
        std::string text(open("format").peek(4096));
        std::erase(text, '\0');
        return text.substr(text.size() - std::min<std::size_t>(text.size(), 3));
    }

    std::string name;
    std::map<std::string, ZipMember> members;
};

/// Collects the entries of the formats that are not compressed by lines.
class Scattered {
public:
    Scattered(const Npz& npz, std::span<const Index> shape, const ReadOptions& options)
        : npz_(npz),
          rows_(shape[0]),
          columns_(shape[1]),
          budget_(options),
          sorter_(budget_),
          values_(npz.vector("data", &block_)) {
        check_sparse_shape(npz.name, rows_, columns_, values_.size);
    }

    void read_coo() {
        const StoredVector rows = npz_.vector("row");
        const StoredVector columns = npz_.vector("col");
        expect(rows.size == values_.size && columns.size == values_.size);
        for_each_stretch([&](Index first, const std::vector<double>& values) {
            const std::vector<double> own_rows = rows.values(first, std::ssize(values));
            const std::vector<double> own_columns = columns.values(first, std::ssize(values));
            for (std::size_t at = 0; at < values.size(); ++at) add(own_rows[at], own_columns[at], values[at]);
        });
    }

    /// Row k of the data is a diagonal, and its value j is in column j.
    void read_dia() {
        const std::vector<Index> offsets = npz_.vector("offsets").whole(npz_.name);
        expect(block_.size() == 2 && block_[0] == std::ssize(offsets));
        for_each_value([&](Index at, double value) {
            const Index column = at % block_[1];
            const Index row = column - offsets[at / block_[1]];
            if (row >= 0 && row < rows_ && column < columns_)
                add(static_cast<double>(row), static_cast<double>(column), value);
        });
    }

    /// CSR, with a dense block for each entry.
    void read_bsr() {
        const std::vector<Index> starts = npz_.vector("indptr").whole(npz_.name);
        const std::vector<Index> places = npz_.vector("indices").whole(npz_.name);
        expect(block_.size() == 3 && block_[0] == std::ssize(places) && !starts.empty() &&
               std::ranges::is_sorted(starts) && starts.front() == 0 && starts.back() == block_[0]);
        for_each_value([&](Index at, double value) {
            const Index block = at / (block_[1] * block_[2]);
            const Index line = std::ranges::upper_bound(starts, block) - starts.begin() - 1;
            const auto place = [](Index outer, Index size, Index inner) {
                return static_cast<double>(outer) * static_cast<double>(size) + static_cast<double>(inner % size);
            };
            add(place(line, block_[1], at / block_[2]), place(places[block], block_[2], at), value);
        });
    }

    Samples finish(std::optional<Dtype> dtype) {
        return sorter_.finish(rows_, columns_, dtype.value_or(values_.type->dtype()));
    }

private:
    void expect(bool holds) const {
        if (!holds) fail<DataError>("{}: the sizes of the sparse matrix's arrays do not agree", npz_.name);
    }

    void add(double row, double column, double value) {
        const bool is_inside =
            row >= 0 && row < static_cast<double>(rows_) && column >= 0 && column < static_cast<double>(columns_);
        if (!is_inside)
            fail<DataError>("{}: an entry has the indices ({}, {}), but the shape is {} × {}", npz_.name, row, column,
                            rows_, columns_);
        if (value != 0) sorter_.add(static_cast<Index>(row), static_cast<Index>(column), value);
    }

    void for_each_stretch(const auto& visit) const {
        constexpr Index kStretch = 1 << 16;
        for (Index first = 0; first < values_.size; first += kStretch) {
            budget_.report(first, values_.size);
            visit(first, values_.values(first, std::min(kStretch, values_.size - first)));
        }
    }

    void for_each_value(const auto& visit) const {
        for_each_stretch([&](Index first, const std::vector<double>& values) {
            for (const double value : values) visit(first++, value);
        });
    }

    const Npz& npz_;
    Index rows_;
    Index columns_;
    Budget budget_;
    EntrySorter sorter_;
    std::vector<Index> block_;  ///< the shape of the values
    StoredVector values_;
};

Samples read_scipy(const Npz& npz, const ReadOptions& options) {
    const std::string format = npz.format();
    const StoredVector extents = npz.vector("shape");
    if (extents.size != 2) fail<DataError>("{}: the sparse array has {} axes, but must have 2", npz.name, extents.size);
    const std::vector<Index> shape = extents.whole(npz.name);
    if (format == "csr" || format == "csc") {
        return rows_of({npz.name, format == "csr" ? SparseFormat::csr : SparseFormat::csc, shape[0], shape[1],
                        npz.vector("indptr"), npz.vector("indices"), npz.vector("data")},
                       options.dtype, Budget(options));
    }
    if (format != "coo" && format != "dia" && format != "bsr")
        fail<DataError>("{}: the sparse format {} is unknown; save the matrix as CSR", npz.name, in_quotes(format));
    Scattered entries(npz, shape, options);
    format == "coo" ? entries.read_coo() : format == "dia" ? entries.read_dia() : entries.read_bsr();
    return entries.finish(options.dtype);
}

/// The array that `layer` names, or the only one, or the only matrix of numbers.
std::string choose_array(const Npz& npz, const ReadOptions& options) {
    if (options.layer ? npz.members.contains(*options.layer) : npz.members.size() == 1)
        return options.layer.value_or(npz.members.begin()->first);
    std::vector<std::string> names;
    std::vector<std::string> matrices;
    for (const auto& [name, member] : npz.members) try {
            names.push_back(name);
            InputFile file = npz.open(name);
            if (read_npy_header(file).shape.size() > 1) matrices.push_back(name);
        } catch (const DataError&) {  // NOLINT(bugprone-empty-catch): it holds text or objects
        }
    if (!options.layer && matrices.size() == 1) return matrices.front();
    const std::string list = list_first("array", names.size(), [&](std::size_t i) { return in_quotes(names[i]); });
    if (options.layer) refuse("layer", "is {}, but {} has only the {}", in_quotes(*options.layer), npz.name, list);
    fail<DataError>("{}: it holds the {}; choose one with `layer`", npz.name, list);
}

}  // namespace

bool is_npz(InputFile& file) {
    const std::string_view start = file.peek(4096);
    return start.starts_with("PK\x03\x04") && start.find(".npy") != std::string_view::npos;
}

std::variant<MatrixFile, InputFile> open_npz(InputFile& file, const ReadOptions& options,
                                             std::vector<std::string>& notes) {
    if (!file.seekable())
        throw file.error("a zip archive (npz) cannot be read from a pipe or a compressed file; give the file itself");
    const Npz npz(file.name());
    if (npz.members.empty()) throw file.error("the file is a zip archive with no .npy file in it; unzip it");
    if (!options.layer && npz.members.contains("format") && npz.members.contains("shape"))
        return MatrixFile{.name = npz.name, .rows = read_scipy(npz, options)};
    const std::string array = choose_array(npz, options);
    if (!options.layer && npz.members.size() > 1)
        notes.push_back(
            fmt::format("reading the array {}, which is the only matrix in {}", in_quotes(array), npz.name));
    return npz.open(array);
}

}  // namespace lowdim::io
