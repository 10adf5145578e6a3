// Generated library layouts, replayed and then given to the real ld.so. Both must agree on whether the
// program starts and on the file that each name leads to.
#include <gtest/gtest.h>

#include <filesystem>

#include "linkcheck/load/loader.h"
#include "rules/examine/mend.h"
#include "tests/support/workspace.h"

namespace tests {
namespace {

namespace fs = std::filesystem;

constexpr int kLayoutsPerWorld = 50;
constexpr int kLibraries = 4;
constexpr int kBuildsOfEach = 5;

/// Several builds of a program and of each library, which differ in run paths, versions and symbols.
class LoadWorld {
 public:
  LoadWorld(std::uint32_t seed, std::string interpreter) : dice_(seed), interpreter_(std::move(interpreter)) {
    script_ =
        "mkdir link; echo '.data; .long 0' | as --32 -o foreign.o; ld -m elf_i386 -shared foreign.o -o "
        "foreign.so; echo text > text; : > empty\n";
    for (int library = kLibraries - 1; library >= 0; --library) {
      for (int build = 0; build < kBuildsOfEach; ++build) make_library(library, build);
      script_ += sformat("cp lib{0}.0 link/lib{0}.so\n", library);
    }
    for (int build = 0; build < kBuildsOfEach; ++build) make_program(build);
    workspace.must(script_);
    // The loader needs no section headers: e_shoff, then e_shnum and e_shstrndx.
    for (int library = 0; library < kLibraries; ++library) {
      const std::string name = sformat("lib{}.1", library);
      workspace.write(name, workspace.read(name).replace(40, 8, 8, '\0').replace(60, 4, 4, '\0'));
    }
  }

  LoadRequest next_layout() {
    const std::string top = workspace.path(sformat("layout{}", layouts_++));
    const auto place = [&](const std::string& source, const std::string& name) {
      const std::string target = join_path(top, name);
      fs::create_directories(folder_of(target));
      std::error_code taken;
      if (source == "dangling") fs::create_symlink("nowhere", target, taken);
      if (source == "folder") fs::create_directory(target, taken);
      fs::create_hard_link(workspace.path(source), target, taken);
    };
    place(sformat("program{}", dice_.below(kBuildsOfEach)), "bin/program");
    fs::create_symlink("bin/program", top + "/alias");
    for (int library = 0; library < kLibraries; ++library) {
      for (const std::string folder :
           {"a", "b", "c", "bin", ".", "a/glibc-hwcaps/x86-64-v2", "b/tls", "lib/x86_64-linux-gnu"}) {
        if (!dice_.percent(folder.size() == 1 ? 70 : 20)) continue;
        const std::string good =
            sformat("lib{}.{}", library, dice_.percent(75) ? dice_.below(3) : dice_.below(kBuildsOfEach));
        const std::string odd = dice_.pick({"foreign.so", "foreign.so", "foreign.so", "dangling", "dangling",
                                            "text", "empty", "folder", "foreign.o", "program0"});
        place(dice_.percent(90) ? good : odd, sformat("{}/lib{}.so", folder, library));
      }
    }
    LoadRequest request{.path = top + (dice_.percent(20) ? "/alias" : "/bin/program"), .folder = top};
    if (dice_.percent(75)) request.environment.set("LD_LIBRARY_PATH", path_list());
    if (dice_.percent(8))
      request.environment.set("LD_PRELOAD", dice_.pick({"lib3.so", "c/lib2.so", "absent.so"}));
    return request;
  }

  const std::string& description() const { return script_; }
  Workspace workspace;

 private:
  std::string path_list() {
    Strings entries;
    for (int count = dice_.between(1, 3); count > 0; --count) {
      entries.push_back(dice_.pick({"a", "b", "c", "$ORIGIN/../a", "${ORIGIN}/../b", "$ORIGIN/../c",
                                    "$ORIGIN", "", "absent", "./$LIB"}));
    }
    return join(entries, ":");
  }

  /// Link options for dependencies on later libraries; adds references to their symbols to `source`.
  std::string dependencies(int first, int chance, std::string& source) {
    std::string options = "-Llink -rpath-link link";
    for (int library = first; library < kLibraries; ++library) {
      if (!dice_.percent(chance)) continue;
      options += sformat(" -l{}", library);
      source += sformat("; .data; .dc.a symbol{}", library);
    }
    if (dice_.percent(60))
      options +=
          sformat(" --{}able-new-dtags -rpath '{}'", dice_.pick({"en", "dis"}), path_list() + ":absent");
    return options;
  }

  /// Builds 0 to 2 have all that others need; 3 lacks the symbol, and 4 the version.
  void make_library(int library, int build) {
    std::string source = sformat(".data; .globl {0}; .type {0},%object; .size {0},8; {0}: .quad 0",
                                 build == 3 ? "other" : sformat("symbol{}", library));
    std::string options = dependencies(library + 1, 40, source);
    if (library % 2 == 0 || build == 2) {
      workspace.write(sformat("versions{}.{}", library, build),
                      sformat("V{} {{ global: *; }};", build == 4 ? 0 : 1));
      if (build != 4 || dice_.percent(50))
        options += sformat(" --version-script versions{}.{}", library, build);
    }
    if (dice_.percent(30)) options += " --hash-style=sysv";
    script_ += sformat("echo '{0}' | as -o l.o; ld -shared -soname lib{1}.so l.o {2} -o lib{1}.{3}\n", source,
                       library, options, build);
  }

  void make_program(int build) {
    std::string source =
        ".text; .globl _start; _start: mov $60, %eax; xor %edi, %edi; syscall; .data; .dc.a symbol0";
    const std::string options = dependencies(1, 35, source);
    script_ += sformat(
        "echo '{}' | as -o p.o; ld -pie -dynamic-linker {} p.o -l0 {} -o "
        "program{}\n",
        source, interpreter_, options, build);
  }

  Dice dice_;
  std::string interpreter_;
  std::string script_;
  int layouts_ = 0;
};

/// The generated libraries that the real loader maps, in order.
Strings real_paths(const LoadRequest& request) {
  Invocation trace{{request.path}, request.folder, request.environment};
  trace.environment.set("LD_TRACE_LOADED_OBJECTS", "1");
  // musl is asked by starting its loader, which takes $ORIGIN from the path as given.
  if (const std::string& loader = request.binary->dynamic.interpreter; loader.contains("musl"))
    trace.arguments = {loader, "--list", fs::canonical(request.path)};
  Strings paths;
  for (const std::string& line : split(ask(trace).output, '\n')) {
    const Strings words = split_blanks(line);
    if (words.size() >= 2 && matches_any("*lib?.so", words[words.size() - 2]))
      paths.push_back(tidy_path(join_path(request.folder, words[words.size() - 2])));
  }
  return paths;
}

/// What `check` makes of the program.
bool has_errors(const LoadRequest& request) {
  linkcheck::Machine machine({.folder = request.folder, .environment = request.environment});
  linkcheck::Subject subject =
      linkcheck::Subject::program(request.path, machine.system_at(""), request.environment);
  subject.folder = request.folder;
  return std::ranges::any_of(
      rules::diagnose(machine, subject).report.findings,
      [](const rules::Finding& finding) { return finding.severity == rules::Severity::Error; });
}

void expect_agreement_with(const std::string& interpreter, int usual_cases, int least_percent_started) {
  if (host_target() != processor_named("x86_64")->target) GTEST_SKIP() << "the generated program is x86-64";
  const int worlds = setting("ORACLE_CASES", usual_cases) / kLayoutsPerWorld;
  const int first_seed = setting("ORACLE_SEED", 1);
  int started = 0;
  for (int seed = first_seed; seed < first_seed + worlds; ++seed) {
    LoadWorld world(static_cast<std::uint32_t>(seed), interpreter);
    for (int number = 0; number < kLayoutsPerWorld; ++number) {
      LoadRequest request = world.next_layout();
      request.environment.set("LD_BIND_NOW", "1");
      FolderRoot host;
      FileSet files(host);
      Loader loader(files);
      request.binary = files.open(request.path).binary.get();
      const LoadResult load = loader.load(request);
      const Outcome real = ask({{request.path}, request.folder, request.environment});
      const auto context = [&] {
        return sformat("seed {}, {}, LD_LIBRARY_PATH={} LD_PRELOAD={}\n{}{}{}", seed, request.path,
                       request.environment.get("LD_LIBRARY_PATH"), request.environment.get("LD_PRELOAD"),
                       real.errors,
                       world.workspace.must("ls -li lib?.? program?; find " + request.folder +
                                            " ! -type d -printf '%i %P\n'"),
                       world.description());
      };
      ASSERT_EQ(load.succeeds(), real.status == 0) << context();
      ASSERT_EQ(has_errors(request), real.status != 0) << context();
      if (real.status != 0) continue;
      ++started;
      Strings predicted;
      for (const LoadedObject& object : load.objects) {
        if (matches_any("*lib?.so", object.path)) predicted.push_back(tidy_path(object.path));
      }
      ASSERT_EQ(predicted, real_paths(request)) << context();
    }
  }
  const int total = worlds * kLayoutsPerWorld;
  std::printf("%d layouts; %d%% start\n", total, 100 * started / total);
  EXPECT_GT(started, total * least_percent_started / 100);
  EXPECT_LT(started, total * 4 / 5);
}

TEST(LoadOracle, AgreesWithTheRealLoader) { expect_agreement_with("/lib64/ld-linux-x86-64.so.2", 1000, 20); }

TEST(LoadOracle, AgreesWithMuslsLoader) {
  const std::string loader = "/lib/ld-musl-x86_64.so.1";
  if (!fs::exists(loader)) GTEST_SKIP() << "musl is not installed";
  expect_agreement_with(loader, 200, 10);
}

}  // namespace
}  // namespace tests
