// Stands before Windows's header of this name, which defines `near` and `far` away.
#pragma once
#pragma GCC system_header
#include_next <minwindef.h>

#undef near
#undef far
#undef NEAR
#undef FAR
#define NEAR
#define FAR
