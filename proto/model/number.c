#include "proto/model/number.h"

bool number_parse(const char *text, Value *out) {
  char *end;
  float real = strtof(text, &end);
  *out = number_of(real);
  return end > text && !*end && !text[strspn(text, "0123456789+-.eE")] && isfinite(real);
}

double number_decimal(Value number) {
  double real = number_real(number);
  Buffer text = {0};
  for (int digits = FLT_DIG; !text.size || strtof(text.data, NULL) != (float)real; digits++) {
    buffer_truncate(&text, 0);
    buffer_format(&text, "%.*g", digits, real);
  }
  double decimal = strtod(text.data, NULL);
  buffer_free(&text);
  return decimal;
}

void number_show_rounded(Buffer *out, double real) {
  buffer_format(out, fabs(real) < 1e5 ? "%g" : "%.0f", real);
}
