// The graph says nothing of where its pieces lie. They share the cube out by their sizes, in the order of their means'
// principal components, so none overlaps another and like ones are near. Each is then laid out in its own box.
#include "methods/umap/start.hpp"

#include "graph/pieces.hpp"
#include "lowdim/pca.hpp"
#include "methods/umap/spectral.hpp"

namespace lowdim::methods {
namespace {

constexpr double kCubeSide = 10;

struct Box {
    std::vector<double> corner;
    std::vector<double> sides;
};

/// A row for each piece.
Matrix<double> principal_coordinates(const Device& serial, const Samples& points, const PieceList& pieces,
                                     Index dimensions) {
    Matrix<double> means = zeros<double>(std::ssize(pieces), points.columns());
    Matrix<double> row(1, points.columns());
    for (Index piece = 0; piece < means.rows(); ++piece) {
        for (const Index point : pieces[piece]) {
            points.slice_rows(point, 1).read(row);
            add_multiple(means.row(piece), 1 / static_cast<double>(pieces[piece].size()), row.row(0));
        }
    }
    const double largest = largest_magnitude({means.data(), static_cast<std::size_t>(means.rows() * means.columns())});
    for (Index piece = 0; piece < means.rows() && largest > 0; ++piece) multiply(means.row(piece), 1 / largest);
    if (means.rows() <= 2 || means.columns() == 1) return means;
    return fit_pca(serial, means, {std::min({dimensions, means.rows() - 1, means.columns()})}).transform(serial, means);
}

/// Cuts the box's longest side, and the pieces along their widest coordinate, as near to the middle as their sizes
/// allow.
void share_box(Box box, std::span<Index> chosen, const PieceList& pieces, MatrixView<const double> coordinates,
               std::vector<Box>& boxes) {
    if (chosen.size() == 1) {
        boxes[chosen.front()] = std::move(box);
        return;
    }
    std::vector<double> ranges;
    for (Index k = 0; k < coordinates.columns; ++k) {
        const auto [low, high] = std::ranges::minmax(chosen, {}, [&](Index piece) { return coordinates(piece, k); });
        ranges.push_back(coordinates(high, k) - coordinates(low, k));
    }
    const Index widest = std::ranges::max_element(ranges) - ranges.begin();
    std::ranges::sort(chosen, {}, [&](Index piece) { return std::pair(coordinates(piece, widest), piece); });

    std::vector<double> sizes{0};  // of the first so many
    for (const Index piece : chosen) sizes.push_back(sizes.back() + static_cast<double>(pieces[piece].size()));
    const auto imbalance = [&](double size) { return std::abs(2 * size - sizes.back()); };
    const Index cut = std::ranges::min_element(sizes.begin() + 1, sizes.end() - 1, {}, imbalance) - sizes.begin();

    const Index axis = std::ranges::max_element(box.sides) - box.sides.begin();
    Box upper = box;
    box.sides[axis] *= sizes[cut] / sizes.back();
    upper.sides[axis] -= box.sides[axis];
    upper.corner[axis] += box.sides[axis];
    share_box(std::move(box), chosen.first(cut), pieces, coordinates, boxes);
    share_box(std::move(upper), chosen.subspan(cut), pieces, coordinates, boxes);
}

}  // namespace

PieceList pieces_of(const LayoutGraph& graph) {
    Pieces pieces(graph.points());
    for (Index point = 0; point < graph.points(); ++point) {
        for (const LayoutEdge& edge : graph.edges_of(point)) pieces.join(point, edge.to);
    }
    return pieces.members();
}

Matrix<float> starting_positions(const Samples& points, const LayoutGraph& graph, const PieceList& pieces,
                                 const UmapOptions& options, int threads) {
    const Device serial = Device::cpu({1});
    const Index dimensions = options.keep;
    const std::vector<std::uint32_t> words = backend_of(serial).on_host().random_words(
        options.seed, stream(Purpose::layout_start, 0), points.rows() * dimensions);
    Matrix<float> positions(points.rows(), dimensions);
    std::ranges::transform(words, positions.data(),
                           [](double word) { return static_cast<float>(kCubeSide * word * 0x1p-32); });
    if (options.init == UmapInit::random) return positions;

    std::vector<Box> boxes(pieces.size());
    std::vector<Index> all(pieces.size());
    std::iota(all.begin(), all.end(), 0);
    share_box({std::vector<double>(dimensions), std::vector(dimensions, kCubeSide)}, all, pieces,
              principal_coordinates(serial, points, pieces, dimensions), boxes);

    std::vector<Index> places(points.rows());
    for (const Index piece : all) {
        const std::vector<Index>& members = pieces[piece];
        for (Index place = 0; const Index point : members) places[point] = place++;
        const bool has_shape = std::ssize(members) > 2 * dimensions;
        const Matrix<double> map = has_shape ? eigenmap(backend_of(serial), {graph, members, places, dimensions,
                                                                             options.seed, threads, options.progress})
                                             : Matrix<double>();

        // A trace of the random position parts the points that the map puts in one place.
        const double side = std::ranges::min(boxes[piece].sides) * (pieces.size() == 1 ? 1 : 0.6);
        const double random_share = has_shape ? 1e-4 : 1;
        for (Index k = 0; k < dimensions; ++k) {
            const double corner = boxes[piece].corner[k] + (boxes[piece].sides[k] - side) / 2;
            const auto [low, high] =
                has_shape ? std::ranges::minmax(map.row(k)) : std::ranges::min_max_result{0.0, 1.0};
            for (const Index point : members) {
                const double mapped = has_shape ? (map(k, places[point]) - low) / (high - low) : 0;
                const double share = std::lerp(mapped, positions(point, k) / kCubeSide, random_share);
                positions(point, k) = static_cast<float>(corner + side * share);
            }
        }
    }
    return positions;
}

}  // namespace lowdim::methods
