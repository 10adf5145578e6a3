#include "linkcheck/link/linker_script.h"

namespace linkcheck {
namespace {

class ScriptParser {
 public:
  ScriptParser(std::string_view text, const LinkItem& named_by) : rest_(text), named_by_(named_by) {}

  std::optional<LinkerScript> parse() {
    for (std::string_view command = next(); !command.empty(); command = next()) {
      if (command == ";") continue;
      if (command.starts_with("SECTIONS") && skip_sections(command)) continue;
      if (command == "INSERT") {
        script_.inserts = true;
        next();
        next();
        continue;
      }
      if (matches_any("SECTIONS* VERSION* MEMORY* PHDRS* PROVIDE* INCLUDE ASSERT STARTUP", command) ||
          trim(rest_).starts_with('=')) {
        script_.unmodelled = command;
        break;
      }
      if (next() != "(" || !parse_command(command)) return std::nullopt;
    }
    return unterminated_ ? std::nullopt : std::optional(std::move(script_));
  }

 private:
  std::string_view take(std::size_t length) {
    const std::string_view token = rest_.substr(0, length);
    rest_.remove_prefix(token.size());
    return token;
  }

  std::string_view take_through(std::string_view closer) {
    const std::size_t end = rest_.find(closer);
    unterminated_ = unterminated_ || end == std::string_view::npos;
    const std::string_view inside = take(end);
    take(closer.size());
    return inside;
  }

  /// Empty at the end of the text. To all linkers a comma right after a file's name is part of that name.
  std::string_view next() {
    for (;;) {
      take(rest_.find_first_not_of(" \t\r\n"));
      if (!rest_.starts_with("/*")) break;
      take_through("*/");
    }
    if (!rest_.starts_with('"')) return take(std::max<std::size_t>(rest_.find_first_of(" \t\r\n();"), 1));
    take(1);
    return take_through("\"");
  }

  /// True, with the block passed over, if it only places sections: it defines, drops and keeps nothing.
  bool skip_sections(std::string_view command) {
    int depth = 0;
    for (std::string_view token = command; !token.empty(); token = next()) {
      if (matches_any("*=* */DISCARD/* *KEEP *ASSERT *INCLUDE *.[ao]", token)) return false;
      depth += static_cast<int>(std::count(token.begin(), token.end(), '{') -
                                std::count(token.begin(), token.end(), '}'));
      if (depth == 0 && token.contains('}')) return true;
    }
    return false;
  }

  void add(LinkItem::Kind kind, std::string_view name, bool as_needed = false) {
    LinkItem item{kind, std::string(name), named_by_.span, named_by_.state};
    item.state.as_needed = item.state.as_needed || as_needed;
    script_.items.push_back(std::move(item));
  }

  bool parse_inputs() {
    int as_needed_depth = 0;
    for (std::string_view token = next(); !token.empty(); token = next()) {
      if (token == ")") {
        if (as_needed_depth-- == 0) return true;
      } else if (token == "AS_NEEDED") {
        if (next() != "(") return false;
        ++as_needed_depth;
      } else if (token == ",") {
        script_.has_commas = true;
      } else if (token.starts_with("-l")) {
        add(LinkItem::Kind::Library, token.substr(2), as_needed_depth > 0);
      } else {
        add(LinkItem::Kind::File, token, as_needed_depth > 0);
      }
    }
    return false;
  }

  bool parse_command(std::string_view command) {
    if (command == "INPUT") return parse_inputs();
    if (command == "GROUP") {
      add(LinkItem::Kind::GroupStart, {});
      const bool closed = parse_inputs();
      add(LinkItem::Kind::GroupEnd, {});
      return closed;
    }
    Strings operands;
    for (std::string_view token = next(); token != ")"; token = next()) {
      if (token.empty()) return false;
      append(operands, split_blanks(replace_all(token, ",", " ")));
    }
    if (command == "SEARCH_DIR") append(script_.search_folders, operands);
    if (command == "EXTERN" || command == "ENTRY") append(script_.forced_symbols, operands);
    if (command == "OUTPUT_FORMAT" && !operands.empty()) {
      if (const Processor* processor = processor_of_format(operands[0])) script_.target = processor->target;
    }
    return matches_any("SEARCH_DIR EXTERN ENTRY OUTPUT_FORMAT OUTPUT_ARCH OUTPUT TARGET", command);
  }

  std::string_view rest_;
  const LinkItem& named_by_;
  LinkerScript script_;
  bool unterminated_ = false;
};

}  // namespace

std::optional<LinkerScript> parse_linker_script(std::string_view text, const LinkItem& named_by) {
  return ScriptParser(text, named_by).parse();
}

}  // namespace linkcheck
