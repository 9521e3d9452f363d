#include <future>

#include "io/row_builder.hpp"
#include "io/tokenizer.hpp"

namespace lowdim::io {
namespace {

class TextReader final : public Reader {
public:
    TextReader(InputFile& file, const ReadOptions& options) : file_(file), layout_(find_layout(file, options)) {}

    Schema schema() const override { return {layout_.columns, layout_.names, layout_.is_text, Dtype::f64}; }

    /// Gunzipping takes about as long as parsing, so a second thread reads one chunk ahead.
    void read(const ReadRequest& request) override {
        request.warnings.insert(request.warnings.end(), layout_.warnings.begin(), layout_.warnings.end());
        RowBuilder builder(file_, layout_, request);
        Tokenizer tokenizer(file_, layout_.delimiter, builder);
        const auto read_chunk = [&](std::string chunk) {
            chunk.resize(1 << 20);
            chunk.resize(file_.read(chunk));
            return chunk;
        };
        std::string spare;
        for (std::string chunk = read_chunk({}); !chunk.empty(); request.report(file_.position())) {
            auto next = std::async(std::launch::async, read_chunk, std::move(spare));
            tokenizer.feed(chunk);
            spare = std::exchange(chunk, next.get());
        }
        builder.reach_end();
        tokenizer.finish();
        tokenizer.refuse_open_quote();
        builder.finish();
    }

private:
    InputFile& file_;
    TextLayout layout_;
};

}  // namespace

std::unique_ptr<Reader> open_text(InputFile& file, const ReadOptions& options) {
    return std::make_unique<TextReader>(file, options);
}

}  // namespace lowdim::io
