// Edits as a person would make them, in a command or in the right variable of a Make.<arch>.
// Where the text is not the user's to edit, an edit comes back with no span, and its fix is dropped.
#pragma once

#include "rules/finding.h"
#include "rules/replay.h"

namespace rules {

class Editor {
 public:
  explicit Editor(Replay& replay) : replay_(replay) {}

  /// Quoted for the shell, and for make if need be.
  std::string spell(const Strings& words) const;
  /// Linker options, in the form that this driver passes on.
  Strings for_linker(const Strings& options) const;

  /// With no words, removes the span and the blanks on one side of it.
  Edit replace(Span span, const Strings& words) const;
  Edit remove(Span span) const { return replace(span, {}); }
  Edit insert_after(Span span, const std::string& text) const { return {span.at_end(), " " + text}; }
  Edit insert_before(Span span, const std::string& text) const { return {span.at_begin(), text + " "}; }

  /// `text` is written as it is.
  std::vector<Edit> set_variable(const std::string& name, const std::string& text) const;
  Edit append_to_variable(const std::string& name, const Strings& words) const;

  /// At the end of the command, or of the variable that holds `after`, or else of LAlib or MPlib.
  Edit add_libraries(const Strings& words, Span after = {}, Role role = Role::Blas) const;
  /// At the start of a Make.<arch>'s libraries, right after HPL's own. `text` is written as it is.
  Edit prepend_libraries(const std::string& text) const;
  /// For every compile of a Make.<arch>; `variable` is used if the compile flags include it.
  Edit add_compile_flags(const Strings& words, const std::string& variable) const;

  /// The value of a variable as written, without trailing blanks; where a report about it should point.
  Span value_span(const std::string& name) const;
  /// Where a report about the libraries as a whole should point.
  Span libraries_span(Role role) const;
  /// The library variable that a word is written in; empty if it is in none.
  std::string library_variable_of(Span word) const;
  /// The uses of make's variables that a word is made of, outermost first.
  std::vector<const Reference*> references_under(Span word) const;
  /// Where some text of a word is written: in the word itself or in a variable's value. None if in neither.
  Span place_of(std::string_view text, Span word) const;
  /// A variable behind the word that is unset or comes from the environment; null if there is none.
  const Reference* environment_behind(Span word) const;
  /// Adds a note if that variable is unset.
  void note_unset_variable(Span word, Finding& finding) const;

 private:
  Makefile& makefile() const { return replay_.hpl()->makefile(); }
  const Variable* written(const std::string& name) const;
  bool is_make() const { return replay_.hpl() != nullptr; }
  bool reaches(const std::string& outer, const std::string& inner) const;
  std::string library_variable(Role role) const;
  Edit add_line(const std::string& name, const std::string& text) const;

  Replay& replay_;
};

}  // namespace rules
