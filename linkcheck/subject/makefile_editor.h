// Edits an ordinary Makefile. Its variables have no fixed names, so the link's recipe shows which to use.
#pragma once

#include "linkcheck/subject/make_arch_editor.h"
#include "linkcheck/subject/makefile_trace.h"

namespace linkcheck {

class MakefileEditor : public MakeArchEditor {
 public:
  MakefileEditor(const Sources& sources, Makefile& scope, const MakefileTrace::Link& link,
                 const Command& command);

  std::string spell(const Strings& words) const override;
  Edit replace(Span span, const Strings& words) const override;
  Edit add_text(Setting setting, const std::string& text, Span after) const override;
  bool is_among_libraries(Span word) const override;
  Edit prepend_libraries(const std::string& text) const override;
  std::string variable_for(Setting setting) const override;
  bool holds(Setting setting, Span word) const override { return is_written_in(variable_for(setting), word); }

 private:
  /// Whether an edit of the make files can add to the variable's value.
  bool is_open(const std::string& variable) const;
  /// Whether the span is just a reference or a backtick, which may stand for many words.
  bool is_computed(Span span) const;
  std::string find_library_variable() const;
  std::string first_variable_like(std::string_view patterns) const;
  Span end_of_command() const;

  const MakefileTrace::Link& link_;
  const Command& command_;
  std::string library_variable_;
};

}  // namespace linkcheck
