// The module's one entry point, and zip archives.
#include <zip.h>

#include "io/containers/hdf5.hpp"

namespace lowdim::io {
namespace {

using Archive = std::shared_ptr<zip_t>;

ByteSource open_member(const Archive& archive, zip_uint64_t index, const std::string& context) {
    zip_file_t* opened = zip_fopen_index(archive.get(), index, 0);
    if (opened == nullptr) fail<DataError>("{}: {}", context, zip_strerror(archive.get()));
    const std::shared_ptr<zip_file_t> file(opened, [archive](zip_file_t* own) { zip_fclose(own); });
    return [file, context](std::span<char> buffer) {
        const zip_int64_t count = zip_fread(file.get(), buffer.data(), buffer.size());
        // A fault that comes after some bytes, such as a wrong checksum, shows only at the next call.
        char next = 0;
        if (count < 0 || (std::cmp_less(count, buffer.size()) && zip_fread(file.get(), &next, 1) < 0))
            fail<DataError>("{}: {}", context, zip_file_strerror(file.get()));
        return static_cast<std::size_t>(count);
    };
}

std::vector<ZipMember> open_zip(const std::filesystem::path& path) {
    zip_t* opened = zip_open(path.c_str(), ZIP_RDONLY, nullptr);
    if (opened == nullptr) fail<DataError>("{}: the zip archive (npz) is truncated or damaged", path.string());
    const Archive archive(opened, zip_discard);
    std::vector<ZipMember> members;
    for (zip_int64_t index = 0; index < zip_get_num_entries(opened, 0); ++index) {
        const char* name = zip_get_name(opened, index, 0);
        if (name == nullptr) continue;
        const std::string context = fmt::format("{}: cannot read {}", path.string(), in_quotes(name));
        members.push_back({name, [=] { return open_member(archive, index, context); }});
    }
    return members;
}

}  // namespace
}  // namespace lowdim::io

const lowdim::io::ContainersModule* lowdim_containers_module() {
    using namespace lowdim::io;
    H5dont_atexit();  // at which it would close again a file whose writing failed, and crash
    static constexpr ContainersModule kModule{LOWDIM_VERSION, open_hdf5, create_hdf5, open_zip};
    return &kModule;
}
