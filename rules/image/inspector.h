// Runs the rules on an image's files, one at a time. An inspector serves one thread.
#pragma once

#include <map>
#include <string>

#include "linkcheck/image/image.h"
#include "linkcheck/replay/replay.h"
#include "rules/finding.h"
#include "rules/image/policy.h"

namespace rules {

/// What all inspectors of one image share.
struct ImageSurvey {
  ImageSurvey(const Image& its_image, const ImagePolicy& its_policy, Options its_options);

  const Image& image;
  const ImagePolicy& policy;
  Options options;
  Target target;
  /// For libX, the folders that hold any version of it.
  std::map<std::string, Strings> folders_by_stem;
};

struct Inspection {
  std::string path;
  bool is_program = false;
  Findings findings;
  Findings unchecked;
  /// Resolved paths of the libraries that it brings in. They have been examined as part of it.
  Strings libraries;
  Strings unknown;
};

class Inspector {
 public:
  explicit Inspector(const ImageSurvey& survey);

  /// `required` holds a library to a program's standard.
  Inspection inspect(const std::string& path, bool required = false);
  /// For --require: also that it is there and executable, and for a script that its interpreter loads.
  Inspection inspect_required(const std::string& name);
  /// What any program would get that opens the GPU driver by name.
  Findings inspect_driver_path();

 private:
  Environment environment_for(const std::string& path) const;
  std::string find_on_path(const std::string& name, const Environment& environment);
  Findings examine_process(Subject subject, Inspection& inspection);
  bool is_provided(const LoadResult& process, const LibrarySearch& search);
  bool is_left_to_site(const LoadResult& process, const Finding& finding);

  const ImageSurvey& survey_;
  Machine machine_;
  RunSystem system_;
};

}  // namespace rules
