// No damaged result is believed, and no output destroys another file.
#include "io/arrays/arrays.hpp"
#include "io/hdf5.hpp"

#include <cerrno>
#include <random>

#include "cli/sample/bell_project.hpp"

using namespace test;
using namespace graft::io;

namespace {

const std::string sample = "graft sample p.toml ";

struct Finished : BellProject {
  Finished() {
    ASSERT_EXITS(run(sample), 0, "Wrote");
    bytes = read("p.nc");
  }

  std::string bytes;
};

std::string flipped(std::string bytes, size_t bit) {
  bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ (1 << (bit % 8)));
  return bytes;
}

std::string zeroed(std::string bytes, size_t first, size_t count) {
  count = std::min(count, bytes.size() - first);
  return bytes.replace(first, count, count, '\0');
}

bool is_refused(const std::function<void()> &read) {
  try {
    read();
  } catch (const graft::Error &error) {
    return error.status() == GRAFT_INVALID_ARGUMENT;
  }
  return false;
}

START_TEST(flipped_bits_and_zeroed_pages_are_refused) {
  const Finished project;
  const std::string &bytes = project.bytes, path = project.path("q.nc");
  const std::string array = ":/sample_stats/data_log_likelihood";
  ck_assert(read_array(project.path("p.nc") + array).values == project.result().log_likelihood);
  const auto assert_refused = [&](const std::string &damaged) {
    project.write("q.nc", damaged);
    ck_assert(damaged == bytes ||
              (is_refused([&] { read_result(path); }) && is_refused([&] { read_verdict(path); }) &&
               is_refused([&] { read_array(path + array); })));
  };
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial)
    assert_refused(flipped(bytes, random() % (8 * bytes.size())));
  for (const char *text : {"GCOL", "[[parameters]]", "graft digest"})
    for (size_t bit = 0; bit < 256; bit += 15)
      assert_refused(flipped(bytes, std::min(8 * bytes.find(text) + bit, 8 * bytes.size() - 1)));
  for (size_t first = 0; first < bytes.size(); first += 4096)
    assert_refused(zeroed(bytes, first, 4096));
}
END_TEST

START_TEST(an_edited_result_opens_and_keeps_its_checksums) {
  const Finished project;
  haddr_t address = 0;
  hsize_t size = 0;
  {
    const hdf5::Object file(H5Fopen(project.path("p.nc").c_str(), H5F_ACC_RDWR, H5P_DEFAULT), "");
    write_attribute(file, "note", "for the paper");
    const std::array<hsize_t, 2> first{};
    unsigned filters = 0;
    H5Dget_chunk_info_by_coord(open(file, "sample_stats/data_log_likelihood"), first.data(),
                               &filters, &address, &size);
  }
  project.assert_right();
  const std::string edited = project.read("p.nc");
  for (const std::string &damaged :
       {flipped(edited, 8 * (address + 99)), zeroed(edited, address, size),
        flipped(edited, 8 * edited.find("log_evidence_error"))}) {
    project.write("p.nc", damaged);
    ck_assert(is_refused([&] { project.result(); }));
  }
}
END_TEST

START_TEST(a_result_that_cannot_be_read_is_not_replaced_on_resuming) {
  const Finished project;
  const std::string &bytes = project.bytes;
  for (const std::string &damaged : {flipped(bytes, 8 * bytes.find("[[parameters]]")),
                                     zeroed(bytes, 0, 4096), bytes.substr(0, 5000)}) {
    project.write("p.nc", damaged);
    ASSERT_EXITS(project.run(sample + "--resume --force"), 2, "--force in place of --resume");
    ck_assert(project.read("p.nc") == damaged);
  }
  ASSERT_EXITS(project.run(sample + "--force"), 0, "Wrote");
}
END_TEST

START_TEST(files_need_no_locks) {
  for (const int code : {ENOLCK, ENOSYS, 524}) {
    const BellProject project;
    const std::string graft = graft::detail::join(
        "FLOCK_ERRNO=", code, " ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0",
        " LD_PRELOAD=$LD_PRELOAD:$GRAFT_BIN/../lib/test-no-locks.so graft ");
    ASSERT_EXITS(project.run(graft + "sample p.toml"), 0, "Wrote");
    ASSERT_EXITS(project.run(graft + "sample p.toml --resume --force"), 0, "is finished");
    ASSERT_EXITS(project.run(graft + "summary p.nc"), 0, "Log evidence");
    {
      const hdf5::Object file(
          H5Fcreate(project.path("link.h5").c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT), "");
      H5Lcreate_external("p.nc", "stages/log_evidence", file, "d", H5P_DEFAULT, H5P_DEFAULT);
    }
    ASSERT_EXITS(project.run("echo 2 >A; " + graft + "solve A link.h5:/d -o x"), 0, "converged");
  }
}
END_TEST

struct System : Scratch {
  System() {
    write("A", "%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 2\n");
    write("b", "3\n");
  }
};

START_TEST(an_output_replaces_only_its_own_kind) {
  const std::string tune = "graft tune spmv A --iterations 1 ";
  for (const auto &[start, end] : std::vector<std::pair<std::string, std::string>>{
           {"graft solve A b -o", ""},
           {tune + "-o", ""},
           {tune + "--csv", ""},
           {tune + "--dot", ""},
           {tune + "--best-dot", ""},
           {"graft run --profile -o", " -- true"},
           {"graft run --verify --json -o", " -- true"}}) {
    const System folder;
    const auto write_to = [&, start = start, end = end](const char *name) {
      return folder.run(graft::detail::join(start, ' ', name, end));
    };
    const std::string other = "%%MatrixMarket matrix array real general\n1 1\n2.5\n";
    folder.write("other", other);
    ASSERT_EXITS(folder.run("ln -s other link; touch empty"), 0, "");
    for (const char *name : {"other", "link"})
      ASSERT_EXITS(write_to(name), 2, "other: exists, and is not a");
    ck_assert(folder.read("other") == other);
    for (const char *name : {"empty", "link --force", "other"})
      ASSERT_EXITS(write_to(name), 0, "");
    ck_assert(folder.read("other") != other);
  }
}
END_TEST

START_TEST(another_file_may_be_named_like_a_partial_one) {
  const System folder;
  ASSERT_EXITS(folder.run("cp b x.partial; ln A x.1.partial; graft solve A x.partial -o x && "
                          "cmp b x.partial && cmp A x.1.partial && echo x*"),
               0, "x x.1.partial x.partial\n");
  ASSERT_EXITS(folder.run("graft solve A missing -o x"), 2, "missing");
  ASSERT_EXITS(folder.run("ln -s b y.partial; graft solve A b -o y"), 2, "(y.partial)");
  ck_assert(folder.read("x.partial") == "3\n" && folder.read("b") == "3\n");
}
END_TEST

START_TEST(a_run_keeps_files_named_like_its_own) {
  const BellProject project("max_steps = 2");
  for (const std::string name : {"p.nc.checkpoint", "p.nc.limit.checkpoint"}) {
    project.write(name, "notes");
    for (const char *flags : {"", "--resume", "--resume --force"})
      ASSERT_EXITS(project.run(sample + flags), 2, name);
    ck_assert(project.read(name) == "notes");
    ASSERT_EXITS(project.run(graft::detail::join("cp p.toml ", name, "; graft sample ", name,
                                                 " -o p.nc --force")),
                 2, name + ": is an input");
    std::filesystem::remove(project.path(name));
  }
  const auto partials = {"p.nc.partial", "p.nc.checkpoint.partial",
                         "p.nc.limit.checkpoint.partial"};
  for (const char *name : partials)
    project.write(name, "notes");
  ASSERT_EXITS(project.run(sample), 3, "Wrote");
  for (const char *name : partials)
    ck_assert(project.read(name) == "notes");
}
END_TEST

const Registration group(
    {"file-safety",
     on_cpu,
     {flipped_bits_and_zeroed_pages_are_refused, an_edited_result_opens_and_keeps_its_checksums,
      a_result_that_cannot_be_read_is_not_replaced_on_resuming, files_need_no_locks,
      an_output_replaces_only_its_own_kind, another_file_may_be_named_like_a_partial_one,
      a_run_keeps_files_named_like_its_own}});

} // namespace
