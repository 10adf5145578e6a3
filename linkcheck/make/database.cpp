#include "linkcheck/make/database.h"

#include <optional>

namespace linkcheck {
namespace {

using Definition = MakeDatabase::Definition;
using Operator = Makefile::Operator;

/// Each variable follows a comment such as "# makefile private (from 'Makefile', line 3)".
std::optional<Definition> read_origin(std::string_view comment) {
  for (const auto& [name, origin] : {std::pair{"# default", Origin::Default},
                                     {"# environment", Origin::Environment},
                                     {"# makefile", Origin::File},
                                     {"# command line", Origin::CommandLine},
                                     {"# 'override' directive", Origin::Override},
                                     {"# automatic", Origin::Automatic}}) {
    if (!comment.starts_with(name)) continue;
    return Definition{.origin = origin,
                      .is_private = (comment.substr(0, comment.find('('))).contains(" private"),
                      .file = std::string(between(comment, "(from '", "', line ")),
                      .line = static_cast<int>(leading_number(between(comment, "', line ", ")")))};
  }
  return std::nullopt;
}

/// From "NAME = value", with `:=` or `+=` likewise.
Definition read_assignment(std::string_view text, Definition definition) {
  const std::size_t equals = std::min(text.find('='), text.size());
  const std::string_view head = text.substr(0, equals);
  definition.name = head.substr(0, head.rfind(' '));
  definition.how = head.ends_with(':')   ? Operator::Simple
                   : head.ends_with('+') ? Operator::Append
                                         : Operator::Recursive;
  definition.value = text.substr(std::min(equals + 2, text.size()));
  return definition;
}

class DatabaseReader {
 public:
  explicit DatabaseReader(const Strings& lines) : lines_(lines) {}

  MakeDatabase read() {
    skip_to("# Variables");
    read_variables();
    read_pattern_variables();
    skip_to("# Files");
    read_rules();
    return std::move(database_);
  }

 private:
  bool has_more() const { return next_ < lines_.size(); }
  const std::string& take() { return lines_[next_++]; }
  /// False at the end, and after the heading of the next section.
  bool is_before(std::string_view heading) {
    if (has_more() && lines_[next_] != heading) return true;
    next_ = std::min(next_ + 1, lines_.size());
    return false;
  }
  void skip_to(std::string_view heading) {
    while (is_before(heading)) take();
  }

  void read_variables() {
    while (is_before("# Pattern-specific Variable Values")) {
      std::optional<Definition> definition = read_origin(take());
      if (!definition || !has_more()) continue;
      const std::string& line = take();
      if (line.starts_with("define ")) {
        definition->name = line.substr(line.find(' ') + 1);
        while (is_before("endef")) definition->value += take() + '\n';
      } else {
        definition = read_assignment(line, *definition);
      }
      database_.variables[definition->name] = *definition;
    }
  }

  /// Each is three lines: "PATTERN :", its origin, and the assignment as a comment.
  void read_pattern_variables() {
    while (is_before("# Directories")) {
      const std::string& line = take();
      if (!line.ends_with(" :") || next_ + 1 >= lines_.size()) continue;
      const Definition definition = read_origin(take()).value_or(Definition());
      database_.pattern_variables.emplace_back(line.substr(0, line.size() - 2),
                                               read_assignment(replace_all(take(), "# ", ""), definition));
    }
  }

  void read_rules() {
    MakeDatabase::Rule* rule = nullptr;
    std::optional<Definition> origin;
    while (is_before("# files hash-table stats:")) {
      std::string line = take();
      const std::size_t colon = line.find(':');
      if (line.starts_with('\t') && rule != nullptr) {
        while (line.ends_with('\\') && has_more()) line += '\n' + take();
        rule->recipe.emplace_back(line.substr(1));
      } else if (line.starts_with("#  Implicit/static pattern stem: ") && rule != nullptr) {
        rule->stem = between(line, "'", "'");
      } else if (!line.starts_with('#') && colon != std::string::npos) {
        rule = &database_.rules[line.substr(0, colon)];
        const std::string rest = line.substr(std::min(line.find_first_not_of(": ", colon), line.size()));
        if (origin) {
          rule->variables.push_back(read_assignment(rest, *origin));
        } else {
          const Strings halves = split(rest + '|', '|');
          append(rule->prerequisites, split_blanks(halves[0]));
          append(rule->order_only, split_blanks(halves[1]));
        }
      }
      origin = read_origin(line);
    }
  }

  const Strings& lines_;
  std::size_t next_ = 0;
  MakeDatabase database_;
};

}  // namespace

MakeDatabase MakeDatabase::parse(const Strings& lines) { return DatabaseReader(lines).read(); }

}  // namespace linkcheck
