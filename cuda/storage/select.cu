#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/system_error.h>

#include <string>
#include <vector>

#include "cuda/launch.cuh"
#include "cuda/storage/select.hpp"
#include "lowdim/error.hpp"

namespace lowdim::cuda {
namespace {

/// Gives Thrust its scratch from the context's pool, until the end of one algorithm.
struct ScratchAllocator {
    using value_type = char;

    Context& context;
    std::vector<std::shared_ptr<void>> held{};

    char* allocate(std::ptrdiff_t bytes) {
        return static_cast<char*>(held.emplace_back(context.allocate(bytes)).get());
    }
    void deallocate(char* /*memory*/, std::size_t /*bytes*/) {}
};

/// A thread owns a row. Thrust's selection would spill registers if it ran the permutation itself.
__global__ void __launch_bounds__(kItemThreads)
    mark_rows(Partition partition, Index first_row, Index rows, int part, bool* marks) {
    if (thread_index() < rows) marks[thread_index()] = partition.part_of(first_row + thread_index()) == part;
}

struct Marked {
    __device__ bool operator()(bool mark) const { return mark; }
};

}  // namespace

Index RowPicker::select(Index first_row, Index rows, int part) try {
    launch(context_, "mark_rows", mark_rows, rows, partition_, first_row, rows, part, marks_.data());
    const thrust::counting_iterator<int> row(0);
    ScratchAllocator allocator{context_};
    const auto policy = thrust::cuda::par_nosync(allocator).on(context_.stream());
    return thrust::copy_if(policy, row, row + rows, marks_.data(), indices_.data(), Marked()) - indices_.data();
} catch (const thrust::system_error& error) {
    throw DeviceError(std::string("Thrust failed: ") + error.what());
}

}  // namespace lowdim::cuda
