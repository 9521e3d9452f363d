#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lowdim::report {

/// Text from a file as HTML text or an attribute's value, cut short after so many characters.
std::string escaped(std::string_view text, std::size_t most_characters = 32);

// Every string below is HTML.

/// A share as "12.3%", with more digits where it would read as 0% or as 100%.
std::string percent(double share);

/// The columns after the first `of_text` hold numbers.
std::string html_table(const std::vector<std::string>& headings, const std::vector<std::vector<std::string>>& lines,
                       int of_text);

struct Figure {
    std::string title;
    std::string caption;
    std::string body;
};

struct Section {
    std::string heading;
    std::string lead;
    std::vector<Figure> figures;
};

struct Page {
    std::string title;
    std::string answer;
    std::string context;
    std::vector<std::string> remarks{};
    std::vector<Section> sections{};
    std::string footer{};
};

/// The page as HTML. It leaves out a figure with no body, and a section with no figure.
std::string to_html(const Page& page);

}  // namespace lowdim::report
