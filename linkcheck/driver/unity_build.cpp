// Nearly all of the time of a small compile goes in starting the compiler and reading the headers. So the
// sources that share their flags are included into one file, which is compiled once, without optimisation.
//
// Sources that were never meant to meet can clash, as when two have a static function of the same name. No
// failure of such a unit is therefore believed. The sources that it blames are compiled alone, with their own
// flags, and the rest are tried together again.
#include "linkcheck/driver/unity_build.h"

#include <map>

#include "linkcheck/driver/compile.h"
#include "linkcheck/support/parallel.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

using Indices = std::vector<std::size_t>;

/// These change how good the code is, and not which symbols it has.
constexpr std::string_view kTuningFlags =
    "-O -O[0-9sg] -Ofast -g -g[0-3] -ggdb -flto* -funroll* -f*omit-frame-pointer -ftree-* -pipe";
constexpr std::string_view kWarningFlags = "-W -W[a-z][a-z]* -pedantic";
/// With fewer sources than this, a second unit costs more than it saves.
constexpr std::size_t kSmallestShare = 16;
constexpr int kMostRounds = 8;
constexpr std::size_t kMostFailures = 3;

/// C and C++ can be included, and nvcc is too slow for it to matter.
bool can_be_included(const UnitySource& source) {
  return !source.alone && matches_any("*.c *.cc *.cpp *.cxx", source.path) &&
         source.path.find_first_of("\"\n") == std::string::npos;
}

Command without_tuning(Command compiler) {
  const bool warnings_matter = compiler.has("-Werror* -pedantic-errors");
  std::erase_if(compiler.arguments, [&](const Argument& flag) {
    return !flag.text.starts_with("-I") && !flag.text.starts_with("-D") &&
           (matches_any(kTuningFlags, flag.text) ||
            (!warnings_matter && !flag.text.starts_with("-Wno-") && matches_any(kWarningFlags, flag.text)));
  });
  return compiler;
}

std::vector<Indices> divide(const std::vector<UnitySource>& sources) {
  std::map<Strings, Indices> alike;
  std::vector<Indices> units;
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const UnitySource& source = sources[index];
    Strings key = source.compiler.words();
    append(key, {source.destination, source.path.substr(source.path.rfind('.'))});
    (can_be_included(source) ? alike[key] : units.emplace_back()).push_back(index);
  }
  for (const auto& [key, indices] : alike) {
    const std::size_t shares = std::clamp<std::size_t>(indices.size() / kSmallestShare, 1, worker_count());
    for (std::size_t share = 0; share < shares; ++share) {
      Indices& unit = units.emplace_back();
      for (std::size_t at = share; at < indices.size(); at += shares) unit.push_back(indices[at]);
    }
  }
  std::ranges::stable_sort(units, std::greater(), &Indices::size);
  return units;
}

/// The lines of the unit's file through which the compiler came to an error.
std::set<std::size_t> blamed_lines(const std::string& errors, const std::string& unit) {
  std::set<std::size_t> lines;
  long last = 0;
  for (const std::string& line : split(errors, '\n')) {
    if (const std::size_t at = line.find(unit + ':'); at != std::string::npos)
      last = leading_number(line.substr(at + unit.size() + 1));
    if (last > 0 && matches_any("*error:* *Error:*", line)) lines.insert(static_cast<std::size_t>(last));
  }
  return lines;
}

class UnitCompiler {
 public:
  UnitCompiler(Toolchain& toolchain, const std::vector<UnitySource>& sources)
      : toolchain_(toolchain), sources_(sources) {}

  UnityBuild compile(Indices unit) {
    if (!can_be_included(sources_[unit[0]])) compile_alone(std::exchange(unit, {}));
    for (int round = 0; !unit.empty() && !has_given_up(); ++round) {
      const std::string file = write_unit(unit);
      const Outcome& outcome = run(without_tuning(sources_[unit[0]].compiler), file, unit);
      if (outcome.status == 0) break;
      const std::set<std::size_t> lines = blamed_lines(outcome.errors, file);
      Indices blamed;
      Indices rest;
      for (std::size_t at = 0; at < unit.size(); ++at)
        (lines.contains(at + 1) || round == kMostRounds || (lines.empty() && at == 0) ? blamed : rest)
            .push_back(unit[at]);
      compile_alone(blamed);
      unit = std::move(rest);
    }
    return std::move(result_);
  }

 private:
  /// A missing header is most likely missing for the other sources too.
  bool has_given_up() const {
    return result_.failures.size() >= kMostFailures ||
           std::ranges::any_of(result_.failures, [](const UnityFailure& failure) {
             return !find_missing_header(failure.outcome.errors).empty();
           });
  }

  void compile_alone(const Indices& indices) {
    for (const std::size_t index : indices) {
      if (has_given_up()) return;
      const Outcome& outcome = run(sources_[index].compiler, sources_[index].path, {index});
      if (outcome.status != 0) result_.failures.push_back({index, outcome});
    }
  }

  std::string write_unit(const Indices& unit) const {
    std::string text;
    for (const std::size_t index : unit) text += sformat("#include \"{}\"\n", sources_[index].path);
    const std::string& first = sources_[unit[0]].path;
    std::string file = toolchain_.scratch_path(text, "unit" + first.substr(first.rfind('.')));
    create_file(file, text);
    return file;
  }

  const Outcome& run(const Command& compiler, const std::string& file, const Indices& held) {
    Command command = toolchain_.unwrap(compiler).command;
    const std::string object = toolchain_.scratch_path(join(command.words()) + file, base_name(file) + ".o");
    std::vector<Rejection> rejected;
    const Outcome& outcome =
        toolchain_.ask_driver(command, {file, "-o", object}, rejected, kCompileTimeLimit);
    if (outcome.status == 0) result_.objects.push_back({held, object});
    return outcome;
  }

  Toolchain& toolchain_;
  const std::vector<UnitySource>& sources_;
  UnityBuild result_;
};

}  // namespace

UnityBuild compile_together(Toolchain& toolchain, const std::vector<UnitySource>& sources) {
  const std::vector<Indices> units = divide(sources);
  std::vector<UnityBuild> parts(units.size());
  in_parallel(units.size(), [&](std::size_t index, std::size_t /*worker*/) {
    parts[index] = UnitCompiler(toolchain, sources).compile(units[index]);
  });
  UnityBuild whole;
  for (UnityBuild& part : parts) {
    append(whole.objects, std::move(part.objects));
    append(whole.failures, std::move(part.failures));
  }
  std::ranges::sort(whole.failures, {}, &UnityFailure::source);
  return whole;
}

}  // namespace linkcheck
