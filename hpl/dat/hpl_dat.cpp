// HPL.dat's fields are known by their line alone, and netlib turns whatever it finds there into a number.
// This reader takes what the author can only have meant, refuses the rest, and says where netlib differs.

#include "hpl/dat/hpl_dat.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "hpl/dat/words.h"

namespace hpl {
namespace {

using std::to_string;

constexpr int kLargestValue = 2'000'000'000;
constexpr int kLongestList = 20;
constexpr std::size_t kTitleLines = 2;
constexpr std::size_t kLongestNetlibLine = 252;
constexpr std::size_t kMostBytes = 1 << 20;
constexpr std::ptrdiff_t kMostLines = 10'000;

struct Field {
  std::string name;
  int least = 0;
  int most = kLargestValue;
  /// What netlib puts in place of a value out of range. Without one, such a value is an error.
  std::optional<int> substitute = {};
};

/// The first words of the customary labels. They are optional, but one on the wrong line betrays a shift.
constexpr std::pair<std::string_view, std::string_view> kLabels[] = {
    {"Ns", "N"},         {"NBs", "NB"},       {"PMAP", "PMAP"},
    {"Ps", "P"},         {"Qs", "Q"},         {"threshold", "threshold"},
    {"PFACTs", "PFACT"}, {"NBMINs", "NBMIN"}, {"NDIVs", "NDIV"},
    {"RFACTs", "RFACT"}, {"BCASTs", "BCAST"}, {"DEPTHs", "DEPTH"},
    {"SWAP", "SWAP"},    {"L1", "L1"},        {"Equilibration", "EQUIL"},
    {"memory", "ALIGN"}};

std::string quoted(std::string_view text) { return "`" + std::string(text) + "`"; }

bool is_three_digits(std::string_view text) {
  return text.size() == 3 && text.find_first_not_of("0123456789") == std::string_view::npos;
}

class Reader {
 public:
  explicit Reader(std::string_view text) : text_(text), lines_(split_lines(text)) {}

  DatReading read() && {
    try {
      Dat dat;
      read_titles();
      read_problem(dat);
      read_tuning(dat);
      if (reading_.errors.empty()) reading_.dat = std::move(dat);
    } catch (const LostPlace&) {
      reading_.netlib_misreads.clear();
    }
    return std::move(reading_);
  }

 private:
  /// Thrown after an error that leaves the meaning of the later lines in doubt.
  struct LostPlace {};

  void read_titles() {
    if (text_.find('\0') != std::string_view::npos) {
      give_up(1, 1, "the file has NUL bytes, as UTF-16 does; save it as UTF-8 or ASCII");
    }
    if (lines_.size() > 1 && text_.find('\n') == std::string_view::npos) {
      misread(1, 1, "lines end with CR alone, which netlib does not take for a line break");
    }
    // Titles may be blank, so a blank line among them is surplus only if the device line is not in place.
    const auto device_follows = [&](std::size_t titles) {
      for (std::size_t at = titles, seen = 0; at < lines_.size(); ++at) {
        if (!lines_[at].is_blank_or_comment() && ++seen == 2) return is_device(lines_[at].words[0].text);
      }
      return true;
    };
    next_ = std::min(kTitleLines, lines_.size());
    for (std::size_t at = 0; at < next_ && !device_follows(next_); ++at) {
      if (!lines_[at].is_blank_or_comment()) continue;
      note_shift(lines_[at]);
      ++next_;
    }
    for (std::size_t at = 0; at < next_; ++at) note_length(lines_[at]);
  }

  void read_problem(Dat& dat) {
    dat.output_file = take_line("the output file's name").words[0].text;
    dat.output_device = read_device();
    const std::vector<int> sizes = read_list({"N"});
    dat.sizes.assign(sizes.begin(), sizes.end());
    dat.block_sizes = read_list({"NB", 1});
    dat.rank_order = read_value({"PMAP", 0, 1}) == 1 ? RankOrder::kColumnMajor : RankOrder::kRowMajor;
    const std::size_t grid_count = read_count("grids");
    const std::vector<int> ps = read_values({"P", 1}, grid_count);
    const std::vector<int> qs = read_values({"Q", 1}, grid_count);
    for (std::size_t i = 0; i < std::min(ps.size(), qs.size()); ++i) dat.grids.push_back({ps[i], qs[i]});
    dat.threshold = read_threshold();
  }

  void read_tuning(Dat& dat) {
    const std::pair<std::vector<int>*, Field> lists[] = {
        {&dat.pfacts, {"PFACT", 0, 2, 2}}, {&dat.nbmins, {"NBMIN", 1}},       {&dat.ndivs, {"NDIV", 2}},
        {&dat.rfacts, {"RFACT", 0, 2, 2}}, {&dat.bcasts, {"BCAST", 0, 5, 1}}, {&dat.depths, {"DEPTH"}}};
    const std::pair<int*, Field> scalars[] = {
        {&dat.swap, {"SWAP", 0, 2, 1}},
        {&dat.swap_threshold, {"the swapping threshold", 0, kLargestValue, 0}},
        {&dat.l1_form, {"L1", 0, 1, 0}},
        {&dat.u_form, {"U", 0, 1, 0}},
        {&dat.equilibration, {"EQUIL", 0, 1, 1}},
        {&dat.alignment, {"ALIGN", 1, kLargestValue, 4}}};
    for (const auto& [values, field] : lists) {
      if (ends_before(field)) return;
      *values = read_list(field);
    }
    for (const auto& [value, field] : scalars) {
      if (ends_before(field)) return;
      *value = read_value(field);
    }
  }

  static bool is_device(std::string_view word) { return word == "file" || parse_number(word); }

  int read_device() {
    const Field field{"the output device", -kLargestValue};
    const Line& line = take_line(field.name);
    const Word& word = line.words[0];
    if (!is_device(word.text)) {
      give_up(line.number, word.column,
              "expected the output device (6, 7, or another number for a file), found " + quoted(word.text) +
                  "; exactly two title lines and the file name come before it");
    }
    reading_.device_word = word.text;
    return word.text == "file" ? 0 : convert(line, 0, field).value_or(0);
  }

  double read_threshold() {
    const Line& line = take_line("threshold");
    const Word& word = line.words[0];
    reading_.threshold_word = word.text;
    const std::optional<double> value = parse_number(word.text);
    if (!value) {
      refuse(line.number, word.column, "threshold must be a number such as 16.0, not " + quoted(word.text));
    } else if (line.text.find_first_not_of(" \t") + 1 != static_cast<std::size_t>(word.column)) {
      misread(line.number, 1, "netlib stops at the blank before the threshold, and turns checking off");
    }
    return value.value_or(0);
  }

  /// 0 after an error.
  std::size_t read_count(const std::string& what) {
    return static_cast<std::size_t>(read_value({"the number of " + what, 1, kLongestList}));
  }

  std::vector<int> read_list(const Field& field) {
    return read_values(field, read_count("values of " + field.name));
  }

  int read_value(const Field& field) {
    const std::vector<int> values = read_values(field, 1);
    return values.empty() ? 0 : values[0];
  }

  /// The first `count` values of the next line; fewer after an error.
  std::vector<int> read_values(const Field& field, std::size_t count) {
    const Line& line = take_line(field.name);
    const std::vector<std::int64_t> netlib = netlib_integers(line.text, count);
    std::vector<int> values;
    for (std::size_t i = 0; i < count; ++i) {
      if (i > 0 && i == count_values(line)) {
        refuse(line.number, line.words[i - 1].column,
               to_string(count) + " values of " + field.name + " are announced, but the line has " +
                   to_string(i));
        break;
      }
      const std::optional<int> value = convert(line, i, field);
      if (!value) break;
      const Word& word = line.words[i];
      if (netlib[i] != *value) {
        misread(line.number, word.column,
                "netlib reads " + quoted(word.text) + " as " + to_string(netlib[i]) + " here; write " +
                    to_string(*value) + ", with one ordinary blank between values and none before them");
      }
      const bool in_range = *value >= field.least && *value <= field.most;
      if (!in_range) {
        misread(line.number, word.column,
                range_of(field) + "; " + to_string(*value) + " is taken as " + to_string(*field.substitute));
      }
      values.push_back(in_range ? *value : *field.substitute);
    }
    return values;
  }

  /// The whole number in word `index`, unless it is refused. It is in range, or the field has a substitute.
  std::optional<int> convert(const Line& line, std::size_t index, const Field& field) {
    const Word& word = line.words[index];
    const std::optional<double> number = parse_number(word.text);
    const std::string_view after = index + 1 < line.words.size() ? line.words[index + 1].text : "";
    const std::size_t mark = word.text.find_last_of(".,'_");
    std::string fault;
    if ((mark != std::string_view::npos && is_three_digits(word.text.substr(mark + 1))) ||
        (number && is_three_digits(after) && after[0] == '0')) {
      fault = field.name + " is ambiguous at " + quoted(word.text) +
              ": write digits without grouping, and blanks between values";
    } else if (!number || *number != std::floor(*number)) {
      fault = field.name + " must be a whole number, not " + quoted(word.text);
    } else if (std::fabs(*number) > kLargestValue) {
      fault = field.name + " is out of range at " + quoted(word.text);
    } else if (!field.substitute && (*number < field.least || *number > field.most)) {
      fault = range_of(field) + ", not " + std::string(word.text);
    } else {
      return static_cast<int>(*number);
    }
    refuse(line.number, word.column, std::move(fault));
    return {};
  }

  static std::string range_of(const Field& field) {
    return field.name + " must be " +
           (field.most == kLargestValue ? "at least " + to_string(field.least)
                                        : "from " + to_string(field.least) + " to " + to_string(field.most));
  }

  /// How many words come before the label or comment.
  static std::size_t count_values(const Line& line) {
    const auto label = std::find_if(line.words.begin(), line.words.end(), [&](const Word& word) {
      return word.text.find_first_of("0123456789+-.") != 0 ||
             line.text.find('#') < static_cast<std::size_t>(word.column);
    });
    return static_cast<std::size_t>(label - line.words.begin());
  }

  bool ends_before(const Field& field) {
    const auto rest = lines_.begin() + static_cast<std::ptrdiff_t>(next_);
    if (!std::all_of(rest, lines_.end(), [](const Line& line) { return line.is_blank_or_comment(); })) {
      return false;
    }
    misread(
        lines_[next_ - 1].number, 1,
        "the file ends before " + field.name + "; netlib takes every missing line for a copy of the last");
    return true;
  }

  /// The next line that holds a field. It has at least one word.
  const Line& take_line(const std::string& name) {
    for (; next_ < lines_.size() && lines_[next_].is_blank_or_comment(); ++next_) note_shift(lines_[next_]);
    if (next_ == lines_.size()) {
      give_up(std::max(1, static_cast<int>(lines_.size())), 1, "the file ends before " + name);
    }
    const Line& line = lines_[next_++];
    note_length(line);
    check_label(line, name);
    return line;
  }

  void check_label(const Line& line, const std::string& name) {
    const std::size_t values = count_values(line);
    if (values == 0 || values == line.words.size()) return;
    const Word& label = line.words[values];
    for (const auto& [text, owner] : kLabels) {
      // A count's name ends with its list's, whose label it may bear: "# NBs".
      const std::size_t last_word = name.find_last_of(' ') + 1;
      if (label.text != text || std::string_view(name).substr(last_word) == owner) continue;
      give_up(line.number, label.column,
              "this line is labelled " + quoted(text) + ", but " + name +
                  " belongs here; a line is missing or surplus above, or the file is for another HPL");
    }
  }

  void note_shift(const Line& line) {
    misread(line.number, 1, "netlib counts this blank or comment line, which shifts every later field");
  }

  void note_length(const Line& line) {
    if (line.text.size() <= kLongestNetlibLine) return;
    misread(line.number, kLongestNetlibLine + 1,
            "netlib takes the rest of so long a line for the next one, which shifts every later field");
  }

  void misread(int line, int column, std::string message) {
    reading_.netlib_misreads.push_back({line, column, std::move(message)});
  }

  void refuse(int line, int column, std::string message) {
    reading_.errors.push_back({line, column, std::move(message)});
  }

  [[noreturn]] void give_up(int line, int column, std::string message) {
    refuse(line, column, std::move(message));
    throw LostPlace{};
  }

  std::string_view text_;
  std::vector<Line> lines_;
  std::size_t next_ = 0;
  DatReading reading_;
};

}  // namespace

DatReading read_dat(std::string_view text) {
  const auto count = [&](char c) { return std::count(text.begin(), text.end(), c); };
  if (text.size() > kMostBytes || count('\n') > kMostLines || count('\r') > kMostLines) {
    return {{}, {{1, 1, "the file has more than 1 MiB or 10000 lines, so it is no HPL.dat"}}, {}};
  }
  return Reader(text).read();
}

}  // namespace hpl
