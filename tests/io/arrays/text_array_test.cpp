// Tables of numbers and Matrix Market files.
#include "io/arrays/arrays.hpp"

#include <array>
#include <random>

#include "support/harness.hpp"

using namespace test;
using namespace std::string_literals;

namespace {

std::string utf16(const std::u16string &text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : u'\uFEFF' + text)
    for (const bool is_high : {big_endian, !big_endian})
      bytes += static_cast<char>(is_high ? unit >> 8 : unit);
  return bytes;
}

START_TEST(files_as_people_save_them_read_alike) {
  for (const char *text : {
           "1.5 -2\n0.003 4\n",
           "1.5\t-2\r\n0.003\t4",
           "\xEF\xBB\xBF  1.5   -2  \n\n\n  3e-3 +4.\n\n\x1A",
           "1.5,-2\n.003, 4,\n,,\n",
           "1.5 -2\r0.003 4\r",
           "1.5,-2\r\r\n0.003,4\r\r\n",
           "\u00A01.5\u00A0-2\n0.003\u202F4\n",
           "\t1.5\t\t-2\t\n\t\t\n\t0.003\t\t4\t\n",
           "1.5\t -2\n0.003 4\n",
           "1.5,\t-2 # first, second\n\"\",\"\"\n0.003 ,4,\"\"\n",
           "na,k\n1.5,-2\n0.003,4\n",
           "Site 1,Site 2\n1.5,-2\n0.003,4\n",
           "\tx\ty\n1.5\t-2\n0.003\t4\n",
           "**********\n*** Run 7 ***\nx y\n[m] [m]\n1.5 -2\n0.003 4\n",
           "Slip at 12 stations\n1.5 -2\n0.003 4\n",
           "Report,\n,\nx,y\n1.5,-2\n0.003,4\n",
           "# name: G\n# type: matrix\n# rows: 2\n# columns: 2\n 1.5 -2\n 0.003 4\n\n\n",
           "1,5;-2\n0,003;4\n",
           "1.5;-2;\n0.003;4;\n",
           "1,5\t-2\n3,0E-03\t4\n",
           "\"1.5\",\"-2\"\n\"0.003\",\"4\"\n",
           "\"1,5\",-2\n\"0,003\",4\n",
           "1.5 \u22122\n0.003 4\n",
           "# made by hand\n% and MATLAB\n1.5D0 -2 # first\n! and Fortran\n3.0d-03 0.4+001\n",
           "Green's functions, 2024 run\n\neast,north\n1.5,-2\n0.003,4\n",
           "\"Slip; in m\";\n;\neast (m);north (m)\n--------\n1,5;-2\n0,003;4\n",
       })
    ASSERT_SAME_TEXT(reading(text), "2 x 2: 1.5 -2 0.003 4");
  for (const bool big_endian : {false, true})
    ASSERT_SAME_TEXT(reading(utf16(u"\u0394x\t\u0394y\r\n1,5\t-2\r\n0,003\t4\r\n", big_endian)),
                     "2 x 2: 1.5 -2 0.003 4");
  ASSERT_SAME_TEXT(reading("\xFF\xFE\0\0"
                           "7\0\0\0"s),
                   "1 x 1: 7");
}
END_TEST

START_TEST(an_index_is_left_out) {
  for (const char *text : {
           ",x,y\n0,1.5,-2.0\n1,0.003,4.0\n",
           ",0,1\n0,1.5,-2.0\n1,0.003,4.0\n",
           ",x,y\n17,1.5,-2.0\n4,0.003,4.0\n",
           ",0,1\n17,1.5,-2.0\n4,0.003,4.0\n",
           "\"9\" 1.5 -2.0\n\"3\" 0.003 4.0\n",
           "\"Los Angeles\" 1.5 -2\n\"Boston\" 0.003 4\n",
           ",,x,y\n0,1,1.5,-2.0\n0,2,0.003,4.0\n",
           "\tx\ty\nLos Angeles\t1.5\t-2.0\nNA\t0.003\t4.0\n",
           ";x;y\n0;1,5;-2,0\n1;0,003;4,0\n",
           "index,x,y\n0,1.5,-2.0\n1,0.003,4.0\n",
           "site,x,y\nA,1.5,-2.0\nB,0.003,4.0\n",
           "time,x,y\n2020-03-01 10:00:00,1.5,-2.0\n2020-03-01 11:00:00,0.003,4.0\n",
           "\"\",\"x\",\"y\"\n\"1\",1.5,-2\n\"2\",0.003,4\n",
           "\"x\" \"y\"\n\"9\" 1.5 -2\n\"3\" 0.003 4\n",
           "\"1\" 1.5 -2\n\"2\" 0.003 4\n",
           "x\ty\n1\t1.5\t-2\n2\t0.003\t4\n",
       })
    ASSERT_SAME_TEXT(reading(text), "2 x 2: 1.5 -2 0.003 4");
  for (const char *text :
       {",0\n0,5\n1,9\n", "\"\",0\n0,5\n1,9\n", ",u\nA,5\nB,9\n", "\"x\"\n\"1\" 5\n\"2\" 9\n"})
    ASSERT_SAME_TEXT(reading(text), "2 x 1: 5 9");
}
END_TEST

START_TEST(data_that_resemble_an_index_or_a_header_are_kept) {
  for (const auto &[text, outcome] : std::initializer_list<Case>{
           {"t,y\n0,1.5\n1,2.5\n", "2 x 2: 0 1.5 1 2.5"},
           {"0,1.5\n1,2.5\n", "2 x 2: 0 1.5 1 2.5"},
           {"Design\n1 0.5\n1 0.7\n", "2 x 2: 1 0.5 1 0.7"},
           {"Slip, final\n5, 6, 7\n", "1 x 3: 5 6 7"},
           {"\t2 300\n", "1 x 2: 2 300"},
           {"u,v\n1.2500e-01,7\n2.5000e-01,8\n", "2 x 2: 0.125 7 0.25 8"},
           {"0 1\n1 0\n", "2 x 2: 0 1 1 0"},
           {"0\n0.5\n1\n", "3 x 1: 0 0.5 1"},
           {"0.0,1\n2.5,3.5\n", "2 x 2: 0 1 2.5 3.5"},
           {"1.5\n\n2.5\n", "2 x 1: 1.5 2.5"},
           {"u\n1.5\n\n# north\n2.5\n\n", "2 x 1: 1.5 2.5"},
           {"1.5-100\n2.5\n", "2 x 1: 1.5e-100 2.5"},
           {"# type: GPS\n# type: range change\n7\n", "1 x 1: 7"},
       })
    ASSERT_SAME_TEXT(reading(text), outcome);
}
END_TEST

START_TEST(a_damaged_first_row_is_no_title) {
  for (const std::string cell :
       {"<0.2",      "\u22640.2",     "(7.5)",   "$7",   "\u20137.5", "****",    "?",
        "-",         "O.5",           "n.d.",    "<NA>", "TRUE",      "#SPILL!", "#NV",
        "about 7.5", "\"about 7.5\"", "\2407.5", "na",   "none",      "NaT",     "Err:502"}) {
    ASSERT_CONTAINS(reading(cell + "\n2.5\n3.5\n"), "a:1: column 1 is");
    ASSERT_CONTAINS(reading("u\n" + cell + "\n2.5\n3.5\n"), "a:2: column 1 is");
    ASSERT_CONTAINS(reading(cell + " 1.5\n2.5 3.5\n"), "a:1: column 1 is");
    ASSERT_CONTAINS(reading("u,v\n" + cell + ",1.5\n2.5,3.5\n"), "a:2: column 1 is");
    ASSERT_CONTAINS(reading(graft::detail::join(cell, ';', cell, "\n2,5;3,5\n")),
                    "a:1: column 1 is");
  }
  ASSERT_CONTAINS(reading("lost,1.5\n2.5,3.5\n"), "a:1: column 1 is \"lost\"");
  ASSERT_CONTAINS(reading("-----\n2.5\n3.5\n"), "a:1: column 1 is");
  ASSERT_CONTAINS(reading("u v\nSalt Lake City 1.5 2\nReno 3.5 4\nElko 5.5 6\n"),
                  "a:2: column 1 is");
  ASSERT_CONTAINS(reading("Run 7\n2.5 3.5\n"), "if this is a title or a header, start it with #");
}
END_TEST

START_TEST(an_empty_cell_is_refused_with_its_line) {
  for (const auto &[text, cause] : std::initializer_list<Case>{
           {"u\r\n7.5\r\n\r\n8.5\r\n", "a:3: column 1 is \"\""},
           {"u\n\n7.5\n8.5\n", "a:2: column 1 is \"\""},
           {"\"\"\n7.5\n", "a:1: column 1 is \"\""},
           {"7.5\n\"\"\n", "a:2: column 1 is \"\""},
           {"1\t\t3\n4\t5\t\n", "a:1: column 2 is \"\""},
           {"7.5\t\n\t8.5\n", "a:2: column 1 is \"\""},
           {"1\t\t3\n", "a:1: column 2 is \"\""},
           {"\t7.5\n8.5\t\n", "a:1: column 1 is \"\""},
           {"1,,3\n4,,6\n", "a:1: column 2 is \"\""},
           {"1,2,3\n4,5,\n", "a:2: found 2 numbers, expected 3"},
           {",u\n0,\n1,8.5\n", "a:2: column 2 is \"\""},
           {",u\nA,7.5\nB,\nC,8.5\n", "a:3: column 2 is \"\""},
           {",0,1\n5,6,7\n8,9,10\n", "a:1: column 1 is \"\""},
       })
    ASSERT_CONTAINS(reading(text), cause);
}
END_TEST

START_TEST(what_may_or_may_not_be_data_is_refused) {
  for (const auto &[text, cause] : std::initializer_list<Case>{
           {"0,1,2\n7,8,9\n", "a:1: 0, 1, ... may be column numbers"},
           {"0\t1\n7.5\t8.5\n", "a:1: 0, 1, ... may be column numbers"},
           {"0\n7.5\n8.0\n", "a:1: 0, 1, ... may be column numbers"},
           {"x y\n1 7.5 8.5\n2 7.5 8.5\n", "a:1: this may be a title, or a header above an index"},
           {"x,y\n5,7.5,8.5\n3,7.5,8.5\n", "a:1: this may be a title, or a header above an index"},
           {"x y\n5 7.5 8.5\n3 7.5 8.5\n", "a:1: this may be a title, or a header above an index"},
           {"\"9\" 7 8\n\"3\" 7 8\n", "a:1: the quoted column may be an index or data"},
           {",0\n5,7.5\n3,8.5\n", "a:1: column 1 is \"\""},
           {"Slip, final\n1,7,8\n2,7,8\n", "a:1: this may be a title"},
           {",y\n0.5,7.5\n1.5,8.5\n", "a:2: \"0.5\" may be data"},
           {"x,y\nlost,7\nlost,8\n3,9\n", "a:4: \"3\" may be data"},
           {"# name: r\n# type: double_range\n0 8 2\n", "a:2: found Octave's"},
           {"# name: S\n# type: sparse matrix\n1 2 5\n", "a:2: found Octave's"},
           {"# name: I\n# type: diagonal matrix\n1\n1\n", "a:2: found Octave's"},
           {"# type: scalar\n1\n# type: scalar\n2\n", "a:3: found Octave's"},
       })
    ASSERT_CONTAINS(reading(text), cause);
}
END_TEST

START_TEST(commas_are_read_in_the_only_way_that_fits) {
  for (const auto &[text, outcome] : std::initializer_list<Case>{
           {"1,5\n0,003\n", "2 x 1: 1.5 0.003"},
           {"u\n1,5\n-0,25\n", "2 x 1: 1.5 -0.25"},
           {"1,25E-03\n2,50E+00\n", "2 x 1: 0.00125 2.5"},
           {"1\n2,5\n3\n", "3 x 1: 1 2.5 3"},
           {"\"1,5\"\n\"2,5\"\n", "2 x 1: 1.5 2.5"},
           {"0\t0\n1,200\t0,500\n", "2 x 2: 0 0 1.2 0.5"},
           {"1,200;3,400\n", "1 x 2: 1.2 3.4"},
           {"1,5\n2,-5\n", "2 x 2: 1 5 2 -5"},
           {"1,5\n2,0.5\n", "2 x 2: 1 5 2 0.5"},
           {"1, 5\n2, 6\n", "2 x 2: 1 5 2 6"},
           {"east,north\n1,5\n2,6\n", "2 x 2: 1 5 2 6"},
           {"1,2,3\n", "1 x 3: 1 2 3"},
       })
    ASSERT_SAME_TEXT(reading(text), outcome);
}
END_TEST

START_TEST(unusual_numbers_and_endings_are_read) {
  for (const auto &[text, outcome] : std::initializer_list<Case>{
           {"1.0-100 -2.5+100 1e-999", "1 x 3: 1e-100 -2.5e+100 0"},
           {"7", "1 x 1: 7"},
           {"0.5\n1.5\n2.5\n3", "4 x 1: 0.5 1.5 2.5 3"},
           {"1.00000\n2.00000\n3.00000\n4.5\n", "4 x 1: 1 2 3 4.5"},
           {"1.00000 1\n2.00000 2\n3.00000 3\n4.00000 4", "4 x 2: 1 1 2 2 3 3 4 4"},
       })
    ASSERT_SAME_TEXT(reading(text), outcome);
}
END_TEST

START_TEST(faults_name_the_line_and_the_cause) {
  for (const auto &[text, cause] : std::initializer_list<Case>{
           {"# c\n1 2\n3\n", "a:3: found 1 numbers, expected 2 as on line 2"},
           {"1 2\n3 x\n", "a:2: column 2 is \"x\""},
           {"NaN 2\n", "a:1: column 1 is \"NaN\""},
           {"NA\n2\n", "a:1: column 1 is \"NA\""},
           {"x 1 2\n3 4 5\n", "a:1: column 1 is \"x\""},
           {"1\n1e999\n", "a:2: column 1 is \"1e999\""},
           {"1.2.3\n4\n", "a:1: column 1 is \"1.2.3\""},
           {"1\n+-2\n", "a:2: column 1 is \"+-2\""},
           {"1.5-2.5\n", "a:1: column 1 is \"1.5-2.5\""},
           {"0." + std::string(5000, '1'), "a:1: found a field of over 4096 characters, \"0.111"},
           {"0x1d\n", "a:1: column 1 is \"0x1d\""},
           {"1,,2\n", "column 2 is \"\""},
           {",1,2\n", "column 1 is \"\""},
           {"1\r\n1.#INF\r\n", "a:2: column 1 is \"1.#INF\""},
           {"#DIV/0!,2\n3,4\n", "a:1: column 1 is \"#DIV/0!\""},
           {"1,5;2\n1.200;3\n", "a:2: found both points and commas"},
           {"1 200;3 400\n", "a:1: column 1 is \"1 200\""},
           {"1\u00A0200,5\t3\u202F400,5\n", "a:1: column 1 is \"1  200,5\""},
           {"1,200.5\t3.5\n", "a:1: column 2 is \"200.5?3.5\""},
           {" 0.25-120\n 0.75-121\n", "a:1: a field like 1.5-100 may be one number or two"},
           {"\n1,5\n2,25\n", "a:2: \"1,5\" may be one number or two"},
           {"7\t1,200\n8\t3,400\n", "a:1: the comma in \"1,200\" may mark decimals or thousands"},
           {"0,1\n0.5,2.0\n", "a:1: 0, 1, ... may be column numbers"},
           {"1 2\n3", "a:2: found 1 numbers, expected 2 as on line 1; the file seems cut short"},
           {"1.00e-03\n2.00e-03\n3.00e-03\n4.00e-0", "a:4: the file seems cut short"},
           {"1.0000 2.0000 3.0000 4.0", "a:1: the file seems cut short"},
           {"# nothing\n", "found none"},
           {"", "found none"},
           {"1\0\n\0"s, "binary"},
           {utf16(u"1\n2\n", false) + '3', "the UTF-16 text is damaged or cut short"},
       })
    ASSERT_CONTAINS(reading(text), cause);
}
END_TEST

// The files are several times the size of the reader's window.
START_TEST(long_files_and_lines_keep_every_bit) {
  std::mt19937_64 generator(1);
  std::vector<double> values(20000);
  for (double &value : values)
    value = std::normal_distribution<>()(generator);
  const auto table = [&](size_t columns, const char *separator) {
    std::string text = '#' + std::string(200000, '-') + '\n';
    for (size_t i = 0; i < values.size(); ++i) {
      std::array<char, 32> number{};
      std::snprintf(number.data(), number.size(), "%.17g", values[i]);
      text.append(number.data()).append((i + 1) % columns == 0 ? "\r\n" : separator);
    }
    return text;
  };
  for (const size_t columns : {size_t{1}, size_t{100}, values.size()}) {
    const graft::io::Array array = array_from(table(columns, columns == 100 ? " , " : ","));
    ck_assert(array.columns == columns && array.values == values);
    ck_assert_uint_le(array.values.capacity(), values.size() + 2);
  }
  const std::string column = table(1, "");
  ck_assert(array_from(utf16({column.begin(), column.end()}, false)).values == values);
  ASSERT_CONTAINS(reading(column + "x"), "a:20002: column 1");
}
END_TEST

START_TEST(a_pipe_is_read) {
  FILE *pipe = popen("printf '1 2\\n3 4\\n'", "r");
  ck_assert(pipe != nullptr);
  const std::string outcome =
      outcome_of([&] { return graft::io::read_array("/dev/fd/" + std::to_string(fileno(pipe))); });
  pclose(pipe);
  ASSERT_SAME_TEXT(outcome, "2 x 2: 1 2 3 4");
}
END_TEST

std::string market(const std::string &text) { return reading("%%MatrixMarket matrix " + text); }

START_TEST(matrix_market_files_are_read) {
  for (const auto &[text, outcome] : std::initializer_list<Case>{
           {"array real general\n% note\n\n2 3\n1\n4\n2\n5\n3\n6\n", "2 x 3: 1 2 3 4 5 6"},
           {"ARRAY Real Symmetric\r\n2 2\r\n1\r\n2D0\r\n3", "2 x 2: 1 2 2 3"},
           {"array integer skew-symmetric\n3 3\n1\n2\n3\n", "3 x 3: 0 -1 -2 1 0 -3 2 3 0"},
           {"coordinate real general\n2 3 3\n1 3 1.5\n% note\n2 1 4\n1 3 1\n",
            "2 x 3: 0 0 2.5 4 0 0"},
           {"coordinate real symmetric\n2 2 2\n1 1 1\n1 2 5\n", "2 x 2: 1 5 5 0"},
           {"coordinate integer skew-symmetric\n2 2 1\n2 1 5\n", "2 x 2: 0 -5 5 0"},
           {"coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n", "2 x 2: 0 1 1 1"},
           {"coordinate real general\n2 1 0\n", "2 x 1: 0 0"},
       })
    ASSERT_SAME_TEXT(market(text), outcome);
  ASSERT_SAME_TEXT(
      reading("% a note\n\n%%MatrixMarket matrix coordinate real general\n1 3 1\n1 2 5\n"),
      "1 x 3: 0 5 0");
}
END_TEST

START_TEST(matrix_market_faults_are_named) {
  const std::string general = "coordinate real general\n";
  for (const auto &[text, cause] : std::initializer_list<Case>{
           {"array complex general\n1 1\n1 2\n", "a:1: the Matrix Market header has \"complex\""},
           {"array real symmetric\n2 3\n", "a:2: a symmetric matrix must be square"},
           {"array real general\n2 1\n1\n", "a:3: found 1 entries, expected 2"},
           {"array real general\n1 1\n1\n2\n", "a:4: found more than the 1 entries"},
           {"array real general\n2 1\n1 2\n", "a:3: found \"2\", expected the end of the line"},
           {"array real general\n4 1\n1.0000\n2.0000\n3.0000\n4.0",
            "a:6: the file seems cut short"},
           {"array real general\n100000 100000\n1\n", "a:2: 10000000000 entries cannot lie in"},
           {general, "cut short before the matrix's sizes"},
           {general + "-2 2 1\n", "a:2: the number of rows is \"-2\""},
           {general + "2 2 1\n0 1 1\n", "a:3: the row is 0, expected 1 to 2"},
           {general + "2 2 1\n1 3 1\n", "a:3: the column is 3, expected 1 to 2"},
           {general + "2 2 1\n1 1", "a:3: expected a value, but the file is cut short"},
           {general + "2 2 1\n1 1 nan\n", "a:3: the value is \"nan\""},
           {general + "2 2 2\n1 2 1e308\n1 2 1e308\n", "row 1, column 2 is infinite"},
           {general + "10000000 10000000 0\n", "a:2: 10000000 x 10000000 numbers need"},
           {general + "4294967296 4294967296 0\n", "too large to address"},
           {"coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n", "a:4: found entries on both sides"},
           {"coordinate real skew-symmetric\n2 2 1\n1 1 1\n", "a:3: a skew-symmetric matrix"},
       })
    ASSERT_CONTAINS(market(text), cause);
}
END_TEST

const Registration
    group({"text-arrays",
           on_cpu,
           {files_as_people_save_them_read_alike, an_index_is_left_out,
            data_that_resemble_an_index_or_a_header_are_kept, a_damaged_first_row_is_no_title,
            an_empty_cell_is_refused_with_its_line, what_may_or_may_not_be_data_is_refused,
            commas_are_read_in_the_only_way_that_fits, unusual_numbers_and_endings_are_read,
            faults_name_the_line_and_the_cause, long_files_and_lines_keep_every_bit, a_pipe_is_read,
            matrix_market_files_are_read, matrix_market_faults_are_named}});

} // namespace
