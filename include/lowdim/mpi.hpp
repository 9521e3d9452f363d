// Optional: it needs MPI, which the library itself does not link.
#pragma once

#include <mpi.h>

#include <algorithm>

#include "lowdim/lowdim.hpp"

namespace lowdim {

/// The ranks of a communicator. It works on a duplicate, so its messages never meet the caller's. Every rank makes it,
/// and destroys it before `MPI_Finalize`. A failure of MPI itself ends the job.
class MpiGroup final : public Group {
public:
    explicit MpiGroup(MPI_Comm communicator)
        : Group(ask(MPI_Comm_rank, communicator), ask(MPI_Comm_size, communicator)) {
        MPI_Comm_dup(communicator, &communicator_);
        MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
    }
    ~MpiGroup() override { MPI_Comm_free(&communicator_); }

protected:
    void all_gather(Index own, std::span<Index> all) override {
        MPI_Allgather(&own, 1, MPI_INT64_T, all.data(), 1, MPI_INT64_T, communicator_);
    }
    void spread(int root, std::span<char> bytes) override {
        in_pieces(bytes, [&](char* piece, int size) { MPI_Bcast(piece, size, MPI_BYTE, root, communicator_); });
    }
    void send(int to, std::string_view bytes) override {
        in_pieces(bytes, [&](const char* piece, int size) { MPI_Send(piece, size, MPI_BYTE, to, 0, communicator_); });
    }
    void receive(int from, std::span<char> bytes) override {
        in_pieces(bytes, [&](char* piece, int size) {
            MPI_Recv(piece, size, MPI_BYTE, from, 0, communicator_, MPI_STATUS_IGNORE);
        });
    }

private:
    static int ask(int (*question)(MPI_Comm, int*), MPI_Comm communicator) {
        int answer = 0;
        question(communicator, &answer);
        return answer;
    }

    /// MPI counts in `int`.
    static void in_pieces(auto bytes, const auto& transfer) {
        constexpr std::size_t kPiece = std::size_t{1} << 30;
        for (std::size_t done = 0; done < bytes.size(); done += kPiece)
            transfer(bytes.data() + done, static_cast<int>(std::min(kPiece, bytes.size() - done)));
    }

    MPI_Comm communicator_ = MPI_COMM_NULL;
};

}  // namespace lowdim
