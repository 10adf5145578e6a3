// A scratch folder in which tests write files and run the real tools.
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <string_view>

#include "linkcheck/support/files.h"
#include "linkcheck/support/path.h"
#include "linkcheck/support/process.h"

namespace tests {

using namespace linkcheck;

class Workspace {
 public:
  Workspace();

  const std::string& folder() const { return scratch_.path(); }
  std::string path(std::string_view name) const { return join_path(folder(), name); }

  /// Makes the folders above the file too.
  void write(std::string_view name, std::string_view text) const;
  std::string read(std::string_view name) const { return read_file(path(name)); }
  bool has(std::string_view name) const;

  /// A line for each file, folder and link below the folder, with its mode and a checksum of what it holds.
  std::string snapshot() const;

  Outcome run(const Strings& arguments) const;
  Outcome shell(const std::string& script) const { return run({"/bin/sh", "-ec", script}); }
  /// For set-up: throws if the script fails. Returns what it printed.
  std::string must(const std::string& script) const;

  /// Without the variables that would point compilers and the loader at this machine's extras.
  Environment environment;

 private:
  ScratchFolder scratch_;
};

/// Seeded choices that are the same with every standard library.
class Dice {
 public:
  explicit Dice(std::uint32_t seed) : engine_(seed) {}

  int below(std::size_t limit) { return static_cast<int>(engine_() % limit); }
  int between(int least, int most) { return least + below(static_cast<std::size_t>(most - least) + 1); }
  bool percent(int chance) { return below(100) < chance; }
  std::string pick(const Strings& choices) {
    return choices[static_cast<std::size_t>(below(choices.size()))];
  }

  template <typename T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t count = items.size(); count > 1; --count)
      std::swap(items[count - 1], items[static_cast<std::size_t>(below(count))]);
  }

 private:
  std::mt19937 engine_;
};

/// The number in an environment variable, for running a generator longer or from another seed.
int setting(std::string_view name, int otherwise);

}  // namespace tests
