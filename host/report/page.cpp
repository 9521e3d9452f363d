#include "report/page.hpp"

#include <fmt/format.h>

namespace lowdim::report {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { margin: 0 auto; padding: 2rem 1rem; max-width: 62rem; font: 16px/1.5 system-ui, sans-serif; color: #1c2530;
       background: #fff; overflow-wrap: anywhere }
h1 { margin: 0 0 .5rem; font-size: clamp(1.3rem, 4vw, 1.8rem); line-height: 1.25 }
h2 { margin: 2rem 0 0; padding-top: 1rem; border-top: 1px solid #dde2e8; font-size: 1.2rem }
p { margin: .25rem 0 }
p, footer, figcaption small { color: #566270 }
footer { margin-top: 2rem; font-size: .85rem }
.remarks { margin: 1rem 0; padding: .5rem 1rem .5rem 2rem; border-left: 3px solid #d9822b; background: #fdf6ee; font-size: .9rem }
.figures, .pairs { display: grid; gap: 1rem 2rem; grid-template-columns: repeat(auto-fill, minmax(min(100%, 22rem), 1fr)) }
.pairs { gap: .5rem 1rem; grid-template-columns: repeat(auto-fill, minmax(8rem, 1fr)) }
figure { margin: 1rem 0 0; break-inside: avoid }
figure:only-child { grid-column: 1 / -1; max-width: 38rem }
figure:has(.pairs, .tiles) { grid-column: 1 / -1; max-width: none }
figcaption { font-weight: 600 }
figcaption small { display: block; font-weight: 400 }
svg { display: block; width: 100%; font-size: 13px; fill: #566270 }
circle { opacity: .8 }
circle:hover { opacity: 1; stroke: #1c2530; stroke-width: 2 }
.over { pointer-events: none }
.label { font-size: 11.5px; fill: #1c2530; stroke: #fff; stroke-width: 3; paint-order: stroke; pointer-events: none }
.tiles { display: grid; gap: .5rem 1rem; grid-template-columns: repeat(auto-fill, minmax(6.2rem, 1fr)); font-size: .85rem }
table { width: 100%; margin-top: .5rem; border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums }
th, td { padding: .15rem .4rem; border-bottom: 1px solid #e6eaee; text-align: left }
.number { text-align: right; white-space: nowrap }
.legend { display: flex; flex-wrap: wrap; gap: 0 1rem; font-size: .85rem }
.legend i { display: inline-block; width: .7em; height: .7em; margin-right: .35em; border-radius: 50% }
</style>
)";

std::string html_of(const Section& section) {
    std::string figures;
    for (const auto& [title, caption, body] : section.figures) {
        if (!body.empty())
            figures += fmt::format("<figure><figcaption>{}<small>{}</small></figcaption>\n{}</figure>\n", title,
                                   caption, body);
    }
    if (figures.empty()) return "";
    return fmt::format("<section><h2>{}</h2><p>{}</p><div class=\"figures\">\n{}</div></section>\n", section.heading,
                       section.lead, figures);
}

}  // namespace

std::string escaped(std::string_view text, std::size_t most_characters) {
    std::string html;
    std::size_t characters = 0;
    for (const unsigned char byte : text) {
        const bool starts_character = (byte & 0xC0) != 0x80;
        if (starts_character && ++characters > most_characters) return html + "…";
        if (std::string_view("<>&\"'").find(static_cast<char>(byte)) != std::string_view::npos) {
            html += fmt::format("&#{};", int{byte});
        } else {
            html += byte < ' ' ? ' ' : static_cast<char>(byte);
        }
    }
    return html;
}

std::string percent(double share) {
    const bool is_near_end = (share > 0 && share < 5e-4) || (share > 1 - 5e-4 && share < 1 - 5e-6);
    return fmt::format("{:.{}f}%", 100 * share, is_near_end ? 3 : 1);
}

std::string html_table(const std::vector<std::string>& headings, const std::vector<std::vector<std::string>>& lines,
                       int of_text) {
    const auto line_of = [&](const std::vector<std::string>& cells, std::string_view tag) {
        std::string html = "<tr>";
        for (int j = 0; const std::string& cell : cells)
            html += fmt::format("<{0}{1}>{2}</{0}>", tag, j++ < of_text ? "" : R"( class="number")", cell);
        return html + "</tr>\n";
    };
    std::string html = "<table>" + line_of(headings, "th");
    for (const std::vector<std::string>& line : lines) html += line_of(line, "td");
    return html + "</table>";
}

std::string to_html(const Page& page) {
    std::string html = fmt::format("{}<title>{}</title></head><body>\n<h1>{}</h1>\n<p>{}</p>\n", kHead, page.title,
                                   page.answer, page.context);
    if (!page.remarks.empty())
        html += fmt::format("<ul class=\"remarks\"><li>{}</li></ul>\n", fmt::join(page.remarks, "</li>\n<li>"));
    for (const Section& section : page.sections) html += html_of(section);
    return html + fmt::format("<footer>{}</footer></body></html>\n", page.footer);
}

}  // namespace lowdim::report
