// What each command promises, beyond its findings.

#include <csignal>

#include "linkcheck/shell/shell.h"
#include "tests/cases/case.h"
#include "tool/run/hpl_files.h"

namespace tests {
namespace {

using testing::AllOf;
using Command = Case;

TEST_F(Command, WrongUsageAndUnreadableInputGiveStatus2) {
  write("Make.loop", "CC = $(CC) -g\n");
  write("Make.self", "include Make.self\n");
  write("Make.odd", "CC = gcc\nLAlib = $(guile 1)\n");
  write("Make.quote", "CC = gcc\nLAlib = '-lm\n");
  write("Make.mac", "# old\rCC = gcc\r");
  write("notes.txt", "hello");
  std::string bomb = "CC = gcc\nLAlib = $(V40)\nV0 = x\n";
  for (int level = 1; level <= 40; ++level) bomb += sformat("V{0} = $(V{1})$(V{1})\n", level, level - 1);
  write("Make.bomb", bomb);
  const Settings complaints{{"", "subcommand"},
                            {"check", "either files"},
                            {"check absent", "does not exist"},
                            {"check notes.txt", "is not a Make"},
                            {"check Make.loop", "Make.loop:1:6: cannot evaluate"},
                            {"check Make.self", "nest"},
                            {"check Make.mac", "carriage return alone"},
                            {"check Make.odd", "`guile` is not supported"},
                            {"check Make.bomb", "more than 16 MiB"},
                            {"check Make.quote", "no closing '"},
                            {"check -- gcc -c a.c", "does not link"},
                            {"check --gpu volta Make.odd", "sm_90"},
                            {"check --blas fastest Make.odd", "openblas"},
                            {"build", "--arch"},
                            {"build --arch='a b'", "cannot name a folder"},
                            {"explain absent", "neither a file nor a rule"},
                            {"run --arch=x --memory 8GB", "80%"},
                            {"run --arch=x --time 5days", "--time"},
                            {"run --arch=x --time-limit 0s", "--time-limit"}};
  for (const auto& [arguments, complaint] : complaints) {
    const Outcome outcome = shell("hpl-doctor " + arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_THAT(outcome.errors, HasSubstr(complaint)) << arguments;
  }
}

TEST_F(Command, ExplainReadsALogFromStandardInput) {
  object("t.o", "void dgemm_(void); int main(void) { dgemm_(); }");
  shell("gcc t.o 2> log");
  EXPECT_EQ(doctor("explain - < log").faults(), "missing-library");
}

TEST_F(Command, LongSymbolListsAreCutAndNamesDemangled) {
  std::string source = "namespace lib { template <int> void call(); }\nint main() {";
  for (int number = 0; number < 30; ++number) source += sformat("lib::call<{}>();", number);
  write("t.cpp", source + "}");
  EXPECT_THAT(
      shell("hpl-doctor check -- g++ t.cpp").output,
      AllOf(HasSubstr("void lib::call<0>()"), HasSubstr("and 20 more"), testing::EndsWith("\n1 error\n")));
}

TEST_F(Command, ColourOnlyOnATerminal) {
  NEEDS("script");
  environment.set("TERM", "xterm");
  const std::string command = "script -qc 'hpl-doctor check -- gcc absent.o' /dev/null";
  EXPECT_THAT(shell(command).output, HasSubstr("\033[1;31m"));
  EXPECT_THAT(shell("NO_COLOR=1 " + command).output, Not(HasSubstr("\033")));
  EXPECT_THAT(shell("hpl-doctor check -- gcc \"$(printf 'a\\033[2J.o')\"").output, Not(HasSubstr("\033")));
}

TEST_F(Command, FixKeepsAllElseAndChangesNothingTheSecondTime) {
  write_make_arch({{"LAlib", "-lm   # caf\xe9"}, {"LINKER", "g77\t# old"}});
  const std::string before =
      "\xEF\xBB\xBF" + replace_all(read("Make.test"), "\n", "\r\n") + "LAST = no final newline";
  write("real/file", before);
  must("rm Make.test; ln -s real/file Make.test; chmod 640 real/file; echo earlier > Make.test.orig");

  must(
      "hpl-doctor fix --diff Make.test > change.diff; cp real/file patched; patch --binary patched "
      "change.diff");
  EXPECT_EQ(read("Make.test"), before);
  must("hpl-doctor fix Make.test");
  const std::string after =
      replace_all(replace_all(before, "-lm   #", "-lm -lopenblas   #"), "g77\t#", "$(CC)\t#");
  EXPECT_EQ(read("real/file"), after);
  EXPECT_EQ(read("patched"), after);
  EXPECT_EQ(must("stat -c '%a' real/file; readlink Make.test; cat Make.test.orig"),
            "640\nreal/file\nearlier\n");
  EXPECT_EQ(read("Make.test.orig.1"), before);

  const std::string listing = must("ls -lR --full-time");
  must("hpl-doctor fix Make.test");
  EXPECT_EQ(must("ls -lR --full-time"), listing);
}

TEST_F(Command, FixMendsAnIncludedFileAndQuotesWhatItWrites) {
  plant_tree();
  library("odd/libextra.so", "int extra;");
  must("mv odd \"it's #1 $ dir\"");
  write_make_arch();
  write("Make.test", read("Make.test") + "include $(TOPdir)/site.mk\n");
  write("site.mk", "LAlib += -Wl,--no-as-needed -lextra\n");
  EXPECT_EQ(doctor("fix Make.test --search it*")["library-not-found"].file, path("site.mk"));
  EXPECT_FALSE(has("Make.test.orig"));
  EXPECT_THAT(make_and_run(), HasSubstr("PASSED")) << read("site.mk");
}

TEST_F(Command, VariablesOnTheCommandLineAreMakes) {
  write_make_arch({{"LAlib", ""}});
  EXPECT_EQ(doctor("check Make.test LAlib=-lopenblas").status, 0);
  EXPECT_EQ(doctor("check --arch=test").status, 1);
}

TEST_F(Command, HplDat) {
  const std::string good = tool::hpl_dat_for({1000, 128, 2, 2});
  const auto faults = [&](const std::string& text, const std::string& options = "") {
    write("HPL.dat", text);
    return doctor("check HPL.dat " + options);
  };
  EXPECT_EQ(faults(good, "--ranks 4").faults(), "");
  EXPECT_EQ(faults(replace_all(good, "\n", "\r\n")).faults(), "");
  EXPECT_EQ(faults(good, "--ranks 2")["hpl-dat"].line, 11);
  EXPECT_EQ(faults("\n" + good, "--fail-on warning").status, 1);
  EXPECT_THAT(faults(replace_all(good, "1000", "90000000"))["hpl-dat"].message, HasSubstr("GiB"));
  EXPECT_EQ(faults(replace_all(good, "1000", "1e5"))["hpl-dat"].line, 6);
  EXPECT_EQ(faults(replace_all(good, "16.0", "-1"))["hpl-dat"].severity, "warning");
}

TEST_F(Command, InitWritesAFileThatPlainMakeBuilds) {
  for (const std::string mpi : {"mpich", "openmpi"}) {
    must("rm -rf ./*");
    EXPECT_THAT(must("hpl-doctor init --arch=test --mpi " + mpi),
                AllOf(HasSubstr("OpenBLAS"), HasSubstr("also found: the reference BLAS")));
    EXPECT_EQ(doctor("check --fail-on warning Make.test").status, 0);
    plant_tree();
    EXPECT_EQ(doctor("check --fail-on warning Make.test").status, 0);
    EXPECT_THAT(make_and_run("mpirun." + mpi), HasSubstr("PASSED"));
  }
  write("Make.mine", "mine");
  EXPECT_EQ(shell("hpl-doctor init --arch=mine").status, 2);
  EXPECT_EQ(read("Make.mine"), "mine");
}

TEST_F(Command, InitNamesWhatIsMissing) {
  EXPECT_THAT(doctor("init --arch=x --blas essl").text, HasSubstr("essl.rte"));
  EXPECT_THAT(doctor("init --arch=ppc64").text, HasSubstr("mmdebstrap"));
  EXPECT_EQ(must("ls"), "");
}

TEST_F(Command, BuildMendsACopyAndRunsTheBundledSolver) {
  must("cp " HPL_DOCTOR_SOURCE "/examples/Make.broken .");
  write("bin/broken/HPL.dat", "tuned");
  const std::string before = read("Make.broken");
  EXPECT_THAT(must("hpl-doctor build --arch=broken"),
              AllOf(HasSubstr("bundled solver"), HasSubstr("smoke run PASSED"), HasSubstr("1 x 2")));
  EXPECT_EQ(read("Make.broken"), before);
  EXPECT_EQ(read("bin/broken/HPL.dat"), "tuned");
  EXPECT_THAT(must("hpl-doctor build --arch=broken --no-run"),
              AllOf(HasSubstr("up to date"), Not(HasSubstr("smoke"))));
  EXPECT_EQ(doctor("build --arch=broken --require-gpu").status, 1);
  EXPECT_THAT(must("! hpl-doctor run --arch=broken --here --fp64=emulated 2>&1"),
              HasSubstr("built for a GPU"));

  EXPECT_THAT(must("hpl-doctor run --arch=broken --here --time 1s"),
              AllOf(HasSubstr("PASSED"), HasSubstr("that DGEMM reaches")));
  write("mine.dat",
        replace_all(tool::hpl_dat_for({500, 64, 3, 1}), "6            output", "\n8            output"));
  const Diagnosis slow = doctor("run --arch=broken --here --dat mine.dat --min-gflops 1e9");
  EXPECT_EQ(slow.status, 1);
  EXPECT_THAT(slow.text, AllOf(HasSubstr("\"p\": 3"), HasSubstr("below --min-gflops")));

  const std::string left_behind =
      "grep -l " + folder() + "/bin/broke[n]/xhpl /proc/[0-9]*/cmdline 2>/dev/null || true";
  write("long.dat", tool::hpl_dat_for({20000, 256, 1, 2}));
  EXPECT_THAT(doctor("run --arch=broken --here --dat long.dat --time-limit 1s").text,
              HasSubstr("did not finish in 1 s"));
  EXPECT_EQ(must(left_behind), "");
  const Outcome ended = shell(
      "hpl-doctor run --arch=broken --here --dat long.dat 2>log & until grep -q NBMIN log; do sleep 0.1; "
      "done;"
      "hpl-doctor build --arch=broken --no-run; kill $!; wait $!");
  EXPECT_EQ(ended.status, 128 + SIGTERM) << "a build must not wait for a running benchmark";
  EXPECT_THAT(ended.output, HasSubstr("up to date"));
  EXPECT_EQ(must(left_behind), "");
}

TEST_F(Command, AnOrdinaryUserBuildsAndRunsFromAReadOnlyPackage) {
  const std::string prefix = "a prefix's \"#1\" $é";
  must(
      sformat("cpack --config {}/../CPackConfig.cmake -G TGZ -B package; mkdir {} work;"
              "tar xf package/*.tar.gz --strip-components=1 -C a*; chmod -R a-w a*; chmod a+rwx . work",
              folder_of(HPL_DOCTOR_PROGRAM), shell_quote(prefix)));
  environment.set("PATH", path(prefix + "/bin") + ":/usr/bin:/bin");
  environment.set("HOME", path("work"));
  const std::string as_user = sformat(
      "cd work; {} hpl-doctor ", geteuid() == 0 ? "setpriv --reuid=65534 --regid=65534 --clear-groups" : "");
  EXPECT_THAT(must(as_user + "build --arch=$(uname -m) --mpi mpich"), HasSubstr("smoke run PASSED"));
  EXPECT_THAT(must(as_user + "run --arch=$(uname -m) --here --memory 0.1%"), HasSubstr("that DGEMM reaches"));

  const auto complete = [&](const std::string& words) {
    return must(sformat(
        R"(cd work; bash -c '. ../a*/share/bash-completion/completions/hpl-doctor; COMP_WORDS=(hpl-doctor {});)"
        R"(COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _hpl_doctor hpl-doctor; echo "${{COMPREPLY[*]}}"')",
        words));
  };
  EXPECT_EQ(complete("bu"), "build\n");
  EXPECT_EQ(complete("run --min"), "--min-gflops\n");
  EXPECT_EQ(complete("check --format s"), "sarif\n");
  EXPECT_EQ(complete("run --fp64 = e"), "emulated\n");
  EXPECT_EQ(complete("build --arch ="), must("uname -m"));
  EXPECT_EQ(complete("explain stale-s"), "stale-soname\n");
  must("chmod -R u+w a*");
}

TEST_F(Command, ACudaBuildWithNoGpuSaysSo) {
  NEEDS("nvcc");
  if (has("/dev/nvidiactl")) GTEST_SKIP() << "this machine has a GPU";
  must("cp " HPL_DOCTOR_SOURCE "/examples/Make.CUDA .");
  must("mkdir -p 'nccl \"2/lib'; cc -shared -xc /dev/null -o 'nccl \"2/lib/libnccl.so.2'");
  environment.set("NCCL_ROOT", path("nccl \"2"));
  const std::string nccl = path("nccl \"2/lib/libnccl.so.2");
  EXPECT_THAT(must("hpl-doctor init --arch=CUDA2"), HasSubstr("NCCL:     " + nccl));
  const std::string build = R"(hpl-doctor build --arch=CUDA --gpu sm_90 --build-dir "o'neil \$1,\"2")";
  EXPECT_THAT(must(build), AllOf(HasSubstr("CUDA back end"), HasSubstr("smoke run PASSED"),
                                 HasSubstr("GPU went untested")));
  EXPECT_TRUE(read("bin/CUDA/xhpl").contains(nccl));
  EXPECT_EQ(doctor("check bin/CUDA/xhpl --gpu sm_90 --driver 600").faults(), "");
  EXPECT_EQ(shell(build + " --require-gpu").status, 1);
  EXPECT_THAT(must("hpl-doctor run --arch=CUDA --sbatch --nodes 4"),
              AllOf(HasSubstr("#SBATCH --nodes=4"), HasSubstr("--gres=gpu"), Not(HasSubstr("--sbatch"))));
}

TEST_F(Command, CrossBuildForPpc64le) {
  NEEDS("qemu-ppc64le");
  const std::string sysroot = install_named_by("TEST_PPC64LE_SYSROOT");
  if (sysroot.empty()) GTEST_SKIP() << "TEST_PPC64LE_SYSROOT does not name a sysroot";
  must("touch before");
  EXPECT_THAT(must("hpl-doctor build --arch=ppc64le --sysroot " + sysroot),
              HasSubstr("smoke run PASSED (emulated)"));
  EXPECT_THAT(must("readelf -h bin/ppc64le/xhpl"), HasSubstr("PowerPC64"));
  EXPECT_EQ(must("find " + sysroot + " -cnewer before"), "");
  EXPECT_EQ(doctor("check bin/ppc64le/xhpl").faults(), "wrong-machine");
}

TEST_F(Command, BuildLeavesATreeAsItWas) {
  plant_tree();
  write_make_arch({{"TOPdir", "/absent/hpl"}});
  make_and_run();
  must(
      "mkdir ../$(basename $PWD).tree; mv ./* ../$(basename $PWD).tree; mv ../$(basename $PWD).tree 'my "
      "tree'");
  const std::string listing = "find 'my tree' -printf '%p %T@ %l\\n' | sort";
  const std::string before = must(listing);
  const std::string build = "hpl-doctor build --arch=test --tree 'my tree' -j3";
  EXPECT_THAT(must(build), AllOf(HasSubstr("the HPL tree in"), HasSubstr("smoke run PASSED")));
  EXPECT_EQ(must(listing), before);
  EXPECT_THAT(must(build), HasSubstr("up to date"));
  must("echo '# changed' >> 'my tree/Make.test'");
  EXPECT_THAT(must(build), HasSubstr("built bin/test/xhpl"));
}

TEST_F(Command, BuildDoesNotTrustXhplsExitStatus) {
  plant_tree();
  write_make_arch({{"HPL_OPTS", "-DSPOIL_THE_RESULT"}});
  const Diagnosis failed = doctor("build --arch=test");
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.text, HasSubstr("residual check FAILED"));
  write_make_arch();
  EXPECT_THAT(doctor("build --arch=test --launcher mpirun.openmpi").text, HasSubstr("each rank ran alone"));
}

TEST_F(Command, AFailedBuildIsExplainedAndItsLogKept) {
  plant_tree();
  write_make_arch();
  need_magma_when_optimised();
  const Diagnosis diagnosis = doctor("build --arch=test --build-dir work");
  EXPECT_EQ(diagnosis.status, 1);
  EXPECT_THAT(diagnosis["missing-library"].symbols, testing::ElementsAre("magma_init"));
  EXPECT_THAT(read("work/hpl-doctor-test/build.log"), HasSubstr("undefined reference"));
}

TEST_F(Command, BuildTakesTheFixesOfAnIncludedFile) {
  plant_tree();
  write_make_arch({{"LAlib", ""}});
  write("Make.test", read("Make.test") + "include $(TOPdir)/site.mk  # The site's part.\n");
  write("site.mk", "-include $(TOPdir)/blas.mk\n");
  write("blas.mk", "LAlib = /absent/libopenblas.a\n");
  EXPECT_THAT(must("hpl-doctor build --arch=test"), HasSubstr("smoke run PASSED"));
  EXPECT_EQ(read("blas.mk"), "LAlib = /absent/libopenblas.a\n");

  write("site.mk", "NAME = blas.mk\ninclude $(TOPdir)/$(NAME)\n");
  EXPECT_THAT(must("rm -r bin; hpl-doctor build --arch=test"), HasSubstr("smoke run PASSED"));
}

TEST_F(Command, RunOnASharedCluster) {
  plant_tree();
  write_make_arch();
  write("path/sbatch", "#!/bin/sh\n");
  must("chmod +x path/sbatch");
  environment.set("PATH", path("path") + ":" + environment.get("PATH"));
  EXPECT_THAT(shell("hpl-doctor run --arch=test").errors, HasSubstr("--here"));
  write("hosts", "node1 slots=4\nnode2\n# a comment\nnode1\n");
  EXPECT_THAT(must("hpl-doctor run --arch=test --hostfile hosts --ranks 6 --dry-run"),
              AllOf(HasSubstr("2            P\n3            Q"), HasSubstr("-ppn 3")));
  EXPECT_FALSE(has("bin/test/xhpl"));
  EXPECT_THAT(must("hpl-doctor run --arch=test --here --ranks 3 --memory 1%"), HasSubstr("1 x 3"));
}

// scripts/slurm-check runs such commands under a real Slurm.
TEST_F(Command, RunKeepsWithinASlurmAllocation) {
  plant_tree();
  write_make_arch();
  write("path/srun", "#!/bin/sh\necho none pmi2\n");
  must("chmod +x path/srun");
  environment.set("PATH", path("path") + ":" + environment.get("PATH"));
  const auto dry_run = [&](const std::string& variables, const std::string& options = "") {
    return must(sformat("env {} hpl-doctor run --arch=test --dry-run {}", variables, options));
  };
  const std::string job = "SLURM_JOB_ID=7 SLURM_JOB_NUM_NODES=3 ";
  EXPECT_THAT(dry_run(job + "'SLURM_JOB_CPUS_PER_NODE=4(x2),1' SLURM_MEM_PER_CPU=40"),
              AllOf(HasSubstr("srun --nodes=3 --ntasks=3 --cpus-per-task=1 "), HasSubstr("--mpi=pmi2"),
                    HasSubstr("\n3328         N\n"), Not(HasSubstr("--over"))));
  EXPECT_THAT(dry_run(job + "'SLURM_JOB_CPUS_PER_NODE=512(x3)' SLURM_STEP_ID=0", "--ranks 6"),
              AllOf(HasSubstr("--cpus-per-task=256 "), HasSubstr("--overlap")));
  EXPECT_THAT(dry_run(job + "'SLURM_JOB_CPUS_PER_NODE=1(x3)'", "--ranks 6"), HasSubstr("--overcommit"));
  EXPECT_THAT(dry_run("", "--launcher 'srun -p gpu' --ranks 2 --threads 3"),
              HasSubstr("srun -p gpu -n 2 --cpus-per-task=3 --mpi=pmi2 env"));
  EXPECT_THAT(dry_run("", "--launcher 'srun -n4 -c 2 --mpi=none'"),
              HasSubstr("srun -n4 -c 2 --mpi=none env"));
}

}  // namespace
}  // namespace tests
