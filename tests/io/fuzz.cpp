// Damaged files must be read or refused, and never crash. LOWDIM_FUZZ_ROUNDS and LOWDIM_FUZZ_SEED give a longer run.
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <random>

#include "support/files.hpp"

namespace test {
namespace {

using namespace std::string_literals;

class Mutator {
public:
    std::size_t below(std::size_t limit) { return random_() % limit; }

    /// One to four changes, with the pieces that parsers decide on.
    std::string damaged(std::string bytes) {
        static const Strings kPieces{",",
                                     ";",
                                     "\t",
                                     " ",
                                     "\"",
                                     "\n",
                                     "\r",
                                     "#",
                                     ".",
                                     "-",
                                     "e",
                                     "NA",
                                     "inf",
                                     "0",
                                     "1",
                                     "9",
                                     "1e999",
                                     "4294967296",
                                     "9223372036854775807",
                                     "(",
                                     ")",
                                     "[",
                                     "]",
                                     "'",
                                     "\0"s,
                                     "\xFF",
                                     "\xEF\xBB\xBF",
                                     "\xF0\x7F"};
        for (std::size_t changes = 1 + below(4); changes > 0; --changes) {
            const std::size_t at = below(bytes.size() + 1);
            const std::string& piece = kPieces[below(kPieces.size())];
            switch (below(8)) {
                case 0: bytes.insert(at, piece); break;
                case 1: bytes.erase(at, 1 + below(8)); break;
                case 2: bytes.insert(at, bytes.substr(below(bytes.size() + 1), below(40))); break;
                case 3: bytes.replace(at, 1, 1, static_cast<char>(random_())); break;
                case 4: bytes.resize(std::max(at, below(bytes.size() + 1))); break;
                case 5: replace_digit(bytes, at); break;
                default: bytes.replace(at, piece.size(), piece);
            }
        }
        return bytes;
    }

    /// Keeps the length and the syntax, and so gets past the first checks.
    void replace_digit(std::string& bytes, std::size_t from) {
        if (const std::size_t at = bytes.find_first_of("0123456789", from); at != std::string::npos)
            bytes[at] = static_cast<char>('0' + below(10));
    }

private:
    std::mt19937_64 random_{static_cast<std::uint64_t>(from_environment("LOWDIM_FUZZ_SEED", 1))};
};

/// Gives `use` damaged copies of `original`. It may throw lowdim's errors about data and arguments, and no others.
void fuzz(const std::string& original, const std::function<void(const std::filesystem::path&, Mutator&)>& use) {
    const Scratch folder;
    Mutator mutator;
    Index accepted = 0;
    const Index rounds = from_environment("LOWDIM_FUZZ_ROUNDS", 400);
    for (Index round = 0; round < rounds; ++round) {
        const std::string bytes = mutator.damaged(original);
        CAPTURE(round, bytes);
        try {
            use(folder.write("damaged", bytes), mutator);
            ++accepted;
        } catch (const DataError&) {
            continue;
        } catch (const InvalidArgument&) {
            continue;
        }
    }
    CAPTURE(original);
    CHECK(accepted >= rounds / 50);
    CHECK(accepted < rounds);
}

}  // namespace

TEST_CASE("a damaged data file gives finite values, or an error", "[fuzz][cpu]") {
    const std::string counting = "\0\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17"s;
    const std::string original =
        GENERATE_REF(as<std::string>(), "Title\n\nname,x,y\n\"a, b\",1.5,-2\nc,NA,3e2\nd,4,5\n",
                     "\xEF\xBB\xBFx;y;\r\n1,5;2;\r\n3;4,25;\r\n", "# x y\n 1  2\n 3\t4\n5 6\n7 8\n9 1\n25 21",
                     npy("<f4", "2, 2", counting), npy(">f2", "2, 2, 2", counting, true),
                     "\0\0\x0B\x02\0\0\0\x04\0\0\0\x02"s + counting,
                     "%%MatrixMarket matrix coordinate real symmetric\n%\n9 9 3\n1 1 2.5\n3 1 -1\n4 2 7e1\n",
                     "%%MatrixMarket matrix array real general\n2 2\n1.25\n2.25\n3.25\n4.25\n",
                     "1 qid:1 1:2.5 3:1 # c\n-1 2:4 5:6\n");
    fuzz(original, [](const std::filesystem::path& path, Mutator& mutator) {
        ReadOptions options{.missing = static_cast<Missing>(mutator.below(3))};
        if (mutator.below(4) == 0) options.label = "last";
        if (mutator.below(4) == 0) options.memory = 16;
        if (mutator.below(8) == 0) options.encoding = "windows-1252";
        options.transpose = mutator.below(8) == 0;
        const Table table = read_table({path}, options);
        if (table.samples().rows() * table.samples().columns() > 1 << 20) return;
        Index finite = 0;
        for_each_block(table.samples(), 2, [&](const auto& block, Index) {
            for (Index i = 0; i < block.rows; ++i)
                finite += std::ranges::count_if(block.row(i), [](double value) { return std::isfinite(value); });
        });
        if (finite == 0 || finite != table.samples().rows() * table.samples().columns()) FAIL("a value is not finite");
        if (table.tags.open) tags_of(table);
    });
}

TEST_CASE("a damaged table reads the same with either line ending", "[fuzz][cpu]") {
    const std::string original =
        GENERATE("k,x,y\n\"a, b\",1.5,-2\nc , NA ,3e2\n\"d\",\"4\",+5,\n", "x;y;k\n1,5;2;a\n3;4,25;b c\n",
                 "k x y\na 1  2\n \"b c\" 3\t4 \nd 5 6\n", "1\t2\t\n\t3\ta\n4\t 5\tb\n");
    const Scratch folder;
    const auto outcome = [&](const std::string& text) -> std::pair<Grid, std::string> {
        try {
            const Table table = read_table({folder.write("x", text)}, {.missing = Missing::drop});
            std::string tags = table.tags.open ? fmt::to_string(fmt::join(tags_of(table), "/")) : "";
            std::ranges::replace(tags, '\r', '\n');
            return {values_of(table), tags};
        } catch (const DataError&) {
            return {};
        }
    };
    REQUIRE(outcome(original).first.size() >= 2);

    Mutator mutator;
    Index read = 0;
    const Index rounds = from_environment("LOWDIM_FUZZ_ROUNDS", 400);
    for (Index round = rounds; round > 0; --round) {
        std::string text = mutator.damaged(original);
        std::ranges::replace(text, '\r', '\n');
        CAPTURE(text);
        const auto expected = outcome(text);
        std::ranges::replace(text, '\n', '\r');
        REQUIRE(outcome(text) == expected);
        read += expected.first.empty() ? 0 : 1;
    }
    CHECK(read >= rounds / 10);
}

TEST_CASE("a damaged model file gives a model that can be used, or an error", "[fuzz][cpu]") {
    const std::string name = GENERATE("zscale-1", "pca-1", "network-1", "gaussian-1", "sparse-1", "lle-1",
                                      "lle-scaled-1", "svd-1", "pca-steps-2", "umap-1");
    std::ifstream file(fmt::format("{}/{}.safetensors", LOWDIM_KEPT_MODELS, name), std::ios::binary);
    const Device cpu = Device::cpu({1});
    fuzz({std::istreambuf_iterator<char>(file), {}}, [&](const std::filesystem::path& path, Mutator&) {
        const auto use = [&](const Model& model) {
            if (model.columns() > 1000) throw DataError("too wide to try");
            Data<double> rows(Grid(2, Vector(model.columns(), 0.5)));
            if (model.transform(cpu, rows.view()).columns() != model.n_components()) FAIL("the scores are misshapen");
        };
        use(load(path));
    });
}

}  // namespace test
