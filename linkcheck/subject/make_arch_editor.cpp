#include "linkcheck/subject/make_arch_editor.h"

#include <array>

#include "linkcheck/knowledge/hpl.h"
#include "linkcheck/shell/shell.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

/// Where netlib's templates keep a setting.
struct Home {
  Setting setting;
  std::string_view variables;
};

constexpr auto kHomes = std::to_array<Home>({
    {Setting::CompileFlags, "CCFLAGS"},

    {Setting::GpuFlags, "NVCCFLAGS"},
    {Setting::Includes, "HPL_INCLUDES HPL_DEFS CCFLAGS"},
    {Setting::MpiIncludes, "MPinc HPL_DEFS CCFLAGS"},
    {Setting::Defines, "HPL_OPTS HPL_DEFS CCFLAGS"},
    {Setting::BlasSpelling, "F2CDEFS HPL_DEFS CCFLAGS"},
    {Setting::Linker, "LINKER"},
    {Setting::LinkFlags, "LINKFLAGS"},
    {Setting::BlasLibraries, "LAlib HPL_LIBS"},
    {Setting::MpiLibraries, "MPlib HPL_LIBS"},
    {Setting::BlasFolder, "LAdir"},
    {Setting::MpiFolder, "MPdir"},
});

Span without_trailing_blanks(const Sources& sources, Span span) {
  span.end = span.begin + static_cast<std::uint32_t>(sources.text_of(span).find_last_not_of(" \t\r\n\\") + 1);
  return span;
}

}  // namespace

Strings MakeArchEditor::variables_of(Setting setting) const {
  return split_blanks(
      find_first(kHomes, [&](const Home& home) { return home.setting == setting; })->variables);
}

/// A path in an install that a module names is written from the module's variable, so that the file follows
/// the module to its next release.
std::string MakeArchEditor::spell(const Strings& words) const {
  std::string text = make_quote(Editor::spell(words));
  for (const Family& family : families()) {
    for (const std::string& name : split_blanks(family.variables)) {
      const Variable* variable = makefile_.find(name);
      if (variable == nullptr || variable->origin != Origin::Environment) continue;
      const std::string prefix = tidy_path(variable->value.text());
      if (matches_any("/*/*", prefix) && prefix != "/usr/local" && shell_quote(prefix) == prefix)
        text = replace_all(text, prefix + "/", sformat("$({})/", name));
    }
  }
  return text;
}

Edit MakeArchEditor::retype(Span place, const std::string& /*word*/, const Respelling& change) const {
  return {place, change(sources_.text_of(place))};
}

/// A value that the top of a tree hands down to the leaves is written where the top read it.
const Variable* MakeArchEditor::written(const std::string& name) const {
  const Variable* variable = makefile_.find(name);
  return variable != nullptr && variable->origin == Origin::CommandLine ? top_.find(name) : variable;
}

Span MakeArchEditor::value_span(const std::string& variable) const {
  const Variable* found = written(variable);
  if (found == nullptr || found->assignments.empty()) return {};
  return without_trailing_blanks(sources_, found->assignments.back().value);
}

Edit MakeArchEditor::add_line(const std::string& name, const std::string& text) const {
  const std::string& file = sources_.file(main_file_).text;
  const auto end = static_cast<std::uint32_t>(file.size());
  const char* line_end = file.contains("\r\n") ? "\r\n" : "\n";
  return {{main_file_, end, end},
          sformat("{}{} ={}{}{}", file.empty() || file.ends_with('\n') ? "" : line_end, name,
                  text.empty() ? "" : " ", text, line_end)};
}

std::vector<Edit> MakeArchEditor::set_variable(const std::string& variable, const std::string& text) const {
  const Variable* found = written(variable);
  if (found == nullptr ||
      (found->assignments.empty() && found->origin <= Origin::File && found->origin != Origin::Environment))
    return {add_line(variable, text)};
  if (found->assignments.empty()) return {Edit()};
  std::vector<Edit> edits;
  for (const Assignment& assignment : found->assignments) {
    const bool was_empty = assignment.value.begin == assignment.value.end;
    edits.push_back({without_trailing_blanks(sources_, assignment.value),
                     edits.empty() ? (was_empty ? " " : "") + text : ""});
  }
  return edits;
}

bool MakeArchEditor::reaches(const std::string& outer, const std::string& inner) const {
  const Variable* variable = makefile_.find(outer);
  return variable != nullptr && std::ranges::any_of(variable->assignments, [&](const Assignment& assignment) {
           return std::ranges::any_of(references_under(assignment.value),
                                      [&](const Reference* reference) { return reference->name == inner; });
         });
}

std::string MakeArchEditor::variable_for(Setting setting) const {
  const Strings names = variables_of(setting);
  return *find_first(names, [&](const std::string& name) {
    return name == names.back() || matches_any(always_used_, name) || reaches(names.back(), name);
  });
}

bool MakeArchEditor::is_written_in(const std::string& name, Span word) const {
  const Variable* variable = makefile_.find(name);
  return variable != nullptr && std::ranges::any_of(variable->assignments, [&](const Assignment& assignment) {
           return assignment.value.contains(word);
         });
}

bool MakeArchEditor::holds(Setting setting, Span word) const {
  return is_written_in(variables_of(setting)[0], word);
}

std::string MakeArchEditor::library_variable_of(Span word) const {
  for (const Setting setting : {Setting::BlasLibraries, Setting::MpiLibraries}) {
    for (const std::string& name : variables_of(setting)) {
      if (is_written_in(name, word)) return name;
    }
  }
  return {};
}

Edit MakeArchEditor::add_text(Setting setting, const std::string& text, Span after) const {
  return append_to(is_among_libraries(after) ? library_variable_of(after) : variable_for(setting), text);
}

Edit MakeArchEditor::append_to(const std::string& variable, const std::string& text) const {
  return makefile_.find(variable) == nullptr ? add_line(variable, text)
                                             : insert_after(value_span(variable), text);
}

Edit MakeArchEditor::prepend_libraries(const std::string& text) const {
  const std::string name = variable_for(Setting::BlasLibraries);
  const Variable* variable = makefile_.find(name);
  // The variable that gathers all libraries starts with HPL's own, so there the text goes last.
  if (variable == nullptr || variable->value.empty() || name == variables_of(Setting::BlasLibraries).back())
    return add_text(Setting::BlasLibraries, text, {});
  return variable->assignments.empty() ? Edit() : insert_before(variable->assignments.front().value, text);
}

Span MakeArchEditor::place_of(std::string_view text, Span word) const {
  std::vector<Span> places{word};
  for (const Reference* reference : references_under(word)) {
    if (const Variable* variable = written(reference->name)) {
      for (const Assignment& assignment : variable->assignments) places.push_back(assignment.value);
    }
  }
  const Span* place = find_first(places, [&](Span span) { return sources_.text_of(span).contains(text); });
  return place != nullptr ? *place : Span();
}

const Reference* MakeArchEditor::environment_behind(Span word) const {
  for (const Reference* reference : references_under(word)) {
    const bool outside = !reference->origin || *reference->origin == Origin::Environment;
    if (outside && reference->name != "HOME" && !matches_any(kMakeArchVariables, reference->name))
      return reference;
  }
  return nullptr;
}

}  // namespace linkcheck
