// What a world may hold, beside the limits of schema.h and expression.h. docs/language.md lists them all.
#pragma once

enum {
  MAX_FILE_SIZE = 64 << 20,
  MAX_WORLD_SIZE = 1 << 30,
  MAX_XLIFF_SIZE = 256 << 20,
  MAX_XLIFF_UNITS = 1000000,
  MAX_FILES = 200000,
  MAX_NESTING = 64,
  MAX_NODES = 6000000,
  MAX_ALIASED_VALUES = 2000000, // that all of YAML's aliases stand for
  MAX_ALIASED_SIZE = 64 << 20,
  MAX_LANGUAGES = 100,
  MAX_WORDS_IN_A_LIST = 4096,
  MAX_ALIASES = 100,
  MAX_ENTITIES = 2000000,
  MAX_CELLS = 200000000,      // fields and starting values of all entities together
  MAX_INHERITED = 4000000,    // fields, starting values, actions and goals of all kinds together
  MAX_RANGE_SIZE = 1000000,   // of a parameter
  MAX_FORMER_NAMES = 4000000, // with those that counts and groups pass on
  MAX_TILES = 64 << 20,
  MAX_TILED_WORK = 8 * MAX_TILES, // tiles of all layers together
  MAX_TILED_VALUES = 20000000,
  MAX_TILED_OBJECTS = 1000000,     // and lists
  MAX_DECODED_SAMPLES = 500000000, // of a sound that does not state its length
  MAX_LAYERS = 256,
  MAX_EMISSION_RADIUS = 64,
  MAX_EMISSION_STRENGTH = 100000,
  MAX_ERRORS = 500,
  MAX_WARNINGS = 100000,
};
