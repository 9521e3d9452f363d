#pragma once

#include <limits>

#include "core/wording.hpp"
#include "lowdim/model.hpp"

namespace lowdim {

/// Moves a model's state to its contents, or back, so that a model lists its parts once. On the way back each part is
/// checked, and every failure is a `DataError` that names it. On the way out nothing in the state changes.
class Archive {
public:
    static constexpr Index kAny = -1;  ///< for an axis that may have any length

    Archive(ModelContents& contents, bool restores) : contents_(contents), restores_(restores) {}

    bool restores() const { return restores_; }

    /// Whether an optional part is there: in the contents on the way back, and else `in_state`.
    bool has(const char* name, bool in_state) const;

    /// Such a part, which is made if it is to be restored, or null.
    template <class Part>
    Part* part_if(const char* name, std::optional<Part>& part) const {
        if (!has(name, part.has_value())) return nullptr;
        return part ? &*part : &part.emplace();
    }

    /// Every value is finite, and at least `least`. An `AnyMatrix` alone may be float32.
    void vector(const char* name, std::vector<double>& values, Index size, double least = -HUGE_VAL);
    void matrix(const char* name, Matrix<double>& values, Index rows, Index columns);
    void matrix(const char* name, AnyMatrix& values);

    /// A string is a bare word, and anything else is JSON.
    template <class Value>
    void field(const char* key, Value& value);

    template <class Number>
    void number(const char* key, Number& value, std::type_identity_t<Number> least,
                std::type_identity_t<Number> most = std::numeric_limits<Number>::max()) {
        field(key, value);
        expect(value >= least && value <= most, key);
    }

    /// One of the `choices`, by its name.
    template <class Choice>
    void choice(const char* key, Choice& value, std::initializer_list<Choice> choices) {
        std::string word(name_of(value));
        field(key, word);
        const Choice* found = std::ranges::find(choices, word, [](Choice each) { return name_of(each); });
        expect(found != choices.end(), key);
        if (restores_) value = *found;
    }

    /// A field that follows from the other parts.
    template <class Value>
    void implied(const char* key, const Value& value) {
        Value stored = value;
        field(key, stored);
        expect(stored == value, key);
    }

    /// Unless `holds`, these refuse the field's value, and the model for this reason.
    void expect(bool holds, const char* key) const;
    template <class... Arguments>
    void require(bool holds, fmt::format_string<Arguments...> why, Arguments&&... arguments) const {
        if (restores_ && !holds)
            fail<DataError>("the model is inconsistent: {}", fmt::format(why, std::forward<Arguments>(arguments)...));
    }

private:
    const Samples& take(const char* name, const std::vector<Index>& shape, double least,
                        bool may_be_narrow = false) const;

    ModelContents& contents_;
    bool restores_;
};

}  // namespace lowdim
