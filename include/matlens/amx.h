/* Asks Linux to let this process use AMX. Without that, the first tile
   instruction ends the program with SIGILL. This header is all there is to
   link, and suits any version of C or C++. */

#ifndef MATLENS_AMX_H
#define MATLENS_AMX_H

#include <errno.h>

/* Call it once, before any code that was lowered to AMX runs. The permission
   covers all threads, is inherited by fork() and ends with exec().

   Returns 0, or an errno value if AMX code must not run: the CPU or the kernel
   has no AMX, or some thread's sigaltstack() is too small for the tiles. */
static __inline__ int matlens_request_amx(void) {
#if defined(__linux__) && defined(__x86_64__)
  /* The C library hides syscall() under -std=c11 and the like. */
  enum { ArchPrctl = 158, RequestPermission = 0x1023, TileData = 18 };
  long Result = ArchPrctl;
  __asm__ __volatile__("syscall"
                       : "+a"(Result)
                       : "D"((long)RequestPermission), "S"((long)TileData)
                       : "rcx", "r11", "memory");
  return (int)-Result;
#else
  return ENOSYS;
#endif
}

#endif
