// The readers of binaries, on what real compilers write and on the same files damaged.
#include <elf.h>
#include <gmock/gmock.h>

#include <cstring>

#include "linkcheck/elf/fatbin.h"
#include "linkcheck/elf/file_set.h"
#include "tests/support/binaries.h"
#include "tests/support/workspace.h"

namespace tests {
namespace {

using testing::ElementsAre;

class Reader : public testing::Test {
 protected:
  void SetUp() override {
    workspace_.write("a.cpp",
                     "#include <stdio.h>\nint shared; inline int twice(int n) { return 2 * n; }\n"
                     "extern \"C\" int entry() { return puts(\"x\") + twice(shared); }\n");
    workspace_.write("a.map", "V1 { global: *; };");
    workspace_.must(
        "g++ -fPIC -c a.cpp; ar rc a.a a.o; g++ -flto -c a.cpp -o gcc.o; clang++ -flto -c a.cpp -o llvm.o;"
        "small='-shared -nostartfiles -Wl,-z,noseparate-code,-z,norelro,--version-script=a.map';"
        "gcc a.o $small -o a.so; gcc a.o $small -Wl,--hash-style=sysv -o sysv.so");
  }

  Workspace workspace_;
};

template <typename Record>
Record record_at(const std::string& bytes, std::size_t offset) {
  Record record{};
  std::memcpy(&record, bytes.data() + offset, sizeof record);
  return record;
}

std::string with_word(std::string bytes, std::size_t offset, std::uint64_t value) {
  std::memcpy(bytes.data() + offset, &value, sizeof value);
  return bytes;
}

Elf64_Shdr section_at(const std::string& bytes, std::size_t index) {
  return record_at<Elf64_Shdr>(bytes, record_at<Elf64_Ehdr>(bytes, 0).e_shoff + index * sizeof(Elf64_Shdr));
}

/// Where in the file the header of the first such section is.
std::size_t find_section_header(const std::string& bytes, std::uint32_t type) {
  std::size_t at = record_at<Elf64_Ehdr>(bytes, 0).e_shoff;
  while (record_at<Elf64_Shdr>(bytes, at).sh_type != type) at += sizeof(Elf64_Shdr);
  return at;
}

Elf64_Shdr section_of_type(const std::string& bytes, std::uint32_t type) {
  return record_at<Elf64_Shdr>(bytes, find_section_header(bytes, type));
}

/// The changes on which LLVM's own calls abort, divide by zero or read out of bounds.
TEST_F(Reader, ReadsALibraryAsTheLoaderDoes) {
  const std::string library = workspace_.read("a.so");
  const std::optional<std::size_t> whole = count_symbols(library);
  ASSERT_GT(whole.value_or(0), 3);
  const auto header = record_at<Elf64_Ehdr>(library, 0);
  const std::size_t symbols = find_section_header(library, SHT_DYNSYM);
  EXPECT_EQ(count_symbols(with_word(library, symbols + offsetof(Elf64_Shdr, sh_entsize), 0)), whole);
  EXPECT_EQ(count_symbols(with_word(library, symbols + offsetof(Elf64_Shdr, sh_offset), 1 << 30)), whole);
  for (std::size_t index = 0; index < header.e_phnum; ++index) {
    const std::size_t at = header.e_phoff + index * sizeof(Elf64_Phdr);
    if (record_at<Elf64_Phdr>(library, at).p_type != PT_DYNAMIC) continue;
    EXPECT_FALSE(count_symbols(with_word(library, at + offsetof(Elf64_Phdr, p_offset), 1 << 30)));
  }
  EXPECT_EQ(count_symbols(with_word(library, offsetof(Elf64_Ehdr, e_shoff), 0)), whole);
  EXPECT_FALSE(count_symbols(library.substr(0, library.size() / 4)));
}

/// Reading such names would cost the square of the file's size.
TEST_F(Reader, RefusesEntriesThatAllNameOneLongString) {
  const std::string name(100'000, 'x');
  std::string source = sformat(".section {0},\"aw\"\n.quad {0}y\n", name);
  for (int i = 0; i < 100; ++i) source += sformat(".section .data.{0},\"aw\"\n.quad f{0}\n", i);
  workspace_.write("long.s", source);
  workspace_.must("as long.s -o long.o; ld -shared -s --spare-dynamic-tags=100 long.o -o long.so");
  const std::string object = workspace_.read("long.o");
  const std::string library = workspace_.read("long.so");
  ASSERT_TRUE(count_symbols(object) && count_symbols(library));

  const auto offset_in = [&](const std::string& bytes, std::size_t strings) {
    const std::size_t start = section_at(bytes, strings).sh_offset;
    return bytes.find(name, start) - start;
  };
  // Symbols and section headers both start with their name.
  const auto renamed = [&](std::string bytes, const Elf64_Shdr& table) {
    const auto offset = static_cast<std::uint32_t>(offset_in(bytes, table.sh_link));
    for (std::size_t at = 0; at < table.sh_size; at += table.sh_entsize) {
      std::memcpy(bytes.data() + table.sh_offset + at, &offset, sizeof offset);
    }
    return bytes;
  };
  EXPECT_FALSE(count_symbols(renamed(object, section_of_type(object, SHT_SYMTAB))));
  EXPECT_FALSE(count_symbols(renamed(library, section_of_type(library, SHT_DYNSYM))));
  const auto header = record_at<Elf64_Ehdr>(object, 0);
  EXPECT_FALSE(count_symbols(renamed(object, {.sh_offset = header.e_shoff,
                                              .sh_size = header.e_shnum * sizeof(Elf64_Shdr),
                                              .sh_link = header.e_shstrndx,
                                              .sh_entsize = sizeof(Elf64_Shdr)})));

  const Elf64_Shdr tags = section_of_type(library, SHT_DYNAMIC);
  std::string needy = library;
  for (std::size_t at = tags.sh_offset; at < tags.sh_offset + tags.sh_size; at += sizeof(Elf64_Dyn)) {
    if (record_at<Elf64_Dyn>(library, at).d_tag != DT_NULL) continue;
    needy = with_word(with_word(needy, at, DT_NEEDED), at + offsetof(Elf64_Dyn, d_un),
                      offset_in(library, tags.sh_link));
  }
  EXPECT_FALSE(count_symbols(needy));
}

TEST_F(Reader, FindsTheSymbolsOfEveryKindOfFile) {
  for (const char* name : {"a.o", "a.a", "a.so", "sysv.so", "gcc.o", "llvm.o"}) {
    EXPECT_GT(count_symbols(workspace_.read(name)).value_or(0), 2) << name;
  }
}

TEST(Fatbin, ListsWhatNvccWasToldToBuild) {
  Workspace workspace;
  if (!find_program("nvcc", workspace.environment)) GTEST_SKIP() << "nvcc is not installed";
  workspace.write("k.cu", "__global__ void k(int* p) { *p = 1; }\n");
  workspace.must(
      "nvcc -c k.cu -Xcompiler -fPIC -gencode=arch=compute_80,code=[sm_86,compute_80]"
      " -gencode=arch=compute_90a,code=sm_90a;"
      "nvcc -dc k.cu -gencode=arch=compute_75,code=lto_75 -o relocatable.o;"
      "objcopy --localize-symbol=_Z1kPi -w -L '*device_stub*' k.o second.o; gcc -shared k.o second.o -o "
      "k.so");
  FolderRoot host;
  FileSet files(host);
  const auto contents = [&](const std::string& name, int gpu) {
    Strings containers;
    for_each_gpu_container(*files.open(workspace.path(name)).binary, [&](const std::vector<GpuCode>& codes) {
      Strings names;
      for (const GpuCode& code : codes) {
        if (gpu == 0 || code.runs_on(gpu)) names.push_back(code.name());
      }
      std::sort(names.begin(), names.end());
      containers.push_back(join(names));
      return true;
    });
    return containers;
  };
  EXPECT_THAT(contents("k.o", 0), ElementsAre("compute_80 sm_86 sm_90a"));
  EXPECT_THAT(contents("k.o", 75), ElementsAre(""));
  EXPECT_THAT(contents("k.o", 89), ElementsAre("compute_80 sm_86"));
  EXPECT_THAT(contents("k.o", 100), ElementsAre("compute_80"));
  EXPECT_THAT(contents("k.so", 90), ElementsAre("compute_80 sm_90a", "compute_80 sm_90a"));
  EXPECT_THAT(contents("relocatable.o", 0), ElementsAre("lto_75"));
}

}  // namespace
}  // namespace tests
