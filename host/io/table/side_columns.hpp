// What a finished table gains beside its values: the rows' weights, and labels from a file of their own.
#pragma once

#include "io/text/number.hpp"
#include "lowdim/io.hpp"

namespace lowdim::io {

/// Sets the table's weights from the carried column at this `place`. `notation_of` takes an input row, from 0.
void read_weights(Table& table, std::size_t place, const std::function<Notation(Index)>& notation_of);

/// Carries the options' `labels`, if there are any, for an input of so many rows among all the ranks.
void attach_labels(Table& table, const ReadOptions& options, Index input_rows);

}  // namespace lowdim::io
