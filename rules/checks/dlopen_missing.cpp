// GPU shims that open a host BLAS by a name that is fixed in their source.
#include "linkcheck/knowledge/hpl.h"
#include "linkcheck/replay/blas_in_use.h"
#include "linkcheck/subject/c_source.h"
#include "linkcheck/subject/products.h"
#include "rules/checks/checks.h"

namespace rules {

const Rule kDlopenMissing{
    "dlopen-missing",
    "A library opens a BLAS by a fixed name that will not load, or that lacks the names which it looks up.",
    "FERMI's shim opens libmkl_intel_lp64.so for its CPU share, whatever was linked, and looks up `dgemm` "
    "with no underscore. No link or ldd shows that; xhpl exits at its first dgemm.",
    "Edit the shim's source: both the library's name and the symbols' names. `build` does so in its copy of "
    "the tree.",
    "Linking OpenBLAS to MKL's name: it has no `dgemm`, so the next step fails."};

namespace {

struct Literal {
  std::string text;
  std::string file;  ///< Empty if it was read from a binary.
  int line = 0;
};

struct Opens {
  std::vector<Literal> libraries;
  std::vector<Literal> symbols;
};

bool names_a_blas(std::string_view text) {
  const Family* family =
      text.contains(".so") && !text.contains(' ') ? family_of_name(base_name(text)) : nullptr;
  return family != nullptr && family->role == Role::Blas;
}

/// A shim that the build will make has no strings to read yet.
Opens opens_in_sources(Replay& replay) {
  Opens opens;
  for (const CompileCommand& compile : replay.build().compiles()) {
    for (const std::string& source : compile.sources) {
      if (!replay.machine().files().open(source).bytes.contains("dlopen")) continue;
      Compilation edited{compile.command, edited_copy_of(replay.machine(), replay.subject(), source)};
      append(edited.compiler.arguments, parse_arguments({{"-I" + folder_of(source), {}}}));
      for (const CallInSource& call : outline(replay.machine().preprocess({edited})[0]->code).calls) {
        if (call.function == "dlopen" && names_a_blas(call.first_string))
          opens.libraries.push_back({call.first_string, source, call.line});
        if (call.function == "dlsym" && !blas_routine_of(call.first_string).empty())
          opens.symbols.push_back({call.first_string, source, call.line});
      }
    }
  }
  return opens;
}

Opens opens_in_binary(const Binary& binary) {
  Opens opens;
  for (const std::string& text : split(binary.section_bytes(".rodata"), '\0')) {
    if (names_a_blas(text)) opens.libraries.push_back({text});
    if (text.size() > 3 && text == to_lower(text) && !blas_routine_of(text).empty())
      opens.symbols.push_back({text});
  }
  return opens;
}

/// The BLAS to open instead, and a name by which the shim will find it.
std::optional<BlasLibrary> replacement(Replay& replay, std::size_t shim) {
  std::optional<BlasLibrary> blas = host_blas(replay);
  if (!blas || !blas->file->is_shared_library()) {
    const Providers installed(replay.loader().files(), replay.run_time_folders(),
                              replay.load()->request.binary->target);
    const std::vector<Provider> providers = blas && blas->family != nullptr
                                                ? installed.of_family(*blas->family, {"dgemm_"})
                                                : installed.of_role(Role::Blas, {"dgemm_"});
    const Provider* shared = find_first(providers, [](const Provider& provider) {
      return provider.libraries.size() == 1 && provider.libraries[0].file->is_shared_library();
    });
    if (shared == nullptr) return std::nullopt;
    blas = BlasLibrary{shared->path(), shared->libraries[0].file, shared->family, {}};
  }
  const std::string& soname = blas->file->binary->dynamic.soname;
  if (replay.load()->named(soname) != nullptr ||
      replay.loader().search(*replay.load(), shim, soname).file == blas->file) {
    blas->path = soname;
  }
  return blas;
}

void propose_names(Replay& replay, std::size_t shim, const Opens& opens, Finding& finding) {
  const std::optional<BlasLibrary> blas = replacement(replay, shim);
  if (!blas) return;
  Strings changes;
  std::vector<SourceEdit> edits;
  const auto change = [&](const Literal& literal, const std::string& to) {
    if (to == literal.text) return;
    add_once(changes, sformat("\"{}\" to \"{}\"", literal.text, to));
    if (!literal.file.empty()) {
      edits.push_back({literal.file, literal.line, '"' + literal.text + '"',
                       '"' + replace_all(replace_all(to, "\\", "\\\\"), "\"", "\\\"") + '"'});
    }
  };
  for (const Literal& library : opens.libraries) change(library, blas->path);
  for (const Literal& symbol : opens.symbols) {
    Strings spellings = other_spellings(symbol.text);
    spellings.insert(spellings.begin(), symbol.text);
    const std::string* defined = find_first(spellings, [&](const std::string& spelling) {
      return !spelling.starts_with("cblas_") && blas->file->defines(spelling);
    });
    if (defined != nullptr) change(symbol, *defined);
  }
  finding.advice = sformat("in the shim's source, change {}; then rebuild it", join(changes, ", and "));
  finding.candidates = offer({{.summary = finding.advice, .source_edits = edits}});
}

void check_shim(Replay& replay, std::size_t index, const Opens& opens, Findings& findings) {
  const LoadResult& load = *replay.load();
  const std::string shim = base_name(load.objects[index].path);
  Finding finding{.rule = &kDlopenMissing,
                  .stage = Stage::Run,
                  .span = replay.origin_of(index),
                  .advice = "install that library, or change the names in the shim's source",
                  .files = {opens.libraries.back().text, load.objects[index].path},
                  .subject = shim};
  finding.message = sformat("{} opens {} when it runs, and the loader will not find that", shim,
                            opens.libraries.back().text);
  for (const Literal& symbol : opens.symbols) add_once(finding.symbols, symbol.text);
  for (const Literal& library : opens.libraries) {
    const LoadedObject* loaded = load.named(library.text);
    const File* file =
        loaded != nullptr ? loaded->file : replay.loader().search(load, index, library.text).file;
    if (file == nullptr) continue;
    const Literal* lacking =
        find_first(opens.symbols, [&](const Literal& symbol) { return !file->defines(symbol.text); });
    if (lacking == nullptr) return;
    finding.message =
        sformat("{} looks up `{}` in {}, which does not define it", shim, lacking->text, library.text);
  }
  propose_names(replay, index, opens, finding);
  findings.push_back(std::move(finding));
}

}  // namespace

void check_opened_libraries(Replay& replay, Findings& findings) {
  const LoadResult* load = replay.load();
  for (std::size_t index = 0; load != nullptr && index < load->objects.size(); ++index) {
    const LoadedObject& object = load->objects[index];
    // A BLAS that opens its own parts knows where they are.
    const Family* family = family_of_name(object.name);
    if (object.file == nullptr || (family != nullptr && family->id != kFermi.shim_family) ||
        !object.binary->defines("dgemm_") || !object.binary->imports_any("dlopen")) {
      continue;
    }
    const Opens opens = object.file->planned ? opens_in_sources(replay) : opens_in_binary(*object.binary);
    if (!opens.libraries.empty()) check_shim(replay, index, opens, findings);
  }
}

}  // namespace rules
