#include "cli/console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

namespace lowdim::cli {
namespace {

constexpr const char* kWipeLine = "\r\033[K";

std::string flag_for(std::string option) {
    if (option == "n_neighbors") return "--neighbors";
    std::ranges::replace(option, '_', '-');
    return "--" + option;
}

}  // namespace

std::string with_flags(std::string_view message) {
    std::string text(message);
    for (std::size_t open = text.find('`'); open != std::string::npos; open = text.find('`', open + 1)) {
        const std::size_t close = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", open + 1);
        if (close == std::string::npos || text[close] != '`') continue;
        text.replace(open, close - open + 1, flag_for(text.substr(open + 1, close - open - 1)));
    }
    return text;
}

void print_error(std::string_view message) { fmt::print(stderr, "error: {}\n", with_flags(message)); }

void print_warning(std::string_view message) { fmt::print(stderr, "warning: {}\n", with_flags(message)); }

void print_note(const Settings& settings, std::string_view message) {
    if (!settings.quiet) fmt::print(stderr, "note: {}\n", message);
}

ProgressBar::ProgressBar(const Settings& settings) : shown_(!settings.quiet && isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
    if (shown_) std::fputs(kWipeLine, stderr);
}

ProgressCallback ProgressBar::callback() {
    return [this](const Progress& progress) {
        if (shown_ && (stopwatch_.seconds() >= next_draw_ || progress.stage != stage_)) draw(progress);
        return true;
    };
}

void ProgressBar::draw(const Progress& progress) {
    constexpr Index kWidth = 30;
    constexpr Index kPulse = 4;
    constexpr double kFrameSeconds = 0.05;
    const double seconds = stopwatch_.seconds();
    next_draw_ = seconds + kFrameSeconds;
    stage_ = progress.stage;

    // With no known end, a pulse runs along the bar.
    const bool bounded = progress.total > 0;
    const Index begin = bounded ? 0 : static_cast<Index>(seconds / kFrameSeconds) % (kWidth - kPulse + 1);
    const Index end = bounded ? kWidth * progress.done / progress.total : begin + kPulse;
    std::string bar;
    for (Index cell = 0; cell < kWidth; ++cell) bar += cell >= begin && cell < end ? "█" : "░";
    const std::string count = progress.stage == "network" ? fmt::format("node {}", progress.done + 1)
                              : bounded                   ? fmt::format("{}%", 100 * progress.done / progress.total)
                                                          : "";
    fmt::print(stderr, "{}{:<10}{} {}  {:.1f} s", kWipeLine, progress.stage, bar, count, seconds);
}

}  // namespace lowdim::cli
