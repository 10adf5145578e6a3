#include "linkcheck/subject/c_source.h"

namespace linkcheck {
namespace {

struct Token {
  std::string_view text;
  int line = 0;
};

std::size_t token_length(std::string_view text) {
  if (is_identifier_char(text[0])) {
    return static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), is_identifier_char) -
                                    text.begin());
  }
  if (text[0] != '"' && text[0] != '\'') return 1;
  std::size_t end = 1;
  while (end < text.size() && text[end] != text[0]) end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

std::vector<Token> tokenise(const std::vector<Preprocessed::Line>& code) {
  std::vector<Token> tokens;
  for (const Preprocessed::Line& line : code) {
    for (std::string_view rest = trim(line.text); !rest.empty();
         rest = trim(rest.substr(tokens.back().text.size()))) {
      tokens.push_back({rest.substr(0, token_length(rest)), line.number});
    }
  }
  return tokens;
}

std::string first_string_argument(const std::vector<Token>& tokens, std::size_t open) {
  int depth = 1;
  for (std::size_t at = open + 1; at < tokens.size() && depth > 0; ++at) {
    depth += static_cast<int>(tokens[at].text == "(") - static_cast<int>(tokens[at].text == ")");
    if (depth == 1 && tokens[at].text.starts_with('"'))
      return std::string(between(tokens[at].text, "\"", "\""));
  }
  return {};
}

}  // namespace

SourceOutline outline(const std::vector<Preprocessed::Line>& code) {
  const std::vector<Token> tokens = tokenise(code);
  SourceOutline result;
  int braces = 0;
  int brackets = 0;
  std::string_view declared;  // The function whose head is being read. Old-style heads hold semicolons.
  bool is_static = false;
  bool declared_static = false;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view text = tokens[at].text;
    const bool call = is_identifier_char(text[0]) && !text.starts_with("__") && at + 1 < tokens.size() &&
                      tokens[at + 1].text == "(";
    if (call && braces > 0)
      result.calls.push_back({std::string(text), first_string_argument(tokens, at + 1), tokens[at].line});
    if (call && braces == 0 && brackets == 0)
      std::tie(declared, declared_static) = std::pair(text, is_static);
    if (text == "{" && braces == 0 && at > 0 && (tokens[at - 1].text == ")" || tokens[at - 1].text == ";") &&
        !declared_static) {
      add_once(result.definitions, declared);
    }
    if (braces <= 1 && (text == "static" || text == ";" || text == "}"))
      is_static = text == "static" && braces == 0;
    braces += static_cast<int>(text == "{") - static_cast<int>(text == "}");
    brackets += static_cast<int>(text == "(") - static_cast<int>(text == ")");
  }
  return result;
}

}  // namespace linkcheck
