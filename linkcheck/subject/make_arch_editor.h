// Edits a Make.<arch>, in the variable where a person would make each change.
#pragma once

#include "linkcheck/subject/editor.h"

namespace linkcheck {

class MakeArchEditor : public Editor {
 public:
  /// `makefile` is the file as it is read where the program is compiled, and `top` as it is read first.
  /// `always_used` holds patterns for the variables that the build takes even if no other variable names
  /// them.
  MakeArchEditor(const Sources& sources, Makefile& makefile, Makefile& top, std::string_view always_used)
      : Editor(sources), makefile_(makefile), top_(top), always_used_(always_used) {}

  std::string spell(const Strings& words) const override;
  Edit retype(Span place, const std::string& word, const Respelling& change) const override;
  Edit add_text(Setting setting, const std::string& text, Span after) const override;
  bool is_among_libraries(Span word) const override { return !library_variable_of(word).empty(); }
  Edit prepend_libraries(const std::string& text) const override;
  std::string variable_for(Setting setting) const override;
  bool holds(Setting setting, Span word) const override;
  std::string value_of(const std::string& variable) const override { return makefile_.value_of(variable); }
  Span value_span(const std::string& variable) const override;
  std::vector<Edit> set_variable(const std::string& variable, const std::string& text) const override;
  std::vector<const Reference*> references_under(Span word) const override {
    return makefile_.references_under(word);
  }
  Edit append_to(const std::string& variable, const std::string& text) const override;
  Edit add_line(const std::string& name, const std::string& text) const override;
  Span place_of(std::string_view text, Span word) const override;
  const Reference* environment_behind(Span word) const override;

 protected:
  /// The variables that may hold a setting, best first. Each has an effect only if the last one, which make
  /// uses, leads to it.
  virtual Strings variables_of(Setting setting) const;
  const Variable* written(const std::string& name) const;
  bool is_written_in(const std::string& name, Span word) const;

  std::uint32_t main_file_ = 1;  ///< The source that gets new lines.

 private:
  bool reaches(const std::string& outer, const std::string& inner) const;
  std::string library_variable_of(Span word) const;

  Makefile& makefile_;
  Makefile& top_;
  std::string_view always_used_;
};

}  // namespace linkcheck
