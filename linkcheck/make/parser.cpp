#include "linkcheck/make/parser.h"

#include <array>

namespace linkcheck {
namespace {

using Operator = Makefile::Operator;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// Past a `$x`, `$(...)` or `${...}` at `at`; inside those, # and = mean nothing.
std::size_t skip_reference(std::string_view text, std::size_t at) {
  if (at + 1 >= text.size()) return text.size();
  if (text[at + 1] != '(' && text[at + 1] != '{') return at + 2;
  return std::min(find_closer(text, at + 1), text.size() - 1) + 1;
}

/// Each backslash-newline, with the blanks round it, becomes one blank.
TracedText join_continuations(const TracedText& line) {
  TracedText joined;
  for (std::size_t at = 0; at < line.size();) {
    const std::size_t end = std::min(line.text().find('\n', at), line.size());
    TracedText part = line.slice(at, end);
    if (end == line.size()) {
      joined.append(part);
      break;
    }
    const std::size_t backslashes = trailing_backslashes(part.text());
    part.truncate(part.size() - backslashes + backslashes / 2);
    joined.append(part.slice(0, part.text().find_last_not_of(" \t") + 1));
    if (!joined.text().ends_with(' ')) joined.push_back(' ', line.span_at(end));
    at = std::min(line.text().find_first_not_of(" \t", end + 1), line.size());
  }
  return joined;
}

TracedText remove_comment(const TracedText& line) {
  TracedText kept;
  for (std::size_t at = 0; at < line.size();) {
    if (line[at] == '#') {
      const std::size_t backslashes = trailing_backslashes(kept.text());
      kept.truncate(kept.size() - backslashes + backslashes / 2);
      if (backslashes % 2 == 0) break;
    }
    const std::size_t next = line[at] == '$' ? skip_reference(line.text(), at) : at + 1;
    for (; at < next; ++at) kept.push_back(line[at], line.span_at(at));
  }
  return kept;
}

struct AssignmentSyntax {
  TracedText name;
  Operator how = Operator::Recursive;
  TracedText value;
  Assignment where;
};

std::optional<AssignmentSyntax> find_assignment(const TracedText& line) {
  constexpr std::array<std::pair<std::string_view, Operator>, 6> kOperators{{{"=", Operator::Recursive},
                                                                             {":=", Operator::Simple},
                                                                             {"::=", Operator::Simple},
                                                                             {"+=", Operator::Append},
                                                                             {"?=", Operator::IfUnset},
                                                                             {"!=", Operator::Shell}}};
  const std::string_view text = line.text();
  bool name_ended = false;
  for (std::size_t at = 0; at < text.size();) {
    if (const auto* found = find_first(
            kOperators, [&](const auto& entry) { return text.substr(at).starts_with(entry.first); })) {
      const std::size_t end = at + found->first.size();
      AssignmentSyntax syntax{line.slice(0, at).trimmed(), found->second, line.slice(end).trimmed_left()};
      syntax.where = {syntax.name.extent(),
                      syntax.value.empty() ? line.span_at(end - 1).at_end() : syntax.value.extent()};
      return syntax;
    }
    if (text[at] == ':' || (name_ended && !is_blank(text[at]))) return std::nullopt;
    name_ended = is_blank(text[at]);
    at = text[at] == '$' ? skip_reference(text, at) : at + 1;
  }
  return std::nullopt;
}

/// A line's first word, and the rest from its next word on.
struct Directive {
  explicit Directive(const TracedText& line) {
    const std::size_t end = line.text().find_first_of(kBlanks);
    word = line.text().substr(0, end);
    rest = line.slice(end).trimmed_left();
    where = line.slice(0, end).extent();
  }
  std::string word;
  TracedText rest;
  Span where;
};

class Parser {
 public:
  Parser(Makefile& makefile, const TracedText& text) : makefile_(makefile), text_(text) {
    if (text.text().starts_with(kByteOrderMark)) at_ = kByteOrderMark.size();
  }

  void parse() {
    if (text_.text().contains({"\0", 1})) {
      makefile_.fail(text_.span_at(0),
                     "the file holds NUL bytes, so it is not a make file (or is saved as UTF-16)");
    }
    while (const std::optional<TracedText> line = next_line()) parse_line(*line);
    if (!conditions_.empty()) makefile_.fail(conditions_.back().where, "this conditional has no `endif`");
  }

 private:
  struct Condition {
    bool active = false;
    bool decided = false;  ///< A branch has been taken, or the whole conditional is skipped.
    bool seen_else = false;
    Span where;
  };

  struct Modifiers {
    Origin origin = Origin::File;
    std::optional<bool> exported;
  };

  bool skipping() const { return !conditions_.empty() && !conditions_.back().active; }

  /// With its continuation lines, and without the CR of a CRLF.
  std::optional<TracedText> next_line() {
    if (at_ >= text_.size()) return std::nullopt;
    TracedText line;
    while (at_ < text_.size()) {
      const std::size_t end = std::min(text_.text().find('\n', at_), text_.size());
      const bool crlf = end < text_.size() && end > at_ && text_[end - 1] == '\r';
      line.append(text_.slice(at_, crlf ? end - 1 : end));
      at_ = end + 1;
      if (end == text_.size() || trailing_backslashes(line.text()) % 2 == 0) break;
      line.push_back('\n', text_.span_at(end));
    }
    return line;
  }

  void parse_line(const TracedText& raw) {
    if (in_rule_ && raw.text().starts_with('\t')) {
      if (!skipping()) makefile_.rules().add_recipe(raw.slice(1));
      return;
    }
    const TracedText line = remove_comment(join_continuations(raw)).trimmed_left();
    if (line.empty() || parse_definition(line)) return;
    const Directive directive(line);
    if (parse_conditional(directive) || skipping()) return;
    in_rule_ = false;
    if (directive.word == "export" || directive.word == "unexport") {
      parse_export(directive);
    } else if (matches_any("include -include sinclude", directive.word)) {
      for (const TracedText& name : makefile_.expand(directive.rest).words()) {
        makefile_.include(name.text(), directive.word == "include", directive.where);
      }
    } else if (directive.word == "load" || directive.word == "-load") {
      makefile_.fail(directive.where, "`load` is not supported");
    } else if (directive.word == "vpath") {
      makefile_.rules().add_search_path(split_blanks(makefile_.expand(directive.rest).text()));
    } else {
      parse_rule(line, raw.text().starts_with('\t'));
    }
  }

  /// An assignment, `define` or `undefine`, after any modifiers.
  bool parse_definition(TracedText line) {
    Modifiers modifiers;
    for (;;) {
      if (const std::optional<AssignmentSyntax> syntax = find_assignment(line)) {
        if (!skipping()) define(*syntax, modifiers);
        return true;
      }
      const Directive directive(line);
      if (directive.rest.empty()) return false;
      if (directive.word == "define") {
        parse_define(directive, modifiers);
        return true;
      }
      if (directive.word == "undefine") {
        if (!skipping()) makefile_.undefine(name_from(directive.rest), modifiers.origin);
        return true;
      }
      if (!matches_any("export unexport override private", directive.word)) return false;
      if (directive.word == "override") modifiers.origin = Origin::Override;
      if (directive.word.ends_with("export")) modifiers.exported = directive.word == "export";
      makefile_.spend(line.size(), directive.where);
      line = directive.rest;
    }
  }

  std::string name_from(const TracedText& text) {
    const std::string name(trim(makefile_.expand(text).text()));
    if (name.empty()) makefile_.fail(text.extent(), "empty variable name");
    return name;
  }

  void define(const AssignmentSyntax& syntax, const Modifiers& modifiers) {
    in_rule_ = false;
    const std::string name = name_from(syntax.name);
    makefile_.assign(name, syntax.how, syntax.value, modifiers.origin, syntax.where);
    if (modifiers.exported) makefile_.set_exported(name, *modifiers.exported);
  }

  void parse_define(const Directive& directive, const Modifiers& modifiers) {
    AssignmentSyntax syntax = find_assignment(directive.rest).value_or(AssignmentSyntax{directive.rest});
    TracedText body;
    for (int depth = 1;;) {
      const std::optional<TracedText> raw = next_line();
      if (!raw) makefile_.fail(directive.where, "this `define` has no `endef`");
      const TracedText line = join_continuations(*raw);
      const std::string word = line.text().starts_with('\t') ? "" : Directive(line.trimmed_left()).word;
      if (word == "define") ++depth;
      if (word == "endef" && --depth == 0) break;
      body.append(line);
      body.append("\n");
    }
    syntax.value = body.empty() ? body : body.slice(0, body.size() - 1);
    syntax.where = {syntax.name.extent(), syntax.value.extent()};
    if (!skipping()) define(syntax, modifiers);
  }

  void parse_export(const Directive& directive) {
    const bool exported = directive.word == "export";
    if (directive.rest.empty()) makefile_.set_export_all(exported);
    for (const TracedText& name : makefile_.expand(directive.rest).words()) {
      // Naming an unset variable defines it, as a simple one.
      if (makefile_.find(name.text()) == nullptr) {
        makefile_.assign(name.text(), Operator::Simple, {}, Origin::File);
      }
      makefile_.set_exported(name.text(), exported);
    }
  }

  static bool is_test(std::string_view word) { return matches_any("ifeq ifneq ifdef ifndef", word); }

  bool parse_conditional(const Directive& directive) {
    if (is_test(directive.word)) {
      const bool skipped = skipping();
      const bool active = !skipped && holds(directive);
      conditions_.push_back({.active = active, .decided = skipped || active, .where = directive.where});
      return true;
    }
    if (directive.word != "else" && directive.word != "endif") return false;
    if (conditions_.empty()) {
      makefile_.fail(directive.where, sformat("`{}` without a conditional", directive.word));
    }
    if (directive.word == "endif") {
      conditions_.pop_back();
      return true;
    }
    Condition& condition = conditions_.back();
    if (condition.seen_else) makefile_.fail(directive.where, "a second `else`");
    const Directive test(directive.rest);
    condition.seen_else = directive.rest.empty();
    condition.active = !condition.decided && (!is_test(test.word) || holds(test));
    condition.decided = condition.decided || condition.active;
    return true;
  }

  bool holds(const Directive& test) {
    const bool negated = test.word.starts_with("ifn");
    if (test.word.ends_with("def")) {
      const Strings names = split_blanks(makefile_.expand(test.rest).text());
      if (names.size() > 1) invalid(test);
      const Variable* variable = names.empty() ? nullptr : makefile_.find(names[0]);
      return (variable != nullptr && !variable->value.empty()) != negated;
    }
    const auto [left, right] =
        test.rest.text().starts_with('(') ? bracketed_operands(test) : quoted_operands(test);
    const std::string left_value = makefile_.expand(left).text();
    return (left_value == makefile_.expand(right).text()) != negated;
  }

  [[noreturn]] void invalid(const Directive& test) const {
    makefile_.fail(test.where, "invalid syntax in conditional");
  }

  std::pair<TracedText, TracedText> bracketed_operands(const Directive& test) const {
    const std::string& text = test.rest.text();
    const std::size_t close = find_closer(text, 0);
    std::size_t comma = 1;
    while (comma < close && comma < text.size() && text[comma] != ',') {
      comma = (text[comma] == '(' ? std::min(find_closer(text, comma), text.size()) : comma) + 1;
    }
    if (close == std::string::npos || comma >= close) invalid(test);
    // Only the blanks next to the comma are dropped.
    return {test.rest.slice(1, text.find_last_not_of(" \t", comma - 1) + 1),
            test.rest.slice(comma + 1, close).trimmed_left()};
  }

  std::pair<TracedText, TracedText> quoted_operands(const Directive& test) const {
    TracedText rest = test.rest;
    std::array<TracedText, 2> operands;
    for (TracedText& operand : operands) {
      const std::size_t close = !rest.empty() && (rest[0] == '"' || rest[0] == '\'')
                                    ? rest.text().find(rest[0], 1)
                                    : std::string::npos;
      if (close == std::string::npos) invalid(test);
      operand = rest.slice(1, close);
      rest = rest.slice(close + 1).trimmed_left();
    }
    return {operands[0], operands[1]};
  }

  static std::size_t find_outside_references(const TracedText& line, char wanted) {
    std::size_t at = 0;
    while (at < line.size() && line[at] != wanted)
      at = line[at] == '$' ? skip_reference(line.text(), at) : at + 1;
    return at;
  }

  /// `TARGETS: NAME = value`.
  bool parse_target_variable(const TracedText& line) {
    const std::size_t colon = find_outside_references(line, ':');
    TracedText rest = line.slice(colon + 1).trimmed_left();
    Origin origin = Origin::File;
    for (Directive first(rest); matches_any("override export private", first.word); first = Directive(rest)) {
      if (first.word == "override") origin = Origin::Override;
      makefile_.spend(rest.size(), first.where);
      rest = first.rest;
    }
    const std::optional<AssignmentSyntax> syntax = find_assignment(rest);
    if (!syntax || syntax->name.text().contains(';')) return false;
    makefile_.add_target_variable({split_blanks(makefile_.expand(line.slice(0, colon)).text()),
                                   name_from(syntax->name), syntax->how, syntax->value, origin,
                                   syntax->where});
    return true;
  }

  void parse_rule(const TracedText& line, bool starts_with_tab) {
    if (starts_with_tab) makefile_.fail(line.extent(), "this line starts with a tab, but is in no rule");
    if (parse_target_variable(line)) return;
    const std::size_t end = find_outside_references(line, ';');
    const TracedText head = makefile_.expand(line.slice(0, end)).trimmed();
    if (head.empty()) return;
    const std::size_t colon = head.text().find(':');
    if (colon == std::string::npos) {
      makefile_.fail(line.extent(),
                     "this line is neither an assignment nor a rule (make says \"missing separator\")");
    }
    makefile_.add_rule(split_blanks(head.text().substr(0, colon)), head.text().substr(colon + 1),
                       line.extent());
    if (trim(head.text().substr(0, colon)) == ".EXPORT_ALL_VARIABLES") makefile_.set_export_all(true);
    if (end < line.size()) makefile_.rules().add_recipe(line.slice(end + 1));
    in_rule_ = true;
  }

  Makefile& makefile_;
  const TracedText& text_;
  std::size_t at_ = 0;
  bool in_rule_ = false;
  std::vector<Condition> conditions_;
};

}  // namespace

void parse_makefile(Makefile& makefile, const TracedText& text) { Parser(makefile, text).parse(); }

void parse_override(Makefile& makefile, const TracedText& text) {
  const std::optional<AssignmentSyntax> syntax = find_assignment(text);
  if (!syntax) makefile.fail({}, sformat("`{}` is not VAR=value", text.text()));
  makefile.assign(syntax->name.text(), syntax->how, syntax->value, Origin::CommandLine, syntax->where);
}

}  // namespace linkcheck
