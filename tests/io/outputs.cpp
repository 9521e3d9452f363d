// What is written, and what is left when writing stops short.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "support/command.hpp"
#include "support/files.hpp"

namespace test {

TEMPLATE_TEST_CASE("what is written reads back exactly", "[files][cpu]", float, double) {
    const Scratch folder;
    const auto path = folder.write(GENERATE("x.npy", "x.csv"), "an older file");
    Data<TestType> data(awkward(5003, 21), Place::host, 2);
    write_matrix(path, data.view());
    CHECK(values_of(read_table({path}, {.dtype = kDtypeOf<TestType>})) == data.stored());
    CHECK(Samples(read_table({path}).values).dtype() == (path.extension() == ".npy" ? kDtypeOf<TestType> : Dtype::f64));
    CHECK(files_in(folder) == 1);
}

TEST_CASE("names and labels stay text in CSV", "[files][cpu]") {
    const Table table =
        read_bytes("=name,@x\n=1+1,1\n\"a,\"\"b\"\"\",2\nlost,NA\n-5,3\n+cmd|x,4\n", {.missing = Missing::drop});
    const Scratch folder;
    write_matrix(folder.path() / "x.csv", table.samples().view<double>(), {table.column_names, table.tags});
    CHECK(folder.read("x.csv") == "input_row,'=name,'@x\n1,'=1+1,1\n2,\"a,\"\"b\"\"\",2\n4,-5,3\n5,'+cmd|x,4\n");
}

TEST_CASE("a write that fails leaves nothing behind", "[files][cpu]") {
    const Scratch folder;
    Data<float> data(Grid{{1, 2}});
    std::filesystem::create_directory(folder.path() / "taken.npy");
    check_error<IoError>([&] { write_matrix(folder.path() / "taken.npy", data.view()); },
                         {"cannot write", "taken.npy"});
    check_error<IoError>([&] { write_matrix(folder.path() / "no" / "x.npy", data.view()); }, {"cannot write"});
    check_error<InvalidArgument>([&] { write_matrix(folder.path() / "x.xlsx", data.view()); }, {".npy, .csv"});
    CHECK(files_in(folder) == 1);
}

TEST_CASE("a kill in the middle of a write leaves the older file, and no other", "[files][cpu]") {
    const Scratch folder;
    const auto path = folder.write("x.csv", "older");
    const pid_t child = fork();
    if (child == 0) {
        OutputFile file(path);
        file.write("newer");
        file.flush();
        std::raise(SIGKILL);
    }
    int status = 0;
    waitpid(child, &status, 0);
    CHECK(WTERMSIG(status) == SIGKILL);
    CHECK(folder.read("x.csv") == "older");
    CHECK(files_in(folder) == 1);
}

TEST_CASE("a full disk replaces none of a command's outputs", "[usage][cpu]") {
    const Scratch folder;
    folder.write("x.csv", csv_of(awkward(3000, 4)));
    REQUIRE(run_lowdim(folder, "fit zscale x.csv -m model").status == 0);
    const std::string older = folder.read("model");
    folder.write("scores.csv", "older");
    const Outcome outcome = run_program("lowdim", folder, "fit pca x.csv -m model -o scores.csv", "ulimit -f 40;");
    CHECK(outcome.status == 1);
    CHECK(contains(outcome.err, "cannot write scores.csv"));
    CHECK(folder.read("model") == older);  // though the new one had room
    CHECK(folder.read("scores.csv") == "older");
    CHECK(files_in(folder) == 5);  // with stdout and stderr
}

TEST_CASE("an output's rows can be matched to the input's", "[usage][cpu]") {
    const Scratch folder;
    folder.write("x.csv", "name,a\np,1\nq,NA\nr,3\n");
    CHECK(run_lowdim(folder, "fit zscale - --missing drop -o z.csv < x.csv").status == 0);
    CHECK(folder.read("z.csv") == "input_row,name,a\n1,p,-1\n3,r,1\n");
    CHECK(run_lowdim(folder, "fit zscale x.csv --missing drop -o z.npy").status == 0);
    CHECK(folder.read("z.rows.csv") == "input_row,name\n1,p\n3,r\n");

    CHECK(run_lowdim(folder, "fit zscale x.csv --missing mean -m model").status == 0);
    folder.write("new.csv", "a,name\nNA,s\n");
    CHECK(contains(run_lowdim(folder, "transform model new.csv -o z.csv").err, "the means of the fit"));
    CHECK(folder.read("z.csv") == "name,a\ns,0\n");
}

}  // namespace test
