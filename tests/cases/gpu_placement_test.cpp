// Which GPUs a run is planned for, with stand-ins for nvidia-smi and srun. scripts/slurm-check has a real
// Slurm.
#include "linkcheck/machine/gpus.h"
#include "tests/cases/case.h"

namespace tests {
namespace {

using testing::AllOf;

class GpuPlacement : public Case {
 protected:
  GpuPlacement() {
    environment.set("PATH", path("path") + ":" + environment.get("PATH"));
    environment.unset("CUDA_VISIBLE_DEVICES");
  }

  void plant_program(const std::string& name, const std::string& script) const {
    write("path/" + name, "#!/bin/sh\n" + script);
    must("chmod +x path/" + name);
  }

  void plant_gpus(const std::string& rows, const std::string& listing = "") const {
    plant_program("nvidia-smi", sformat("if [ $1 = -L ]; then echo '{}'; else echo '{}'; fi", listing, rows));
  }

  /// Another job has filled the third.
  void plant_four_gpus() const {
    plant_gpus(
        "GPU-a1, 580.95, 80000, 9.0\nGPU-a2, 580.95, 80000, 9.0\nGPU-b3, 580.95, 800, 9.0\nGPU-c4, 580.95, "
        "80000, 9.0");
  }

  std::vector<LocalGpu> visible() const {
    Toolchain toolchain;
    return visible_gpus(toolchain, environment);
  }

  std::string dry_run(const std::string& variables, const std::string& options = "") const {
    const Outcome outcome =
        shell(sformat("env {} hpl-doctor run --arch=CUDA --dry-run {}", variables, options));
    return outcome.output + outcome.errors;
  }
};

TEST_F(GpuPlacement, CudaVisibleDevicesChooses) {
  plant_four_gpus();
  EXPECT_EQ(visible().size(), 4U);
  const std::map<std::string, std::string> choices{{"", ""},
                                                   {"3,0", "GPU-c4 GPU-a1"},
                                                   {"0,2,-1,1", "GPU-a1 GPU-b3"},
                                                   {"GPU-b,1", "GPU-b3 GPU-a2"},
                                                   {"GPU-a", ""},
                                                   {"4", ""},
                                                   {"NoDevFiles", ""}};
  for (const auto& [value, expected] : choices) {
    environment.set("CUDA_VISIBLE_DEVICES", value);
    Strings uuids;
    for (const LocalGpu& gpu : visible()) uuids.push_back(gpu.uuid);
    EXPECT_EQ(join(uuids), expected) << value;
  }
}

TEST_F(GpuPlacement, GpusThatTellLess) {
  plant_program(
      "nvidia-smi",
      R"(case $1 in *compute_cap*) echo 'Field "compute_cap" is not a valid field to query.'; exit 2;; esac
    echo 'GPU-a1, 470.82.01, 16000')");
  ASSERT_EQ(visible().size(), 1U);
  EXPECT_EQ(visible()[0].driver, "470.82.01");

  plant_gpus("GPU-a1, 580.95, [N/A], 12.1");
  EXPECT_TRUE(visible().at(0).uses_host_memory);

  plant_gpus("GPU-a1, 580.95, [Insufficient Permissions], 8.0",
             "GPU 0: A100 (UUID: GPU-a1)\n  MIG 3g.40gb  Device  0: (UUID: MIG-x)\n  MIG 1g.10gb  Device  1: "
             "(UUID: MIG-y)");
  ASSERT_EQ(visible().size(), 1U);
  EXPECT_EQ(visible()[0].uuid, "MIG-x");
  environment.set("CUDA_VISIBLE_DEVICES", "MIG-y");
  EXPECT_EQ(visible().at(0).free_bytes, 9'000'000'000U);
}

TEST_F(GpuPlacement, ARunAsksSlurmForTheGpusThatItUses) {
  NEEDS("nvcc");
  plant_gpus("");
  plant_program("srun", "echo pmi2 $PMIX");
  must("hpl-doctor init --arch=CUDA --mpi openmpi");
  const std::string job = "SLURM_JOB_ID=7 SLURM_JOB_NUM_NODES=2 PMIX=pmix ";
  EXPECT_THAT(dry_run(job), HasSubstr("give --gpus-per-node"));
  EXPECT_THAT(dry_run(job, "--gpus-per-node 4"), HasSubstr("give --n or --dat"));
  EXPECT_THAT(dry_run(job, "--gpus-per-node 4 --n 50000"),
              AllOf(HasSubstr("--ntasks=8 "), HasSubstr("--gres=gpu:4 ")));
  EXPECT_THAT(dry_run("", "--launcher 'srun -p gpu' --nodes 2 --ranks 4 --n 50000"),
              HasSubstr("--nodes=2 --gres=gpu:2 "));
  EXPECT_THAT(
      dry_run("",
              "--sbatch --nodes 2 --grid 2x4 --sbatch-option=--account=x --sbatch-option '--comment=a b'"),
      AllOf(HasSubstr("#SBATCH --gres=gpu:4\n#SBATCH --account=x\n#SBATCH \"--comment=a b\"\n"),
            testing::EndsWith("--nodes 2 --grid 2x4\n")));
  EXPECT_THAT(dry_run("", "--sbatch '--sbatch-option=-p a\nreboot'"), HasSubstr("is not one option"));

  plant_four_gpus();
  EXPECT_THAT(dry_run("CUDA_VISIBLE_DEVICES=3"), AllOf(HasSubstr("\n97280        N\n"), HasSubstr(" -n 1 ")));
  EXPECT_THAT(dry_run("CUDA_VISIBLE_DEVICES="), HasSubstr("leaves it none"));
  EXPECT_THAT(dry_run(job + "SLURM_GPUS_ON_NODE=4", "--ranks 4"),
              AllOf(HasSubstr("\n195584       N\n"), HasSubstr("--gres=gpu:2 ")));
  EXPECT_THAT(dry_run(job), Not(HasSubstr("--gres")));
  EXPECT_THAT(dry_run(job + "SLURM_GPUS_ON_NODE=4 PMIX="),
              testing::ContainsRegex("env SLURM_GRES=gpu:4 [^ ]*mpirun"));
}

TEST_F(GpuPlacement, TheProblemCanBeGivenAndADryRunStartsNothing) {
  plant_tree();
  write_make_arch();
  const std::string run = "hpl-doctor run --arch=test --here --dry-run ";
  EXPECT_THAT(must(run + "--n 1001 --nb 48 --grid 3x1"),
              AllOf(HasSubstr("\n1001         N\n"), HasSubstr("\n48           NB\n"),
                    HasSubstr("3            P\n1            Q"), HasSubstr("-n 3 ")));
  EXPECT_THAT(shell(run + "--grid 2x2 --ranks 3").errors, HasSubstr("--grid has 4"));
  EXPECT_THAT(shell(run + "--grid 2x").errors, HasSubstr("not a grid"));
  EXPECT_THAT(shell(run + "--n 2000000000").errors, HasSubstr("for each rank"));
  plant_program("launch", "touch " + path("started"));
  EXPECT_THAT(must(run + "--time 10s --launcher launch"), HasSubstr("measures no rate"));
  EXPECT_FALSE(has("started"));
}

}  // namespace
}  // namespace tests
