// Makes edits as a person would make them. Each kind of subject has an editor that knows where its settings
// are written, so a rule can ask for "one more library" without knowing what it examines.
//
// Where the subject has no such place, or the text there is not the user's, the edit has no span. A fix with
// such an edit is dropped.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "linkcheck/make/makefile.h"

namespace linkcheck {

enum class Setting {
  CompileFlags,

  GpuFlags,
  Includes,
  MpiIncludes,
  Defines,
  BlasSpelling,
  Linker,
  LinkFlags,
  BlasLibraries,
  MpiLibraries,
  BlasFolder,
  MpiFolder,
};

/// This base class suits a subject that has no settings.
class Editor {
 public:
  using Respelling = std::function<std::string(std::string_view)>;

  explicit Editor(const Sources& sources) : sources_(sources) {}
  virtual ~Editor() = default;

  /// The words as they must be written, with any quoting.
  virtual std::string spell(const Strings& words) const;
  /// With no words, removes the span and the blanks on one side of it.
  virtual Edit replace(Span span, const Strings& words) const;
  Edit remove(Span span) const { return replace(span, {}); }
  Edit insert_after(Span span, const std::string& text) const { return {span.at_end(), " " + text}; }
  Edit insert_before(Span span, const std::string& text) const { return {span.at_begin(), text + " "}; }
  /// Changes the characters of a word that is written at `place`, as if the user had typed the new ones.
  virtual Edit retype(Span place, const std::string& word, const Respelling& change) const;

  /// Adds words to a setting. Libraries go after the word `after`, if that is one of the libraries.
  Edit add(Setting setting, const Strings& words, Span after = {}) const {
    return add_text(setting, spell(words), after);
  }
  /// As add(), for text that is already spelled.
  virtual Edit add_text(Setting /*setting*/, const std::string& /*text*/, Span /*after*/) const { return {}; }
  /// Whether a library that is written next to this word comes after the objects.
  virtual bool is_among_libraries(Span /*word*/) const { return true; }
  /// Puts spelled text at the start of the libraries, right after the program's own.
  virtual Edit prepend_libraries(const std::string& /*text*/) const { return {}; }

  /// The variable that holds a setting; empty if the subject has no variables.
  virtual std::string variable_for(Setting /*setting*/) const { return {}; }
  /// Where a report about a setting should point.
  Span span_of(Setting setting) const { return value_span(variable_for(setting)); }
  /// Whether the word is written in the setting's variable.
  virtual bool holds(Setting /*setting*/, Span /*word*/) const { return false; }

  /// The expanded value of a variable.
  virtual std::string value_of(const std::string& /*variable*/) const { return {}; }
  /// Where the value is written, without trailing blanks.
  virtual Span value_span(const std::string& /*variable*/) const { return {}; }
  /// `text` is written as it is.
  virtual std::vector<Edit> set_variable(const std::string& /*variable*/, const std::string& /*text*/) const {
    return {Edit()};
  }
  /// Adds text that is already spelled to the end of a variable's value.
  virtual Edit append_to(const std::string& /*variable*/, const std::string& /*text*/) const { return {}; }
  /// Adds an assignment at the end of the file.
  virtual Edit add_line(const std::string& /*variable*/, const std::string& /*text*/) const { return {}; }
  /// The uses of variables that a word is made of, outermost first.
  virtual std::vector<const Reference*> references_under(Span /*word*/) const { return {}; }
  /// Where some text of a word is written, which is in the word itself or in a variable's value.
  virtual Span place_of(std::string_view text, Span word) const;
  /// A variable behind the word that is unset or comes from the environment; null if there is none.
  virtual const Reference* environment_behind(Span /*word*/) const { return nullptr; }

 protected:
  const Sources& sources_;
};

}  // namespace linkcheck
