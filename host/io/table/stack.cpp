#include "io/table/stack.hpp"

#include <algorithm>
#include <cmath>

namespace lowdim::io {

std::unique_ptr<Reader> open_binary(InputFile& file, std::size_t memory) {
    if (file.is_sheet()) return nullptr;
    if (file.peek(kNpyMagic.size()) == kNpyMagic) return open_npy(file, memory);
    if (const StoredType* type = type_of_vecs(file)) return open_vecs(file, *type, memory);
    if (is_idx(file)) return open_idx(file);
    if (is_parquet(file)) return open_parquet(file);
    refuse_other_formats(file);
    return nullptr;
}

Stack::Member::Member(InputFile input, const ReadOptions& options, std::size_t memory)
    : file(std::move(input)), reader(open_binary(file, memory)) {
    if (!reader) reader = open_text(file, options);
    schema = reader->schema();
    row_count = schema.rows_in_place;
}

Stack::Stack(std::vector<InputFile> files, const ReadOptions& options, const Group& group) {
    const std::size_t memory = options.memory.value_or(SIZE_MAX) / 4;
    schema_ = members_.emplace_back(std::move(files.front()), options, memory).schema;
    for (InputFile& file : std::span(files).subspan(1))
        merge_schema(members_.emplace_back(std::move(file), options, memory));
    if (group.size() > 1) take_share(group);
}

// The ranks get equal stretches of the files' bytes, end to end. A file that cannot be cut goes with its middle.
void Stack::take_share(const Group& group) {
    const auto size_of = [](const Member& member) {
        return static_cast<double>(std::max<Index>(member.file.size(), 1));
    };
    double total = 0;
    for (const Member& member : members_) total += size_of(member);
    const double begin = total * group.rank() / group.size();
    const double end = group.rank() + 1 == group.size() ? HUGE_VAL : total * (group.rank() + 1) / group.size();
    double before = 0;
    if (schema_.rows_in_place) schema_.rows_in_place = 0;
    for (Member& member : members_) {
        const double size = size_of(member);
        member.taken = begin <= before + size / 2 && before + size / 2 < end;
        if (const auto rows = member.schema.rows_in_place) {
            const auto row_at = [&](double byte) {
                return std::llround(std::clamp((byte - before) / size, 0.0, 1.0) * static_cast<double>(*rows));
            };
            member.first_row = row_at(begin);
            member.row_count = row_at(end) - member.first_row;
            member.taken = member.row_count > 0;
            if (schema_.rows_in_place) *schema_.rows_in_place += *member.row_count;
        }
        before += size;
    }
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
    if (own.kinds.empty()) schema_.kinds.clear();
    for (Index j = 0; j < std::ssize(schema_.kinds); ++j)
        schema_.kinds[j] = std::max(schema_.kinds[j], own.kinds[member.places.empty() ? j : member.places[j]]);
    if (own.dtype == Dtype::f64) schema_.dtype = Dtype::f64;
    if (own.types != schema_.types || !member.places.empty()) schema_.types.clear();
    if (own.element != schema_.element) schema_.element.reset();
    if (own.row_shape != schema_.row_shape) schema_.row_shape.clear();
    schema_.rows_in_place = schema_.rows_in_place && own.rows_in_place
                                ? std::optional(*schema_.rows_in_place + *own.rows_in_place)
                                : std::nullopt;
}

void Stack::read(const Selection& selection, RowStore& rows, Table& table, const ReadOptions& options) {
    Index total = 0;
    for (const Member& member : members_) total += member.file.size();
    Index before = 0;
    for (Member& member : members_) {
        if (!member.taken) continue;
        const auto report = [&](Index done) {
            if (options.progress && !options.progress({"reading", before + done, total}))
                throw Cancelled("cancelled while reading " + member.file.name());
        };
        member.reader->read({member.places.empty() ? selection : moved(selection, member.places), rows, table.warnings,
                             table.notes, report, options.dtype.has_value(), member.first_row, member.row_count});
        before += member.file.size();
        member.input_rows_so_far = rows.input_rows();
    }
}

const Notation& Stack::notation_of(Index row) const {
    return std::ranges::find_if(members_, [&](const Member& own) { return own.input_rows_so_far > row; })
        ->schema.notation;
}

void Stack::read_again(Index first, Index count, const BlockVisitor& visit) {
    for (Member& member : members_) {
        const Index rows = member.row_count.value_or(0);
        const Index own = std::clamp<Index>(rows - first, 0, count);
        if (own > 0) member.reader->read_again(member.first_row + first, own, visit);
        first = std::max<Index>(first - rows, 0);
        count -= own;
    }
}

}  // namespace lowdim::io
