// LLE's Davidson method, with its steps from a Chebyshev filter (Zhou and Saad, 2007). LLE takes them from a Cholesky
// factor, which for a large graph of many dimensions would not fit in memory.
#include "methods/umap/spectral.hpp"

#include "core/parallel.hpp"
#include "methods/embedding/search_space.hpp"

namespace lowdim::methods {
namespace {

/// L = I − S, where S = D^(−½) W D^(−½) has its eigenvalues from −1 to 1.
class Laplacian final : public NullOperator {
public:
    explicit Laplacian(const SpectralTask& task) : s_{{0}, {}}, roots_(task.members.size()) {
        for (Index place = 0; const Index point : task.members) {
            for (const LayoutEdge& edge : task.graph.edges_of(point)) {
                roots_[place] += edge.weight;
                s_.edges.push_back({static_cast<std::uint32_t>(task.places[edge.to]), edge.weight});
            }
            roots_[place] = std::sqrt(roots_[place]);
            s_.starts.push_back(std::ssize(s_.edges));
            ++place;
        }
        for (Index place = 0; place < s_.points(); ++place) {
            for (Index at = s_.starts[place]; at < s_.starts[place + 1]; ++at)
                s_.edges[at].weight /= static_cast<float>(roots_[place] * roots_[s_.edges[at].to]);
        }
        workers_ = workers_for(edges(), task.threads);
    }

    Index points() const override { return s_.points(); }
    Index edges() const { return std::ssize(s_.edges); }
    Index image_size() const override { return points(); }
    void null_vector(std::span<double> out) const override { std::ranges::copy(roots_, out.begin()); }
    void multiply(MatrixView<const double> vectors, MatrixView<double> images) const override {
        apply_chebyshev(1, -1, 1, vectors, images, {});
    }

    /// Damps what the vectors have along the eigenvalues of L from `cut` on, against the rest.
    void filter(Index degree, double cut, MatrixView<const double> vectors, MatrixView<double> out,
                const ProgressCallback& progress) const {
        apply_chebyshev(degree, 2 / (2 - cut), cut / (2 - cut), vectors, out, progress);
    }

private:
    /// Vectors go four at a time, so that an edge reads them all from one cache line.
    struct alignas(32) Four : std::array<double, 4> {};

    /// out = T(scale · S + shift) vectors, for Chebyshev's polynomial T of this degree.
    void apply_chebyshev(Index degree, double scale, double shift, MatrixView<const double> vectors,
                         MatrixView<double> out, const ProgressCallback& progress) const {
        for_each_piece(0, vectors.rows, 4, [&](Index first, Index count) {
            std::vector<Four> last(points());
            std::vector<Four> older(points());
            for (Index k = 0; k < count; ++k) {
                for (Index i = 0; i < points(); ++i) last[i][k] = vectors(first + k, i);
            }
            for (Index step = 0; step < degree; ++step, std::swap(last, older)) {
                report(progress, {"spectrum", 0, 0});
                const double factor = step == 0 ? 1 : 2;
                recur(factor * scale, factor * shift, last, older);
            }
            for (Index k = 0; k < count; ++k) {
                for (Index i = 0; i < points(); ++i) out(first + k, i) = last[i][k];
            }
        });
    }

    /// older = (scale · S + shift) last − older
    void recur(double scale, double shift, const std::vector<Four>& last, std::vector<Four>& older) const {
        share_out(points(), workers_, [&](int, Index begin, Index end) {
            for (Index i = begin; i < end; ++i) {
                Four sum{};
                for (const LayoutEdge& edge : s_.edges_of(i)) {
#pragma GCC unroll 4
                    for (int k = 0; k < 4; ++k) sum[k] += edge.weight * last[edge.to][k];
                }
                for (int k = 0; k < 4; ++k) older[i][k] = scale * sum[k] + shift * last[i][k] - older[i][k];
            }
        });
    }

    LayoutGraph s_;
    std::vector<double> roots_;  ///< of the degrees
    int workers_;
};

}  // namespace

Matrix<double> eigenmap(Backend& serial, const SpectralTask& task) {
    constexpr double kTolerance = 1e-2;
    const Laplacian laplacian(task);
    const SpaceSizes sizes(task.dimensions + 2, laplacian.points());
    check_host_memory(sizes.bytes(laplacian), "the spectral start", "`keep` fewer, or set `init=random`");
    SearchSpace space(serial, laplacian, sizes);
    Matrix<double> steps =
        serial.normals(task.seed, stream(Purpose::embedding_start, 0), sizes.block, laplacian.points());
    space.remove_known(steps);
    space.extend(steps);

    const Index most_products =
        std::clamp<Index>(8'000'000'000 / (laplacian.edges() * divide_up(sizes.block, 4)), 200, 3000);
    for (Index products = 0; products < most_products;) {
        // The space's values are those of L², and bound the true ones from above.
        const double cut = std::clamp(std::sqrt(space.value(sizes.block - 1)), 1e-6, 1.0);
        const Index degree = std::min<Index>(8 + std::llround(2 / std::sqrt(cut)), most_products - products);
        products += degree;
        laplacian.filter(degree, cut, space.vectors(sizes.block), steps, task.progress);
        for (Index k = 0; k < steps.rows(); ++k) normalize(steps.row(k));
        space.remove_known(steps);
        if (longest(steps.view().slice_rows(0, task.dimensions)) < kTolerance) break;
        space.extend(steps);
    }
    Matrix<double> vectors = copy_as<double>(space.vectors(task.dimensions));
    fix_signs(vectors);
    return vectors;
}

}  // namespace lowdim::methods
