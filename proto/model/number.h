// The type `number`: a 32-bit float, held in a Value.
//
// The Value is the float's magnitude bits with its sign. So 0 is 0, and numbers compare, clamp and negate
// just as ints do. There is no NaN, infinity, negative zero or subnormal. Each operation is done on doubles
// and rounded once, which IEEE 754 makes the same under every compiler (Figueroa, 1995).
#pragma once
#include <float.h>
#include <math.h>

#include "proto/base/buffer.h"
#include "proto/model/value.h"

enum { LEAST_NUMBER = 0x00800000, GREATEST_NUMBER = 0x7F7FFFFF }; // FLT_MIN and FLT_MAX

typedef union FloatBits {
  float real;
  int32_t bits;
} FloatBits;

// The nearest number.
static inline Value number_of(double real) {
  int32_t bits = (FloatBits){.real = (float)LESSER(fabs(real), FLT_MAX)}.bits;
  if (bits < LEAST_NUMBER || isnan(real))
    return 0;
  return real < 0 ? -bits : bits;
}

// Takes any Value, such as the INT32_MAX that stands for no bound.
static inline double number_real(Value number) {
  double magnitude = (FloatBits){.bits = (int32_t)LESSER(llabs(number), GREATEST_NUMBER)}.real;
  return number < 0 ? -magnitude : magnitude;
}

// Reads a whole text such as `-1.5` or `2e-3`. False if it is anything else, or too large.
bool number_parse(const char *text, Value *out);
// The double with the fewest digits that reads as this number again: 0.1, not 0.100000001.
double number_decimal(Value number);
// With the six digits that a float can be trusted for, so that 0.1 + 0.6 shows as 0.7.
void number_show_rounded(Buffer *out, double real);
