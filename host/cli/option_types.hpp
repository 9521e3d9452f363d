// Options that take a number or one of some words, and say what is allowed when they are given something else.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <optional>

namespace lowdim::cli {

/// The number that all of `text` spells, in decimal. CLI11's own reading takes 010 for octal and wraps negatives.
template <class Number>
std::optional<Number> to_number(std::string_view text) {
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// An option whose text `parse` turns into a value, or into nothing if it is not what `allowed` describes.
template <class Target, class Parse>
CLI::Option* add_parsed(CLI::App& app, const std::string& name, const std::string& placeholder, Target& target,
                        const std::string& help, const Parse& parse, const std::string& allowed) {
    const std::string shown = name.substr(0, name.find(','));
    const auto store = [=, &target](const std::string& text) {
        const auto value = parse(text);
        if (!value) throw CLI::ValidationError(fmt::format("{} is '{}', but must be {}", shown, text, allowed));
        target = *value;
    };
    return app.add_option_function<std::string>(name, store, help)->type_name(placeholder);
}

template <class Number, class Target>
CLI::Option* add_number(CLI::App& app, const std::string& name, Target& target, const std::string& help) {
    const char* allowed = std::is_floating_point_v<Number> ? "a number"
                          : std::is_signed_v<Number>       ? "a whole number"
                                                           : "a whole number from 0";
    CLI::Option* option =
        add_parsed(app, name, std::is_integral_v<Number> ? "N" : "F", target, help, to_number<Number>, allowed);
    if constexpr (std::same_as<Number, Target>) option->description(fmt::format("{} [{}]", help, target));
    return option;
}

template <class Value, class Target>
CLI::Option* add_choice(CLI::App& app, const std::string& name, Target& target, const std::string& help,
                        const std::vector<std::pair<std::string, Value>>& choices) {
    std::vector<std::string> words;
    for (const auto& choice : choices) words.push_back(choice.first);
    const auto parse = [=](const std::string& text) {
        const auto found = std::ranges::find(choices, text, &std::pair<std::string, Value>::first);
        return found != choices.end() ? std::optional(found->second) : std::nullopt;
    };
    return add_parsed(app, name, fmt::format("{}", fmt::join(words, "|")), target, help, parse,
                      fmt::format("'{}'", fmt::join(words, "' or '")));
}

/// A choice among values that have a `name_of`. The help gets the default, unless that is optional.
template <class Value, class Target>
CLI::Option* add_named(CLI::App& app, const std::string& name, Target& target, const std::string& help,
                       std::initializer_list<Value> values) {
    std::vector<std::pair<std::string, Value>> choices;
    for (const Value value : values) choices.emplace_back(name_of(value), value);
    CLI::Option* option = add_choice(app, name, target, help, choices);
    if constexpr (std::same_as<Value, Target>) option->description(fmt::format("{} [{}]", help, name_of(target)));
    return option;
}

}  // namespace lowdim::cli
