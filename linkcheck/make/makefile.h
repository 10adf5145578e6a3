// GNU make's variables, evaluated with the origin of every word kept. Rules are recorded, never run.
// What is not modelled throws Error ("cannot evaluate"); it is never guessed.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "linkcheck/support/environment.h"
#include "linkcheck/support/files.h"
#include "linkcheck/support/source.h"

namespace linkcheck {

struct MakeContext {
  std::string folder;
  Environment environment;
  Strings overrides;  ///< VAR=value, as on make's command line.
  /// Runs a `$(shell)` script and returns what it printed.
  std::function<std::string(const std::string&)> run_shell;
  /// Include files to pass over, because their text has been read under another name.
  Strings already_included;
  PatternMatcher match = match_pattern;
};

/// In rising order of precedence.
enum class Origin { Default, Environment, File, CommandLine, Override, Automatic };

/// One `NAME = value` line that took effect.
struct Assignment {
  Span name;
  Span value;  ///< With any trailing blanks; empty, but in place, if there is no value.
};

struct Variable {
  TracedText value;
  bool recursive = true;
  Origin origin = Origin::File;
  std::vector<Assignment> assignments;  ///< The last `=` and each `+=` since.
};

/// One use of a variable, as it turned out.
struct Reference {
  std::string name;
  Span span;
  std::optional<Origin> origin;  ///< None if it was unset.
  std::string value;
  Span trailing_blanks;  ///< Where the blanks at the end of the value were written.
};

class Makefile {
 public:
  Makefile(Sources& sources, MakeContext context);

  /// Reads a file that the user may edit.
  void read(const std::string& name);
  /// Reads text whose words have no origin.
  void read_text(std::string_view text) { parse(TracedText(text)); }

  TracedText expand(const TracedText& text);
  TracedText expand(std::string_view text) { return expand(TracedText(text)); }
  /// The expanded value, without the blanks round it.
  std::string value_of(std::string_view name);

  const Variable* find(std::string_view name) const;
  /// The recipe lines of all rules, unexpanded.
  const Strings& recipes() const { return recipes_; }
  /// The references expanded so far within `span`, and within the values of those, and so on.
  std::vector<const Reference*> references_under(Span span) const;
  /// The environment that recipes run in.
  Environment recipe_environment();

  // For the parser and the functions.
  enum class Operator { Recursive, Simple, Append, IfUnset, Shell };
  void parse(const TracedText& text);
  void assign(const std::string& name, Operator how, const TracedText& value, Origin origin,
              Assignment where = {});
  void undefine(const std::string& name, Origin origin);
  void set_exported(const std::string& name, bool exported) { exported_[name] = exported; }
  void set_export_all(bool all) { export_all_ = all; }
  void include(const std::string& name, bool required, Span where);
  void add_recipe(std::string line) { recipes_.push_back(std::move(line)); }
  /// Expands `body` with temporary variables, as `foreach` and `call` do.
  TracedText expand_with(const std::map<std::string, TracedText>& locals, const TracedText& body);
  std::string run_shell(const std::string& script, Span where);
  Strings match(const std::string& pattern, Span where);
  /// Counts bytes, or steps that cost as much, before they are made. Throws Error past the limit.
  void spend(std::size_t work, Span where);
  const std::string& folder() const { return context_.folder; }
  [[noreturn]] void fail(Span where, std::string_view problem) const;

 private:
  std::size_t expand_reference(const TracedText& text, std::size_t dollar, TracedText& output);
  TracedText expand_variable(const std::string& name, Span where);
  TracedText expand_named(const TracedText& body, Span where);

  Sources& sources_;
  MakeContext context_;
  std::map<std::string, Variable, std::less<>> variables_;
  std::map<std::string, bool> exported_;
  bool export_all_ = false;
  Strings recipes_;
  std::map<Span, Reference> references_;
  std::set<std::string> expanding_;
  int depth_ = 0;
  std::size_t work_ = 0;
};

/// The index of the parenthesis or brace that closes the one at `open`; npos if there is none.
std::size_t find_closer(std::string_view text, std::size_t open);

std::size_t trailing_backslashes(std::string_view text);

/// Text as it must be written in a make file to reach the shell unchanged.
std::string make_quote(std::string_view text);

}  // namespace linkcheck
