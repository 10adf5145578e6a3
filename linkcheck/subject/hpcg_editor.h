// Edits HPCG's setup file, which is a Make.<arch> with other names for the variables.
#pragma once

#include "linkcheck/subject/make_arch_editor.h"

namespace linkcheck {

class HpcgEditor : public MakeArchEditor {
 public:
  using MakeArchEditor::MakeArchEditor;

  /// HPCG has no ARCH of its own to get wrong.
  std::string value_of(const std::string& variable) const override {
    return MakeArchEditor::value_of(variable == "ARCH" ? "arch" : variable);
  }

 private:
  Strings variables_of(Setting setting) const override {
    const std::string names = join(MakeArchEditor::variables_of(setting));
    return split_blanks(replace_all(replace_all(names, "HPL_", "HPCG_"), "CCFLAGS", "CXXFLAGS"));
  }
};

}  // namespace linkcheck
