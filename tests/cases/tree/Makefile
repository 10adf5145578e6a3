# A small benchmark in the layout of netlib's HPL, with the same habits: links that are not replaced,
# ignored errors, and stamps that suppress the link.
arch = UNKNOWN

all:
	$(MAKE) -f Make.top prepare arch=$(arch)
	$(MAKE) -f Make.top compile arch=$(arch)
