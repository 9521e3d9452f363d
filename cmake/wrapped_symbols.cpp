// What the linker's --wrap puts in the place of some symbols, in a wheel: see Manylinux.cmake.
#include <sys/random.h>

#include <cstdio>
#include <tuple>

// Debian 12 has new versions of these two functions, which older systems lack.
__asm__(".symver old_hypot, hypot@GLIBC_2.2.5");
__asm__(".symver old_wait, _ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE@GLIBCXX_3.4.11");

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker chose the names
extern "C" {
double old_hypot(double x, double y);
void old_wait(void* condition, void* lock);

double __wrap_hypot(double x, double y) { return old_hypot(x, y); }
void __wrap__ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE(void* condition, void* lock) {
    old_wait(condition, lock);
}

// They lack this one altogether. Expat salts its hashes with it.
void __wrap_arc4random_buf(void* bytes, std::size_t count) { std::ignore = getrandom(bytes, count, 0); }

// Debian's archives are compiled for programs, and so can reach no other library's variables.
__asm__(".symver real_stdout, stdout@GLIBC_2.2.5");
__asm__(".symver real_stderr, stderr@GLIBC_2.2.5");
extern std::FILE* real_stdout;
extern std::FILE* real_stderr;
std::FILE* __wrap_stdout = real_stdout;
std::FILE* __wrap_stderr = real_stderr;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
