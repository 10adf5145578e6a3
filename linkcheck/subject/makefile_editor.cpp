#include "linkcheck/subject/makefile_editor.h"

#include <ranges>

#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

constexpr std::string_view kLibraryVariables = "*LIB* *LDADD* *LD*FLAGS* *LFLAGS* *LINK* *BLAS* *LAPACK* LD*";

/// Whether part of a recipe names an input file, or the prerequisites.
bool names_input(std::string_view text) {
  return std::ranges::any_of(
      parse_arguments(words_from_nowhere(split_blanks(text))), [](const Argument& word) {
        return word.kind == Argument::Kind::Source || matches_any("$[<+?^] [!-]*.[oa]", word.text);
      });
}

}  // namespace

MakefileEditor::MakefileEditor(const Sources& sources, Makefile& scope, const MakefileTrace::Link& link,
                               const Command& command)
    : MakeArchEditor(sources, scope, scope, ""),
      link_(link),
      command_(command),
      library_variable_(find_library_variable()) {
  const std::string own_file = scope.real_path(split_blanks(scope.value_of("MAKEFILE_LIST") + " .")[0]);
  for (std::uint32_t number = 1; number <= sources.files().size(); ++number) {
    if (sources.file(number).path == own_file) main_file_ = number;
  }
}

bool MakefileEditor::is_open(const std::string& variable) const {
  return written(variable) == nullptr || value_span(variable);
}

/// The recipe's last variable for libraries, if no input file follows it.
std::string MakefileEditor::find_library_variable() const {
  const std::string& line = link_.line.text();
  for (const std::string& name : std::views::reverse(link_.step.variables)) {
    const std::size_t at = std::min(line.rfind("$(" + name + ")"), line.rfind("${" + name + "}"));
    if (names_input(line.substr(at))) break;
    const std::string value = value_of(name);
    // A list of archives alone may well serve as prerequisites too.
    const bool takes_options = value.empty() || (" " + value).contains(" -") || value.starts_with('/');
    if (matches_any(kLibraryVariables, to_upper(name)) && takes_options && is_open(name)) return name;
    if (names_input(value)) break;
  }
  return {};
}

std::string MakefileEditor::first_variable_like(std::string_view patterns) const {
  const std::string* found = find_first(link_.step.variables, [&](const std::string& name) {
    return matches_any(patterns, to_upper(name)) && is_open(name);
  });
  return found != nullptr ? *found : "";
}

std::string MakefileEditor::variable_for(Setting setting) const {
  if (setting == Setting::BlasLibraries || setting == Setting::MpiLibraries) return library_variable_;
  if (setting == Setting::LinkFlags) return first_variable_like("*LD*FLAGS* *LINK*FLAGS* LFLAGS");
  if (setting == Setting::GpuFlags && command_.has("*.cu"))
    return first_variable_like("*NV*FLAGS* *CU*FLAGS*");
  return {};
}

Span MakefileEditor::end_of_command() const {
  const Span line = link_.line.trimmed().extent();
  const Span last = link_.step.command.arguments.back().span;
  return line.contains(last) ? last : line;
}

Edit MakefileEditor::add_text(Setting setting, const std::string& text, Span /*after*/) const {
  if (const std::string variable = variable_for(setting); !variable.empty()) return append_to(variable, text);
  const bool is_for_link =
      contains(std::array{Setting::LinkFlags, Setting::BlasLibraries, Setting::MpiLibraries}, setting);
  return is_for_link ? insert_after(end_of_command(), text) : Edit();
}

Edit MakefileEditor::prepend_libraries(const std::string& text) const {
  const Variable* variable = written(library_variable_);
  return variable == nullptr || variable->value.empty() ? add_text(Setting::BlasLibraries, text, {})
                                                        : insert_before(variable->assignments[0].value, text);
}

bool MakefileEditor::is_computed(Span span) const {
  const std::string_view text = sources_.text_of(span);
  return text.contains('`') || matches_any("$?", text) ||
         (matches_any("$[({]*", text) && find_closer(text, 1) == text.size() - 1);
}

bool MakefileEditor::is_among_libraries(Span word) const {
  const Argument* argument =
      find_first(command_.arguments, [&](const Argument& one) { return one.span == word; });
  if (!word || argument == nullptr) return false;
  return argument->text.starts_with("-l") || is_written_in(library_variable_, word) ||
         (matches_any("*.a *.so *.so.*", argument->text) && link_.line.extent().contains(word) &&
          !is_computed(word));
}

Edit MakefileEditor::replace(Span span, const Strings& words) const {
  return is_computed(span) ? Edit() : Editor::replace(span, words);
}

/// Among objects a source is written as its object, since `make clean` removes all that such a list holds.
std::string MakefileEditor::spell(const Strings& words) const {
  const Argument* first = find_first(command_.arguments, [](const Argument& argument) {
    return argument.kind != Argument::Kind::Option && argument.span;
  });
  const bool is_source =
      words.size() == 1 && parse_arguments(words_from_nowhere(words))[0].kind == Argument::Kind::Source;
  if (!is_source || first == nullptr || first->kind == Argument::Kind::Source)
    return MakeArchEditor::spell(words);
  return MakeArchEditor::spell({words[0].substr(0, words[0].rfind('.')) + ".o"});
}

}  // namespace linkcheck
