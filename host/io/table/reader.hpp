#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "io/arrays/stored_types.hpp"
#include "io/bytes/input_file.hpp"
#include "io/table/columns.hpp"
#include "io/table/row_store.hpp"

namespace lowdim::io {

struct ReadRequest {
    const Selection& selection;
    RowStore& rows;
    std::vector<std::string>& warnings;
    std::vector<std::string>& notes;
    std::function<void(Index bytes_done)> report;  ///< to call now and then
    bool dtype_is_given = false;
    Index first_row = 0;
    std::optional<Index> row_count{};  ///< only a schema with `rows_in_place` allows less than all
};

using BlockVisitor = std::function<void(const Samples& features)>;

/// One format's reader. Making it reads the schema, and `read` reads the rest.
class Reader {
public:
    virtual ~Reader() = default;

    virtual Schema schema() const = 0;

    /// Adds every row. A cell that cannot be used is a `DataError` that names its place in the file.
    virtual void read(const ReadRequest& request) = 0;

    /// Visits some rows again, after `read`. Only a schema with `rows_in_place` allows it.
    virtual void read_again(Index /*first*/, Index /*count*/, const BlockVisitor& /*visit*/) {}
};

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// `memory` is what a reader may take for its own buffers, beyond a megabyte or two.
std::unique_ptr<Reader> open_npy(InputFile& file, std::size_t memory);
bool is_idx(InputFile& file);
std::unique_ptr<Reader> open_idx(InputFile& file);
const StoredType* type_of_vecs(InputFile& file);  ///< null, unless it is an .fvecs, .bvecs or .ivecs file
std::unique_ptr<Reader> open_vecs(InputFile& file, const StoredType& type, std::size_t memory);
bool is_parquet(InputFile& file);
std::unique_ptr<Reader> open_parquet(InputFile& file);
void refuse_other_formats(InputFile& file);

/// Any of the above, by the file's content. Null if it is text.
std::unique_ptr<Reader> open_binary(InputFile& file, std::size_t memory);
std::unique_ptr<Reader> open_text(InputFile& file, const ReadOptions& options);

/// A workbook's sheet, as a text table whose lines are its rows. Any other file comes back as it is.
InputFile as_sheet(InputFile file, const ReadOptions& options, std::vector<std::string>& notes);

}  // namespace lowdim::io
