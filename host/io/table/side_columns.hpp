// What a finished table gains beside its values: the rows' weights, and labels from a file of their own.
#pragma once

#include "io/text/number.hpp"
#include "lowdim/io.hpp"

namespace lowdim::io {

/// Sets the weights of so many `rows` from the carried column at this `place`.
/// `notation_of` takes an input row, from 0.
void read_weights(Table& table, Index rows, std::size_t place, const std::function<Notation(Index)>& notation_of);

/// Makes the table's fill values the weighted means of all the ranks' cells.
void weigh_fill_values(Table& table, const Samples& with_gaps, Group& group);

/// Carries the options' `labels`, if there are any, for an input of so many rows among all the ranks.
void attach_labels(Table& table, const ReadOptions& options, Index input_rows);

}  // namespace lowdim::io
