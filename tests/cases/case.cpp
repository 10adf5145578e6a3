#include "tests/cases/case.h"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "linkcheck/elf/binary.h"
#include "linkcheck/elf/target.h"

namespace tests {
namespace {

/// Whether the real tools' messages are those that this fault draws, and name a symbol of the finding.
bool shows(const std::string& messages, const Reported& finding) {
  const std::map<std::string, std::string> complaints{
      {"damaged-file",
       "file format not recognized|malformed archive|file too short|no more archived files|has no "
       "index|cannot find -ldangling|"
       "undefined reference|not recognized"},
      {"duplicate-symbol", "multiple definition"},
      {"flag-unsupported", "Unknown option|unrecognized command-line option|Unsupported gpu architecture"},
      {"library-not-found", "cannot find -l"},
      {"link-order", "undefined reference"},
      {"missing-device-link", "undefined reference"},
      {"missing-library", "undefined reference"},
      {"missing-object", "undefined reference"},
      {"mixed-mpi", "undefined reference to .ompi_|Segmentation fault"},
      {"not-on-loader-path", "cannot open shared object file|needed by .* not found"},
      {"not-pic", "recompile with -fPI"},
      {"path-missing", "No such file or directory"},
      {"symbol-mangling", "undefined reference"},
      {"symbol-version", "version .* not found"},
      {"tool-missing", "not found|unable to find the specified compiler"},
      {"version-skew", "undefined reference|undefined symbol"},
      {"wrong-elf-class", "skipping incompatible|wrong ELF class"},
      {"wrong-machine", "skipping incompatible"}};
  const auto is_named = [&](const std::string& symbol) { return messages.contains(demangle(symbol)); };
  return finding.severity == "error" &&
         testing::Value(messages, testing::ContainsRegex(complaints.at(finding.rule))) &&
         (finding.symbols.empty() || std::ranges::any_of(finding.symbols, is_named));
}

}  // namespace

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
  const nlohmann::json report = nlohmann::json::parse(outcome.output);
  if (report.contains("refused"))
    throw std::runtime_error(sformat("hpl-doctor {}: {}", arguments, outcome.errors));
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
  must(sformat("gcc -w -std=gnu17 -fpermissive -c -x c {0}.source -o {0} {1}", name, flags));
}

void Case::archive(const std::string& name, const Strings& sources, const std::string& flags) const {
  for (std::size_t index = 0; index < sources.size(); ++index) {
    object(sformat("{}-{}.member", name, index), sources[index], flags);
    must(sformat("ar rc {0} {0}-{1}.member", name, index));
  }
}

void Case::library(const std::string& name, const std::string& source, const std::string& flags) const {
  write(name + ".source", source);
  must(
      sformat("gcc -w -std=gnu17 -fpermissive -shared -fPIC -Wl,-soname,{1} -x c {0}.source -x none -o {0} "
              "{2}; rm {0}.source",
              name, base_name(name), flags));
}

Outcome Case::link_and_start(const std::string& command) const {
  return shell(sformat("rm -f a.out; {}; LD_BIND_NOW=1 ./a.out", command));
}

Diagnosis Case::expect_broken(const std::string& command, const std::string& faults,
                              const std::string& options) const {
  const Outcome real = link_and_start(command);
  EXPECT_NE(real.status, 0) << command << " works";
  Diagnosis diagnosis = doctor(sformat("check {} -- {}", options, command));
  // The real tools stop at their first fault, so one of the findings has to show in what they print.
  EXPECT_TRUE(std::ranges::any_of(diagnosis.findings,
                                  [&](const Reported& finding) { return shows(real.errors, finding); }))
      << command << " fails for another reason:\n"
      << real.errors << diagnosis.text;
  EXPECT_EQ(diagnosis.faults(), faults) << diagnosis.text;
  EXPECT_EQ(diagnosis.status, 1);
  return diagnosis;
}

void Case::expect_healthy(const std::string& command) const {
  const Outcome real = link_and_start(command);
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

void Case::plant_twins() const {
  for (const std::string release : {"old", "new"}) {
    const auto add = [&](const std::string& name, const std::string& source, const std::string& needs) {
      const std::string padding = release == "new" ? "char padding[9000] = {1};" : "";
      library(sformat("{}/lib{}.so.9", release, name), replace_all(source, "@", release) + padding,
              sformat("-L{} {}", release, needs));
      must(sformat("ln -s lib{1}.so.9 {0}/lib{1}.so", release, name));
    };
    add("ucs", "int twin_s_@(void) { return 0; }", "");
    add("uct", "int twin_t_@(void) { return twin_s_@(); }", "-lucs");
    add("ucp", "int twin_p(void) { return twin_t_@() + twin_s_@(); }", "-luct -lucs");
  }
}

void Case::plant_tree(bool with_shim) const {
  std::filesystem::copy(HPL_DOCTOR_SOURCE "/tests/cases/tree", folder(),
                        std::filesystem::copy_options::recursive);
  if (with_shim) std::filesystem::copy(HPL_DOCTOR_SOURCE "/tests/cases/shim", path("src/cuda"));
}

void Case::need_magma_when_optimised() const {
  write("include/optimised.h",
        "#ifdef __OPTIMIZE__\nint magma_init(void);\n#define MPI_Finalize magma_init\n#endif\n");
  must("sed -i 's/^int main/#include <optimised.h>\\n&/' testing/ptest/HPL_pdtest.c");
}

void Case::write_make_arch(const Settings& changes) const {
  const std::vector<std::pair<std::string, std::string>> healthy{
      {"SHELL", "/bin/sh"},
      {"CD", "cd"},
      {"CP", "cp"},
      {"LN_S", "ln -s"},
      {"MKDIR", "mkdir -p"},
      {"TOUCH", "touch"},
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
