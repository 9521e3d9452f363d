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

/// The length of the user's own text that starts at `at`, or 0.
std::size_t users_text_at(std::string_view message, std::size_t at) {
    for (const std::string& argument : arguments_with_backquotes) {
        if (message.substr(at).starts_with(argument)) return argument.size();
    }
    if (message[at] != '\'' || (at > 0 && message[at - 1] != ' ')) return 0;
    for (std::size_t end = at; (end = message.find('\'', end + 1)) != std::string_view::npos;) {
        if (end + 1 == message.size() || std::string_view(" ,;:.)").find(message[end + 1]) != std::string_view::npos)
            return end + 1 - at;
    }
    return 0;
}

void print_line(std::string_view kind, std::string_view message) {
    std::string line(kind);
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
    print_to_stderr(line + '\n');
}

std::string flag_for(std::string option) {
    if (option == "n_neighbors") return "--neighbors";
    std::ranges::replace(option, '_', '-');
    return "--" + option;
}

}  // namespace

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

std::string with_flags(std::string_view message) {
    std::string text;
    for (std::size_t at = 0; at < message.size();) {
        const std::size_t own = users_text_at(message, at);
        const std::size_t close =
            message[at] == '`' ? message.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", at + 1) : at;
        const bool is_option = own == 0 && close > at + 1 && close < message.size() && message[close] == '`' &&
                               (at == 0 || message[at - 1] == ' ');
        const std::size_t length = is_option ? close + 1 - at : std::max<std::size_t>(own, 1);
        text += is_option ? flag_for(std::string(message.substr(at + 1, length - 2))) : message.substr(at, length);
        at += length;
    }
    return text;
}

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
