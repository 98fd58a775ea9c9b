# YOUR ENGINE: where its headers are, and how to link it. A static library must be built with -fPIC. For example:
#   ENGINE_FLAGS = -I../my_library/include
#   ENGINE_LIBS = -L../my_library/build -lmy_library
ENGINE_FLAGS =
ENGINE_LIBS =

CXXFLAGS ?= -O2 -g -Wall -Wextra

{library}: $(wildcard *.cpp *.hpp *.h) Makefile
	$(CXX) -std=c++17 $(CXXFLAGS) $(ENGINE_FLAGS) -shared -fPIC -fvisibility=hidden *.cpp -o $@ $(LDFLAGS) $(ENGINE_LIBS)
