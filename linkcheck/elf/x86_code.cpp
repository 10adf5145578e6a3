#include "linkcheck/elf/x86_code.h"

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>

#include <array>
#include <climits>
#include <memory>
#include <optional>
#include <vector>

#include "linkcheck/elf/elf_base.h"

// LLVM's own header declares these for every target that it was built with.
extern "C" void LLVMInitializeX86TargetInfo();
extern "C" void LLVMInitializeX86TargetMC();
extern "C" void LLVMInitializeX86Disassembler();

namespace linkcheck {
namespace {

using Elf = llvm::object::ELF64LE;

enum class Encoding { Legacy, Vex, Evex };

/// It stands in the table for the instructions by which a program asks what processor it is on.
constexpr std::string_view kAsksProcessor = "cpuid";
/// The names of functions and variables that answer the same question.
constexpr std::string_view kAskingSymbols = "*cpu* *CPU* *Cpu* getauxval *hwcap*";
/// Those among them that are about which core a thread runs on, or its clock.
constexpr std::string_view kSchedulingSymbols = "*sched_* *cputime* *cpuclock* *cpubind* *cpuset* numa_*";

/// Shell patterns for LLVM's names of instructions, in which Y marks 256-bit operands. The first row that
/// fits counts. TZCNT and LZCNT are left out, because older processors run them as other instructions.
struct Extension {
  Encoding encoding;
  std::string_view instructions;
  std::string_view feature;
};
constexpr auto kExtensions = std::to_array<Extension>({
    {Encoding::Evex, "VPDP*", "avx512vnni"},
    {Encoding::Evex, "VPERMB* VPERM[IT]2B* VPMULTISHIFT* VPSH[LR]D* VPCOMPRESS[BW]* VPEXPAND[BW]*",
     "avx512vbmi"},
    {Encoding::Evex, "*Z128* *Z256*", "avx512vl"},
    {Encoding::Evex, "*", "avx512f"},
    {Encoding::Vex, "K*", "avx512f"},
    {Encoding::Vex, "VF*M*132* VF*M*213* VF*M*231*", "fma"},
    {Encoding::Vex, "VF*MADD* VF*MSUB*", "fma4"},
    {Encoding::Vex, "VPERMIL* VPERM2F* VPTEST*", "avx"},
    {Encoding::Vex, "VP*Y* V*I128* VPBROADCAST* V*GATHER* VPS[LR][LA]V* VPBLENDD* VBROADCASTS*rr", "avx2"},
    {Encoding::Vex, "V*", "avx"},
    {Encoding::Vex, "ANDN* BEXTR* BLS*", "bmi"},
    {Encoding::Vex, "BZHI* MULX* PDEP* PEXT* RORX* S[AH][LR]X*", "bmi2"},
    {Encoding::Legacy, "CPUID XGETBV", kAsksProcessor},
    {Encoding::Legacy, "POPCNT*", "popcnt"},
    {Encoding::Legacy, "CRC32* PCMP[EI]STR* PCMPGTQ*", "sse4.2"},
    {Encoding::Legacy,
     "*BLEND* DPP[SD]* EXTRACTPS* INSERTPS* PACKUSDW* PCMPEQQ* PEXTR[BDQ]* PINSR[BDQ]* PM[AI][XN]S[BD]* "
     "PM[AI][XN]U[DW]* PMOV[SZ]X* PMULDQ* PMULLD* PTEST* ROUND*",
     "sse4.1"},
    {Encoding::Legacy, "PABS* PALIGNR* PHADD* PHSUB* PMADDUBSW* PMULHRSW* PSHUFB* PSIGN*", "ssse3"},
    {Encoding::Legacy, "ADDSUBP* HADDP* HSUBP* LDDQU* MOVDDUP* MOVS[HL]DUP* ISTT_*", "sse3"},
    {Encoding::Legacy, "EXTRQ* INSERTQ* MOVNTS[SD]*", "sse4a"},
});

Encoding encoding_of(std::string_view instruction) {
  const std::size_t first = instruction.find_first_not_of("\x26\x2E\x36\x3E\x64\x65\x67");
  const char byte = first < instruction.size() ? instruction[first] : '\0';
  return byte == '\x62'                     ? Encoding::Evex
         : byte == '\xC4' || byte == '\xC5' ? Encoding::Vex
                                            : Encoding::Legacy;
}

class Decoder {
 public:
  struct Instruction {
    std::size_t size = 0;      ///< 0 if the bytes are no instruction.
    std::string_view feature;  ///< Empty if every x86-64 has it.
  };

  Decoder() {
    const llvm::Triple triple("x86_64-unknown-linux-gnu");
    static const llvm::Target* const target = [&] {
      LLVMInitializeX86TargetInfo();
      LLVMInitializeX86TargetMC();
      LLVMInitializeX86Disassembler();
      std::string unused;
      return llvm::TargetRegistry::lookupTarget(triple, unused);
    }();
    registers_.reset(target->createMCRegInfo(triple));
    assembly_.reset(target->createMCAsmInfo(*registers_, triple, options_));
    subtarget_.reset(target->createMCSubtargetInfo(triple, "", ""));
    names_.reset(target->createMCInstrInfo());
    context_.emplace(triple, assembly_.get(), registers_.get(), subtarget_.get());
    disassembler_.reset(target->createMCDisassembler(*subtarget_, *context_));
    features_.resize(names_->getNumOpcodes());
  }

  Instruction decode(std::string_view code) {
    llvm::MCInst decoded;
    std::uint64_t size = 0;
    const llvm::ArrayRef<std::uint8_t> bytes(reinterpret_cast<const std::uint8_t*>(code.data()), code.size());
    if (disassembler_->getInstruction(decoded, size, bytes, 0, llvm::nulls()) !=
        llvm::MCDisassembler::Success) {
      return {};
    }
    std::optional<std::string_view>& feature = features_.at(decoded.getOpcode());
    if (!feature) feature = feature_of(to_view(names_->getName(decoded.getOpcode())), code.substr(0, size));
    return {size, *feature};
  }

 private:
  static std::string_view feature_of(std::string_view name, std::string_view bytes) {
    const Extension* row = find_first(kExtensions, [&](const Extension& extension) {
      return extension.encoding == encoding_of(bytes) && matches_any(extension.instructions, name);
    });
    return row != nullptr ? row->feature : "";
  }

  llvm::MCTargetOptions options_;
  std::unique_ptr<llvm::MCRegisterInfo> registers_;
  std::unique_ptr<llvm::MCAsmInfo> assembly_;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget_;
  std::unique_ptr<llvm::MCInstrInfo> names_;
  std::optional<llvm::MCContext> context_;
  std::unique_ptr<llvm::MCDisassembler> disassembler_;
  /// By opcode, worked out when each is first met.
  std::vector<std::optional<std::string_view>> features_;
};

struct Code {
  std::string_view name;
  std::uint64_t address = 0;
  std::string_view bytes;
};

struct Program {
  Code text;
  std::vector<Code> functions;
  bool names_asking_symbol = false;
};

void read_symbols(const llvm::object::ELFFile<Elf>& file, const Elf::Shdr& table, Program& program) {
  const std::string_view names = to_view(take(file.getStringTableForSymtab(table)));
  const Code& text = program.text;
  for (const Elf::Sym& symbol : take(file.symbols(&table))) {
    const std::string_view name = string_at(names, symbol.st_name).substr(0, PATH_MAX);
    const bool is_imported = symbol.isUndefined();
    const bool asks = is_imported
                          ? matches_any(kAskingSymbols, name) && !matches_any(kSchedulingSymbols, name)
                          : symbol.getType() == llvm::ELF::STT_GNU_IFUNC;
    program.names_asking_symbol = program.names_asking_symbol || asks;
    const std::uint64_t offset = symbol.st_value - text.address;
    if (symbol.getType() == llvm::ELF::STT_FUNC && !is_imported && offset < text.bytes.size()) {
      program.functions.push_back({name, symbol.st_value, text.bytes.substr(offset, symbol.st_size)});
    }
  }
}

Program read_program(std::string_view bytes) {
  const auto file = take(llvm::object::ELFFile<Elf>::create({bytes.data(), bytes.size()}));
  const auto sections = take(file.sections());
  Program program;
  for (const Elf::Shdr& section : sections) {
    if (section.sh_type != llvm::ELF::SHT_PROGBITS || take(file.getSectionName(section)) != ".text") continue;
    const llvm::ArrayRef<std::uint8_t> code = take(file.getSectionContents(section));
    program.text = {{}, section.sh_addr, {reinterpret_cast<const char*>(code.data()), code.size()}};
    break;
  }
  for (const unsigned type : {llvm::ELF::SHT_SYMTAB, llvm::ELF::SHT_DYNSYM}) {
    const auto* table =
        find_first(sections, [&](const Elf::Shdr& section) { return section.sh_type == type; });
    if (table != nullptr) read_symbols(file, *table, program);
  }
  return program;
}

/// Adds what the code needs to `found`. False if it was not all judged: if it asks what processor it is on,
/// or cannot be trusted to be code. Some compilers put tables among the instructions, and those decode as
/// anything.
bool judge(const Cpu& cpu, const Code& code, CodeBeyondCpu& found) {
  // A compiler's flags show all through its code, so a clean start saves decoding the rest.
  constexpr std::size_t kTellingStart = std::size_t{512} << 10;
  thread_local Decoder decoder;
  CodeBeyondCpu more = found;
  for (std::size_t offset = 0; offset < code.bytes.size();) {
    if (offset > kTellingStart && more.features.empty()) return false;
    const auto [size, feature] = decoder.decode(code.bytes.substr(offset));
    if (size == 0 || feature == kAsksProcessor) return false;
    if (!feature.empty() && !contains(cpu.features, feature)) {
      if (more.features.empty()) more.address = code.address + offset;
      add_once(more.features, feature);
    }
    offset += size;
  }
  found = std::move(more);
  return true;
}

}  // namespace

CodeBeyondCpu find_code_beyond(const Cpu& cpu, std::string_view elf_bytes, std::string_view plain_functions) {
  Program program;
  try {
    program = read_program(elf_bytes);
  } catch (const Damaged&) {
    return {};
  }
  CodeBeyondCpu found;
  if (program.names_asking_symbol || !judge(cpu, program.text, found)) {
    // Symbols may overlap, so the bytes to decode are bounded as well.
    std::size_t bytes_left = program.text.bytes.size();
    for (const Code& function : program.functions) {
      if (function.bytes.size() > bytes_left || !matches_any(plain_functions, function.name)) continue;
      bytes_left -= function.bytes.size();
      judge(cpu, function, found);
    }
  }
  const Code* holder = find_first(program.functions, [&](const Code& function) {
    return found.address - function.address < function.bytes.size();
  });
  if (holder != nullptr) found.function = holder->name;
  return found;
}

}  // namespace linkcheck
