# A small benchmark in the layout of netlib's HPL, with the same habits: links that are not replaced,
# ignored errors, and stamps that suppress the link.
arch = UNKNOWN

# With no CD, make starts itself without end. This stops it before the machine suffers.
ifeq ($(MAKELEVEL),6)
$(error make has started itself again and again)
endif

all:
	$(MAKE) -f Make.top prepare arch=$(arch)
	$(MAKE) -f Make.top compile arch=$(arch)
