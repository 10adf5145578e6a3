# Copied to src/cuda of the small tree. Like FERMI's, it does not read Make.<arch>.
libdgemm.so.1.0.1: cuda_dgemm.o
	cc -shared -Wl,-soname,libdgemm.so.1 -o libdgemm.so.1.0.1 cuda_dgemm.o -ldl
	ln -sf libdgemm.so.1.0.1 libdgemm.so.1
	ln -sf libdgemm.so.1 libdgemm.so

%.o: %.c
	cc -c -fPIC $*.c -o $*.o
