// The rooms below the methods, under their short names.
#pragma once

#include "backend/samples.hpp"
#include "backend/stage.hpp"
#include "core/streams.hpp"
#include "distributed/weighted_rows.hpp"
#include "linalg/directions.hpp"
#include "linalg/moments.hpp"

namespace lowdim {
namespace graph {}
namespace methods {

using namespace distributed;
using namespace graph;
using namespace linalg;
using backend::Direction;

}  // namespace methods
}  // namespace lowdim
