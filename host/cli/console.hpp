// What goes to stderr: errors, warnings, notes and the progress bar.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "cli/commands.hpp"

namespace lowdim::cli {

/// Rewrites the library's names for its options, such as `max_nodes`, as flags: --max-nodes.
std::string with_flags(std::string_view message);

void print_error(std::string_view message);
void print_warning(std::string_view message);
void print_note(const Settings& settings, std::string_view message);

class Stopwatch {
public:
    double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

/// One line on a terminal, redrawn in place and wiped at the end. Elsewhere it prints nothing.
class ProgressBar {
public:
    explicit ProgressBar(const Settings& settings);
    ~ProgressBar();
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;

    ProgressCallback callback();

private:
    void draw(const Progress& progress);

    bool shown_;
    Stopwatch stopwatch_;
    double next_draw_ = 0;
    std::string stage_;  ///< a new one is drawn at once, since it may not report again for long
};

}  // namespace lowdim::cli
