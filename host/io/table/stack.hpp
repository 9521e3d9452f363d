#pragma once

#include <deque>

#include "io/table/reader.hpp"

namespace lowdim::io {

/// Open files whose rows follow each other. They have the same columns, which their headers may give in any order.
class Stack {
public:
    Stack(std::vector<InputFile> files, const ReadOptions& options, const Group& group);

    /// The schema, with the columns in the order of the first header.
    const Schema& schema() const { return schema_; }

    /// Reads every file, as a `Reader` reads one. Warnings and notes go to `table`.
    void read(const Selection& selection, RowStore& rows, Table& table, const ReadOptions& options);
    void read_again(Index first, Index count, const BlockVisitor& visit);

    /// That of the file which has this input row, from 0, after `read`.
    const Notation& notation_of(Index row) const;

private:
    struct Member {
        Member(InputFile input, const ReadOptions& options, std::size_t memory);

        InputFile file;
        std::unique_ptr<Reader> reader;
        Schema schema{};
        std::vector<Index> places{};  ///< of the stack's columns; empty if they are its own
        bool taken = true;
        Index first_row = 0;
        Index input_rows_so_far = 0;
        std::optional<Index> row_count{};
    };

    void merge_schema(Member& member);
    void take_share(const Group& group);

    std::deque<Member> members_;
    Schema schema_;
};

}  // namespace lowdim::io
