// What goes to stderr: errors, warnings, notes and the progress bar.
#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>

#include "cli/commands.hpp"

namespace lowdim::cli {

/// Sets up the standard streams, before anything else opens a file. One that is closed would be given to that file.
void open_console(std::span<const char* const> arguments);

/// Makes this process print nothing, for a rank whose messages go through the first.
void silence_console();

/// Sends what would be printed to stdout to stderr, since an output is to be written there.
void leave_stdout_to_a_file();

/// A user's text, with control characters as escapes.
std::string printable(std::string_view message);

/// A message with the library's options, such as `max_nodes`, spelt as flags: --max-nodes.
std::string with_flags(std::string_view message);

/// Prints text of the program's own, such as its help. As with the three below, a stream that fails loses only the
/// text.
void print_to_stderr(std::string_view text);

/// Errors, warnings and notes show control characters as escapes.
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
