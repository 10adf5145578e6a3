#include "linkcheck/driver/compiled_features.h"

#include "linkcheck/elf/cpu.h"

namespace linkcheck {

Strings features_compiled_for(Toolchain& toolchain, const Command& compiler) {
  Strings question{compiler.tool.text};
  for (const Argument* flag : compiler.matching(sformat("{} -m* --target=* -cc=*", kCpuFlags))) {
    append(question, flag->words);
  }
  append(question, {"-dM", "-E", "-xc", "/dev/null"});
  const std::string& macros = toolchain.ask_compiler(question, compiler).output;
  Strings features;
  for (const CpuFeature& feature : cpu_features()) {
    if (macros.contains(sformat("#define {} ", feature.macro))) features.emplace_back(feature.name);
  }
  return features;
}

}  // namespace linkcheck
