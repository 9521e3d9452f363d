// UMAP's layout, with a launch for each epoch.
#include "cuda/gpu.hpp"
#include "cuda/launch.cuh"

namespace lowdim::cuda {
namespace {

/// A thread owns a point. It keeps one of `Dimensions` in registers, and one of any other number, for 0, in `room`.
template <int Dimensions>
__global__ void __launch_bounds__(kItemThreads) move_points(LayoutRule rule, LayoutEpoch epoch, float* room) {
    const Index point = thread_index();
    if (point >= epoch.after.rows) return;
    const int dimensions = Dimensions > 0 ? Dimensions : static_cast<int>(epoch.after.columns);
    std::array<float, Dimensions> held;
    float* own = Dimensions > 0 ? held.data() : room + point * dimensions;
    for (int k = 0; k < dimensions; ++k) own[k] = epoch.before(point, k);

    const auto step = [&](std::uint32_t to, bool pulls) {
        const float* other = &epoch.others(to, 0);
        float squared = 0;
        for (int k = 0; k < dimensions; ++k) squared += (own[k] - other[k]) * (own[k] - other[k]);
        const float factor = pulls ? rule.pull(squared) : rule.push(squared);
        const float rate = rule.rate(epoch.number);
        for (int k = 0; k < dimensions; ++k) own[k] += rate * LayoutRule::clipped(factor * (own[k] - other[k]));
    };

    // The search for the next due edge is a loop of its own, so that a warp's threads meet again for the steps.
    const std::uint32_t name = epoch.name_of(point);
    const Index end = epoch.starts[point + 1];
    for (Index at = epoch.starts[point], turn = 0;; ++at, ++turn) {
        while (at < end && !epoch.edges[at].is_due(epoch.number)) ++at;
        if (at == end) break;
        step(epoch.edges[at].to, true);
        for (int negative = 0; negative < rule.negatives; ++negative) {
            const std::uint32_t drawn = LayoutRule::drawn(rule.salt(epoch.number, static_cast<int>(turn), negative),
                                                          name, static_cast<std::uint32_t>(epoch.others.rows));
            if (!epoch.moves_others() || drawn != name) step(drawn, false);
        }
    }
    for (int k = 0; k < dimensions; ++k) epoch.finish(point, k, own[k]);
}

}  // namespace

void Gpu::lay_out(const LayoutTask& task) {
    Context& context = *context_;
    const Call call(context);
    const Buffer<Index> starts(context, task.graph.starts);
    const Buffer<LayoutEdge> edges(context, task.graph.edges);
    const Matrix<float> fixed = task.fixed ? context.clone(*task.fixed) : Matrix<float>();
    Matrix<float> before = context.clone<float>(task.positions);
    Matrix<float> after = context.clone<float>(before);
    Matrix<float> room = context.matrix<float>(before.rows(), before.columns());
    const auto kernel = before.columns() == 2   ? move_points<2>
                        : before.columns() == 3 ? move_points<3>
                                                : move_points<0>;

    // The host waits now and then, so that its reports are true and a cancelled fit leaves little queued.
    const Index between_waits = 1 + (Index{1} << 28) / (edges.size() * before.columns());
    for (int number = 0; number < task.rule.epochs; ++number, std::swap(before, after)) {
        if (number > 0 && number % between_waits == 0) context.wait();
        task.report(static_cast<double>(number) / task.rule.epochs);
        launch(context, "move_points", kernel, before.rows(), task.rule,
               {starts.data(), edges.data(), task.fixed ? fixed : before, before, after, number}, room.data());
    }
    context.copy(before.view(), task.positions);
}

}  // namespace lowdim::cuda
