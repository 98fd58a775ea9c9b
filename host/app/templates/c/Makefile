CFLAGS ?= -std=c99 -O2 -g -Wall

{library}: {name}.c enginebay.h
	$(CC) $(CFLAGS) -shared -fPIC {name}.c -o $@ -lm
