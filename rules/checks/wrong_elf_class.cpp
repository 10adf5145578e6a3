#include "rules/checks/checks.h"

namespace rules {

const Rule kWrongElfClass{
    "wrong-elf-class", "A 32-bit file meets a 64-bit program, or the reverse.",
    "Older CUDA toolkits and many distributions keep 32-bit libraries in `lib` and 64-bit ones in "
    "`lib64`. The wrong one is skipped, and reported only if nothing better is found.",
    "Name the folder that holds the right class.",
    "Adding -m32, or copying libraries from one folder into the other."};

// The findings are made in wrong_machine.cpp, since a wrong class is one way of having the wrong target.
const Rule* rule_for_mismatch(Target found, Target wanted) {
  return found.bits != wanted.bits ? &kWrongElfClass : &kWrongMachine;
}

}  // namespace rules
