#include "cli/console.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

namespace lowdim::cli {
namespace {

constexpr const char* kWipeLine = "\r\033[K";

std::vector<std::string> arguments_with_backquotes;
bool is_silent = false;

void print_line(std::string_view kind, std::string_view message) {
    print_to_stderr(fmt::format("{}{}\n", kind, printable(message)));
}

std::string flag_for(std::string_view option, std::string_view value) {
    std::string flag = option == "n_neighbors"   ? "--neighbors"
                       : option == "standardize" ? "--scale"
                                                 : fmt::format("--{}", option);
    std::ranges::replace(flag, '_', '-');
    return value.empty() ? flag : fmt::format("{} {}", flag, value);
}

}  // namespace

std::string printable(std::string_view message) {
    std::string line;
    for (std::size_t i = 0; i < message.size(); ++i) {
        const auto byte = static_cast<unsigned char>(message[i]);
        const bool is_c1 =
            byte == 0xC2 && i + 1 < message.size() && (message[i + 1] & 0xE0) == 0x80;  // U+0080 to U+009F
        if (is_c1 || byte < ' ' || byte == 0x7F) {
            line += fmt::format("\\x{:02x}", is_c1 ? static_cast<unsigned char>(message[++i]) : byte);
        } else {
            line += message[i];
        }
    }
    return line;
}

void open_console(std::span<const char* const> arguments) {
    // Reading a closed input, or writing to a closed output, still fails.
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
    for (std::string_view argument : arguments) {
        if (argument.starts_with("--")) argument.remove_prefix(argument.find('=') + 1);
        if (argument.find('`') != std::string_view::npos) arguments_with_backquotes.emplace_back(argument);
    }
}

// Standard error stays open, for what a crash or a library has to say.
void silence_console() {
    is_silent = true;
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
}

void leave_stdout_to_a_file() { stdout = stderr; }

std::string with_flags(std::string_view message) { return reworded(message, flag_for, arguments_with_backquotes); }

void print_to_stderr(std::string_view text) {
    if (!is_silent) std::fwrite(text.data(), 1, text.size(), stderr);
}

void print_error(std::string_view message) { print_line("error: ", with_flags(message)); }

void print_warning(std::string_view message) { print_line("warning: ", with_flags(message)); }

void print_note(const Settings& settings, std::string_view message) {
    if (!settings.quiet) print_line("note: ", message);
}

ProgressBar::ProgressBar(const Settings& settings) : shown_(!settings.quiet && isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
    if (shown_) print_to_stderr(kWipeLine);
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
    print_to_stderr(fmt::format("{}{:<10}{} {}  {:.1f} s", kWipeLine, progress.stage, bar, count, seconds));
}

}  // namespace lowdim::cli
