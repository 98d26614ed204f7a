// The look `image`. It is a text field, but not a built-in one: only a world that has images pays for it, and
// its name is one that no author can write, so a world's own field `image` stands beside it and comes first.
// The field holds a path. Clients are sent that image's address instead, from the schema's `images`.
#include "proto/model/image.h"
#include "server/load/compile/compile.h"

static const char KEY[] = "image";
static const char PART_MARK[] = "#xywh=";

static bool any_has_image(const Node *all) {
  EACH_CHILD(node, all)
    if (node_get(node, KEY) || node_get(node_get(node, "start"), KEY))
      return true;
  return false;
}

static bool yaml_has_images(const Loader *loader) {
  const Node *root = loader->root;
  const Node *world = node_get(root, "world");
  return node_get(world, KEY) || node_get(node_get(world, "player"), KEY) ||
         any_has_image(node_get(root, "kinds")) || any_has_image(node_get(root, "entities")) ||
         any_has_image(node_get(root, "scatter")) || any_has_image(node_get(node_get(root, "map"), "legend"));
}

bool world_may_have_images(const Loader *loader) {
  return yaml_has_images(loader) || node_get(node_get(loader->root, "map"), "tiled");
}

void declare_image_field(Loader *loader, Kind *kind) {
  Schema *schema = loader->world->schema;
  if (loader->may_have_images && kind->depth == 1 && schema->fields.count < MAX_FIELDS)
    schema_add_field(schema, kind, IMAGE_FIELD)->type.base = TYPE_TEXT;
}

void name_image_fields(Loader *loader) {
  World *world = loader->world;
  if (!yaml_has_images(loader) || names_get(&world->members_by_name, KEY))
    return;
  EACH(field, world->schema->fields) {
    if (!(*field)->is_image)
      continue;
    Member member = {.name = KEY,
                     .owner = (*field)->owner,
                     .field = *field,
                     .next = names_get(&world->members_by_name, KEY)};
    names_put(&world->members_by_name, KEY, arena_copy(&world->arena, &member, sizeof member));
  }
}

const Field *image_field(const Loader *loader, const Kind *kind, const char *key) {
  if (strcmp(key, KEY) != 0 && strcmp(key, IMAGE_FIELD) != 0)
    return NULL;
  const Member *member = world_member(loader->world, kind, key);
  return !member || (member->field && member->field->is_image) ? kind_field(kind, IMAGE_FIELD) : NULL;
}

static bool is_part(const char *part) {
  for (int number = 0; number < 4; number++) {
    size_t digits = strspn(part, "0123456789");
    bool is_empty_side = number >= 2 && strspn(part, "0") == digits;
    if (!digits || is_empty_side || part[digits] != (number < 3 ? ',' : 0))
      return false;
    part += digits + 1;
  }
  return true;
}

static FoundImage open_image(Loader *loader, const char *path, Place place, bool is_optional) {
  const char *why;
  const Source *source = find_asset(loader, path, place.file, &why);
  if (source && image_type(source->data, source->size))
    return (FoundImage){source->path, add_asset(loader, source, IMAGE_HASH_LENGTH)};
  if (source || why != NO_SUCH_FILE || !is_optional)
    report_warning(loader, place, "the image `%.200s` is not drawn: %s", path,
                   source ? "it is not PNG, JPEG, GIF, WebP or SVG" : why);
  return (FoundImage){path, NULL};
}

FoundImage find_image(Loader *loader, const char *written, Place place, bool is_optional) {
  Arena *arena = &loader->arena;
  const char *part = strstr(written, PART_MARK);
  if (part && !is_part(part + strlen(PART_MARK))) {
    report_error(loader, place, "write a part of an image as `FILE#xywh=X,Y,WIDTH,HEIGHT`, in pixels");
    return (FoundImage){written, NULL};
  }
  part = part ? part : strchr(written, 0);
  const char *path = arena_substring(arena, written, (size_t)(part - written));
  const char *key = arena_format(arena, "%s\n%s", place.file, path);
  if (!names_get(&loader->images_by_path, key)) {
    FoundImage opened = open_image(loader, path, place, is_optional);
    names_put(&loader->images_by_path, key, arena_copy(arena, &opened, sizeof opened));
  }
  const FoundImage *whole = names_get(&loader->images_by_path, key);
  return (FoundImage){arena_format(arena, "%s%s", whole->path, part),
                      whole->address ? arena_format(arena, "%s%s", whole->address, part) : NULL};
}

static void list_image(Loader *loader, const char *text, const char *address) {
  Schema *schema = loader->world->schema;
  if (address && !names_get(&schema->images, text))
    names_put(&schema->images, arena_string(&schema->arena, text), arena_string(&schema->arena, address));
}

Value read_image(Loader *loader, const Node *node) {
  if (node->type != NODE_SCALAR) {
    report_error(loader, node->place, "an `image` is the path of one file");
    return NONE;
  }
  FoundImage image = find_image(loader, node->text, node->place, false);
  list_image(loader, image.path, image.address);
  return texts_add_plain(&loader->world->texts, image.path);
}

static void list_values(Loader *loader, const Expr *value, Place place) {
  for (; value->op == EXPR_IF; value = value->c)
    list_values(loader, value->b, place);
  if (value->op == EXPR_FORMAT)
    report_error(loader, place, "write the image's path out in full; `if` can choose between several");
  if (value->op != EXPR_CONSTANT || !value->value)
    return;
  const char *text = texts_get(&loader->world->texts, value->value, 0);
  list_image(loader, text, find_image(loader, text, place, false).address);
}

static void list_assigned(void *loader, Effects effects) {
  EACH(effect, effects) {
    if (effect->spawn)
      list_assigned(loader, effect->spawn->with);
    else if (effect_field(effect) && effect_field(effect)->is_image)
      list_values(loader, effect->value, effect->place);
  }
}

void list_assigned_images(Loader *loader) {
  if (loader->may_have_images && !loader->error_count)
    world_each_effects(loader->world, list_assigned, loader);
}
