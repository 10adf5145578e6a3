#include "tests/cases/case.h"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "linkcheck/elf/target.h"

namespace tests {

std::string Diagnosis::faults() const {
  Strings rules;
  for (const Reported& finding : findings) {
    if (finding.severity != "note") rules.push_back(finding.rule);
  }
  std::sort(rules.begin(), rules.end());
  return join(rules);
}

const Reported& Diagnosis::operator[](std::string_view rule) const {
  const Reported* found = find_first(findings, [&](const Reported& finding) { return finding.rule == rule; });
  if (found == nullptr) throw std::runtime_error(sformat("no {} in:\n{}", rule, text));
  return *found;
}

Case::Case() { environment.set("PATH", folder_of(HPL_DOCTOR_PROGRAM) + ":" + environment.get("PATH")); }

Diagnosis Case::doctor(const std::string& arguments) const {
  const std::size_t blank = std::min(arguments.find(' '), arguments.size());
  const Outcome outcome =
      shell(sformat("hpl-doctor {} --format json {}", arguments.substr(0, blank), arguments.substr(blank)));
  Diagnosis diagnosis{.status = outcome.status, .text = outcome.output + outcome.errors};
  if (outcome.output.empty())
    throw std::runtime_error(sformat("hpl-doctor {}: {}", arguments, outcome.errors));
  const nlohmann::json report = nlohmann::json::parse(outcome.output);
  EXPECT_EQ(report.at("schema"), 1);
  EXPECT_EQ(report.at("ok"), outcome.status == 0);
  for (const nlohmann::json& finding : report.at("findings")) {
    diagnosis.findings.push_back(
        {finding.at("rule"), finding.at("severity"), finding.at("stage"), finding.at("message"),
         finding.at("location").at("file"), finding.at("location").at("line"), finding.at("symbols"),
         finding.at("files"), finding.contains("fix") ? finding["fix"].at("summary").get<std::string>() : "",
         finding.dump()});
  }
  return diagnosis;
}

void Case::object(const std::string& name, const std::string& source, const std::string& flags) const {
  write(name + ".source", source);
  must(sformat("gcc -w -c -x c {0}.source -o {0} {1}", name, flags));
}

void Case::archive(const std::string& name, const Strings& sources, const std::string& flags) const {
  for (std::size_t index = 0; index < sources.size(); ++index) {
    object(sformat("{}-{}.member", name, index), sources[index], flags);
    must(sformat("ar rc {0} {0}-{1}.member", name, index));
  }
}

void Case::library(const std::string& name, const std::string& source, const std::string& flags) const {
  write(name + ".source", source);
  must(sformat("gcc -w -shared -fPIC -Wl,-soname,{1} -x c {0}.source -x none -o {0} {2}; rm {0}.source", name,
               base_name(name), flags));
}

Diagnosis Case::expect_broken(const std::string& command, const std::string& faults,
                              const std::string& options) const {
  EXPECT_NE(shell(sformat("rm -f a.out; {}; LD_BIND_NOW=1 ./a.out", command)).status, 0)
      << command << " works";
  Diagnosis diagnosis = doctor(sformat("check {} -- {}", options, command));
  EXPECT_EQ(diagnosis.faults(), faults) << diagnosis.text;
  EXPECT_EQ(diagnosis.status, 1);
  return diagnosis;
}

void Case::expect_healthy(const std::string& command) const {
  const Outcome real = shell(sformat("rm -f a.out; {}; LD_BIND_NOW=1 ./a.out", command));
  ASSERT_EQ(real.status, 0) << command << "\n" << real.errors;
  for (const std::string& subject : {"-- " + command, std::string("a.out")}) {
    const Diagnosis diagnosis = doctor("check --fail-on warning " + subject);
    EXPECT_EQ(diagnosis.status, 0) << subject << "\n" << diagnosis.text;
  }
}

std::string Case::expect_mended(const std::string& command, const std::string& options) const {
  const Outcome fixed = shell(sformat("hpl-doctor fix {} -- {}", options, command));
  EXPECT_EQ(fixed.status, 0) << fixed.errors;
  std::string mended(trim(fixed.output));
  expect_healthy(mended);
  return mended;
}

void Case::plant_tree(bool with_shim) const {
  std::filesystem::copy(HPL_DOCTOR_SOURCE "/tests/cases/tree", folder(),
                        std::filesystem::copy_options::recursive);
  if (with_shim) std::filesystem::copy(HPL_DOCTOR_SOURCE "/tests/cases/shim", path("src/cuda"));
}

void Case::write_make_arch(const Settings& changes) const {
  const std::vector<std::pair<std::string, std::string>> healthy{
      {"LN_S", "ln -s"},
      {"ARCH", "test"},
      {"TOPdir", folder()},
      {"INCdir", "$(TOPdir)/include"},
      {"BINdir", "$(TOPdir)/bin/$(ARCH)"},
      {"LIBdir", "$(TOPdir)/lib/$(ARCH)"},
      {"HPLlib", "$(LIBdir)/libhpl.a"},
      {"MPdir", ""},
      {"MPinc", ""},
      {"MPlib", ""},
      {"LAdir", ""},
      {"LAlib", "-lopenblas"},
      {"F2CDEFS", "-DAdd_ -DF77_INTEGER=int"},
      {"HPL_OPTS", ""},
      {"HPL_INCLUDES", "-I$(INCdir) $(MPinc)"},
      {"HPL_LIBS", "$(HPLlib) $(LAlib) $(MPlib)"},
      {"HPL_DEFS", "$(F2CDEFS) $(HPL_OPTS) $(HPL_INCLUDES)"},
      {"CC", "mpicc.mpich"},
      {"CCNOOPT", "$(HPL_DEFS)"},
      {"CCFLAGS", "$(HPL_DEFS) -O1"},
      {"LINKER", "$(CC)"},
      {"LINKFLAGS", "$(CCFLAGS)"},
      {"ARCHIVER", "ar"},
      {"ARFLAGS", "r"},
      {"RANLIB", "echo"}};
  Settings left = changes;
  std::string text = "# A comment that must survive.\n";
  const auto add = [&](const std::string& name, const std::string& value) {
    text += sformat("{:<12} ={}{}\n", name, value.empty() ? "" : " ", value);
  };
  for (const auto& [name, value] : healthy) {
    add(name, left.contains(name) ? left[name] : value);
    left.erase(name);
  }
  for (const auto& [name, value] : left) add(name, value);
  write("Make.test", text);
}

std::string Case::make_and_run(const std::string& launcher) const {
  const Outcome outcome =
      shell(sformat("make arch=test >make.log 2>&1 || {{ cat make.log; exit 1; }}; LD_BIND_NOW=1 timeout 60 "
                    "{} -n 2 bin/test/xhpl",
                    launcher));
  return outcome.output + outcome.errors;
}

Diagnosis Case::expect_file_mended(const std::string& faults, const std::string& launcher) const {
  Diagnosis diagnosis = doctor("check Make.test");
  EXPECT_EQ(diagnosis.faults(), faults) << diagnosis.text;
  EXPECT_THAT(make_and_run(launcher), Not(HasSubstr("PASSED")));
  const Diagnosis fixed = doctor("fix Make.test --fail-on warning");
  EXPECT_EQ(fixed.status, 0) << fixed.text;
  EXPECT_THAT(make_and_run(launcher), HasSubstr("PASSED")) << read("Make.test");
  const Diagnosis after = doctor("check Make.test");
  EXPECT_EQ(after.faults(), "") << after.text;
  return diagnosis;
}

void Case::expect_file_healthy(const Settings& changes, const std::string& launcher) const {
  must("rm -rf src/*/test testing/*/test lib bin");
  write_make_arch(changes);
  const Diagnosis diagnosis = doctor("check --fail-on warning Make.test");
  EXPECT_EQ(diagnosis.status, 0) << diagnosis.text;
  EXPECT_THAT(make_and_run(launcher), HasSubstr("PASSED")) << read("Make.test");
}

std::string Case::cuda_libraries() const {
  const std::filesystem::path home =
      std::filesystem::canonical(find_program("nvcc", environment).value()).parent_path().parent_path();
  return sformat("-L{0}/lib64 -Xlinker -rpath -Xlinker {0}/lib64", home.string());
}

std::string Case::install_named_by(std::string_view variable) {
  std::string folder = Environment::of_this_process().get(variable);
  return !folder.empty() && std::filesystem::is_directory(folder) ? folder : "";
}

std::string system_libraries() { return sformat("/usr/lib/{}", processor_of(host_target())->triplet); }

}  // namespace tests
