#include "mpi/mpi_communicator.hpp"

#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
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

// Before version 5, Open MPI tells only how it was built, and may still crash on a GPU's memory.
bool is_cuda_aware() {
  if (const char *setting = std::getenv("GRAFT_CUDA_AWARE_MPI");
      setting != nullptr && *setting != 0) {
    if (std::strcmp(setting, "0") != 0 && std::strcmp(setting, "1") != 0)
      throw Error(GRAFT_INVALID_ARGUMENT, "GRAFT_CUDA_AWARE_MPI is \"", setting,
                  "\", expected 0 or 1");
    return *setting == '1';
  }
#if defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION < 5
  return false;
#else
  const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"));
  return query != nullptr && query() == 1;
#endif
}

class Requests {
public:
  // In parts whose size fits an int.
  template <class Start>
  void post(Start start, const std::vector<Communicator::Message> &messages, int tag,
            MPI_Comm communicator) {
    constexpr size_t longest = size_t{1} << 30;
    for (const auto &[rank, data, bytes] : messages)
      for (size_t first = 0; first < bytes; first += longest)
        check(start(static_cast<char *>(data) + first,
                    static_cast<int>(std::min(longest, bytes - first)), MPI_BYTE,
                    static_cast<int>(rank), tag, communicator, &open_.emplace_back()),
              "a message");
  }

  // MPI's own wait may spin for ever, and keep a shared core from the rank that it waits for.
  void wait() {
    constexpr size_t spins = 200;
    for (size_t polls = 0; !open_.empty(); ++polls) {
      int is_done = 0;
      check(
          MPI_Testall(static_cast<int>(open_.size()), open_.data(), &is_done, MPI_STATUSES_IGNORE),
          "MPI_Testall");
      if (is_done != 0)
        open_.clear();
      else if (polls > spins)
        std::this_thread::yield();
    }
  }

private:
  std::vector<MPI_Request> open_;
};

class MpiTransfer final : public Communicator::Transfer {
public:
  MpiTransfer(bool is_sending, std::vector<Communicator::Message> messages, int tag,
              MPI_Comm communicator)
      : is_sending_(is_sending), messages_(std::move(messages)), tag_(tag),
        communicator_(communicator) {}

  void start() override {
    if (is_sending_)
      requests_.post(MPI_Isend, messages_, tag_, communicator_);
    else
      requests_.post(MPI_Irecv, messages_, tag_, communicator_);
  }

  void wait() override { requests_.wait(); }

private:
  bool is_sending_;
  std::vector<Communicator::Message> messages_;
  int tag_;
  MPI_Comm communicator_;
  Requests requests_;
};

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

  std::unique_ptr<Transfer> prepare(Direction direction, std::vector<Message> messages,
                                    int channel) const override {
    return std::make_unique<MpiTransfer>(direction == Direction::send, std::move(messages), channel,
                                         own_);
  }

  bool reaches_gpu_memory() const override { return is_cuda_aware(); }

private:
  void exchange(const std::vector<Message> &sends,
                const std::vector<Message> &receives) const override {
    requests_.post(MPI_Irecv, receives, 0, own_);
    requests_.post(MPI_Isend, sends, 0, own_);
    requests_.wait();
  }

  MPI_Comm own_ = MPI_COMM_NULL;
  int rank_ = 0, size_ = 1;
  mutable Requests requests_;
};

} // namespace

std::shared_ptr<const Communicator> connect(MPI_Comm original) {
  return std::make_shared<MpiCommunicator>(original);
}

} // namespace graft
