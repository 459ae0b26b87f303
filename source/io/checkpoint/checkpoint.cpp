#include "io/checkpoint/checkpoint.hpp"

#include "io/checkpoint/state_numbers.hpp"
#include "io/input_error.hpp"
#include "io/input_file.hpp"

#include <graft/cpu.hpp>

#include <filesystem>

namespace graft::io {
namespace {

constexpr Word magic = 0x50435446'41524789; // "\x89GRAFTCP", with the low byte first

// Calls pass(own, at_root, owners, roots) for each piece of the population in turn. own is its
// place among a state's rows and at_root its place on the root, each empty on other ranks. The last
// two are the arguments of a deal between those places, or empty if the places are one.
template <class Pass>
void for_each_piece(const Communicator &ranks, Split split, SamplerState &state, Pass pass) {
  Buffer<Cpu> buffer;
  const Matrix rows(state.rows.data(), split.size(ranks.rank()), state.width);
  for (const size_t half : {0, 1})
    for (size_t rank = 0; rank < ranks.size(); ++rank) {
      const size_t size = split.piece(half, rank);
      const Matrix own = rank == ranks.rank()
                             ? rows.block(half * split.piece(0, rank), 0, size, state.width)
                             : Matrix();
      std::vector<size_t> owners(rank != 0 ? ranks.size() : 0);
      std::vector<size_t> roots = owners;
      if (rank != 0)
        owners[rank] = roots[0] = size;
      pass(own, ranks.is_root() && rank != 0 ? buffer.matrix(size, state.width) : own, owners,
           roots);
    }
}

size_t bytes_in(ConstMatrix rows) { return bytes_of<double>(rows.rows, rows.columns); }

} // namespace

CheckpointBytes checkpoint_bytes(const Replicate &replicate, bool in_open_stage,
                                 size_t finished_replicates) {
  const size_t state = replicate.sampler->state_size(in_open_stage);
  const size_t finished =
      finished_replicates * replicate.options.samples * (replicate.parameters + 1);
  return {sizeof(double) * static_cast<double>(state),
          sizeof(double) * static_cast<double>(state + finished)};
}

std::unique_ptr<WordWriter> begin_checkpoint(const std::string &path, const RunRecord &record,
                                             const Replicate &replicate,
                                             const std::vector<char> &outline,
                                             const StoredResult &finished) {
  const Communicator &ranks = *replicate.ranks;
  SamplerState state = replicate.sampler->export_state();
  auto writer = ranks.is_root() ? std::make_unique<WordWriter>(path) : nullptr;
  if (writer) {
    writer->add(magic);
    writer->add(checkpoint_format_version);
    writer->add(record.may_replace ? 1 : 0);
    writer->add_section(writer->keep(record.identity));
    writer->add_section(writer->keep(state.progress.move));
    writer->add_section(writer->keep(to_numbers(state)));
    writer->add(bytes_of<double>(replicate.options.samples, state.width));
  }
  for_each_piece(ranks, replicate.split(), state,
                 [&](Matrix own, Matrix at_root, const auto &owners, const auto &roots) {
                   ranks.deal(own, owners, at_root, roots);
                   if (writer)
                     writer->add(at_root.data, bytes_in(at_root));
                   if (writer && at_root.data != own.data) // the next piece takes its place
                     writer->flush();
                 });
  if (writer) {
    writer->keep(std::move(state.rows));
    writer->add_section(outline);
    writer->add_section(finished.log_likelihood);
    for (const Draws &draws : finished.posterior)
      writer->add_section(draws.values);
  }
  return writer;
}

Checkpoint::Checkpoint(const std::string &path)
    : path_(path), file_(open_for_reading(path)), size_(std::filesystem::file_size(path)) {
  std::array<Word, 3> head{};
  read(head.data(), sizeof head);
  if (head[0] != magic)
    throw input_error({path}, "expected a checkpoint of graft sample");
  if (head[1] < 1 || head[1] > checkpoint_format_version)
    throw input_error({path}, "its format version is ", head[1], ", and this Graft reads 1 to ",
                      checkpoint_format_version);
  verify_checksum();
  file_.seekg(sizeof head);
  record.may_replace = head[2] != 0;
  read_section(record.identity);
  const bool has_move_name = head[1] >= 3;
  if (has_move_name)
    read_section(move);
  read_section(numbers);
  if (!has_move_name)
    move = take_move_code(numbers);

  Word row_bytes = 0;
  read(&row_bytes, sizeof row_bytes);
  const std::streampos rows = file_.tellg();
  file_.seekg(static_cast<std::streamoff>(row_bytes), std::ios::cur);
  read_finished();
  file_.seekg(rows);
}

void Checkpoint::read_finished() {
  std::vector<char> outline;
  read_section(outline);
  if (outline.empty())
    return;
  finished = read_outline(outline);
  read_section(finished.log_likelihood);
  finished.samples = finished.log_likelihood.size() / finished.replicates();
  for (Draws &draws : finished.posterior)
    read_section(draws.values);
}

SamplerState Checkpoint::read_state(Checkpoint *checkpoint, const Communicator &ranks,
                                    size_t samples) {
  std::vector<double> numbers = checkpoint != nullptr ? checkpoint->numbers : std::vector<double>();
  std::string move = checkpoint != nullptr ? checkpoint->move : "";
  ranks.share(numbers);
  ranks.share(move);
  SamplerState state = from_numbers(move, numbers);
  const Split split{samples, ranks.size()};
  state.rows.resize(bytes_of<double>(split.size(ranks.rank()), state.width) / sizeof(double));
  for_each_piece(ranks, split, state,
                 [&](Matrix own, Matrix at_root, const auto &owners, const auto &roots) {
                   if (checkpoint != nullptr)
                     checkpoint->read(at_root.data, bytes_in(at_root));
                   ranks.deal(at_root, roots, own, owners);
                 });
  return state;
}

void Checkpoint::read(void *data, size_t bytes) {
  if (!file_.read(static_cast<char *>(data), static_cast<std::streamsize>(bytes)))
    throw input_error({path_}, "the checkpoint is cut short; remove it to do without it");
}

template <class Container>
void Checkpoint::read_section(Container &values) {
  Word bytes = 0;
  read(&bytes, sizeof bytes);
  values.resize(std::min<size_t>(bytes, size_) / sizeof values[0]);
  read(values.data(), values.size() * sizeof values[0]);
  file_.ignore(static_cast<std::streamsize>(padding(bytes)));
}

void Checkpoint::verify_checksum() {
  std::vector<char> chunk(size_t{1} << 20);
  Digest digest;
  file_.seekg(0);
  for (size_t left = size_ - sizeof(Word); left > 0;) {
    const size_t bytes = std::min(left, chunk.size());
    read(chunk.data(), bytes);
    digest.add_bytes(chunk.data(), bytes);
    left -= bytes;
  }
  std::int64_t stored = 0;
  read(&stored, sizeof stored);
  if (stored != digest.value())
    throw input_error({path_},
                      "the checkpoint is damaged or cut short; remove it to do without it");
}

} // namespace graft::io
