#include <graft/mpi.h>

#include "api/arguments.hpp"
#include "api/guard.hpp"
#include "api/handles.hpp"
#include "api/uq_handles.hpp"

#include <thread>

namespace graft {
namespace {

void check(int code, const char *routine) {
  if (code == MPI_SUCCESS)
    return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw Error(GRAFT_INTERNAL_ERROR, routine, " failed: ", text.data());
}

bool is_mpi_running() {
  int has_started = 0;
  int has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  return has_started != 0 && has_ended == 0;
}

class MpiCommunicator final : public Communicator {
public:
  explicit MpiCommunicator(MPI_Comm original) {
    if (!is_mpi_running())
      throw Error(GRAFT_INVALID_ARGUMENT, "MPI is not running; call MPI_Init first");
    int is_inter = 0;
    check(MPI_Comm_test_inter(original, &is_inter), "MPI_Comm_test_inter");
    if (is_inter != 0)
      throw Error(GRAFT_INVALID_ARGUMENT, "communicator is an intercommunicator");
    check(MPI_Comm_dup(original, &own_), "MPI_Comm_dup");
    MPI_Comm_rank(own_, &rank_);
    MPI_Comm_size(own_, &size_);
  }

  ~MpiCommunicator() override {
    if (is_mpi_running())
      MPI_Comm_free(&own_);
  }

  MpiCommunicator(const MpiCommunicator &) = delete;
  MpiCommunicator &operator=(const MpiCommunicator &) = delete;

  size_t rank() const override { return rank_; }
  size_t size() const override { return size_; }

private:
  // MPI's own wait may spin, and keep a shared core from the rank that it waits for.
  void exchange(const std::vector<Message> &sends,
                const std::vector<Message> &receives) const override {
    std::vector<MPI_Request> requests;
    post(MPI_Irecv, receives, requests);
    post(MPI_Isend, sends, requests);
    for (int is_done = 0;; std::this_thread::yield()) {
      check(MPI_Testall(static_cast<int>(requests.size()), requests.data(), &is_done,
                        MPI_STATUSES_IGNORE),
            "MPI_Testall");
      if (is_done != 0)
        return;
    }
  }

  // In parts whose size fits an int.
  template <class Start>
  void post(Start start, const std::vector<Message> &messages,
            std::vector<MPI_Request> &requests) const {
    constexpr size_t longest = size_t{1} << 30;
    for (const auto &[rank, data, bytes] : messages)
      for (size_t first = 0; first < bytes; first += longest)
        check(start(static_cast<char *>(data) + first,
                    static_cast<int>(std::min(longest, bytes - first)), MPI_BYTE,
                    static_cast<int>(rank), 0, own_, &requests.emplace_back()),
              "a message");
  }

  MPI_Comm own_ = MPI_COMM_NULL;
  int rank_ = 0, size_ = 1;
};

template <class Options>
graft_status set_communicator(Options *options, MPI_Comm communicator) {
  return guard([&] {
    if (communicator == MPI_COMM_NULL) {
      require("options", options).ranks = std::make_shared<SingleProcess>();
      return;
    }
    const auto ranks = std::make_shared<MpiCommunicator>(communicator);
    ranks->together([&] { require("options", options); });
    options->ranks = ranks;
  });
}

} // namespace
} // namespace graft

graft_status graft_sampler_options_set_communicator(graft_sampler_options *options,
                                                    MPI_Comm communicator) {
  return graft::set_communicator(options, communicator);
}

graft_status graft_uq_options_set_communicator(graft_uq_options *options, MPI_Comm communicator) {
  return graft::set_communicator(options, communicator);
}
