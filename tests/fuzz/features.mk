# Every kind of line and every function, as a seed for the make harness. A form feed starts other.mk.
include other.mk
-include absent.mk *.none
override export A ::= a.c dir/b.c \
    -lm \# # comment
B ?= $(A:.c=.o) ${A:%.c=%} $$HOME
C != echo x
B += $C
define RULE =
$(1): ; $(CC) "$$$$A" '$(2)' `b` $$$$(c) $$$${D:-e} ~/*.mk 2>&1 | tee x
endef
$(eval $(call RULE,all,-o x))
ifeq ($(findstring a,$A),a)
D = $(subst a,b,$A) $(patsubst %.c,%.o,$A) $(patsubst a.c,b,$A) $(strip $A) $(sort $A)
else ifneq "a" 'b'
undefine A
else
$(error stop)
endif
ifdef D
E := $(filter %.c -lm,$A) $(filter-out a%,$A) $(word 2,$A) $(wordlist 1,2,$A) $(words $A) $(join $A,$B)
endif
unexport E
CCFLAGS = $D $(firstword $A) $(lastword $A) $(dir $A) $(notdir $A) $(suffix $A) $(basename $A) $(info x)
HPL_LIBS = $(addsuffix .x,$A) $(addprefix -L,$A) $(wildcard *.mk) $(realpath .) $(abspath ../a) $F
.EXPORT_ALL_VARIABLES:
	$(CC) $(warning x) -o $@

F = $(if $A,$(or ,b),$(and a,b)) $(foreach w,$A,<$w>) $(value B) $(origin A) $(flavor B) $(shell x)
