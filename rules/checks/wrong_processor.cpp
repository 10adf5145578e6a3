// Code that was built for a newer processor than the one that will run it.
#include <elf.h>

#include <array>
#include <optional>
#include <string>
#include <utility>

#include "linkcheck/driver/compiled_features.h"
#include "linkcheck/elf/isa_note.h"
#include "linkcheck/elf/x86_code.h"
#include "rules/checks/checks.h"

namespace rules {

const Rule kWrongProcessor{
    "wrong-processor", "The program or a library uses instructions that the processor which runs it lacks.",
    "`-march=native` and `-xHost` mean the node that compiles, which in a cluster is often newer than some "
    "that "
    "run. The program then dies of `Illegal instruction`, or the loader refuses it for its ISA level. A "
    "forced "
    "OPENBLAS_CORETYPE does the same.",
    "Compile for the oldest node, and name it with `--cpu`. HPL spends its time in the BLAS, which chooses "
    "its "
    "kernels at run time, so little speed is lost.",
    "Removing the ISA note from the file, which turns the loader's refusal into a crash."};

namespace {

/// These are compiled like the rest of their program, and never choose code by the processor.
constexpr std::string_view kPlainFunctions = "main HPL_* HPCC_*";

/// OpenBLAS's names for its kernels, in lower case, and a processor that has just what each needs.
constexpr auto kCoreTypes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"nehalem", "x86-64-v2"},
    {"sandybridge", "sandybridge"},
    {"haswell zen", "x86-64-v3"},
    {"skylakex cooperlake sapphirerapids", "x86-64-v4"},
    {"bulldozer piledriver steamroller excavator", "bdver1"},
    {"power9", "power9"},
    {"power10", "power10"},
    {"armv8sve neoversev1 neoversev2 a64fx", "neoverse-v1"},
});

Finding beyond_cpu(const Cpu& cpu, const std::string& what, const Strings& lacked, std::string advice) {
  if (&cpu == &this_cpu()) advice += "; if it is meant for other nodes, name their processor with `--cpu`";
  return {.rule = &kWrongProcessor,
          .stage = Stage::Run,
          .message = sformat("{}, but {} lacks {}", what, cpu.name, some_of(lacked, 4)),
          .advice = std::move(advice)};
}

std::string flag_for(const Cpu& cpu) {
  if (&cpu == &this_cpu()) return cpu.machine == EM_X86_64 ? "-march=native" : "-mcpu=native";
  if (cpu.name == "x86-64-v1") return "-march=x86-64";
  return (cpu.machine == EM_X86_64 || cpu.name.starts_with("armv") ? "-march=" : "-mcpu=") + cpu.name;
}

Fix compile_for(const Cpu& cpu, const std::vector<const Argument*>& flags, const Editor& editor) {
  Fix fix{.summary = sformat("compile with `{}`", flag_for(cpu))};
  for (const Argument* flag : flags) {
    fix.edits.push_back(flag == flags.back() ? editor.replace(flag->span, {flag_for(cpu)})
                                             : editor.remove(flag->span));
  }
  return fix;
}

/// A link command may compile sources too.
const Command* compiler_of_sources(Replay& replay) {
  if (!replay.build().compiles().empty()) return &replay.build().compiles().front().command;
  const Command* link = replay.command();
  const bool has_source =
      link != nullptr && std::ranges::count(link->arguments, Argument::Kind::Source, &Argument::kind) > 0;
  return has_source ? link : nullptr;
}

void check_flags(Replay& replay, const Cpu& cpu, Findings& findings) {
  const Command* compiler = compiler_of_sources(replay);
  if (compiler == nullptr) return;
  const std::vector<const Argument*> flags = compiler->matching(kCpuFlags);
  const auto is_native = [](const Argument* flag) { return flag->text.ends_with("=native"); };
  if (flags.empty() || (&cpu == &this_cpu() && std::ranges::all_of(flags, is_native))) return;
  const Strings lacked = cpu.lacking(features_compiled_for(replay.machine().toolchain, *compiler));
  if (lacked.empty()) return;

  Finding finding = beyond_cpu(cpu, sformat("the code is compiled with `{}`", flags.back()->text), lacked,
                               sformat("compile with `{}` instead", flag_for(cpu)));
  finding.span = flags.back()->span;
  finding.subject = "flags";
  const bool is_likely = std::ranges::any_of(cpu_features(), [&](const CpuFeature& feature) {
    return !feature.is_seldom_used && contains(lacked, feature.name);
  });
  if (!is_likely) finding.severity = Severity::Warning;
  // The flag may be right for nodes that we have not been told of, so only a named processor overrules it.
  if (&cpu != &this_cpu()) finding.candidates = offer({compile_for(cpu, flags, replay.editor())});
  findings.push_back(std::move(finding));
}

/// Libraries are judged only by their marks, since they are often built in several forms of which one is
/// chosen.
std::optional<Finding> judge_file(const LoadedObject& object, const Cpu& cpu) {
  const std::string name = base_name(object.path);
  const std::string advice =
      sformat("build it with `{}`, or install a build for this processor", flag_for(cpu));
  if (const Cpu* level = marked_isa_level(*object.binary);
      level != nullptr && !cpu.lacking(level->features).empty()) {
    Finding finding = beyond_cpu(cpu, sformat("{} is marked as needing {}", name, level->name),
                                 cpu.lacking(level->features), advice);
    finding.stage = Stage::Load;
    return finding;
  }
  if (object.binary->kind != BinaryKind::Program || cpu.machine != EM_X86_64 || object.file == nullptr) {
    return std::nullopt;
  }
  const CodeBeyondCpu code = find_code_beyond(cpu, object.file->bytes, kPlainFunctions);
  if (code.features.empty()) return std::nullopt;
  Finding finding = beyond_cpu(cpu, name + " holds instructions of a newer processor", code.features, advice);
  finding.notes = {sformat("the first is at address {:#x}{}", code.address,
                           code.function.empty() ? "" : ", in " + demangle(code.function))};
  return finding;
}

void check_files(Replay& replay, const Cpu& cpu, Findings& findings) {
  const std::vector<LoadedObject>& objects = replay.load()->objects;
  for (std::size_t index = 0; index < objects.size(); ++index) {
    std::optional<Finding> finding = judge_file(objects[index], cpu);
    if (!finding) continue;
    if (index > 0) finding->span = replay.origin_of(index);
    finding->subject = objects[index].path;
    finding->files = {objects[index].path};
    findings.push_back(std::move(*finding));
  }
}

void check_forced_kernels(const LoadResult& process, const Cpu& cpu, Findings& findings) {
  constexpr std::string_view kVariable = "OPENBLAS_CORETYPE";
  const std::string forced = process.request.environment.get(kVariable);
  const auto* row =
      find_first(kCoreTypes, [&](const auto& type) { return matches_any(type.first, to_lower(forced)); });
  if (row == nullptr || cpu_named(row->second)->machine != cpu.machine) return;
  Strings lacked = cpu.lacking(cpu_named(row->second)->features);
  if (lacked.empty()) return;
  // Only a build that holds the kernels of many processors reads the variable, and so has its name.
  const LoadedObject* blas = find_first(process.objects, [&](const LoadedObject& object) {
    return object.file != nullptr &&
           (&object == &process.objects[0] || object.binary->defines("openblas_get_config")) &&
           find_text(object.file->bytes, kVariable) != std::string_view::npos &&
           find_text(object.file->bytes, "Core not found") != std::string_view::npos;
  });
  if (blas == nullptr) return;
  Finding finding = beyond_cpu(cpu, sformat("{}={} forces OpenBLAS's kernels", kVariable, forced), lacked,
                               "unset it, so that OpenBLAS chooses for itself");
  finding.subject = kVariable;
  finding.files = {blas->path};
  findings.push_back(std::move(finding));
}

}  // namespace

void check_processor(Replay& replay, Findings& findings) {
  const Cpu* cpu = replay.options().cpu;
  if (cpu == nullptr || replay.load() == nullptr || replay.load()->objects.empty()) return;
  const Target target = replay.load()->request.binary->target;
  if (target.bits != 64) return;
  if (target.machine != cpu->machine) {
    if (cpu == &this_cpu()) return;  // It is a cross build, for a processor that has not been named.
    findings.push_back(
        {.rule = &kWrongProcessor,
         .stage = Stage::Load,
         .message = sformat("this is built for {}, which {} is not", describe(target), cpu->name),
         .advice = "use a compiler for that processor, or correct `--cpu`",
         .subject = "architecture"});
    return;
  }
  check_flags(replay, *cpu, findings);
  check_files(replay, *cpu, findings);
  check_forced_kernels(*replay.load(), *cpu, findings);
}

}  // namespace rules
