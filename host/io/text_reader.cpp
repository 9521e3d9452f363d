#include <omp.h>

#include "io/plain_lines.hpp"
#include "io/relay.hpp"
#include "io/row_builder.hpp"
#include "io/tokenizer.hpp"

namespace lowdim::io {
namespace {

class TextReader final : public Reader {
public:
    TextReader(InputFile& file, const ReadOptions& options)
        : file_(file),
          layout_(find_layout(file, options)),
          threads_(options.threads > 0 ? options.threads : omp_get_max_threads()) {}

    Schema schema() const override { return {layout_.columns, layout_.names, layout_.is_text, Dtype::f64}; }

    void read(const ReadRequest& request) override {
        request.warnings.insert(request.warnings.end(), layout_.warnings.begin(), layout_.warnings.end());
        const Places places(request.selection, layout_.columns);
        RowBuilder builder(file_, layout_, places, request);
        Tokenizer tokenizer(file_, layout_.delimiter, builder);

        constexpr int kMostThreads = 8;  // beyond which they would only wait their turn to store
        const bool is_short = file_.peek(kBlockBytes).size() < kBlockBytes;
        std::atomic<Index> position = 0;
        relay<ParsedText>(
            is_short ? 1 : std::min(threads_, kMostThreads),
            [&](ParsedText& block) {
                position = file_.position();
                return read_lines(block.text);
            },
            [&](ParsedText& block) { parse_plain_lines(layout_, places, block); },
            [&](const ParsedText& block) {
                store(block, places, tokenizer, builder);
                if (omp_get_thread_num() == 0) request.report(position);
            });
        builder.reach_end();
        tokenizer.finish();
        tokenizer.refuse_open_quote();
        builder.finish();
    }

private:
    static constexpr std::size_t kBlockBytes = 1 << 17;

    /// Up to the end of a line, unless the line is longer than a block. Returns false at the end of the file.
    bool read_lines(std::string& text) {
        text.resize(unfinished_.size() + std::clamp<std::size_t>(64 * layout_.columns, kBlockBytes, 1 << 23));
        const std::size_t held = unfinished_.copy(text.data(), unfinished_.size());
        text.resize(held + file_.read(std::span(text).subspan(held)));
        const std::size_t feed = text.rfind('\n');
        unfinished_ = feed == std::string::npos ? "" : text.substr(feed + 1);
        text.resize(text.size() - unfinished_.size());
        return !text.empty();
    }

    /// A line that looks plain may yet lie inside a quoted cell, which only the tokenizer knows.
    static void store(const ParsedText& parsed, const Places& places, Tokenizer<RowBuilder>& tokenizer,
                      RowBuilder& builder) {
        std::size_t row = 0;
        for (const auto& [text, plain] : parsed.lines) {
            if (plain && tokenizer.between_records()) {
                builder.whole_record(tokenizer.skip_line(), parsed.values.data() + row * places.feature_count,
                                     parsed.carried.data() + row * places.carried_count);
            } else {
                tokenizer.feed(text);
            }
            row += plain ? 1 : 0;
        }
    }

    InputFile& file_;
    TextLayout layout_;
    int threads_;
    std::string unfinished_;  ///< the start of a line, left over from the last block
};

}  // namespace

std::unique_ptr<Reader> open_text(InputFile& file, const ReadOptions& options) {
    return std::make_unique<TextReader>(file, options);
}

}  // namespace lowdim::io
