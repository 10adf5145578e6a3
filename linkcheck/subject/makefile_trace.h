// An ordinary Makefile as our own evaluator replays it. Only make itself is believed about what it will run.
// The trace adds where each word was written, and what an edit that is not yet saved would change.
#pragma once

#include <map>
#include <memory>

#include "linkcheck/make/make_replay.h"
#include "linkcheck/subject/subject.h"

namespace linkcheck {

class MakefileTrace {
 public:
  /// A link, with the variables and the recipe line that it came from.
  struct Link {
    MakeStep step;
    Makefile scope;
    TracedText line;
  };

  /// Throws Error if the evaluator cannot follow the subject's make files.
  MakefileTrace(Machine& machine, const Subject& subject, std::string target);
  MakefileTrace(const MakefileTrace&) = delete;
  MakefileTrace& operator=(const MakefileTrace&) = delete;

  /// The trace of the subject's present text. Throws Error if the edits have broken make.
  static std::shared_ptr<const MakefileTrace> of(Machine& machine, const Subject& subject);

  /// The subject's sources, and then the other make files of the project.
  const Sources& sources() const { return sources_; }
  const std::vector<MakeStep>& steps() const { return make_.steps; }
  /// Null unless exactly one link makes this file.
  const Link* link_of(const std::string& output) const;
  /// Whether a step runs the same command in the same folder.
  bool has(const MakeStep& step) const;

 private:
  void name_sources(const std::string& users_folder);

  std::string target_;
  Sources sources_;
  MakeReplay make_;
  std::multimap<std::string, Link> links_;
  std::set<std::pair<std::string, Strings>> commands_;
};

}  // namespace linkcheck
