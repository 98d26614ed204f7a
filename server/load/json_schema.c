// The JSON Schema (draft 7) of one file. As files merge, no key is required in any one of them.
#include "server/load/forms.h"
#include "server/load/load.h"

#define LANGUAGE_TAG "^[A-Za-z]{2,3}([-_][A-Za-z0-9]+)*$"

static json_t *describe(const Form *form, json_t *definitions);

static void describe_keys(const Key *keys, json_t *properties, json_t *definitions) {
  for (const Key *key = keys; key && key->name; key++)
    json_object_set_new(
        properties, key->name,
        json_pack("{s:s, s:[o]}", "description", key->help, "allOf", describe(key->form, definitions)));
}

static void describe_map(const Form *form, json_t *schema, json_t *definitions) {
  json_t *properties = json_object();
  describe_keys(form->keys, properties, definitions);
  describe_keys(form->shared_keys, properties, definitions);
  if (json_object_size(properties))
    json_object_set(schema, "properties", properties);
  json_decref(properties);
  json_t *others = form->others ? describe(form->others, definitions) : json_false();
  if (form->by_language)
    json_object_set_new(schema, "patternProperties", json_pack("{s:o}", LANGUAGE_TAG, others));
  json_object_set_new(schema, "additionalProperties", form->by_language ? json_false() : others);
}

// Editors read YAML's scalars by their spelling, so text may look like a number to them, and a blank like
// null.
static json_t *describe_types(const Form *form) {
  json_t *types = json_array();
  const bool allowed[] = {form->scalar == SCALAR_ANY,
                          form->scalar == SCALAR_ANY,
                          form->scalar == SCALAR_INTEGER,
                          form->scalar == SCALAR_ANY || form->scalar == SCALAR_BOOL,
                          form->items,
                          form->keys || form->others,
                          true};
  static const char *const NAMES[] = {"string", "number", "integer", "boolean", "array", "object", "null"};
  for (size_t i = 0; i < LENGTH_OF(NAMES); i++)
    if (allowed[i])
      json_array_append_new(types, json_string(NAMES[i]));
  return types;
}

static json_t *describe_in_full(const Form *form, json_t *definitions) {
  if (form->words) {
    json_t *words = json_array();
    for (const char *const *word = form->words; *word; word++)
      json_array_append_new(words, json_string(*word));
    json_array_append_new(words, json_null());
    return json_pack("{s:o}", "enum", words);
  }
  json_t *schema = json_pack("{s:o}", "type", describe_types(form));
  if (form->items)
    json_object_set_new(schema, "items", describe(form->items, definitions));
  if (form->keys || form->others)
    describe_map(form, schema, definitions);
  if (!form->marker)
    return schema;
  return json_pack("{s:{s:[s]}, s:o, s:o}", "if", "required", form->marker, "then", schema, "else",
                   describe(form->unmarked, definitions));
}

static json_t *describe(const Form *form, json_t *definitions) {
  if (!form->name)
    return describe_in_full(form, definitions);
  if (!json_object_get(definitions, form->name)) {
    json_object_set_new(definitions, form->name, json_null()); // for a form that holds itself
    json_object_set_new(definitions, form->name, describe_in_full(form, definitions));
  }
  return json_pack("{s:o}", "$ref", json_sprintf("#/definitions/%s", form->name));
}

json_t *language_json_schema(void) {
  json_t *schema = json_pack("{s:s, s:s}", "$schema", "http://json-schema.org/draft-07/schema#", "title",
                             "A file of a Troupe world");
  json_t *definitions = json_object();
  json_object_update_new(schema, describe(&DOCUMENT_FORM, definitions));
  json_object_set_new(
      schema, "patternProperties",
      json_pack("{s:{s:s}}", "^" IGNORED_PREFIX, "description", "Not read: a place for anchors."));
  json_object_set_new(schema, "definitions", definitions);
  return schema;
}
