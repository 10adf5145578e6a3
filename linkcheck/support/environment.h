#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "linkcheck/support/text.h"

namespace linkcheck {

/// A set of environment variables, as a value: make, an image and the user each have their own.
class Environment {
 public:
  using Variables = std::map<std::string, std::string, std::less<>>;

  static Environment of_this_process();

  bool has(std::string_view name) const { return variables_.contains(name); }
  /// Empty if unset.
  std::string get(std::string_view name) const;
  /// The non-empty parts of a colon-separated list such as PATH.
  Strings folders(std::string_view name) const;
  const Variables& variables() const { return variables_; }

  void set(const std::string& name, std::string value) { variables_[name] = std::move(value); }
  /// Takes "NAME=value".
  void assign(std::string_view assignment);
  void unset(const std::string& name) { variables_.erase(name); }

 private:
  Variables variables_;
};

}  // namespace linkcheck
