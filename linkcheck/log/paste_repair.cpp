#include "linkcheck/log/paste_repair.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>
#include <utility>

#include "linkcheck/knowledge/lookalikes.h"
#include "linkcheck/support/text.h"

namespace linkcheck {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

/// What else is respelled, beside kLookalikes. No replacement is longer than what it replaces.
// clang-format off
constexpr auto kPlainSpellings = std::to_array<Lookalike>({
    {"\u2026", "..."}, {"\uFF1A", ":"},
    // Windows-1252's quotes and dash, and UTF-8's quotes after a program has taken them for Windows-1252.
    {"\x91", "'"}, {"\x92", "'"}, {"\x93", "\""}, {"\x94", "\""}, {"\x96", "-"}, {"\xA0", " "},
    {"\u00E2\u20AC\u02DC", "'"}, {"\u00E2\u20AC\u2122", "'"},
    // HTML, and output that Ansible or a CI service has put into a JSON string.
    {"&#39;", "'"}, {"&#x27;", "'"}, {"&#96;", "`"}, {"&quot;", "\""}, {"&nbsp;", " "}, {"&lt;", "<"},
    {"&gt;", ">"}, {"&amp;", "&"}, {"<br>", " "}, {"\\n", " "}, {"\\\"", "\""}, {"\r\n", "\n"},
});
// clang-format on

constexpr bool is_control(unsigned char byte) {
  return (byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7F;
}

constexpr auto kNeedsLook = [] {
  std::array<bool, 256> needs{};
  for (std::size_t byte = 0; byte < needs.size(); ++byte) {
    needs[byte] = byte >= 0x80 || is_control(static_cast<unsigned char>(byte));
  }
  for (const Lookalike& row : kPlainSpellings) needs[static_cast<unsigned char>(row.pasted[0])] = true;
  return needs;
}();

/// Rewrites a text from its start. What is written never overtakes what has been read.
class Rewriter {
 public:
  explicit Rewriter(std::string& text) : text_(text) {}
  Rewriter(const Rewriter&) = delete;
  Rewriter& operator=(const Rewriter&) = delete;
  ~Rewriter() { text_.resize(written_); }

  std::string_view rest() const { return std::string_view(text_).substr(read_); }
  void skip(std::size_t count) { read_ += count; }
  void keep(std::size_t count) {
    if (written_ != read_) std::memmove(&text_[written_], &text_[read_], count);
    read_ += count;
    written_ += count;
  }
  void write(std::size_t count, char c) {
    std::memset(&text_[written_], c, count);
    written_ += count;
  }
  void replace(std::size_t count, std::string_view with) {
    written_ += with.copy(&text_[written_], with.size());
    read_ += count;
  }

 private:
  std::string& text_;
  std::size_t read_ = 0;
  std::size_t written_ = 0;
};

/// Colour codes go, and other control characters become blanks, since parts of the log are printed again.
void respell_character(Rewriter& text) {
  const std::string_view rest = text.rest();
  const auto first = static_cast<unsigned char>(rest[0]);
  const auto fits = [&](const Lookalike& row) {
    return row.pasted[0] == rest[0] && rest.starts_with(row.pasted);
  };
  const Lookalike* spelling = find_first(kPlainSpellings, fits);
  if (spelling == nullptr && first >= 0x80) spelling = find_first(kLookalikes, fits);
  if (spelling != nullptr) {
    text.replace(spelling->pasted.size(), spelling->plain);
  } else if (rest.starts_with("\033[")) {
    text.skip(std::min(rest.find_first_not_of("0123456789;", 2), rest.size() - 1) + 1);
  } else if (is_control(first)) {
    text.replace(1, " ");
  } else {
    std::size_t length = 1;
    while (first >= 0xC0 && length < rest.size() && (rest[length] & 0xC0) == 0x80) ++length;
    text.keep(length);
  }
}

void respell_characters(std::string& pasted) {
  const auto needs_look = [](char c) { return kNeedsLook[static_cast<unsigned char>(c)]; };
  for (Rewriter text(pasted); !text.rest().empty();) {
    const std::string_view rest = text.rest();
    text.keep(static_cast<std::size_t>(std::find_if(rest.begin(), rest.end(), needs_look) - rest.begin()));
    if (!text.rest().empty()) respell_character(text);
  }
}

std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

std::size_t end_of_run(std::string_view line, std::size_t from, std::string_view members) {
  return std::min(line.find_first_not_of(members, from), line.size());
}

/// The width of the terminal that cut this text's lines in mid-word, or 0. Programs that draw rulers choose
/// their own width, so their full lines were not cut.
std::size_t terminal_width(std::string_view text) {
  constexpr std::array<std::size_t, 4> kUsualWidths{80, 100, 120, 132};
  std::size_t widest = 0;
  std::size_t widest_ruler = 0;
  while (!text.empty() && widest <= kUsualWidths.back()) {
    const std::string_view line = first_line(text);
    widest = std::max(widest, line.size());
    if (end_of_run(line, 0, "=-") == line.size()) widest_ruler = std::max(widest_ruler, line.size());
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return widest > widest_ruler && contains(kUsualWidths, widest) ? widest : 0;
}

/// The width of the line number that Spack puts before each line of a build log; 0 if there is none.
std::size_t spack_margin(std::string_view line) {
  constexpr std::size_t kNumberColumn = 5;
  if (!line.starts_with("     ") && !line.starts_with("  >> ")) return 0;
  const std::size_t end = end_of_run(line, kNumberColumn, "0123456789");
  return end > kNumberColumn && line.substr(end).starts_with("    ") ? end + 4 : 0;
}

/// GCC and Clang quote source code as `  12 | code`. Its strings are not messages that anything has printed.
bool is_quoted_source(std::string_view line) {
  if (!line.starts_with(' ') && !line.starts_with('>')) return false;
  const std::size_t number = end_of_run(line, 0, "> ");
  const std::size_t end = end_of_run(line, number, "0123456789");
  return end > number && line.substr(end).starts_with(" | ");
}

/// Joins the pieces of each wrapped line. The line ends that this removes are put back after it.
void unwrap_lines(std::string& pasted) {
  const std::size_t width = terminal_width(pasted);
  for (Rewriter text(pasted); !text.rest().empty();) {
    std::string_view piece = first_line(text.rest());
    const std::size_t margin = spack_margin(piece);
    const std::size_t blanked = is_quoted_source(piece) ? piece.size() : margin;
    text.skip(blanked);
    text.write(blanked, ' ');
    text.keep(piece.size() - blanked);

    std::size_t line_ends = 0;
    while (!text.rest().empty()) {
      const bool was_full = width > 0 && piece.size() == width;
      text.skip(1);
      ++line_ends;
      if (!was_full && margin == 0) break;
      piece = first_line(text.rest());
      const bool indented = margin > 0 && end_of_run(piece, 0, " ") >= margin;
      if (margin > 0 && !indented) break;
      text.skip(margin);
      text.keep(piece.size() - margin);
    }
    text.write(line_ends, '\n');
  }
}

/// Translation services take the dots of a library's name for full stops, as in `libmpi. so. 12`. Each such
/// blank is moved to the end of the name.
void close_library_names(std::string& text) {
  const auto close_gap = [&](std::size_t blank) {
    const std::size_t end = end_of_run(text, blank + 1, "so.0123456789");
    std::rotate(&text[blank], &text[blank + 1], &text[end]);
  };
  for (std::size_t at = find_text(text, "so.", 2); at != kNowhere; at = find_text(text, "so.", at + 3)) {
    const std::string_view around = std::string_view(text).substr(at - 2, 7);
    if (around.size() == 7 && around.substr(0, 2).contains('.') && around[5] == ' ' && is_digit(around[6])) {
      close_gap(at + 3);
    }
    if (around.starts_with(". ")) close_gap(at - 1);
    if (around.starts_with(" .")) close_gap(at - 2);
  }
}

/// Markdown takes the linker's backticks for code marks and leaves `reference todgemm_'`. The blank before
/// the message is moved to where one is missing.
void free_glued_symbols(std::string& text) {
  constexpr std::string_view kMessage = ": undefined reference to";
  for (std::size_t at = find_text(text, kMessage); at != kNowhere; at = find_text(text, kMessage, at + 1)) {
    const std::size_t end = at + kMessage.size();
    if (is_identifier_char(text[end])) std::rotate(&text[at + 1], &text[at + 2], &text[end]);
  }
}

}  // namespace

std::string repair_paste(std::string text) {
  respell_characters(text);
  unwrap_lines(text);
  close_library_names(text);
  free_glued_symbols(text);
  return text;
}

}  // namespace linkcheck
