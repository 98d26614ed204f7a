# The toolchain file for 64-bit Windows, with Debian's mingw-w64.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)

# Debian's default C library is the old msvcrt.dll, in which a thread cannot have a locale of its own.
set(CMAKE_C_FLAGS_INIT "-specs=${CMAKE_CURRENT_LIST_DIR}/ucrt.specs")
set(CMAKE_CXX_FLAGS_INIT ${CMAKE_C_FLAGS_INIT}) # some dependencies check that C++ links, though they use none
# Its thread library was compiled for that one, and calls setjmp by the name that it has there.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static -Wl,-u,__intrinsic_setjmp,--defsym=_setjmp=__intrinsic_setjmp")
set(CMAKE_SHARED_LINKER_FLAGS_INIT ${CMAKE_EXE_LINKER_FLAGS_INIT})
