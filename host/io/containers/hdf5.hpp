// What reading and writing HDF5 share.
#pragma once

#include <hdf5.h>

#include <mutex>

#include "core/wording.hpp"
#include "io/bytes/containers.hpp"

namespace lowdim::io {

/// Spans some calls into the library, which may not be built for threads, and would print its errors.
class Hdf5Calls {
public:
    Hdf5Calls() {
        H5Eget_auto2(H5E_DEFAULT, &printer_, &printers_data_);
        H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    }
    ~Hdf5Calls() { H5Eset_auto2(H5E_DEFAULT, printer_, printers_data_); }
    Hdf5Calls(const Hdf5Calls&) = delete;
    Hdf5Calls& operator=(const Hdf5Calls&) = delete;

    static inline std::recursive_mutex mutex;

private:
    std::scoped_lock<std::recursive_mutex> lock_{mutex};
    H5E_auto2_t printer_ = nullptr;
    void* printers_data_ = nullptr;
};

/// Owns an identifier of any kind, or holds the negative one of a call that failed.
class Id {
public:
    explicit Id(hid_t id = -1) : id_(id) {}
    ~Id() {
        const std::scoped_lock lock(Hdf5Calls::mutex);
        if (id_ >= 0) H5Idec_ref(id_);
    }
    Id(Id&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
    Id& operator=(Id&& other) noexcept {
        std::swap(id_, other.id_);
        return *this;
    }

    operator hid_t() const { return id_; }
    hid_t release() { return std::exchange(id_, -1); }

private:
    hid_t id_;
};

/// Returns a call's result. If that is negative, it throws a `Kind` that gives the library's reason after `context`.
template <class Kind, class Result>
Result succeeded(Result result, std::string_view context) {
    if (result >= 0) return result;
    std::string reason = "HDF5 gives no reason";
    const auto note_first = [](unsigned depth, const H5E_error2_t* error, void* text) {
        // The deepest cause of a missing filter is the search for plug-ins.
        const std::string_view own = error->desc != nullptr ? error->desc : "";
        if (depth == 0 || own.find("filter") != std::string_view::npos) *static_cast<std::string*>(text) = own;
        return own.find("filter") != std::string_view::npos ? 1 : 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note_first, &reason);
    fail<Kind>("{}: {:.200}", context, reason);
}

/// UTF-8 of any length.
inline Id text_type() {
    Id type(H5Tcopy(H5T_C_S1));
    H5Tset_size(type, H5T_VARIABLE);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

inline std::vector<hsize_t> extents_of(hid_t space) {
    std::vector<hsize_t> extents(std::max(H5Sget_simple_extent_ndims(space), 0));
    H5Sget_simple_extent_dims(space, extents.data(), nullptr);
    return extents;
}

/// Selects whole rows of a space, and returns the space that they take in memory.
inline Id select_rows(hid_t space, Index first, Index count) {
    std::vector<hsize_t> extents = extents_of(space);
    std::vector<hsize_t> start(extents.size());
    start.at(0) = first;
    extents.at(0) = count;
    H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, extents.data(), nullptr);
    return Id(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
}

/// Reads the chunks of a vector as they are stored, and inflates them on several threads, which is several times as
/// fast as the library's own way. Returns false, having done nothing, unless the vector is stored so.
bool inflate_chunks(hid_t array, Index first, std::span<char> bytes, int threads, const std::string& context);

/// Teaches the library h5py's LZF compression.
void register_lzf();

std::unique_ptr<Hdf5File> open_hdf5(const std::filesystem::path& path);
std::unique_ptr<Hdf5Writer> create_hdf5(const std::filesystem::path& path, const std::string& shown_as);

}  // namespace lowdim::io
