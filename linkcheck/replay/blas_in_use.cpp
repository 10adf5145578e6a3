#include "linkcheck/replay/blas_in_use.h"

#include "linkcheck/support/path.h"

namespace linkcheck {

namespace {

Strings blas_symbols_used(const LinkResult& link) {
  Strings symbols;
  for (const LinkSymbol& symbol : link.symbols.all()) {
    if (symbol.first_object_user == kNobody || blas_routine_of(symbol.name).empty()) continue;
    const LinkInput& user = link.input_of(symbol.first_object_user);
    const Family* family = family_of_name(base_name(user.path));
    if (family == nullptr || family->role != Role::Blas) symbols.emplace_back(symbol.name);
  }
  return symbols;
}

}  // namespace

std::optional<bool> wants_wide_integers(Replay& replay) {
  if (replay.build().probe() == nullptr) return std::nullopt;
  const Preprocessed& source = *replay.build().probe();
  return !source.defines("HPL_CALL_CBLAS") && matches_any("*long* *64*", source.macro("F77_INTEGER"));
}

Strings blas_calls(Replay& replay) {
  if (replay.link() != nullptr) return blas_symbols_used(*replay.link());
  Strings symbols;
  for (const Symbol& symbol : replay.load()->request.binary->symbols()) {
    if (symbol.state == SymbolState::Undefined && !blas_routine_of(symbol.name).empty())
      symbols.emplace_back(symbol.name);
  }
  return symbols;
}

std::optional<BlasLibrary> blas_behind(Replay& replay, const std::string& symbol) {
  const LinkInput* linked = replay.link() != nullptr ? replay.link()->provider_of(symbol) : nullptr;
  if (linked != nullptr && !linked->file->is_shared_library()) {
    if (!linked->file->archive) return std::nullopt;
    return BlasLibrary{linked->path, linked->file, family_of_file(*linked->file, linked->path),
                       linked->item.span};
  }
  const LoadedObject* loaded = replay.load()->provider_of(symbol);
  if (loaded == nullptr || loaded->file == nullptr || loaded == replay.load()->objects.data())
    return std::nullopt;
  return BlasLibrary{loaded->path, loaded->file, family_of_file(*loaded->file, loaded->path),
                     replay.origin_of(static_cast<std::size_t>(loaded - replay.load()->objects.data()))};
}

std::optional<BlasLibrary> host_blas(Replay& replay) {
  for (const std::string& symbol : blas_calls(replay)) {
    std::optional<BlasLibrary> library = blas_behind(replay, symbol);
    if (library && !is_gpu_shim(*library->file)) return library;
  }
  return std::nullopt;
}

const File* serial_blas(Replay& replay) {
  const std::optional<BlasLibrary> blas = replay.load() != nullptr ? host_blas(replay) : std::nullopt;
  if (!blas) return nullptr;
  // The library that has the routines may be only a front to the one that does the work.
  std::vector<const File*> parts{blas->file};
  for (const LoadedObject& object : replay.load()->objects) parts.push_back(object.file);
  if (replay.link() != nullptr) {
    for (const LinkInput& input : replay.link()->inputs) {
      if (input.file->archive) parts.push_back(input.file);
    }
  }
  const File** serial = find_first(parts, [&](const File* part) {
    return part != nullptr && is_serial_blas(*part) && family_of_file(*part, part->real_path) == blas->family;
  });
  return serial != nullptr ? *serial : nullptr;
}

bool is_gpu_shim(const File& file) {
  if (!file.defines("dgemm_")) return false;
  const Family* family = family_of_name(base_name(file.real_path));
  if (family != nullptr) return family->role == Role::GpuBlas;
  const Binary* code =
      file.archive ? file.archive->member_defining("dgemm_")->binary.get() : file.binary.get();
  return code != nullptr && code->imports_any("cublas* cuda[A-Z]*");
}

}  // namespace linkcheck
