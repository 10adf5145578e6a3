#include "tests/oracle/link_world.h"

namespace tests {
namespace {

constexpr int kFunctions = 6;
constexpr int kVariables = 3;

}  // namespace

LinkWorld::LinkWorld(std::uint32_t seed, Binutils tools) : dice_(seed), tools_(std::move(tools)) {
  script_ = "mkdir lib other; echo 'OLD { };' > old.map\n";
  for (int i = 0; i < 4; ++i) mains_.push_back(make_object(sformat("main{}", i), Role::Main));
  for (int i = 0; i < 3; ++i) objects_.push_back(make_object(sformat("object{}", i), Role::Object));
  for (const char* name : {"a0", "a1", "a2", "a3"}) make_archive(name);
  for (const char* name : {"s0", "s1", "s2", "s3", "a0"}) make_library(name);
  make_oddities();
  description_ += script_;
  workspace_.must(script_);
}

std::string LinkWorld::symbol() {
  if (dice_.percent(2)) return "__wrap_f1";
  const int number = dice_.below(kFunctions + kVariables);
  return sformat("{}{}", number < kFunctions ? 'f' : 'v', number);
}

/// Addresses in data are the one kind of reference that every processor spells alike.
std::string LinkWorld::references(int most, Role role) {
  std::string text;
  for (int count = dice_.between(0, most); count > 0; --count) {
    std::string name = symbol();
    if (role != Role::Library && dice_.percent(1)) name = "__real_f1";
    if (role != Role::Library && dice_.percent(2)) {
      text += sformat(".symver old_{0},{0}@OLD; .dc.a old_{0}; ", name);
      continue;
    }
    if (role != Role::Library && dice_.percent(2)) text += sformat(".hidden {}; ", name);
    if (dice_.percent(10)) text += sformat(".weak {}; ", name);
    text += sformat("{} {}; ", dice_.percent(5) && role != Role::Library ? ".globl" : ".dc.a", name);
  }
  return text + ".dc.a 0\n";
}

std::string LinkWorld::make_object(const std::string& name, Role role) {
  std::string text;
  if (role == Role::Main)
    text +=
        ".text; .globl _start; _start: .balign 8; .long 0, 0\n.section .init_array,\"aw\"; .balign 8; .dc.a "
        "root\n.section .data.root,\"aw\"; .balign 8; root: " +
        references(3, role);
  Strings defined;
  for (int count = role == Role::Main      ? dice_.below(2)
                   : role == Role::Library ? dice_.between(2, 4)
                                           : dice_.between(1, 2);
       count > 0; --count) {
    const std::string own = symbol();
    if (contains(defined, own)) continue;
    defined.push_back(own);
    if (own[0] == 'v' && role != Role::Library && dice_.percent(30) && !text.contains(".weak " + own)) {
      text = sformat(".comm {},32,8\n", own) + text;
      continue;
    }
    if (role == Role::Library && dice_.percent(10)) text += sformat(".symver {0},{0}@OLD,remove\n", own);
    if (role == Role::Library && own[0] == 'v' && dice_.percent(25)) {
      text += sformat(".bss; .balign 8; .globl {0}; .type {0},%object; .size {0},32; {0}: .zero 32\n", own);
      continue;
    }
    const bool grouped = role != Role::Library && dice_.percent(10);
    text += sformat(".section .data.{},{}; .balign 8; ", own,
                    grouped ? sformat("\"awG\",%progbits,{},comdat", own) : "\"aw\"");
    if (role != Role::Library && dice_.percent(4)) text += sformat(".hidden {}; ", own);
    text += sformat("{0} {1}; .type {1},%{2}; .size {1},32; {1}: ", dice_.percent(20) ? ".weak" : ".globl",
                    own, own[0] == 'v' ? "object" : "function");
    text += references(dice_.percent(50) ? 0 : 2, role);
  }
  for (const std::string& own : defined) {  // The assembler refuses a symbol that is both weak and common.
    if (text.contains(".comm " + own)) text = replace_all(text, sformat(".weak {}; ", own), "");
  }
  workspace_.write(name + ".s", text);
  description_ += sformat("--- {}\n{}", name, text);
  script_ += sformat("{0}as {1} {2}.s -o {2}.o\n", tools_.prefix, tools_.assembler_flags, name);
  return name + ".o";
}

void LinkWorld::make_archive(const std::string& name) {
  Strings members;
  for (int i = dice_.between(2, 4); i > 0; --i)
    members.push_back(make_object(sformat("member_{}_{}", name, i), Role::Member));
  script_ += sformat("{}ar {} lib/lib{}.a {}\n", tools_.prefix, dice_.percent(15) ? "rcT" : "rc", name,
                     join(members));
  archives_.push_back(name);
}

void LinkWorld::make_library(const std::string& name) {
  Strings words{make_object("library_" + name, Role::Library)};
  if (dice_.percent(80)) words.push_back(sformat("-soname lib{}.so", name));
  if (dice_.percent(20)) words.emplace_back("--default-symver");
  if (workspace_.read("library_" + name + ".s").contains("@OLD"))
    words.emplace_back("--version-script=old.map");
  if (dice_.percent(20)) words.emplace_back("--hash-style=sysv");
  if (dice_.percent(30)) words.emplace_back("-rpath '$ORIGIN'");
  for (const std::string& earlier : libraries_) {
    if (dice_.percent(25)) words.push_back("-l" + earlier);
  }
  script_ += sformat("{}ld.bfd -m {} -shared -Llib -o lib/lib{}.so {}\n", tools_.prefix, tools_.emulation,
                     name, join(words));
  libraries_.push_back(name);
}

void LinkWorld::make_oddities() {
  script_ += sformat(
      "echo '/* a script */ GROUP ( {}lib{}.a AS_NEEDED ( -l{} ) lib{}.a )' > lib/libscript.so\n",
      dice_.pick({"", "", "lib/"}), dice_.pick(archives_), dice_.pick(libraries_), dice_.pick(archives_));
  script_ += sformat("echo 'INPUT ( lib{}.so{} -l{} )' > lib/libinput.so\n", dice_.pick(libraries_),
                     dice_.pick({"", "", "", " ,", ","}), dice_.pick(archives_));
  script_ += sformat("echo 'GROUP ( /lib/lib{}.a AS_NEEDED ( /lib/lib{}.so ) )' > lib/librooted.so\n",
                     dice_.pick(archives_), dice_.pick(libraries_));
  script_ +=
      sformat("{}ar rcS lib/libnoindex.a {}\n", tools_.prefix, make_object("member_noindex_1", Role::Member));
  script_ += ": > lib/libempty.so; echo 'not a script' > lib/libtext.so; ln -s nowhere other/libs1.so\n";
  // Files for another word size, in a folder that is sometimes searched first.
  const bool other_is_64 = tools_.emulation == "elf_i386";
  script_ += sformat(
      "echo '.data; .globl f0; f0: .long 0' | as --{} -o foreign.o; ld.bfd -m {} -shared foreign.o -o "
      "other/libs0.so; ar rc other/liba1.a foreign.o\n",
      other_is_64 ? 64 : 32, other_is_64 ? "elf_x86_64" : "elf_i386");
  oddities_ = {"-lscript", "-lscript",  "-lscript",       "-linput",      "-linput",
               "-linput",  "-lnoindex", "-lempty",        "-ltext",       "-labsent",
               "absent.o", "foreign.o", "other/libs0.so", "other/liba1.a"};
}

void LinkWorld::add_library(Strings& line) {
  const bool archive = dice_.percent(50);
  const std::string name = dice_.pick(archive ? archives_ : libraries_);
  const std::string file = sformat("lib{}.{}", name, archive ? "a" : "so");
  const int form = dice_.below(100);
  if (form < 5) {
    line.push_back(dice_.pick(oddities_));
  } else if (form < 8 && archive) {
    append(line, {"--whole-archive", "lib/" + file, "--no-whole-archive"});
  } else if (form < 16 && archive) {
    append(line, {"-Bstatic", "-l" + name, "-Bdynamic"});
  } else if (form < 22) {
    append(line, {"--push-state", "--as-needed", "-l" + name, "--pop-state"});
  } else {
    line.push_back(form < 35 ? "lib/" + file : form < 42 ? "-l:" + file : "-l" + name);
  }
}

void LinkWorld::add_options(Strings& line) {
  if (dice_.percent(60)) append(line, {dice_.pick({"-rpath-link", "-rpath"}), "lib"});
  if (dice_.percent(15)) line.emplace_back("--gc-sections");
  if (dice_.percent(8)) append(line, {"-u", symbol()});
  if (dice_.percent(5)) line.push_back("--defsym=__wrap_f1=64");
  if (dice_.percent(3)) line.push_back(sformat("--defsym={}=64", symbol()));
  if (dice_.percent(3)) line.push_back("--defsym=alias=" + symbol());
  if (dice_.percent(5)) line.emplace_back("--wrap=f1");
  if (dice_.percent(4)) line.emplace_back("--copy-dt-needed-entries");
  if (dice_.percent(6)) line.emplace_back("-static");
  if (dice_.percent(5)) line.emplace_back("--allow-shlib-undefined");
  if (dice_.percent(25)) line.emplace_back("--allow-multiple-definition");
  if (dice_.percent(4)) line.emplace_back("--export-dynamic");
  const int output = dice_.below(100);
  if (output < 15) append(line, dice_.percent(50) ? Strings{"-shared"} : Strings{"-shared", "-z", "defs"});
  if (output >= 60) line.emplace_back("-pie");
}

Strings LinkWorld::next_line() {
  Strings line{"-m", tools_.emulation, "-o", "output"};
  if (dice_.percent(8)) line.emplace_back("-Lother");
  const bool rooted = dice_.percent(8);
  append(line, rooted ? Strings{"--sysroot=" + workspace_.folder(), "-L=/lib", "-rpath", "/lib"}
                      : Strings{"-Llib"});
  add_options(line);
  std::vector<Strings> parts(static_cast<std::size_t>(dice_.between(2, 7)));
  for (Strings& part : parts) {
    if (dice_.percent(15)) part.push_back(dice_.percent(75) ? "--as-needed" : "--no-as-needed");
    const bool grouped = dice_.percent(15);
    if (grouped) part.emplace_back("--start-group");
    for (int count = grouped ? dice_.between(2, 3) : 1; count > 0; --count) add_library(part);
    if (grouped) part.emplace_back("--end-group");
  }
  if (rooted && dice_.percent(50)) parts.push_back({"-lrooted"});
  if (dice_.percent(25)) parts.insert(parts.begin() + dice_.below(parts.size()), {dice_.pick(objects_)});
  parts.insert(parts.begin() + (dice_.percent(70) ? 0 : dice_.below(parts.size())), {dice_.pick(mains_)});
  if (dice_.percent(30)) line.emplace_back("--as-needed");
  for (const Strings& part : parts) append(line, part);
  return line;
}

}  // namespace tests
