#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "report/chart.hpp"
#include "report/figures.hpp"

namespace lowdim::report {
namespace {

/// A pixel takes about 10 bytes, and up to 37 in colour, so these keep all the pictures under 0.7 MB.
constexpr Index kLongestSide = 48;
Index most_pairs(const std::vector<Index>& shape) { return shape.size() > 2 && shape[2] > 1 ? 3 : 6; }
constexpr Index kMostComponents = 8;

/// Draws rows as pictures, in which a pixel is the mean of a square of the row's own.
class Painter {
public:
    Painter(const std::vector<Index>& shape, Axis brightness)
        : height_(shape[0]),
          width_(shape[1]),
          channels_(shape.size() > 2 ? shape[2] : 1),
          step_((std::max(height_, width_) + kLongestSide - 1) / kLongestSide),
          brightness_(std::move(brightness)) {}

    std::string pair(std::span<const double> original, std::span<const double> restored) const {
        const Index across = (width_ + step_ - 1) / step_;
        return fmt::format(
            R"(<svg viewBox="0 -.5 {} {}" role="img" aria-label="an original and its reconstruction" shape-rendering="crispEdges">{}{}</svg>)",
            2 * across + 1, (height_ + step_ - 1) / step_, paths(original, 0, false),
            paths(restored, across + 1, false));
    }

    /// Red where the mean of the channels is in the upper half of the brightness, and blue in the lower.
    std::string signed_tile(std::span<const double> row) const {
        return fmt::format(
            R"(<svg viewBox="0 -.5 {} {}" role="img" aria-label="a component" shape-rendering="crispEdges">{}</svg>)",
            (width_ + step_ - 1) / step_, (height_ + step_ - 1) / step_, paths(row, 0, true));
    }

private:
    int level(std::span<const double> row, Index top, Index left, Index channel) const {
        double sum = 0;
        double count = 0;
        for (Index y = top; y < std::min(top + step_, height_); ++y) {
            for (Index x = left; x < std::min(left + step_, width_); ++x, ++count)
                sum += brightness_.share(row[(y * width_ + x) * channels_ + channel % channels_]);
        }
        return 5 * static_cast<int>(std::lround(51 * sum / count));
    }

    int colour(std::span<const double> row, Index y, Index x, bool is_signed) const {
        const std::array levels{level(row, y, x, 0), level(row, y, x, 1), level(row, y, x, 2)};
        if (!is_signed) return levels[0] << 16 | levels[1] << 8 | levels[2];
        const int above = 2 * (levels[0] + levels[1] + levels[2]) / 3 - 255;
        const int pale = 247 - std::abs(above) / 10 * 9;
        const int deep = 247 - std::abs(above) / 10 * 3;
        return above > 0 ? deep << 16 | pale << 8 | pale : pale << 16 | (pale + deep) / 2 << 8 | deep;
    }

    /// An image as SVG paths, one for each colour.
    std::string paths(std::span<const double> row, Index shift, bool is_signed) const {
        std::map<int, std::string> pixels;
        for (Index y = 0; y < height_; y += step_) {
            for (Index x = 0; x < width_; x += step_) {
                pixels[colour(row, y, x, is_signed)] += fmt::format("M{} {}h1", shift + x / step_, y / step_);
            }
        }
        std::string svg;
        for (const auto& [stroke, path] : pixels)
            svg += fmt::format(R"(<path stroke="#{:06x}" d="{}"/>)", stroke, path);
        return svg;
    }

    Index height_;
    Index width_;
    Index channels_;
    Index step_;
    Axis brightness_;
};

}  // namespace

bool is_image(const std::vector<Index>& shape) {
    return shape.size() == 2 || (shape.size() == 3 && (shape[2] == 1 || shape[2] == 3));
}

Figure component_images(MatrixView<const double> components, const std::vector<Index>& shape, std::string_view noun,
                        std::span<const double> shares) {
    std::string tiles;
    for (Index k = 0; k < std::min(components.rows, kMostComponents); ++k) {
        const std::span weights = components.row(k);
        const double largest = std::max(std::abs(weights[leading_entries(weights, 1).front()]), 1e-300);
        tiles += fmt::format("<div>{}{}</div>", Painter(shape, {"", -largest, largest}).signed_tile(weights),
                             score_name("", k, shares));
    }
    return {fmt::format("The first {}s as images", noun), "Red pixels rise with the score, and blue ones fall.",
            tiles.empty() ? "" : R"(<div class="tiles">)" + tiles + "</div>"};
}

Section images_section(const Device& device, const LinearModel& model, const Sample& sample,
                       const std::vector<Index>& shape) {
    Matrix<double> originals(std::min(most_pairs(shape), sample.rows.rows()), sample.rows.columns());
    for (Index i = 0; i < originals.rows(); ++i)
        sample.rows.slice_rows(i * sample.rows.rows() / originals.rows(), 1).read(originals.view().slice_rows(i, 1));
    const Matrix<double> restored = model.inverse_transform(device, model.transform(device, originals));
    const Painter painter(shape, Axis::around("", std::span(originals.data(), originals.rows() * originals.columns())));
    std::string pairs;
    for (Index i = 0; i < originals.rows(); ++i) pairs += painter.pair(originals.row(i), restored.row(i));
    return {"Images",
            "",
            {{"Originals and their reconstructions",
              fmt::format("Each is rebuilt on its right from {} scores.", model.n_components()),
              R"(<div class="pairs">)" + pairs + "</div>"}}};
}

}  // namespace lowdim::report
