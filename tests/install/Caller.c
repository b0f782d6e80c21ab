// Calls each part that is linked in, then "other" in each library that is named.

#include <dlfcn.h>

__attribute__((weak)) void one(int), other(int);

int main(int Count, char **Libraries) {
  if (one)
    one(7);
  if (other)
    other(7);
  for (int I = 1; I < Count; ++I) {
    void *Library = dlopen(Libraries[I], RTLD_NOW | RTLD_LOCAL);
    ((void (*)(int))dlsym(Library, "other"))(7);
  }
}
