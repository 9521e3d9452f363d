#pragma once

#include <iconv.h>

#include <memory>
#include <string>
#include <string_view>

namespace lowdim::io {

/// Turns text of some encoding into UTF-8.
class Decoder {
public:
    /// Throws `InvalidArgument` if iconv does not know the name.
    explicit Decoder(const std::string& encoding);

    /// Appends to `text`, and returns whether the bytes were valid. A character may straddle two calls, up to the
    /// `last`.
    bool decode(std::string_view bytes, std::string& text, bool last);

private:
    std::unique_ptr<void, int (*)(iconv_t)> state_{nullptr, iconv_close};
    std::string pending_;
};

bool is_utf8(std::string_view text);

}  // namespace lowdim::io
