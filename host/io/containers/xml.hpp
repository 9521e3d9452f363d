// XML as a stream of events, through Expat.
#pragma once

#include <expat.h>

#include <exception>

#include "io/containers/archives.hpp"

namespace lowdim::io {

/// Names come without the prefix of their namespace.
class XmlHandler {
public:
    virtual ~XmlHandler() = default;

    /// Throws a `DataError` that starts with `context` if the text is no XML.
    void parse(const ByteSource& source, const std::string& context) {
        constexpr int kChunk = 1 << 16;
        const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser(XML_ParserCreate(nullptr), XML_ParserFree);
        XML_SetUserData(parser.get(), this);
        XML_SetElementHandler(
            parser.get(),
            [](void* own, const char* name, const char** attributes) {
                guarded(own, [&](XmlHandler& self) {
                    self.attributes_ = attributes;
                    self.start(local(name));
                });
            },
            [](void* own, const char* name) { guarded(own, [&](XmlHandler& self) { self.end(local(name)); }); });
        XML_SetCharacterDataHandler(parser.get(), [](void* own, const char* text, int length) {
            guarded(own, [&](XmlHandler& self) {
                if (self.collected != nullptr) self.collected->append(text, length);
            });
        });
        std::vector<char> chunk(kChunk);
        for (int count = kChunk; count == kChunk;) {
            count = static_cast<int>(source(chunk));
            const XML_Status status = XML_Parse(parser.get(), chunk.data(), count, count < kChunk ? 1 : 0);
            if (failure_) std::rethrow_exception(failure_);
            if (status != XML_STATUS_OK)
                fail<DataError>("{} is damaged: {}", context, XML_ErrorString(XML_GetErrorCode(parser.get())));
        }
    }

    /// An attribute of the element that is starting, or nothing.
    std::string_view attribute(std::string_view name) const {
        for (const char** pair = attributes_; *pair != nullptr; pair += 2) {
            if (local(*pair) == name) return pair[1];
        }
        return {};
    }

protected:
    virtual void start(std::string_view name) = 0;
    virtual void end(std::string_view /*name*/) {}

    std::string* collected = nullptr;  ///< where text goes, if anywhere

private:
    static std::string_view local(std::string_view name) { return name.substr(name.find(':') + 1); }

    /// No exception may pass through Expat.
    static void guarded(void* own, const auto& call) {
        auto& self = *static_cast<XmlHandler*>(own);
        try {
            if (!self.failure_) call(self);
        } catch (...) {
            self.failure_ = std::current_exception();
        }
    }

    const char** attributes_ = nullptr;
    std::exception_ptr failure_;
};

}  // namespace lowdim::io
