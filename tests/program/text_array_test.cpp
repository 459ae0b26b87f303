#include "io/text_array.hpp"
#include "shell.hpp"

#include <graft/error.hpp>

#include "harness.hpp"

using namespace test;
using namespace std::string_literals;

namespace {

graft::io::Array parse(const std::string &bytes) {
  const Scratch scratch;
  scratch.write("a.txt", bytes);
  return graft::io::read_text_array(scratch.path("a.txt"));
}

std::string refusal(const std::string &bytes) {
  try {
    parse(bytes);
  } catch (const graft::Error &error) {
    return error.what();
  }
  return "accepted";
}

START_TEST(files_as_people_save_them_read_alike) {
  for (const char *text : {
           "1.5 -2\n0.003 4\n",
           "1.5\t-2\r\n0.003\t4",
           "\xEF\xBB\xBF  1.5   -2  \n\n\n  3e-3 +4.\n\n",
           "1.5,-2\n.003, 4,\n,,\n",
           "1.5 -2\r0.003 4\r",
           "1,5;-2\n0,003;4\n",
           "\"1.5\",\"-2\"\n\"0.003\",\"4\"\n",
           "# made by hand\n% and MATLAB\n1.5D0 -2 # first\n3.0d-03 4\n",
           "Green's functions, 2024 run\n\neast,north\n1.5,-2\n0.003,4\n",
       }) {
    const graft::io::Array array = parse(text);
    ck_assert_msg(array.rows == 2 && array.values == (std::vector<double>{1.5, -2, 0.003, 4}), "%s",
                  text);
  }
}
END_TEST

START_TEST(faults_name_the_line_and_the_cause) {
  ASSERT_CONTAINS(refusal("# c\n1 2\n3\n"), "a.txt:3: found 1 numbers, expected 2 as on line 2");
  ASSERT_CONTAINS(refusal("1 2\n3 x\n"), "a.txt:2: column 2 is \"x\"");
  ASSERT_CONTAINS(refusal("NaN 2\n"), "a.txt:1: column 1 is \"NaN\"");
  ASSERT_CONTAINS(refusal("1\n1e999\n"), "a.txt:2: column 1 is \"1e999\"");
  ASSERT_CONTAINS(refusal("1.2.3\n4\n"), "a.txt:1: column 1 is \"1.2.3\"");
  ASSERT_CONTAINS(refusal("1,,2\n"), "column 2 is \"\"");
  ASSERT_CONTAINS(refusal(",1,2\n"), "column 1 is \"\"");
  ASSERT_CONTAINS(refusal("1,5\t2,5\n"), "decimal commas need semicolons");
  ASSERT_CONTAINS(refusal("1\r\n1.#INF\r\n"), "a.txt:2: column 1 is \"1.#INF\"");
  ASSERT_CONTAINS(refusal("#DIV/0!,2\n3,4\n"), "a.txt:1: column 1 is \"#DIV/0!\"");
  ASSERT_CONTAINS(refusal("1,5;2\n1.200;3\n"), "a.txt:2: found both points and commas");
  ASSERT_CONTAINS(refusal("0,1\n0.5,2.0\n"), "a.txt:1: 0, 1, ... may be column numbers");
  ASSERT_CONTAINS(refusal("# nothing\n"), "found none");
  ASSERT_CONTAINS(refusal("\x89HDF\r\n\x1A\n\0\0"s), "binary");
  ASSERT_CONTAINS(refusal("\xFF\xFE"
                          "1\0\n\0"s),
                  "UTF-16");
  ASSERT_CONTAINS(refusal("%%MatrixMarket matrix array real general\n2 1\n"), "Matrix Market");
}
END_TEST

const Registration
    group({"text-arrays",
           on_cpu,
           {files_as_people_save_them_read_alike, faults_name_the_line_and_the_cause}});

} // namespace
