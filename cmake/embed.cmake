file(READ ${input} hex HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
file(WRITE ${output} "#include <stddef.h>
const unsigned char ${symbol}[] = {${bytes}0};
const size_t ${symbol}_size = sizeof ${symbol} - 1;
")
