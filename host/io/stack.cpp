#include "io/stack.hpp"

#include <algorithm>

namespace lowdim::io {
namespace {

std::unique_ptr<Reader> open_reader(InputFile& file, const ReadOptions& options, std::size_t memory) {
    if (file.peek(kNpyMagic.size()) == kNpyMagic) return open_npy(file, memory);
    if (is_idx(file)) return open_idx(file);
    refuse_other_formats(file);
    return open_text(file, options);
}

}  // namespace

Stack::Member::Member(const std::filesystem::path& path, const ReadOptions& options, std::size_t memory)
    : file(path), reader(open_reader(file, options, memory)), schema(reader->schema()) {}

Stack::Stack(const std::vector<std::filesystem::path>& paths, const ReadOptions& options) {
    if (paths.empty()) throw InvalidArgument("there is no file to read");
    if (std::ranges::count(paths, "-") > 1) throw InvalidArgument("standard input, '-', can be read only once");
    schema_ = members_.emplace_back(paths.front(), options, options.memory.value_or(SIZE_MAX) / 4).schema;
    for (const auto& path : std::span(paths).subspan(1))
        merge_schema(members_.emplace_back(path, options, options.memory.value_or(SIZE_MAX) / 4));
}

void Stack::merge_schema(Member& member) {
    const Schema& own = member.schema;
    if (own.columns != schema_.columns) {
        throw member.file.error("it has {} columns, but {} has {}", own.columns, members_.front().file.name(),
                                schema_.columns);
    }
    if (schema_.names.empty()) schema_.names = own.names;
    if (!own.names.empty() && own.names != schema_.names) member.places = find_names(schema_.names, own.names);
    if (const auto lacking = std::ranges::find(member.places, kAbsent); lacking != member.places.end()) {
        throw member.file.error("it has no column {}, which an earlier file has",
                                describe_column(schema_.names, lacking - member.places.begin()));
    }
    for (Index j = 0; j < std::ssize(schema_.is_text); ++j) {
        if (own.is_text.empty() || !own.is_text[member.places.empty() ? j : member.places[j]])
            schema_.is_text[j] = false;
    }
    if (own.dtype == Dtype::f64) schema_.dtype = Dtype::f64;
    if (own.row_shape != schema_.row_shape) schema_.row_shape.clear();
    schema_.rows_in_place = schema_.rows_in_place && own.rows_in_place
                                ? std::optional(*schema_.rows_in_place + *own.rows_in_place)
                                : std::nullopt;
}

void Stack::read(const Selection& selection, RowStore& rows, std::vector<std::string>& warnings,
                 const ProgressCallback& progress) {
    Index total = 0;
    for (const Member& member : members_) total += member.file.size();
    Index before = 0;
    for (Member& member : members_) {
        const auto report = [&](Index done) {
            if (progress && !progress({"reading", before + done, total}))
                throw Cancelled("cancelled while reading " + member.file.name());
        };
        member.reader->read(
            {member.places.empty() ? selection : moved(selection, member.places), rows, warnings, report});
        before += member.file.size();
    }
}

void Stack::read_again(Index first, Index count, const RowVisitor& visit) {
    for (Member& member : members_) {
        const Index rows = member.schema.rows_in_place.value_or(0);
        const Index own = std::clamp<Index>(rows - first, 0, count);
        if (own > 0) member.reader->read_again(first, own, visit);
        first = std::max<Index>(first - rows, 0);
        count -= own;
    }
}

}  // namespace lowdim::io
