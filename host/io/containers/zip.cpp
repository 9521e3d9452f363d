#include <zip.h>

#include "io/containers/archives.hpp"

namespace lowdim::io {
namespace {

using ZipArchive = std::shared_ptr<zip_t>;

ByteSource open_member(const ZipArchive& archive, const zip_stat_t& member, const std::string& context) {
    zip_file_t* opened = zip_fopen_index(archive.get(), member.index, 0);
    if (opened == nullptr) fail<DataError>("{}: {}", context, zip_strerror(archive.get()));
    const std::shared_ptr<zip_file_t> file(opened, [archive](zip_file_t* own) { zip_fclose(own); });
    return [file, context, left = member.size](std::span<char> buffer) mutable {
        const zip_int64_t count = zip_fread(file.get(), buffer.data(), buffer.size());
        // A fault that comes after some bytes, such as a wrong checksum, shows only at the next call.
        char next = 0;
        if (count < 0 || (std::cmp_less(count, buffer.size()) && zip_fread(file.get(), &next, 1) < 0))
            fail<DataError>("{}: {}", context, zip_file_strerror(file.get()));
        if (std::cmp_greater(count, left)) fail<DataError>("{}: it unpacks to more than its stated size", context);
        left -= count;
        return static_cast<std::size_t>(count);
    };
}

}  // namespace

std::vector<ZipMember> open_zip(const std::filesystem::path& path) {
    zip_t* opened = zip_open(path.c_str(), ZIP_RDONLY, nullptr);
    if (opened == nullptr) fail<DataError>("{}: the zip archive (npz or xlsx) is truncated or damaged", path.string());
    const ZipArchive archive(opened, zip_discard);
    std::vector<ZipMember> members;
    for (zip_int64_t index = 0; index < zip_get_num_entries(opened, 0); ++index) {
        zip_stat_t member{};
        if (zip_stat_index(opened, index, 0, &member) != 0) continue;
        const std::string context = fmt::format("{}: cannot read {}", path.string(), in_quotes(member.name));
        members.push_back({member.name, [=] { return open_member(archive, member, context); }, member.size});
    }
    return members;
}

}  // namespace lowdim::io
