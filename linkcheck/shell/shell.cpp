#include "linkcheck/shell/shell.h"

#include "linkcheck/support/error.h"

namespace linkcheck {
namespace {

class Splitter {
 public:
  Splitter(const TracedText& line, const ShellContext& context)
      : line_(line), text_(line.text()), context_(context) {}

  std::vector<Words> split() {
    while (at_ < text_.size()) read_next();
    end_command();
    return std::move(commands_);
  }

 private:
  void read_next() {
    const char c = text_[at_];
    if (c == ' ' || c == '\t') {
      end_word();
      ++at_;
    } else if (std::string_view("\n;&|()").contains(c)) {
      end_command();
      ++at_;
    } else if (c == '<' || c == '>') {
      read_redirection();
    } else if (c == '#' && !in_word_) {
      at_ = std::min(text_.find('\n', at_), text_.size());
    } else if (text_.compare(at_, 2, "\\\n") == 0) {
      at_ += 2;
    } else {
      read_word_part();
    }
  }

  void read_redirection() {
    if (word_.size() == 1 && is_digit(word_[0])) in_word_ = false;
    end_word();
    at_ = std::min(text_.find_first_not_of("<>&", at_), text_.size());
    drop_next_word_ = true;
  }

  void read_word_part() {
    if (!in_word_ && word_.empty()) start_ = at_;
    const char c = text_[at_];
    if (c == '$' || c == '`') {
      add_fields(read_expansion());
      return;
    }
    ++at_;
    if (c == '\'') {
      word_ += read_until('\'');
    } else if (c == '"') {
      read_double_quoted();
    } else if (c == '\\' && at_ < text_.size()) {
      word_ += text_[at_++];
    } else if (c == '~' && !in_word_ && (at_ == text_.size() || text_[at_] == '/' || is_blank(text_[at_]))) {
      word_ += context_.environment.get("HOME");
    } else {
      is_pattern_ = is_pattern_ || c == '*' || c == '?' || c == '[';
      word_ += c;
    }
    in_word_ = true;
  }

  std::string read_until(char closer) {
    const std::size_t end = text_.find(closer, at_);
    if (end == std::string::npos) {
      throw Error(sformat("the shell finds no closing {} in: {}", closer, trim(text_)));
    }
    const std::size_t begin = std::exchange(at_, end + 1);
    return text_.substr(begin, end - begin);
  }

  void read_double_quoted() {
    for (;;) {
      if (at_ == text_.size()) read_until('"');
      const char c = text_[at_];
      if (c == '$' || c == '`') {
        word_ += read_expansion();
        continue;
      }
      ++at_;
      if (c == '"') return;
      const bool escapes =
          c == '\\' && at_ < text_.size() && std::string_view("$`\"\\").contains({&text_[at_], 1});
      word_ += escapes ? text_[at_++] : c;
    }
  }

  std::string read_parenthesised() {
    const std::size_t begin = at_;
    for (int depth = 1; at_ < text_.size(); ++at_) {
      depth += static_cast<int>(text_[at_] == '(') - static_cast<int>(text_[at_] == ')');
      if (depth == 0) return text_.substr(begin, at_++ - begin);
    }
    return read_until(')');
  }

  std::string substitute(const std::string& script) const {
    const std::string output = context_.substitute(script);
    return output.substr(0, output.find_last_not_of('\n') + 1);
  }

  std::string read_expansion() {
    if (text_[at_++] == '`') return substitute(read_until('`'));
    if (at_ < text_.size() && text_[at_] == '(') {
      ++at_;
      return substitute(read_parenthesised());
    }
    if (at_ < text_.size() && text_[at_] == '{') {
      ++at_;
      const std::string body = read_until('}');
      if (std::all_of(body.begin(), body.end(), is_identifier_char)) return context_.environment.get(body);
      return substitute("printf %s \"${" + body + "}\"");
    }
    const std::size_t begin = at_;
    while (at_ < text_.size() && is_identifier_char(text_[at_])) ++at_;
    return at_ == begin ? "$" : context_.environment.get(std::string_view(text_).substr(begin, at_ - begin));
  }

  /// An unquoted expansion is split at blanks; every field points at the whole expansion.
  void add_fields(const std::string& value) {
    for (const char c : value) {
      if (is_blank(c)) {
        end_word();
      } else {
        word_ += c;
        in_word_ = true;
      }
    }
  }

  void end_word() {
    if (in_word_ && !std::exchange(drop_next_word_, false)) {
      const Span span = line_.extent(start_, at_);
      const Strings paths = is_pattern_ ? context_.match(word_, context_.folder) : Strings();
      for (const std::string& text : paths.empty() ? Strings{word_} : paths) command_.push_back({text, span});
    }
    word_.clear();
    in_word_ = is_pattern_ = false;
  }

  void end_command() {
    end_word();
    if (!command_.empty()) commands_.push_back(std::exchange(command_, {}));
  }

  const TracedText& line_;
  const std::string& text_;
  const ShellContext& context_;
  std::size_t at_ = 0;
  std::size_t start_ = 0;
  std::string word_;
  bool in_word_ = false;
  bool is_pattern_ = false;
  bool drop_next_word_ = false;
  Words command_;
  std::vector<Words> commands_;
};

}  // namespace

std::vector<Words> split_commands(const TracedText& line, const ShellContext& context) {
  return Splitter(line, context).split();
}

Strings split_quoted(std::string_view text) {
  Strings words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote == 0 && is_blank(c)) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == '\\' && at + 1 < text.size()) {
      words.back() += text[++at];
    } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  return words;
}

std::string shell_quote(std::string_view word) {
  const auto plain = [](char c) {
    return is_identifier_char(c) || std::string_view("@%+=:,./-").contains(c);
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), plain)) return std::string(word);
  return "'" + replace_all(word, "'", "'\\''") + "'";
}

std::string shell_join(const Strings& words) {
  Strings quoted;
  for (const std::string& word : words) quoted.push_back(shell_quote(word));
  return join(quoted);
}

}  // namespace linkcheck
