#include "linkcheck/machine/inventory.h"

#include "linkcheck/knowledge/libraries.h"
#include "linkcheck/support/path.h"

namespace linkcheck {

Inventory take_inventory(const Image& image, Target target) {
  constexpr std::string_view kRuntime = "libcudart.so.";
  const std::unique_ptr<Root> root = image.make_root();
  FileSet files(*root);
  Inventory inventory;
  for (const ElfFile& elf : image.elf_files) {
    const std::string name = base_name(elf.path);
    if (elf.target != target || !name.starts_with("lib")) continue;
    const auto add = [&](Strings& list, std::string_view what) {
      add_once(list, sformat("{} in {}", what, folder_of(elf.path)));
    };
    if (name.starts_with(kRuntime)) add(inventory.cuda, "CUDA " + name.substr(kRuntime.size()));
    if (!name.starts_with("libmpi") && family_of_name(name) == nullptr) continue;
    const File& file = files.open(elf.path);
    const Family* family = family_of_file(file, elf.path);
    if (family == nullptr) continue;
    if (family->role == Role::Mpi && file.defines("PMPI_Init")) add(inventory.mpi, family->name);
    if (family->role == Role::Blas && (file.defines("dgemm_") || file.defines("dgemm_64_")))
      add(inventory.blas, family->name);
  }
  return inventory;
}

}  // namespace linkcheck
