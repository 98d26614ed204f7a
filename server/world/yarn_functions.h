// The `value` of an EXPR_YARN: what Yarn can do with its operands `a` and `b`, and the language cannot.
#pragma once

// Under which a member of a node group counts its visits, from its title and subtitle.
#define SUBTITLE_KEY "%s visits %s"

typedef enum YarnFunction {
  YARN_UNDEFINED, // fails; `a` is its name
  YARN_TO_STRING,
  YARN_TO_NUMBER,
  YARN_TO_BOOL,
  YARN_TO_NAMED, // the word or entity of that name
  YARN_JOIN,
  YARN_FORMAT,
  YARN_REMAINDER,
  YARN_MIN,
  YARN_MAX,
  YARN_ROUND,
  YARN_ROUND_PLACES,
  YARN_FLOOR,
  YARN_CEIL,
  YARN_INC,
  YARN_DEC,
  YARN_DECIMAL,
  YARN_INT,
  // `b` is the entity whose story it is.
  YARN_VISITED,
  YARN_VISITED_COUNT,
  YARN_HAS_CONTENT,
  // `c` tells the draw from others.
  YARN_RANDOM,
  YARN_RANDOM_RANGE,
  YARN_RANDOM_FLOAT,
  YARN_DICE,
} YarnFunction;
