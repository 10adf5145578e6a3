// The parts of the solver that need neither MPI nor a back end: HPL.dat, the generator, the distribution.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "hpl/app/report.h"
#include "hpl/core/block_cyclic.h"
#include "hpl/core/generator.h"
#include "hpl/dat/hpl_dat.h"

namespace hpl {
namespace {

using Lines = std::vector<std::string>;

Lines sample() {
  return {"A title",
          "Another title",
          "out.txt name",
          "6 device",
          "2 # of sizes",
          "1000 2000 3000 Ns",
          "1 # of NBs",
          "128 NBs",
          "1 PMAP",
          "2 # of grids",
          "1 2 Ps",
          "4 3 Qs",
          "16.0 threshold",
          "1 # of PFACTs",
          "0 PFACTs",
          "2 # of NBMINs",
          "2 16 NBMINs",
          "1 # of NDIVs",
          "3 NDIVs",
          "1 # of RFACTs",
          "2 RFACTs",
          "1 # of BCASTs",
          "5 BCASTs",
          "2 # of DEPTHs",
          "0 1 DEPTHs",
          "1 SWAP",
          "96 swap limit",
          "1 L1",
          "1 U",
          "0 Equilibration",
          "16 memory alignment"};
}

std::string join(const Lines& lines, const std::string& line_break = "\n") {
  std::string text;
  for (const std::string& line : lines) text += line + line_break;
  return text;
}

std::string with_line(int number, const std::string& text) {
  Lines lines = sample();
  lines[number - 1] = text;
  return join(lines);
}

std::string replaced(std::string text, char old, const std::string& fresh) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += fresh.size()) {
    text.replace(at, 1, fresh);
  }
  return text;
}

std::string describe(const std::vector<DatProblem>& problems) {
  std::string text;
  for (const auto& [line, column, message] : problems) {
    text += std::to_string(line) + ":" + std::to_string(column) + ": " + message + "\n";
  }
  return text;
}

/// Expects `text` to mean what the sample does, and netlib to go wrong first at `misread`, or nowhere.
void expect_sample(const std::string& text, const std::string& misread = "") {
  SCOPED_TRACE(text);
  const DatReading reading = read_dat(text);
  ASSERT_TRUE(reading.dat) << describe(reading.errors);
  const Platform platform{{}, "", 1, {Placement()}, {}};
  EXPECT_EQ(text_header(*reading.dat, platform, {}),
            text_header(*read_dat(join(sample())).dat, platform, {}));
  EXPECT_EQ(reading.dat->output_file, "out.txt");
  const std::string misreads = describe(reading.netlib_misreads);
  EXPECT_EQ(misread.empty() ? misreads : misreads.substr(0, misread.size()), misread);
}

void expect_refusal(const std::string& text, const std::string& error) {
  const DatReading reading = read_dat(text);
  EXPECT_FALSE(reading.dat);
  EXPECT_EQ(describe(reading.errors).substr(0, error.size()), error);
}

TEST(Dat, ReadsEveryField) {
  const Dat dat = read_dat(join(sample())).dat.value();
  EXPECT_EQ(dat.output_device, kStandardOutput);
  EXPECT_EQ(dat.sizes, (std::vector<std::int64_t>{1000, 2000}));
  EXPECT_EQ(dat.block_sizes, std::vector<int>{128});
  ASSERT_EQ(dat.grids.size(), 2U);
  EXPECT_EQ((std::vector{dat.grids[0].p, dat.grids[0].q, dat.grids[1].p, dat.grids[1].q}),
            (std::vector{1, 4, 2, 3}));
  EXPECT_EQ(dat.threshold, 16);
  EXPECT_EQ(variant_codes(dat), (Lines{"WC05R3L2", "WC05R3L16", "WC15R3L2", "WC15R3L16"}));
  EXPECT_EQ(
      (std::vector{dat.swap, dat.swap_threshold, dat.l1_form, dat.u_form, dat.equilibration, dat.alignment}),
      (std::vector{1, 96, 1, 1, 0, 16}));
}

TEST(Dat, OrdinaryVariationsChangeNothingAndGoUnremarked) {
  const std::string text = join(sample());
  expect_sample(join(sample(), "\r\n"));
  expect_sample("\xEF\xBB\xBF" + text);
  expect_sample(text.substr(0, text.size() - 1));
  expect_sample(text + "\n### what HPC Challenge adds\n0 more sizes\n");
  expect_sample(replaced(text, ' ', "\t"));
  expect_sample(with_line(1, ""));
  expect_sample(with_line(2, "# a title that looks like a comment"));
  expect_sample(with_line(6, "1000  2000 # 3000"));
  expect_sample(with_line(7, "1 # NBs"));
  expect_sample(with_line(8, "128\xC2\xA0\xC2\xA0 NBs"));
  expect_sample(with_line(8, "128.0#NBs"));
}

TEST(Dat, ReadsWhatWasMeantWhereNetlibWouldNot) {
  expect_sample(with_line(6, "1e3 2000"), "6:1: netlib reads `1e3` as 1 ");
  expect_sample(with_line(6, "  1000 2000"), "6:8: netlib reads `2000` as 0 ");
  expect_sample(with_line(6,
                          "1000\xC2\xA0"
                          "2000 Ns"),
                "6:7: netlib reads `2000` as 0 ");
  expect_sample(with_line(13,
                          "\xC2\xA0"
                          "16.0"),
                "13:1: netlib stops at the blank");
  expect_sample(with_line(9, "\n1 PMAP"), "9:1: netlib counts this blank or comment line");
  expect_sample(with_line(6, "# 5000 6000\n1000 2000"), "6:1: netlib counts this blank or comment line");
  expect_sample("\n\n" + join(sample()), "1:1: netlib counts this blank or comment line");
  expect_sample(with_line(2, std::string(300, 'x')), "2:253: netlib takes the rest of so long a line");
  expect_sample(join(sample(), "\r"), "1:1: lines end with CR alone");
  expect_sample(with_line(26, "9 SWAP"), "26:1: SWAP must be from 0 to 2; 9 is taken as 1\n");
}

TEST(Dat, TheTuningFieldsMayBeLeftOff) {
  Lines lines = sample();
  lines.resize(13);
  const DatReading reading = read_dat(join(lines));
  EXPECT_EQ(variant_codes(reading.dat.value()), Lines{"WC11C2R4"});
  EXPECT_EQ(describe(reading.netlib_misreads).rfind("13:1: the file ends before PFACT", 0), 0U);
  lines.pop_back();
  expect_refusal(join(lines), "12:1: the file ends before threshold\n");
}

TEST(Dat, RefusesWithLineAndCause) {
  for (const std::string size : {"10,000", "10.000", "10'000", "10 000"}) {
    expect_refusal(with_line(6, "500 " + size), "6:5: N is ambiguous at `10");
  }
  expect_refusal(with_line(6, "size 2000"), "6:1: N must be a whole number, not `size`\n");
  expect_refusal(with_line(6, "1000 20k"), "6:6: N must be a whole number, not `20k`\n");
  expect_refusal(with_line(6, "1000 1.5"), "6:6: N must be a whole number, not `1.5`\n");
  expect_refusal(with_line(6, "1000 -1"), "6:6: N must be at least 0, not -1\n");
  expect_refusal(with_line(6, "1000 4294967296"), "6:6: N is out of range at `4294967296`\n");
  expect_refusal(with_line(6, "1000 Ns"), "6:1: 2 values of N are announced, but the line has 1\n");
  expect_refusal(with_line(6, "1000 #2000"), "6:1: 2 values of N are announced, but the line has 1\n");
  expect_refusal(with_line(5, "21"), "5:1: the number of values of N must be from 1 to 20, not 21\n");
  expect_refusal(with_line(8, "0"), "8:1: NB must be at least 1, not 0\n");
  expect_refusal(with_line(9, "2"), "9:1: PMAP must be from 0 to 1, not 2\n");
  expect_refusal(with_line(13, "16,0"), "13:1: threshold must be a number such as 16.0, not `16,0`\n");
  expect_refusal(with_line(19, "1"), "19:1: NDIV must be at least 2, not 1\n");
  expect_refusal(with_line(2, "Two\ntitles"), "4:1: expected the output device");
  expect_refusal(replaced(join(sample()), '\n', std::string("\n\0", 2)), "1:1: the file has NUL bytes");
  expect_refusal("", "1:1: the file ends before the output file's name\n");
}

TEST(Dat, NoMissingOrRepeatedLineChangesTheProblemSilently) {
  for (int line = 0; line < 13; ++line) {
    Lines fewer = sample();
    Lines more = sample();
    fewer.erase(fewer.begin() + line);
    more.insert(more.begin() + line, more[line]);
    EXPECT_FALSE(read_dat(join(fewer)).dat) << "without line " << line + 1;
    EXPECT_FALSE(read_dat(join(more)).dat) << "with line " << line + 1 << " twice";
  }
}

TEST(Dat, DamagedFilesAreEitherRefusedOrLegal) {
  std::mt19937 random(1);
  const std::string alphabet = "0123456789 \t\r\n#-.,e\xC2\xA0x";
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text = join(sample());
    for (int edit = 0; edit < 3; ++edit) {
      text.replace(random() % text.size(), random() % 3, random() % 3, alphabet[random() % alphabet.size()]);
    }
    const DatReading reading = read_dat(text);
    ASSERT_EQ(reading.dat.has_value(), reading.errors.empty()) << text;
    if (!reading.dat) continue;
    ASSERT_FALSE(reading.dat->sizes.empty() || variant_codes(*reading.dat).empty()) << text;
    ASSERT_GE(reading.dat->block_sizes.at(0), 1) << text;
    ASSERT_GE(std::min(reading.dat->grids.at(0).p, reading.dat->grids.at(0).q), 1) << text;
  }
}

TEST(Generator, GivesNetlibsNumbers) {
  const auto entry = [](Index n, Index i, Index j) {
    return matrix_entry(row_state(kNetlibSeed, i), column_jump(n, j));
  };
  EXPECT_EQ(entry(2, 0, 0), -0x1.b0d8f532d8000p-15);
  EXPECT_EQ(entry(2, 1, 0), 0x1.8959b2285d2a4p-2);
  EXPECT_EQ(entry(2, 0, 1), 0x1.c65502e86d5b5p-2);
  EXPECT_EQ(entry(2, 1, 1), -0x1.d783dcadd4726p-2);

  // ||b|| as published for this order. It lies beyond the first 2^36 numbers.
  constexpr Index kOrder = 299008;
  double norm_b = 0;
  for (Index i = 0; i < kOrder; ++i) norm_b = std::max(norm_b, std::fabs(entry(kOrder, i, kOrder)));
  EXPECT_NEAR(norm_b, 0.4999994346680141, 1e-16);
}

TEST(BlockCyclic, NumbersEachIndexOnceOnItsOwner) {
  for (const Index block : {1, 3, 8}) {
    for (const int processes : {1, 2, 5}) {
      std::vector<Index> counts(static_cast<std::size_t>(processes));
      for (Index global = 0; global < 100; ++global) {
        const BlockCyclic any{block, processes, 0};
        for (int p = 0; p < processes; ++p) ASSERT_EQ(any.seen_by(p).count_below(global), counts[p]);
        ASSERT_EQ(any.seen_by(any.owner(global)).global(counts[any.owner(global)]++), global);
      }
    }
  }
}

TEST(Footprint, IsARanksShareAndAFewPanels) {
  constexpr Index kOrder = 3'000'000;
  constexpr Index kWidth = 1024;
  for (const auto& [p, q] : {GridShape{1, 1}, {32, 32}, {16, 64}, {64, 2}}) {
    const double share = 8.0 * kOrder * kOrder / (p * q);
    const double panel = 8.0 * kOrder * kWidth / std::min(p, q);
    const auto bytes = static_cast<double>(Footprint({kOrder, kWidth, kWidth}, {p, q}).bytes());
    EXPECT_GT(bytes, share);
    EXPECT_LT(bytes, share + 6 * panel);
  }
}

TEST(Report, EstimatesTheTimeLeft) {
  EXPECT_EQ(text_progress(0.25, 1241), "Progress: 25% done, about 1:02:03 left\n");
}

}  // namespace
}  // namespace hpl
