// The walk along the line: files are found, scripts are read, groups are repeated.
#include "linkcheck/link/replay.h"

#include <elf.h>

#include "linkcheck/link/file_search.h"
#include "linkcheck/link/linker_script.h"
#include "linkcheck/link/output.h"
#include "linkcheck/link/resolver.h"
#include "linkcheck/link/verdict.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

using Problem = InputProblem::Kind;

constexpr std::size_t kMostScriptItems = 100'000;
constexpr std::size_t kDeepestNesting = 100;

class LineWalker {
 public:
  LineWalker(FileSet& files, const LinkRequest& request, LinkResult& result)
      : result_(result),
        linker_(result.linker),
        resolver_(result, request.linker),
        search_(files, result, resolver_, request.linker, request.environment) {}

  Resolver& resolver() { return resolver_; }

  void read_line() {
    for (position_ = 0; position_ < result_.line.items.size(); ++position_) {
      read(result_.line.items[position_], {});
    }
    while (!groups_.empty()) end_group();
  }

  /// GNU ld reads the libraries that the libraries need, breadth first.
  void read_dependencies() {
    std::set<std::string> seen;
    for (std::size_t next = 0; next < result_.contributors.size();) {  // The list grows meanwhile.
      const Contributor contributor = result_.contributors[next++];
      if (!result_.line.libraries_must_resolve.value_or(result_.line.output !=
                                                        LinkerLine::Output::SharedLibrary) &&
          !result_.inputs[contributor.input].item.state.copy_needed) {
        continue;
      }
      for (const std::string& name : contributor.binary->dynamic.needed) {
        if (seen.insert(name).second) read_dependency(name, contributor.input);
      }
    }
  }

 private:
  struct Group {
    std::size_t first_input;
    std::size_t progress;  ///< Of the resolver, at its start.
  };

  void read(const LinkItem& item, const std::string& script) {
    if (item.kind == LinkItem::Kind::GroupStart) {
      if (groups_.size() == kDeepestNesting)
        throw Error(sformat("groups nest more than {} deep", kDeepestNesting));
      groups_.push_back({result_.inputs.size(), resolver_.progress()});
    } else if (item.kind == LinkItem::Kind::GroupEnd) {
      if (!groups_.empty()) end_group();
    } else {
      const FileSearch::Found found =
          item.kind == LinkItem::Kind::Library ? search_.library(item) : search_.file(item, script);
      if (linker_.first_file_sets_target) note_first_file(item, found);
      const bool is_text = found.file != nullptr && found.file->kind == File::Kind::Other;
      const std::optional<LinkerScript> parsed = is_text ? parse_script(item, found) : LinkerScript();
      if (std::optional<InputProblem> problem = find_problem(item, found, parsed)) {
        problem->item = item;
        problem->position = position_;
        problem->path = found.path;
        problem->skipped = found.skipped;
        result_.problems.push_back(std::move(*problem));
      } else if (found.file->binary || found.file->archive) {
        result_.inputs.push_back(
            {.item = item, .position = position_, .path = found.path, .file = found.file});
        if (!script.empty() && linker_.records_script_names && item.kind == LinkItem::Kind::File &&
            !item.name.starts_with('/')) {
          result_.inputs.back().recorded_name = item.name;
        }
        resolver_.read(result_.inputs.size() - 1);
      } else {
        read_script(item, found, *parsed);
      }
    }
  }

  /// gold opens files ahead of time, in an order that is certain only for a path at the head of the line.
  void note_first_file(const LinkItem& item, const FileSearch::Found& found) {
    if (position_ == 0 && item.kind == LinkItem::Kind::File && found.file->binary && open_scripts_.empty()) {
      if (found.file->target) result_.target = found.file->target;
      target_is_certain_ = true;
    }
    if (!target_is_certain_ && find_first(found.skipped, [](const SkippedFile& skipped) {
                                 return skipped.file->binary != nullptr;
                               }) != nullptr) {
      add_once(result_.unknown,
               "gold may take its target from a file for another processor, since no object comes first");
    }
  }

  /// Scripts that each name the next one twice would be read without end.
  std::optional<LinkerScript> parse_script(const LinkItem& item, const FileSearch::Found& found) {
    std::optional<LinkerScript> script = parse_linker_script(found.file->bytes, item);
    if (!script) return script;
    script_items_ += script->items.size() + script->search_folders.size();
    if (script_items_ > kMostScriptItems || open_scripts_.size() >= kDeepestNesting) {
      throw Error(
          sformat("at {}, the linker scripts name more than {} files and folders, or nest more than {} deep",
                  found.path, kMostScriptItems, kDeepestNesting));
    }
    return script;
  }

  std::optional<InputProblem> find_problem(const LinkItem& item, const FileSearch::Found& found,
                                           const std::optional<LinkerScript>& script) {
    if (found.file == nullptr) return InputProblem{Problem::LibraryNotFound};
    const File& file = *found.file;
    const auto damaged = [](std::string detail) {
      return InputProblem{.kind = Problem::Damaged, .detail = std::move(detail)};
    };
    if (file.kind == File::Kind::Missing) return InputProblem{Problem::FileMissing};
    if (file.kind == File::Kind::Empty && linker_.forgives_broken_files) return std::nullopt;
    if (file.kind == File::Kind::Other) {
      if (contains(open_scripts_, &file)) return damaged("it is a linker script that includes itself");
      if (!script) return damaged("it is neither an ELF file, an archive nor a linker script");
      if (script->has_commas && !linker_.scripts_allow_commas) {
        return damaged(sformat("it is a linker script with commas, which {} takes for files", linker_.name));
      }
    } else if (file.archive) {
      const bool unindexed =
          !file.archive->has_index && linker_.needs_archive_index && !item.state.whole_archive;
      if (unindexed) return InputProblem{.kind = Problem::NoIndex, .detail = "the archive has no index"};
      const Target target = linker_.opens_unwanted_members ? file.content_target() : Target();
      if (target && result_.target && target != result_.target) {
        return InputProblem{.kind = Problem::Incompatible, .target = target};
      }
    } else if (!file.binary) {
      return damaged(file.problem);
    } else if (file.binary->kind == BinaryKind::Program) {
      return damaged("it is a program, not a library");
    } else if (file.is_shared_library()) {
      if (!result_.target) result_.target = file.target;
      if (file.target != result_.target) {
        return InputProblem{.kind = Problem::Incompatible, .target = file.target};
      }
      if (refuses_shared(item)) return InputProblem{Problem::SharedInStaticLink};
      if (!file.binary->has_section_headers && linker_.needs_section_headers) {
        return damaged("it has no section headers");
      }
    }
    return std::nullopt;
  }

  bool refuses_shared(const LinkItem& item) const {
    const LinkerLine& line = result_.line;
    if (linker_.static_is_global) return line.static_option.has_value();
    const bool x86 = result_.target.machine == EM_X86_64 || result_.target.machine == EM_386;
    return item.state.static_only || (linker_.leading_static_is_global && x86 && line.static_output &&
                                      line.output != LinkerLine::Output::SharedLibrary);
  }

  void read_script(const LinkItem& item, const FileSearch::Found& found, const LinkerScript& script) {
    result_.inputs.push_back({.item = item, .position = position_, .path = found.path, .file = found.file});
    if (!script.unmodelled.empty()) {
      result_.unknown.push_back(
          sformat("the linker script {} uses {}, which is not modelled", found.path, script.unmodelled));
    }
    if (script.inserts ? !linker_.scripts_allow_insert : item.main_script && script.unmodelled.empty()) {
      result_.unknown.push_back(
          sformat("what {} makes of the script {} is not modelled", linker_.name, found.path));
    }
    search_.add_folders(script.search_folders);
    for (const std::string& name : script.forced_symbols) resolver_.force(name);
    open_scripts_.push_back(found.file);
    for (const LinkItem& inner : script.items) read(inner, found.path);
    open_scripts_.pop_back();
  }

  void end_group() {
    auto [first, before] = groups_.back();
    groups_.pop_back();
    if (linker_.rescan == LinkerTraits::Rescan::Never || (!groups_.empty() && !linker_.nests_groups)) return;
    const std::size_t last = result_.inputs.size();
    repeat(first, last, before);
    if (!groups_.empty() && first < last) inner_groups_[first] = last;
  }

  /// Reads the inputs from `first` up to `last` again for as long as that brings something new.
  void repeat(std::size_t first, std::size_t last, std::size_t before) {
    while (std::exchange(before, resolver_.progress()) != resolver_.progress()) {
      for (std::size_t input = first; input < last; ++input) {
        const auto inner = inner_groups_.find(input);
        if (inner == inner_groups_.end() || (input == first && inner->second == last)) {
          resolver_.read(input);
        } else {
          repeat(input, inner->second, SIZE_MAX);
          input = inner->second - 1;
        }
      }
    }
  }

  void read_dependency(const std::string& name, std::size_t needed_by) {
    const LinkInput* on_line = nullptr;
    for (const LinkInput& input : result_.inputs) {
      if (!input.file->is_shared_library() ||
          (input.needed_name() != name && input.path != name &&
           (input.item.kind != LinkItem::Kind::Library || base_name(input.path) != name))) {
        continue;
      }
      if (input.read) return;
      if (on_line == nullptr) on_line = &input;
    }
    // A library that --as-needed dropped is known already, and needs no search.
    const FileSearch::Found found = on_line != nullptr ? FileSearch::Found{on_line->path, on_line->file, {}}
                                                       : search_.dependency(name, result_.inputs[needed_by]);
    if (found.file == nullptr) {
      result_.missing_dependencies.push_back({name, needed_by});
      return;
    }
    LinkInput input = result_.inputs[needed_by];
    input.item.kind = LinkItem::Kind::Library;
    input.path = found.path;
    input.file = found.file;
    input.read = input.needed = false;
    input.recorded_name.clear();
    input.indirect = true;
    result_.inputs.push_back(std::move(input));
    resolver_.read_library(result_.inputs.size() - 1);
  }

  LinkResult& result_;
  const LinkerTraits& linker_;
  Resolver resolver_;
  FileSearch search_;
  std::size_t position_ = 0;
  std::size_t script_items_ = 0;
  bool target_is_certain_ = false;
  std::vector<Group> groups_;
  std::map<std::size_t, std::size_t> inner_groups_;  ///< From the first input of each to its end.
  std::vector<const File*> open_scripts_;
};

/// This may start the linker, so where the answer is sure to be wanted it runs beside the replay.
std::future<bool> ask_about_runpath(const LinkRequest& request) {
  const LinkerLine& line = request.line;
  return std::async(line.run_paths.empty() ? std::launch::deferred : std::launch::async,
                    [&] { return line.new_dtags ? *line.new_dtags : request.linker.writes_runpath(); });
}

}  // namespace

LinkRequest link_request_for(Toolchain& toolchain, const Command& command, const DryRun& driver) {
  return {LinkerLine::parse(expand_response_files(driver.linker_arguments, command.folder)),
          identify_linker(toolchain, driver.linker, command.environment), command.folder, command.environment,
          driver.links_device_code};
}

LinkResult replay_link(FileSet& files, const LinkRequest& request) {
  LinkResult result{.line = request.line,
                    .linker = request.linker.traits,
                    .folder = request.folder,
                    .target = request.line.target};
  if (!request.linker.caveat.empty()) result.unknown.push_back(request.linker.caveat);
  for (const Word& option : request.line.unmodelled) {
    if (request.linker.refuses(option.text)) {
      result.unsupported_options.push_back(option);
    } else {
      add_once(result.unknown, sformat("the linker option {} is not modelled", option.text));
    }
  }

  std::future<bool> writes_runpath = ask_about_runpath(request);
  LineWalker walker(files, request, result);
  walker.read_line();
  if (result.linker.reads_dependencies) walker.read_dependencies();
  walker.resolver().finish();
  reach_verdict(result, walker.resolver(), request.links_device_code);
  result.output = predict_output(result, std::move(writes_runpath), request.environment);
  return result;
}

}  // namespace linkcheck
