#pragma once

#include <span>
#include <string>
#include <vector>

#include "lowdim/matrix.hpp"

namespace lowdim::io {

/// Watches for columns that only number the rows: whole numbers that always rise, or that go by a name such as "id".
class IdColumns {
public:
    IdColumns(Index columns, const std::vector<std::string>& names);

    void see(std::span<const double> row);
    std::vector<Index> found() const;

private:
    struct Suspect {
        Index column;
        bool named;
        double last;
    };

    std::vector<Suspect> suspects_;
    Index rows_ = 0;
};

}  // namespace lowdim::io
