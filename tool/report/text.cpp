// Findings for a person, laid out as rustc does.
#include "linkcheck/elf/binary.h"
#include "tool/report/renderers.h"
#include "tool/report/terminal.h"

namespace tool {
namespace {

constexpr std::size_t kMostSymbols = 10;
/// A longer source line is cut down to the part round the caret.
constexpr std::size_t kWidestLine = 160;
constexpr std::size_t kLeadIn = 60;

constexpr std::string_view kRed = "1;31";
constexpr std::string_view kYellow = "1;33";
constexpr std::string_view kGreen = "1;32";
constexpr std::string_view kBlue = "1;34";
constexpr std::string_view kCyan = "1;36";
constexpr std::string_view kBold = "1";

Strings characters_of(std::string_view text) {
  Strings characters;
  for (const char c : text) {
    if ((c & 0xC0) != 0x80 || characters.empty()) characters.emplace_back();
    characters.back() += c;
  }
  for (std::string& one : characters) one = one == "\t" ? "    " : one == "\r" ? " " : printable(one);
  return characters;
}

/// Empty if the message says it all.
std::string list_symbols(const Finding& finding) {
  const bool undefined = finding.rule->symbols == Rule::Symbols::Undefined;
  if (finding.symbols.size() <= finding.symbols_in_message) return {};
  Strings shown;
  for (std::size_t index = 0; index < std::min(finding.symbols.size(), kMostSymbols); ++index)
    shown.push_back(demangle(finding.symbols[index]));
  if (finding.symbols.size() > shown.size())
    shown.push_back(sformat("and {} more", finding.symbols.size() - kMostSymbols));
  return sformat("{}: {}", undefined ? "undefined" : "symbols",
                 join(shown, join(shown).contains('(') ? "; " : " "));
}

constexpr std::string_view kNote = "note";
constexpr std::string_view kHelp = "help";

/// The kind and the text of each line that follows a finding's message.
std::vector<std::pair<std::string_view, std::string>> remarks_about(const Finding& finding) {
  std::vector<std::pair<std::string_view, std::string>> remarks;
  if (const std::string symbols = list_symbols(finding); !symbols.empty())
    remarks.emplace_back(kNote, symbols);
  for (const std::string& note : finding.notes) remarks.emplace_back(kNote, note);
  const std::string& help = finding.fix ? finding.fix->summary : finding.advice;
  if (!help.empty()) remarks.emplace_back(kHelp, help);
  for (const SourceEdit& edit : finding.source_edits)
    remarks.emplace_back("edit",
                         sformat("{}:{}: {} -> {}", edit.file, edit.line, trim(edit.from), trim(edit.to)));
  return remarks;
}

class TextRenderer {
 public:
  TextRenderer(const Result& result, bool colour) : result_(result), colour_(colour) {}

  std::string render() {
    for (const std::string& line : result_.report.context) text_ += printable(line) + '\n';
    if (!result_.report.context.empty() && !result_.report.findings.empty()) text_ += '\n';
    for (const Finding& finding : result_.report.findings) add_finding(finding);
    add_excused();
    for (const std::string& reason : result_.report.unknown)
      text_ += sformat("{}: {}\n", paint(kYellow, "partial"), printable(reason));
    for (const std::string& line : result_.outcome) text_ += printable(line) + '\n';
    return text_ + summary() + '\n';
  }

 private:
  std::string paint(std::string_view style, std::string_view text) const {
    return colour_ ? sformat("\033[{}m{}\033[0m", style, text) : std::string(text);
  }

  void add_finding(const Finding& finding) {
    const bool settled = result_.is_settled(finding);
    const std::string_view style = settled                                 ? kGreen
                                   : finding.severity == Severity::Error   ? kRed
                                   : finding.severity == Severity::Warning ? kYellow
                                                                           : kCyan;
    text_ += sformat(
        "{}{}\n",
        paint(style, sformat("{}[{}]", settled ? "fixed" : name_of(finding.severity), finding.rule->name)),
        paint(kBold, ": " + printable(finding.message)));
    const Location& at = finding.location;
    gutter_.assign(std::max<std::size_t>(std::to_string(at.line).size(), 2), ' ');
    if (!at.file.empty()) {
      text_ += sformat("{}{} {}{}\n", gutter_, paint(kBlue, "-->"), printable(at.file),
                       at.line > 0 ? sformat(":{}:{}", at.line, at.column) : "");
    }
    if (!settled && at.line > 0) add_excerpt(at, finding.label, style);
    for (const auto& [kind, text] : remarks_about(finding)) {
      if (settled && kind == kNote) continue;
      text_ += sformat("{} {} {}: {}\n", gutter_, paint(kBlue, "="),
                       paint(kBold, settled && kind == kHelp ? "fix" : kind), printable(text));
    }
    text_ += '\n';
  }

  void add_excerpt(const Location& at, const std::string& label, std::string_view style) {
    const Strings characters = characters_of(at.line_text);
    const auto start = static_cast<std::size_t>(std::max(at.column, 1) - 1);
    const std::size_t first = characters.size() > kWidestLine && start > kLeadIn ? start - kLeadIn : 0;
    const std::size_t last = std::min(characters.size(), first + kWidestLine);
    std::string line = first > 0 ? "..." : "";
    std::string indent(line.size(), ' ');
    std::string carets;
    for (std::size_t index = first; index < last; ++index) {
      const std::size_t width = (characters[index][0] & 0x80) != 0 ? 1 : characters[index].size();
      line += characters[index];
      if (index < start + static_cast<std::size_t>(at.width))
        (index < start ? indent : carets).append(width, index < start ? ' ' : '^');
    }
    const std::string bar = paint(kBlue, "|");
    text_ +=
        sformat("{} {}\n{} {} {}{}\n", gutter_, bar, paint(kBlue, sformat("{:>{}}", at.line, gutter_.size())),
                bar, line, last < characters.size() ? "..." : "");
    text_ += sformat(
        "{} {} {}{}\n", gutter_, bar, indent,
        paint(style, (carets.empty() ? "^" : carets) + (label.empty() ? "" : " " + printable(label))));
  }

  void add_excused() {
    for (const auto& [waiver, findings] : result_.waived) {
      for (const Finding& finding : findings) {
        text_ += sformat("{}: {}\n", paint(kCyan, sformat("waived[{}]", finding.rule->name)),
                         printable(sformat("{} ({})", finding.message, waiver->reason)));
      }
    }
    if (!result_.known.empty())
      text_ += counted(result_.known.size(), "finding") + " already in the baseline\n";
  }

  std::string summary() const {
    std::size_t errors = 0;
    std::size_t warnings = 0;
    std::size_t fixed = 0;
    std::size_t fixable = 0;
    for (const Finding& finding : result_.report.findings) {
      if (finding.severity == Severity::Note) continue;
      ++(result_.is_settled(finding) ? fixed : finding.severity == Severity::Error ? errors : warnings);
      if (finding.fix && !result_.mended) ++fixable;
    }
    Strings parts;
    if (fixed > 0) parts.push_back(counted(fixed, "fault") + " fixed");
    if (errors > 0) parts.push_back(counted(errors, "error"));
    if (warnings > 0) parts.push_back(counted(warnings, "warning"));
    std::string line = join(parts, ", ");
    if (fixable > 0) {
      line += sformat("; `hpl-doctor fix` mends {}", fixable < errors + warnings ? std::to_string(fixable)
                                                     : fixable == 1              ? "it"
                                                                                 : "them all");
    }
    if (!result_.failure.empty()) {
      return paint(kRed, "failed") + ": " + printable(result_.failure) +
             (line.empty() ? "" : " (" + line + ")");
    }
    if (errors + warnings > 0) return paint(errors > 0 ? kRed : kYellow, line);
    if (!result_.report.unknown.empty()) {
      return paint(kYellow,
                   line + (line.empty() ? "" : "; ") + "no fault found, but the analysis is partial");
    }
    const bool excused = !result_.waived.empty() || !result_.known.empty();
    return paint(kGreen, fixed > 0 ? line + ", none left"
                         : excused ? "no other faults found"
                                   : "no faults found");
  }

  const Result& result_;
  bool colour_;
  std::string gutter_;
  std::string text_;
};

}  // namespace

Strings remarks_on(const Finding& finding) {
  Strings lines;
  for (const auto& [kind, text] : remarks_about(finding)) lines.push_back(sformat("{}: {}", kind, text));
  return lines;
}

std::string render_text(const Result& result, bool colour) { return TextRenderer(result, colour).render(); }

}  // namespace tool
