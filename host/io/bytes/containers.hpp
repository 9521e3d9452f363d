// HDF5 files, zip archives, workbooks, and compression other than gzip's. Their libraries take longer to load than a
// small job takes, so they are in a module of their own, liblowdim-containers.so, whose source is in io/containers.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/bytes/byte_source.hpp"
#include "lowdim/matrix.hpp"

namespace lowdim::io {

/// A data set, or one field of a data set of records. Each failure is a `DataError` that names the file.
class Hdf5Array {
public:
    virtual ~Hdf5Array() = default;

    /// Fills `bytes` with whole rows of numbers, from row `first` on, in this machine's byte order.
    virtual void read(Index first, std::span<char> bytes, int threads) const = 0;

    /// All of an array of text.
    virtual std::vector<std::string> text() const = 0;

    std::vector<Index> shape;         ///< for which the file has room
    std::string type;                 ///< as NumPy spells a number's, such as "f4"; "S" for text, and else empty
    std::vector<std::string> fields;  ///< of records
};

class Hdf5File {
public:
    enum class Kind { absent, group, array };

    virtual ~Hdf5File() = default;
    virtual Kind kind(const std::string& path) const = 0;

    /// The members of a group, and none of anything else.
    virtual std::vector<std::string> members(const std::string& path) const = 0;

    /// An attribute's values as text, and none if it is absent.
    virtual std::vector<std::string> attribute(const std::string& path, const std::string& name) const = 0;

    /// It may outlive the file.
    virtual std::shared_ptr<const Hdf5Array> array(const std::string& path, const std::string& field) const = 0;
};

/// Each failure is an `IoError`.
class Hdf5Writer {
public:
    enum class Type { f32, f64, i32, i64, boolean };

    virtual ~Hdf5Writer() = default;
    virtual void add_group(const std::string& path) = 0;
    virtual void add_text(const std::string& path, const std::vector<std::string>& values) = 0;

    /// With no values, it only sets their room aside. Returns where in the file they lie.
    virtual Index add_numbers(const std::string& path, Type type, const std::vector<Index>& shape,
                              const void* values) = 0;

    virtual void set_text(const std::string& path, const std::string& name, const std::string& value) = 0;
    virtual void set_list(const std::string& path, const std::string& name, const std::vector<std::string>& values) = 0;
    virtual void set_shape(const std::string& path, Index rows, Index columns) = 0;
    virtual void set_false(const std::string& path, const std::string& name) = 0;

    virtual void close() = 0;
};

struct ZipMember {
    std::string name;
    std::function<ByteSource()> open;
    std::uint64_t size;  ///< once it is unpacked; to read more is an error
};

/// A cell that is not empty. Its row and column count from 0. A date is text, in ISO's form.
struct SheetCell {
    Index row;
    Index column;
    std::string_view text;
    bool is_number;
};

struct SheetNames {
    std::string chosen;
    std::vector<std::string> others;
};

struct ContainersModule {
    const char* version;
    std::unique_ptr<Hdf5File> (*open_hdf5)(const std::filesystem::path& path);
    std::unique_ptr<Hdf5Writer> (*create_hdf5)(const std::filesystem::path& path, const std::string& shown_as);
    std::vector<ZipMember> (*open_zip)(const std::filesystem::path& path);

    /// Visits the cells of a sheet, row by row. It is given by its name or number, or is the first that is not hidden.
    SheetNames (*read_sheet)(const std::filesystem::path& path, const std::optional<std::string>& sheet,
                             const std::function<void(const SheetCell&)>& visit);

    /// For zstd, xz and bzip2.
    std::unique_ptr<Decompressor> (*open_decompressor)();
};

/// Loads the module on first use. Throws `IoError` if that fails.
const ContainersModule& containers();

}  // namespace lowdim::io

extern "C" LOWDIM_API const lowdim::io::ContainersModule* lowdim_containers_module();
