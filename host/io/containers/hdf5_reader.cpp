#include <cstring>

#include "io/containers/hdf5.hpp"

namespace lowdim::io {
namespace {

std::string numpy_name(hid_t type) {
    const H5T_class_t kind = H5Tget_class(type);
    if (kind == H5T_STRING) return "S";
    if (kind == H5T_ENUM && H5Tget_size(type) == 1) return "b1";
    if (kind == H5T_FLOAT) return H5Tget_size(type) <= 4 ? "f4" : "f8";
    if (kind != H5T_INTEGER) return "";
    const Id native(H5Tget_native_type(type, H5T_DIR_ASCEND));
    return fmt::format("{}{}", H5Tget_sign(native) == H5T_SGN_NONE ? 'u' : 'i', H5Tget_size(native));
}

/// The type that has that name in memory.
Id memory_type(hid_t type) {
    if (H5Tget_class(type) == H5T_FLOAT)
        return Id(H5Tcopy(H5Tget_size(type) <= 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE));
    return Id(H5Tget_native_type(type, H5T_DIR_ASCEND));
}

/// `read(buffer)` fills it with `count` strings of this type.
std::vector<std::string> read_strings(hid_t type, Index count, const std::function<void(void*)>& read) {
    std::vector<std::string> values;
    if (H5Tis_variable_str(type) > 0) {
        std::vector<char*> pointers(count + 1);
        read(pointers.data());
        for (char* own : std::span(pointers).first(count)) {
            values.emplace_back(own != nullptr ? own : "");
            H5free_memory(own);
        }
        return values;
    }
    const std::size_t size = H5Tget_size(type);
    std::vector<char> bytes(count * size + 1);
    read(bytes.data());
    for (Index i = 0; i < count; ++i) values.emplace_back(&bytes[i * size], strnlen(&bytes[i * size], size));
    return values;
}

class Array final : public Hdf5Array {
public:
    Array(hid_t file, const std::string& path, std::string field, std::string context)
        : field_(std::move(field)), context_(std::move(context)) {
        // The cache holds a row of chunks, since a block of rows ends within them.
        const Id access(H5Pcreate(H5P_DATASET_ACCESS));
        H5Pset_chunk_cache(access, 10'007, std::size_t{64} << 20, 1);
        id_ = Id(checked(H5Dopen2(file, path.c_str(), access)));
        Id stored(checked(H5Dget_type(id_)));
        read_shape(file, static_cast<double>(H5Tget_size(stored)));

        for (int i = 0; H5Tget_class(stored) == H5T_COMPOUND && i < H5Tget_nmembers(stored); ++i) {
            const std::unique_ptr<char, decltype(&H5free_memory)> name(H5Tget_member_name(stored, i), H5free_memory);
            fields.emplace_back(name ? name.get() : "");
        }
        if (!field_.empty())
            stored = Id(checked(H5Tget_member_type(stored, checked(H5Tget_member_index(stored, field_.c_str())))));
        type = numpy_name(stored);
        if (!type.empty()) type_ = memory_type(stored);
    }

    void read(Index first, std::span<char> bytes, int threads) const override {
        const Hdf5Calls calls;
        if (bytes.empty()) return;
        const bool is_as_stored = field_.empty() && H5Tequal(type_, Id(H5Dget_type(id_))) > 0;
        if (is_as_stored && inflate_chunks(id_, first, bytes, threads, context_)) return;
        auto rows = static_cast<Index>(bytes.size() / H5Tget_size(type_));
        for (const Index extent : std::span(shape).subspan(1)) rows /= extent;
        const Id space(H5Dget_space(id_));
        read_selection(select_rows(space, first, rows), space, bytes.data());
    }

    std::vector<std::string> text() const override {
        const Hdf5Calls calls;
        return read_strings(type_, H5Sget_simple_extent_npoints(Id(H5Dget_space(id_))),
                            [&](void* buffer) { read_selection(H5S_ALL, H5S_ALL, buffer); });
    }

private:
    template <class Result>
    Result checked(Result result) const {
        return succeeded<DataError>(result, context_);
    }

    /// What was never written reads as zeros, so a few bytes could claim any shape.
    void read_shape(hid_t file, double bytes) {
        constexpr double kBestCompression = 1100;
        hsize_t file_bytes = 0;
        H5Fget_filesize(file, &file_bytes);
        const Id space(checked(H5Dget_space(id_)));
        for (const hsize_t extent : extents_of(space)) {
            shape.push_back(static_cast<Index>(std::min<hsize_t>(extent, INT64_MAX)));
            bytes *= static_cast<double>(extent);
        }
        const auto stored = static_cast<double>(std::min(H5Dget_storage_size(id_), file_bytes));
        if (bytes > kBestCompression * stored + 1e6)
            fail<DataError>("{}: its shape is {}, but the file holds only {} bytes of it", context_,
                            fmt::join(shape, " × "), stored);
    }

    void read_selection(hid_t in_memory, hid_t in_file, void* buffer) const {
        if (field_.empty()) return void(checked(H5Dread(id_, type_, in_memory, in_file, H5P_DEFAULT, buffer)));
        const Id record(H5Tcreate(H5T_COMPOUND, H5Tget_size(type_)));
        checked(H5Tinsert(record, field_.c_str(), 0, type_));
        checked(H5Dread(id_, record, in_memory, in_file, H5P_DEFAULT, buffer));
    }

    std::string field_;
    std::string context_;
    Id id_;
    Id type_;  ///< in memory
};

class File final : public Hdf5File {
public:
    explicit File(const std::filesystem::path& path)
        : name_(path.string()),
          id_(succeeded<DataError>(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT),
                                   name_ + ": the HDF5 file is truncated or damaged, or is still being written")) {}

    Kind kind(const std::string& path) const override {
        const Hdf5Calls calls;
        const Id object(H5Oopen(id_, path.c_str(), H5P_DEFAULT));
        const H5I_type_t type = object >= 0 ? H5Iget_type(object) : H5I_BADID;
        return type == H5I_GROUP ? Kind::group : type == H5I_DATASET ? Kind::array : Kind::absent;
    }

    std::vector<std::string> members(const std::string& path) const override {
        const Hdf5Calls calls;
        std::vector<std::string> names;
        const auto add = [](hid_t, const char* name, const H5L_info_t*, void* all) {
            static_cast<std::vector<std::string>*>(all)->emplace_back(name);
            return 0;
        };
        H5Literate_by_name(id_, path.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names, H5P_DEFAULT);
        return names;
    }

    std::vector<std::string> attribute(const std::string& path, const std::string& name) const override {
        const Hdf5Calls calls;
        const Id found(H5Aopen_by_name(id_, path.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
        if (found < 0) return {};
        const auto read_as = [&](hid_t type, void* buffer) {
            succeeded<DataError>(H5Aread(found, type, buffer), about(path));
        };
        const Id type(H5Aget_type(found));
        const Index count = H5Sget_simple_extent_npoints(Id(H5Aget_space(found)));
        if (count <= 0 || static_cast<double>(count) * static_cast<double>(H5Tget_size(type)) > 1e7) return {};
        if (H5Tget_class(type) == H5T_STRING) {
            const Id native = memory_type(type);
            return read_strings(native, count, [&](void* buffer) { read_as(native, buffer); });
        }
        std::vector<std::int64_t> numbers(count);
        read_as(H5T_NATIVE_INT64, numbers.data());
        std::vector<std::string> spelt;
        for (const std::int64_t number : numbers) spelt.push_back(std::to_string(number));
        return spelt;
    }

    std::shared_ptr<const Hdf5Array> array(const std::string& path, const std::string& field) const override {
        const Hdf5Calls calls;
        return std::make_shared<Array>(id_, path, field, about(path));
    }

private:
    std::string about(const std::string& path) const {
        return fmt::format("{}: cannot read {}", name_, in_quotes(path));
    }

    std::string name_;
    Id id_;
};

}  // namespace

std::unique_ptr<Hdf5File> open_hdf5(const std::filesystem::path& path) {
    const Hdf5Calls calls;
    register_lzf();
    return std::make_unique<File>(path);
}

}  // namespace lowdim::io
