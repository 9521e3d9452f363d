#include <array>

#include "io/containers/hdf5.hpp"

namespace lowdim::io {
namespace {

std::vector<const char*> pointers_to(const std::vector<std::string>& values) {
    std::vector<const char*> pointers;
    for (const std::string& value : values) pointers.push_back(value.c_str());
    pointers.push_back(nullptr);  // so that an empty list has an address too
    return pointers;
}

Id space_of(const std::vector<Index>& shape) {
    const std::vector<hsize_t> extents(shape.begin(), shape.end());
    return Id(shape.empty() ? H5Screate(H5S_SCALAR)
                            : H5Screate_simple(static_cast<int>(shape.size()), extents.data(), nullptr));
}

class Writer final : public Hdf5Writer {
public:
    Writer(const std::filesystem::path& path, const std::string& shown_as)
        : context_(fmt::format("cannot write {} by way of {} (TMPDIR)", shown_as, path.parent_path().string())),
          id_(checked(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT))) {}

    void add_group(const std::string& path) override {
        const Hdf5Calls calls;
        const Id group(checked(H5Gcreate2(id_, path.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
    }

    void add_text(const std::string& path, const std::vector<std::string>& values) override {
        const Hdf5Calls calls;
        fill(create(path, text_type(), {std::ssize(values)}), text_type(), pointers_to(values).data());
    }

    Index add_numbers(const std::string& path, Type type, const std::vector<Index>& shape,
                      const void* values) override {
        const Hdf5Calls calls;
        const Id array = create(path, native(type), shape);
        if (values != nullptr) fill(array, native(type), values);
        return static_cast<Index>(H5Dget_offset(array));
    }

    void set_text(const std::string& path, const std::string& name, const std::string& value) override {
        const Hdf5Calls calls;
        set(path, name, text_type(), {}, std::array{value.c_str()}.data());
    }

    void set_list(const std::string& path, const std::string& name, const std::vector<std::string>& values) override {
        const Hdf5Calls calls;
        set(path, name, text_type(), {std::ssize(values)}, pointers_to(values).data());
    }

    void set_shape(const std::string& path, Index rows, Index columns) override {
        const Hdf5Calls calls;
        set(path, "shape", H5T_NATIVE_INT64, {2}, std::array{rows, columns}.data());
    }

    void set_false(const std::string& path, const std::string& name) override {
        const Hdf5Calls calls;
        constexpr std::int8_t kFalse = 0;
        set(path, name, native(Type::boolean), {}, &kFalse);
    }

    void close() override {
        const Hdf5Calls calls;
        checked(H5Fclose(id_.release()));
    }

private:
    template <class Result>
    Result checked(Result result) const {
        return succeeded<IoError>(result, context_);
    }

    static Id native(Type type) {
        const std::array numbers{H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE, H5T_NATIVE_INT32, H5T_NATIVE_INT64};
        if (type != Type::boolean) return Id(H5Tcopy(numbers.at(static_cast<std::size_t>(type))));
        constexpr std::array<std::int8_t, 2> kValues{0, 1};  // as h5py has them
        Id truth(H5Tenum_create(H5T_NATIVE_INT8));
        H5Tenum_insert(truth, "FALSE", &kValues.front());
        H5Tenum_insert(truth, "TRUE", &kValues.back());
        return truth;
    }

    Id create(const std::string& path, hid_t type, const std::vector<Index>& shape) const {
        // With no times in it, the same result gives the same bytes.
        const Id settings(H5Pcreate(H5P_DATASET_CREATE));
        H5Pset_obj_track_times(settings, false);
        H5Pset_alloc_time(settings, H5D_ALLOC_TIME_EARLY);
        return Id(checked(H5Dcreate2(id_, path.c_str(), type, space_of(shape), H5P_DEFAULT, settings, H5P_DEFAULT)));
    }

    void fill(hid_t array, hid_t type, const void* values) const {
        checked(H5Dwrite(array, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    }

    void set(const std::string& path, const std::string& name, hid_t type, const std::vector<Index>& shape,
             const void* values) const {
        const Id attribute(checked(H5Acreate_by_name(id_, path.c_str(), name.c_str(), type, space_of(shape),
                                                     H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
        checked(H5Awrite(attribute, type, values));
    }

    std::string context_;
    Id id_;
};

}  // namespace

std::unique_ptr<Hdf5Writer> create_hdf5(const std::filesystem::path& path, const std::string& shown_as) {
    const Hdf5Calls calls;
    return std::make_unique<Writer>(path, shown_as);
}

}  // namespace lowdim::io
