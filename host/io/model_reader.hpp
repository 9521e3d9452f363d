#pragma once

#include "io/json.hpp"
#include "io/safetensors.hpp"

namespace lowdim::io {

/// The fields of a model file, each checked as it is asked for. Every failure is a `DataError` that names the field.
class ModelReader {
public:
    /// Refuses a file that is not lowdim's, or is newer than this library, before it reads any tensor.
    explicit ModelReader(InputFile file);

    int format_version() const { return format_version_; }

    /// An axis of this length may have any.
    static constexpr Index kAny = -1;

    /// Every value is finite, and at least `least`. Each tensor can be taken once.
    std::vector<double> vector(const char* name, Index size, double least = -std::numeric_limits<double>::max());
    Matrix<double> matrix(const char* name, Index rows, Index columns);

    /// This one alone may be float32.
    AnyMatrix matrix_of_any_type(const char* name, Index rows, Index columns);

    bool has(const char* key) const { return metadata_.contains(key) || tensors_.contains(key); }
    const std::string& word(const char* key) const;

    /// The one of `choices` that the word names.
    template <class Choice>
    Choice choice(const char* key, std::initializer_list<Choice> choices) const {
        for (const Choice choice : choices) {
            if (name_of(choice) == word(key)) return choice;
        }
        throw bad_value(key);
    }

    /// Metadata that holds JSON.
    template <class Value>
    Value note(const char* key) const {
        try {
            return parse_json(file_, word(key), kMostListItems).template get<Value>();
        } catch (const nlohmann::json::exception&) {
            throw bad_value(key);
        }
    }

    /// A whole number must be written as one, so that all its 64 bits are read. None is negative.
    template <class Number>
    Number number(const char* key, Number least, Number most = std::numeric_limits<Number>::max()) const {
        using Widest = std::conditional_t<std::is_integral_v<Number>, std::uint64_t, double>;
        if (std::is_integral_v<Number> && !note<nlohmann::json>(key).is_number_unsigned()) throw bad_value(key);
        const auto value = note<Widest>(key);
        if (value < static_cast<Widest>(least) || value > static_cast<Widest>(most)) throw bad_value(key);
        return static_cast<Number>(value);
    }

    DataError bad_value(const char* key) const;
    DataError inconsistent(std::string_view why) const { return file_.error("the model is inconsistent: {}", why); }
    const InputFile& file() const { return file_; }

private:
    Tensor take(const char* name, const Shape& shape, double least);

    DataError not_float64(const char* name) const;

    InputFile file_;
    Metadata metadata_;
    int format_version_ = 0;
    std::map<std::string, Tensor> tensors_;
};

}  // namespace lowdim::io
