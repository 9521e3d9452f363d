#include "core/threads.hpp"
#include "io/bytes/line_blocks.hpp"
#include "io/bytes/pipeline.hpp"
#include "io/text/layout/excerpt.hpp"
#include "io/text/plain_lines.hpp"
#include "io/text/row_builder.hpp"
#include "io/text/tokenizer.hpp"

namespace lowdim::io {
namespace {

class TextReader final : public Reader {
public:
    TextReader(InputFile& file, const ReadOptions& options)
        : file_(file), options_(options), layout_(find_layout(file, options)) {}

    Schema schema() const override {
        return {
            .columns = layout_.columns, .names = layout_.names, .kinds = layout_.kinds, .notation = layout_.notation};
    }

    void read(const ReadRequest& request) override {
        const Places places(request.selection, layout_.columns);
        RowBuilder builder(file_, layout_, options_, request);
        Tokenizer tokenizer(file_, layout_.dialect, [&](const Record& record) { builder.take(record); });

        constexpr int kMostThreads = 8;  // beyond which they would only wait their turn to store
        const bool is_short = file_.peek(kBlockBytes).size() < kBlockBytes;
        LineBlocks lines(file_, std::clamp<std::size_t>(64 * layout_.columns, kBlockBytes, 1 << 23),
                         layout_.dialect.line_end);
        std::atomic<Index> position = 0;
        run_pipeline<ParsedText>(
            is_short ? 1 : std::min(thread_count(options_.threads), kMostThreads),
            [&](ParsedText& block) {
                position = file_.position();
                return lines.read(block.text);
            },
            [&](ParsedText& block) { parse_plain_lines(layout_, places, block); },
            [&](const ParsedText& block, int worker) {
                store(block, places, tokenizer, builder);
                check_idle_lines(file_, tokenizer.line(), builder.rows());
                if (worker == 0) request.report(position);
            });
        builder.reach_end();
        if (!tokenizer.finish()) {
            throw file_.error("line {} has a quote that is never closed; if it is text, set `quotes` to no",
                              tokenizer.line());
        }
        builder.finish();
    }

private:
    static constexpr std::size_t kBlockBytes = 1 << 17;

    /// A line that looks plain may yet lie inside a quoted cell, which only the tokenizer knows.
    void store(const ParsedText& parsed, const Places& places, Tokenizer& tokenizer, RowBuilder& builder) const {
        Index row = 0;
        for (std::span lines = parsed.lines; !lines.empty();) {
            const Index run = tokenizer.between_records()
                                  ? std::ranges::find(lines, false, &ParsedText::Line::plain) - lines.begin()
                                  : 0;
            if (run == 0) {
                tokenizer.feed(lines.front().text);
                row += lines.front().plain ? 1 : 0;
            } else {
                const auto features = static_cast<Index>(places.feature_count);
                const auto carried = static_cast<Index>(places.carried_count);
                builder.take({tokenizer.skip_lines(run, layout_.columns),
                              lines.first(run),
                              {parsed.values.data() + row * features, run, features},
                              {parsed.carried.data() + row * carried, run, carried}});
                row += run;
            }
            lines = lines.subspan(std::max<Index>(run, 1));
        }
    }

    InputFile& file_;
    ReadOptions options_;
    TextLayout layout_;
};

}  // namespace

std::unique_ptr<Reader> open_text(InputFile& file, const ReadOptions& options) {
    ReadOptions own = options;
    if (file.is_sheet())
        std::tie(own.delimiter, own.decimal, own.quotes, own.encoding) = std::tuple('\t', '.', true, std::nullopt);
    return std::make_unique<TextReader>(file, own);
}

}  // namespace lowdim::io
