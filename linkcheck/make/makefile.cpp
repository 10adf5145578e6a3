// Variables and their expansion. The parser and the text functions have files of their own.
#include "linkcheck/make/makefile.h"

#include <array>

#include <filesystem>
#include "linkcheck/make/functions.h"
#include "linkcheck/make/parser.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

/// Limits that stop a self-including or exponentially growing file within a second.
constexpr int kDepthLimit = 200;
constexpr std::size_t kWorkLimit = std::size_t{16} << 20;
constexpr std::size_t kWorkPerExpansion = 32;
constexpr std::size_t kWorkPerPattern = 256;
constexpr std::size_t kWorkPerShell = 4096;

constexpr std::array<std::string_view, 15> kBuiltIn{
    "AR=ar",      "ARFLAGS=rv",         "AS=as", "CC=cc",   "CPP=$(CC) -E", "CXX=g++",  "F77=$(FC)",
    "FC=f77",     "F77FLAGS=$(FFLAGS)", "LD=ld", "LEX=lex", "MAKE=make",    "RM=rm -f", "YACC=yacc",
    "MAKELEVEL=0"};

class Nesting {
 public:
  Nesting(int& depth, const Makefile& makefile, Span where) : depth_(depth) {
    if (depth_ >= kDepthLimit) {
      makefile.fail(where, sformat("includes or expansions nest more than {} deep", kDepthLimit));
    }
    ++depth_;
  }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --depth_; }

 private:
  int& depth_;
};

/// A word that was put together here points at all that makes it up. A lone reference keeps the origins of
/// its value, so each word ends up pointing at the innermost place that holds all of it.
void attribute(TracedText& output, std::size_t from, Span word, bool lone_reference) {
  if (!word) return;
  for (std::size_t at = from; at < output.size(); ++at) {
    if (!is_blank(output[at]) && !(lone_reference && output.span_at(at))) output.set_span(at, word);
  }
}

/// A word of make's command line, which has an origin if the user typed it.
TracedText as_typed(const Sources& sources, const std::string& word) {
  for (std::uint32_t number = 1; number <= sources.files().size(); ++number) {
    if (sources.file(number).path.empty() && sources.file(number).text == word)
      return TracedText::of_file(word, number);
  }
  return TracedText(word);
}

}  // namespace

std::size_t find_closer(std::string_view text, std::size_t open) {
  const char closer = text[open] == '(' ? ')' : '}';
  int depth = 0;
  for (std::size_t at = open; at < text.size(); ++at) {
    if (text[at] == text[open]) ++depth;
    if (text[at] == closer && --depth == 0) return at;
  }
  return std::string_view::npos;
}

std::size_t trailing_backslashes(std::string_view text) {
  return text.size() - (text.find_last_not_of('\\') + 1);
}

std::string make_quote(std::string_view text) {
  std::string quoted;
  for (const char c : text) {
    if (c == '\n') throw Error("a make file cannot hold a path with a line break in it");
    // Backslashes are halved in front of an escaped #.
    if (c == '#') quoted.append(trailing_backslashes(quoted) + 1, '\\');
    quoted.append(c == '$' ? 2 : 1, c);
  }
  return quoted;
}

Makefile::Makefile(Sources& sources, MakeContext context) : sources_(sources), context_(std::move(context)) {
  for (const std::string_view definition : kBuiltIn) {
    const std::size_t equals = definition.find('=');
    assign(std::string(definition.substr(0, equals)), Operator::Recursive,
           TracedText(definition.substr(equals + 1)), Origin::Default);
  }
  for (const auto& [name, value] : context_.environment.variables()) {
    assign(name, Operator::Recursive, TracedText(value), Origin::Environment);
  }
  variables_["SHELL"] = {TracedText("/bin/sh")};
  variables_["CURDIR"] = {TracedText(context_.folder), false};
  for (const std::string& text : context_.overrides) parse_override(*this, as_typed(sources, text));
}

Makefile Makefile::copy_for(MakeContext context) const {
  Makefile copy = *this;
  copy.context_ = std::move(context);
  copy.rules_ = {};
  return copy;
}

std::string Makefile::described(Span where, std::string_view problem) const {
  const Location at = sources_.locate(where);
  return sformat("{}cannot evaluate: {}", where ? sformat("{}:{}:{}: ", at.file, at.line, at.column) : "",
                 problem);
}

void Makefile::fail(Span where, std::string_view problem) const { throw Error(described(where, problem)); }

void Makefile::spend(std::size_t work, Span where) {
  work_ += work + kWorkPerExpansion;
  if (work_ > kWorkLimit) fail(where, sformat("its expansions come to more than {} MiB", kWorkLimit >> 20));
}

void Makefile::read(const std::string& name, Span included_at) {
  const std::string path = join_path(context_.folder, name);
  std::optional<MakeFiles::Text> file =
      context_.files.read ? context_.files.read(path, included_at) : std::nullopt;
  if (!file) {
    const std::uint32_t number = sources_.load(name, context_.files.resolve ? real_path(name) : path);
    file = {path, TracedText::of_file(sources_.file(number).text, number)};
  }
  spend(file->text.size(), {});
  Variable& list = variables_["MAKEFILE_LIST"];
  list.recursive = false;
  list.value.append(" " + name);
  const std::string outer = std::exchange(reading_, file->path);
  parse(file->text);
  reading_ = outer;
}

std::string Makefile::real_path(const std::string& name) const {
  const std::string path = join_path(context_.folder, name);
  std::error_code missing;
  return context_.files.resolve ? context_.files.resolve(path)
                                : std::filesystem::canonical(path, missing).string();
}

void Makefile::add_rule(const Strings& targets, std::string_view after_colon, Span where) {
  rules_.add(targets, after_colon, reading_);
  const Variable* chosen = find(".DEFAULT_GOAL");
  const std::string* goal = find_first(targets, [](const std::string& name) {
    return (!name.starts_with('.') || name.contains('/')) && !name.contains('%');
  });
  if (goal == nullptr || (chosen != nullptr && !chosen->value.empty())) return;
  assign(".DEFAULT_GOAL", Operator::Recursive, TracedText(*goal), Origin::File);
  default_goal_span_ = where;
}

std::optional<Makefile> Makefile::scope_of(const std::string& target) const {
  std::optional<Makefile> scope;
  for (const TargetVariable& variable : target_variables_) {
    if (std::ranges::none_of(variable.targets, [&](const std::string& pattern) {
          return stem_in(target, pattern).has_value();
        }))
      continue;
    (scope ? *scope : scope.emplace(*this))
        .assign(variable.name, variable.how, variable.value, variable.origin, variable.where);
  }
  return scope;
}

void Makefile::parse(const TracedText& text) {
  const Nesting nesting(depth_, *this, text.extent());
  parse_makefile(*this, text);
}

void Makefile::include(const std::string& name, bool required, Span where) {
  const Strings matches = match(name, where);
  if (matches.empty() && required)
    throw MissingInclude(described(where, sformat("the included file {} does not exist", name)), name);
  for (const std::string& path : matches) read(path, where);
}

const Variable* Makefile::find(std::string_view name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? nullptr : &found->second;
}

void Makefile::assign(const std::string& name, Operator how, const TracedText& value, Origin origin,
                      Assignment where) {
  if (name == ".RECIPEPREFIX") fail(where.name, ".RECIPEPREFIX is not supported");
  if (how == Operator::IfUnset && find(name) != nullptr) return;
  const bool appends = how == Operator::Append && find(name) != nullptr;
  const bool recursive = appends ? find(name)->recursive : how != Operator::Simple;
  TracedText text = recursive ? value : expand(value);
  if (how == Operator::Shell) text = TracedText(run_shell(expand(value).text(), where.name));
  if (appends && text.empty()) return;

  Variable& variable = variables_.try_emplace(name, Variable{.origin = origin}).first->second;
  if (variable.origin > origin) return;
  if (!appends) variable = {};
  if (!variable.value.empty()) variable.value.append(" ");
  variable.value.append(text);
  variable.recursive = recursive;
  variable.origin = origin;
  if (where.name) variable.assignments.push_back(where);
}

void Makefile::undefine(const std::string& name, Origin origin) {
  const Variable* variable = find(name);
  if (variable != nullptr && variable->origin <= origin) variables_.erase(name);
}

std::string Makefile::run_shell(const std::string& script, Span where) {
  std::string output = replace_all(context_.run_shell(script), "\r\n", "\n");
  spend(kWorkPerShell + output.size(), where);
  output.erase(output.find_last_not_of('\n') + 1);
  return replace_all(output, "\n", " ");
}

Strings Makefile::match(const std::string& pattern, Span where) {
  Strings paths = context_.match(pattern, context_.folder);
  spend(kWorkPerPattern, where);
  for (const std::string& path : paths) spend(path.size(), where);
  return paths;
}

TracedText Makefile::expand(const TracedText& text) {
  const Nesting nesting(depth_, *this, text.extent());
  spend(text.size(), text.extent());
  TracedText output;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t word_start = at;
    const std::size_t output_start = output.size();
    int parts = 0;
    for (; at < text.size() && !is_blank(text[at]); ++parts) {
      if (text[at] == '$') {
        at = expand_reference(text, at, output);
      } else {
        output.push_back(text[at], text.span_at(at));
        ++at;
      }
    }
    const bool lone_reference = parts == 1 && text[word_start] == '$';
    attribute(output, output_start, text.extent(word_start, at), lone_reference);
    for (; at < text.size() && is_blank(text[at]); ++at) output.push_back(text[at], text.span_at(at));
  }
  return output;
}

std::size_t Makefile::expand_reference(const TracedText& text, std::size_t dollar, TracedText& output) {
  const std::size_t next = dollar + 1;
  if (next == text.size() || text[next] == '$') {
    output.push_back('$', text.span_at(dollar));
    return std::min(next + 1, text.size());
  }
  const bool bracketed = text[next] == '(' || text[next] == '{';
  const std::size_t last = bracketed ? find_closer(text.text(), next) : next;
  if (last == std::string::npos) fail(text.span_at(dollar), "unterminated variable reference");
  const Span where = text.extent(dollar, last + 1);

  std::optional<TracedText> value;
  if (bracketed) value = call_function(*this, text.slice(next + 1, last), text[next], where);
  if (!value) {
    value =
        bracketed ? expand_named(text.slice(next + 1, last), where) : expand_variable({text[next]}, where);
  }
  spend(value->size(), where);
  output.append(*value);
  return last + 1;
}

/// `$(NAME)`, or the substitution reference `$(NAME:from=to)`.
TracedText Makefile::expand_named(const TracedText& body, Span where) {
  const std::string name = body.text().contains('$') ? expand(body).text() : body.text();
  const std::size_t colon = name.find(':');
  const std::size_t equals = colon == std::string::npos ? colon : name.find('=', colon);
  if (equals == std::string::npos) return expand_variable(name, where);
  const std::string from = name.substr(colon + 1, equals - colon - 1);
  const std::string stem = from.contains('%') ? "" : "%";
  return substitute_pattern(*this, stem + from, stem + name.substr(equals + 1),
                            expand_variable(name.substr(0, colon), where), where);
}

TracedText Makefile::expand_variable(const std::string& name, Span where) {
  Reference reference{.name = name, .span = where};
  TracedText value;
  if (const Variable* variable = find(name)) {
    reference.origin = variable->origin;
    value = variable->value;
    if (variable->recursive) {
      if (!expanding_.insert(name).second) fail(where, sformat("the variable {} refers to itself", name));
      value = expand(value);
      expanding_.erase(name);
    }
  }
  if (where) {
    reference.value = value.text();
    reference.trailing_blanks = value.slice(value.text().find_last_not_of(kBlanks) + 1).extent();
    references_[where] = std::move(reference);
  }
  return value;
}

TracedText Makefile::expand_with(const std::map<std::string, TracedText>& locals, const TracedText& body) {
  std::map<std::string, Variable, std::less<>> shadowed;
  for (const auto& [name, value] : locals) {
    spend(0, body.extent());
    shadowed.insert(variables_.extract(name));
    variables_[name] = {value, false, Origin::Automatic};
  }
  TracedText result = expand(body);
  for (const auto& [name, value] : locals) variables_.erase(name);
  variables_.merge(shadowed);
  return result;
}

std::string Makefile::value_of(std::string_view name) {
  return std::string(trim(expand_variable(std::string(name), {}).text()));
}

std::vector<const Reference*> Makefile::references_under(Span span) const {
  std::vector<const Reference*> found;
  std::vector<Span> spans{span};
  for (std::size_t next = 0; next < spans.size(); ++next) {
    const Span within = spans[next];
    for (auto it = references_.lower_bound(within.at_begin());
         it != references_.end() && within.contains(it->first.at_begin()); ++it) {
      if (!within.contains(it->first)) continue;
      add_once(found, &it->second);
      const Variable* variable = find(it->second.name);
      if (variable == nullptr) continue;
      for (const Assignment& assignment : variable->assignments) add_once(spans, assignment.value);
    }
  }
  return found;
}

Environment Makefile::recipe_environment() {
  Environment environment = context_.environment;
  Strings names;
  for (const auto& [name, variable] : variables_) {
    const bool inherited = environment.has(name) && name != "SHELL";
    const bool by_default = inherited || variable.origin == Origin::CommandLine ||
                            (export_all_ && variable.origin != Origin::Default);
    const auto choice = exported_.find(name);
    if (!(choice == exported_.end() ? by_default : choice->second)) {
      if (name != "SHELL") environment.unset(name);
    } else if (variable.origin != Origin::Environment) {
      names.push_back(name);
    }
  }
  for (const std::string& name : names) environment.set(name, expand_variable(name, {}).text());
  return environment;
}

}  // namespace linkcheck
