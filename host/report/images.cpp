#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "report/chart.hpp"
#include "report/figures.hpp"

namespace lowdim::report {
namespace {

/// A pixel takes at most 37 bytes, so these keep all the pictures under 1.1 MB.
constexpr Index kPairs = 6;
constexpr Index kLongestSide = 48;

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
            2 * across + 1, (height_ + step_ - 1) / step_, paths(original, 0), paths(restored, across + 1));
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

    /// An image as SVG paths, one for each colour.
    std::string paths(std::span<const double> row, Index shift) const {
        std::map<int, std::string> pixels;
        for (Index y = 0; y < height_; y += step_) {
            for (Index x = 0; x < width_; x += step_) {
                pixels[level(row, y, x, 0) << 16 | level(row, y, x, 1) << 8 | level(row, y, x, 2)] +=
                    fmt::format("M{} {}h1", shift + x / step_, y / step_);
            }
        }
        std::string svg;
        for (const auto& [colour, path] : pixels)
            svg += fmt::format(R"(<path stroke="#{:06x}" d="{}"/>)", colour, path);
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

Section images_section(const Device& device, const LinearModel& model, const Sample& sample,
                       const std::vector<Index>& shape) {
    if (!is_image(shape)) return {};
    Matrix<double> originals(std::min(kPairs, sample.rows.rows()), sample.rows.columns());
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
