// What Slurm prints when it will not run a job or a step.
#include "rules/log/messages.h"

namespace rules {

Messages scheduler_messages() {
  using enum Message::Kind;
  using enum Message::Subject;
  Messages rows{
      {.rule = &kLaunchRefused,
       .meaning = "Slurm cannot grant what was asked for",
       .advice = "compare the request with `sinfo -o '%P %c %m %G %l'`; a step cannot have more than its "
                 "job's allocation",
       .forms =
           {{"more processors requested than permitted",
             "srun: error: Unable to create step for job 1: More processors requested than permitted"},
            {"requested node configuration is not available",
             "sbatch: error: Batch job submission failed: Requested node configuration is not available"},
            {"node count specification invalid",
             "sbatch: error: Batch job submission failed: Node count specification invalid"},
            {"only allocated [0-9]* nodes asked for", "srun: error: Only allocated 1 nodes asked for 2"},
            {"invalid generic resource gres specification",
             "srun: error: Invalid generic resource (gres) specification"},
            {"invalid trackable resource tres specification",
             "srun: error: Invalid Trackable RESource (TRES) specification"},
            {"requested partition configuration not available",
             "srun: Requested partition configuration not available now"},
            {"memory specification can not be satisfied",
             "sbatch: error: Memory specification can not be satisfied"},
            {"invalid partition name|specified", "sbatch: error: invalid partition specified: gpu"},
            {"requested time limit is invalid",
             "srun: error: Requested time limit is invalid (missing or exceeds"}}},
      {.kind = Symptom,
       .rule = &kLaunchRefused,
       .meaning = "another job step holds the allocation, so this one waits",
       .advice = "start the shell with salloc and not with `srun --pty`, or set SLURM_OVERLAP=1; `squeue -s` "
                 "lists the steps",
       .forms = {{"step creation temporarily|still disabled",
                  "srun: Job 1 step creation temporarily disabled, retrying (Requested nodes are busy)"}}},
      {.rule = &kLaunchRefused,
       .meaning = "Slurm's accounting does not allow this job",
       .advice = "name an account and a QOS that `sacctmgr show assoc user=$USER` lists, and stay within "
                 "their limits",
       .forms = {{"invalid account or account/partition",
                  "sbatch: error: Batch job submission failed: Invalid account or account/partition "
                  "combination specified"},
                 {"job violates accounting/qos policy",
                  "sbatch: error: Batch job submission failed: Job violates accounting/QOS policy"},
                 {"invalid qos specification",
                  "sbatch: error: Batch job submission failed: Invalid qos specification"}}},
      {.rule = &kLaunchRefused,
       .meaning = "srun has inherited Slurm variables that contradict each other",
       .advice = "unset the variables that the message names before srun, or submit the job from outside any "
                 "other job",
       .forms = {{"slurm_mem_per_node are mutually exclusive",
                  "srun: fatal: SLURM_MEM_PER_CPU, SLURM_MEM_PER_GPU, and SLURM_MEM_PER_NODE are mutually "
                  "exclusive."},
                 {"set by two different environment variables",
                  "srun: fatal: cpus-per-task set by two different environment variables"}}},
      {.rule = &kNodeUnreachable,
       .meaning = "Slurm's daemons do not answer, or do not accept this node's credentials",
       .advice = "see `scontrol ping` and `sinfo -R`; all nodes need the same slurm.conf, munge key and time",
       .forms =
           {{"unable to contact slurm controller",
             "srun: error: Unable to allocate resources: Unable to contact slurm controller (connect "
             "failure)"},
            {"munge encode|decode failed",
             "srun: error: Munge encode failed: Failed to access \"/run/munge/munge.socket.2\""},
            {"invalid job credential",
             "srun: error: Task launch for StepId=1.0 failed on node node1: Invalid job credential"},
            {"due to node failure",
             "slurmstepd: error: *** JOB 1 ON node1 CANCELLED AT 2024-01-01T00:00:00 DUE TO NODE FAILURE"}}},
      {.kind = Symptom,
       .rule = &kLaunchRefused,
       .meaning = "Slurm, or a filter that the site has added to it, refuses the request",
       .advice =
           "mend the option that its message names; `sbatch --test-only` tries a request without running it",
       .forms = {{"batch job submission failed",
                  "sbatch: error: Batch job submission failed: Unspecified error"},
                 {"error unable to allocate resources",
                  "srun: error: Unable to allocate resources: Access/permission denied"}}},
      {.kind = Symptom,
       .rule = &kLaunchRefused,
       .meaning = "this Slurm does not know the option `{0}`",
       .advice = "see `sinfo --version`, and spell it as that release does; before 19.05, GPUs are asked for "
                 "with --gres=gpu:N",
       .forms = {{"sbatch|srun|salloc unrecognized option {-*}", "sbatch: unrecognized option '--gpus=4'"}}},
  };
  return at_stage(Stage::Run, std::move(rows));
}

}  // namespace rules
