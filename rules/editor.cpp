#include "rules/editor.h"

#include "linkcheck/shell/shell.h"
#include "rules/knowledge/hpl.h"
#include "rules/subject/tree_build.h"

namespace rules {
namespace {

constexpr std::uint32_t kMainFile = 1;

Span without_trailing_blanks(const Sources& sources, Span span) {
  span.end = span.begin + static_cast<std::uint32_t>(sources.text_of(span).find_last_not_of(" \t\r\n\\") + 1);
  return span;
}

}  // namespace

std::string Editor::spell(const Strings& words) const {
  return is_make() ? make_quote(shell_join(words)) : shell_join(words);
}

Strings Editor::for_linker(const Strings& options) const {
  const Dialect dialect = dialect_of(replay_.driver()->driver.command.tool.text);
  if (dialect == Dialect::Linker) return options;
  if (dialect != Dialect::Nvcc && !has_text(join(options), ",")) return {"-Wl," + join(options, ",")};
  Strings words;
  for (const std::string& option : options) append(words, {"-Xlinker", option});
  return words;
}

Edit Editor::replace(Span span, const Strings& words) const {
  if (!span || !words.empty()) return {span, spell(words)};
  const std::string& text = replay_.subject().sources.file(span.file).text;
  // The blanks after it go, so that the next word takes its place in the alignment; at a line's end, those
  // before.
  const std::size_t next = std::min(text.find_first_not_of(" \t", span.end), text.size());
  if (next < text.size() && !has_text("\r\n#\\", text.substr(next, 1))) {
    span.end = static_cast<std::uint32_t>(next);
  } else if (const std::size_t before = text.find_last_not_of(" \t", span.begin - 1);
             before != std::string::npos && text[before] != '\n') {
    span.begin = static_cast<std::uint32_t>(before + 1);
  }
  return {span, {}};
}

/// A value that the top of a tree hands down to the leaves is written where the top read it.
const Variable* Editor::written(const std::string& name) const {
  const Variable* variable = is_make() ? makefile().find(name) : nullptr;
  const bool handed_down =
      variable != nullptr && variable->origin == Origin::CommandLine && replay_.tree() != nullptr;
  return handed_down ? replay_.tree()->top_makefile().find(name) : variable;
}

Span Editor::value_span(const std::string& name) const {
  const Variable* variable = written(name);
  if (variable == nullptr || variable->assignments.empty()) return {};
  return without_trailing_blanks(replay_.subject().sources, variable->assignments.back().value);
}

Edit Editor::add_line(const std::string& name, const std::string& text) const {
  const std::string& file = replay_.subject().sources.file(kMainFile).text;
  const auto end = static_cast<std::uint32_t>(file.size());
  const char* line_end = has_text(file, "\r\n") ? "\r\n" : "\n";
  return {{kMainFile, end, end},
          sformat("{}{} = {}{}", file.empty() || file.ends_with('\n') ? "" : line_end, name, text, line_end)};
}

std::vector<Edit> Editor::set_variable(const std::string& name, const std::string& text) const {
  const Variable* variable = written(name);
  if (variable == nullptr || variable->origin == Origin::Default) return {add_line(name, text)};
  if (variable->assignments.empty()) return {Edit()};
  std::vector<Edit> edits;
  for (const Assignment& assignment : variable->assignments) {
    const bool was_empty = assignment.value.begin == assignment.value.end;
    edits.push_back({without_trailing_blanks(replay_.subject().sources, assignment.value),
                     edits.empty() ? (was_empty ? " " : "") + text : ""});
  }
  return edits;
}

Edit Editor::append_to_variable(const std::string& name, const Strings& words) const {
  return makefile().find(name) == nullptr ? add_line(name, spell(words))
                                          : insert_after(value_span(name), spell(words));
}

bool Editor::reaches(const std::string& outer, const std::string& inner) const {
  const Variable* variable = makefile().find(outer);
  if (variable == nullptr)
    return replay_.tree() == nullptr;  // The bundled solver then takes the parts themselves.
  return std::any_of(
      variable->assignments.begin(), variable->assignments.end(), [&](const Assignment& assignment) {
        const std::vector<const Reference*> references = makefile().references_under(assignment.value);
        return std::any_of(references.begin(), references.end(),
                           [&](const Reference* reference) { return reference->name == inner; });
      });
}

std::string Editor::library_variable(Role role) const {
  const std::string usual = role == Role::Mpi ? "MPlib" : "LAlib";
  return reaches("HPL_LIBS", usual) ? usual : "HPL_LIBS";
}

std::string Editor::library_variable_of(Span word) const {
  for (const char* name : {"LAlib", "MPlib", "HPL_LIBS"}) {
    const Variable* variable = is_make() ? makefile().find(name) : nullptr;
    for (const Assignment& assignment :
         variable != nullptr ? variable->assignments : std::vector<Assignment>()) {
      if (assignment.value.contains(word)) return name;
    }
  }
  return {};
}

Edit Editor::add_libraries(const Strings& words, Span after, Role role) const {
  if (is_make()) {
    const std::string holder = library_variable_of(after);
    return append_to_variable(holder.empty() || role == Role::Mpi ? library_variable(role) : holder, words);
  }
  const auto end = static_cast<std::uint32_t>(replay_.subject().sources.file(kMainFile).text.size());
  return insert_after({kMainFile, end, end}, spell(words));
}

Edit Editor::prepend_libraries(const std::string& text) const {
  const std::string name = library_variable(Role::Blas);
  const Variable* variable = makefile().find(name);
  if (variable == nullptr) return add_line(name, text);
  if (variable->assignments.empty()) return {};
  const Span value = variable->assignments.front().value;
  return name != "LAlib" || value.begin == value.end ? insert_after(value_span(name), text)
                                                     : insert_before(value, text);
}

Edit Editor::add_compile_flags(const Strings& words, const std::string& variable) const {
  const bool taken = reaches("CCFLAGS", variable) ||
                     (replay_.tree() == nullptr && matches_any("F2CDEFS HPL_OPTS MPinc", variable));
  return append_to_variable(taken                            ? variable
                            : reaches("CCFLAGS", "HPL_DEFS") ? "HPL_DEFS"
                                                             : "CCFLAGS",
                            words);
}

Span Editor::libraries_span(Role role) const {
  return is_make() ? value_span(library_variable(role)) : Span();
}

std::vector<const Reference*> Editor::references_under(Span word) const {
  return is_make() ? makefile().references_under(word) : std::vector<const Reference*>();
}

Span Editor::place_of(std::string_view text, Span word) const {
  std::vector<Span> places{word};
  for (const Reference* reference : references_under(word)) {
    if (const Variable* variable = written(reference->name)) {
      for (const Assignment& assignment : variable->assignments) places.push_back(assignment.value);
    }
  }
  const Span* place =
      find_first(places, [&](Span span) { return has_text(replay_.subject().sources.text_of(span), text); });
  return place != nullptr ? *place : Span();
}

void Editor::note_unset_variable(Span word, Finding& finding) const {
  if (const Reference* variable = environment_behind(word); variable != nullptr && !variable->origin)
    finding.notes.push_back(variable->name + " is not set; is a `module load` missing?");
}

const Reference* Editor::environment_behind(Span word) const {
  for (const Reference* reference : references_under(word)) {
    const bool outside = !reference->origin || *reference->origin == Origin::Environment;
    if (outside && reference->name != "HOME" && !matches_any(kMakeArchVariables, reference->name))
      return reference;
  }
  return nullptr;
}

}  // namespace rules
