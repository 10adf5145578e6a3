#include "hpl.h"

/* Fast-math takes 1 + x != 1 for x != 0, and so finds no epsilon. */
double HPL_dlamch(void) {
  double epsilon = 1;
  while (1 + epsilon != 1) epsilon /= 2;
  return epsilon;
}
