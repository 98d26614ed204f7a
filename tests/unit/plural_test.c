#include "proto/base/file.h"
#include "proto/base/plural.h"
#include "tests/support/test.h"

// A row is: type;category;languages;numbers.
static int check_row(char *row) {
  PluralType type = strcmp(strsep(&row, ";"), "ordinal") == 0 ? PLURAL_ORDINAL : PLURAL_CARDINAL;
  const char *category = strsep(&row, ";");
  char *languages = strsep(&row, ";");
  int checked = 0;
  while (languages) {
    const char *language = strsep(&languages, " ");
    for (const char *number = row; number; number = strchr(number + 1, ' '), checked++) {
      const char *found = PLURAL_NAMES[plural_of(type, language, number + (*number == ' '))];
      if (strcmp(found, category) != 0)
        fail_msg("%s: the first of '%s' is %s, not %s", language, number, found, category);
    }
  }
  return checked;
}

static void every_sample_of_the_cldr_gets_its_category(void **unused) {
  (void)unused;
  Buffer file = {0};
  Error error;
  assert_true(file_read(TROUPE_SOURCE_DIR "/tests/golden/plurals.txt", 1 << 20, &file, &error));
  int checked = 0;
  for (char *rest = strchr(file.data, '\n') + 1; *rest;)
    checked += check_row(strsep(&rest, "\n"));
  assert_true(checked > 5000);
  buffer_free(&file);
}

static void a_tag_falls_back_on_its_language_and_then_on_english(void **unused) {
  (void)unused;
  assert_int_equal(plural_of(PLURAL_CARDINAL, "pt-BR", "0"), PLURAL_ONE);
  assert_int_equal(plural_of(PLURAL_CARDINAL, "pt_PT", "0"), PLURAL_OTHER);
  assert_int_equal(plural_of(PLURAL_CARDINAL, "RU-Cyrl-RU", "-22"), PLURAL_FEW);
  assert_int_equal(plural_of(PLURAL_CARDINAL, "pirate", "1"), PLURAL_ONE);
  assert_int_equal(plural_of(PLURAL_ORDINAL, "", "23"), PLURAL_FEW);
}

static void a_number_may_have_any_length(void **unused) {
  (void)unused;
  assert_int_equal(plural_of(PLURAL_CARDINAL, "en", "100000000000000000000000000000001"), PLURAL_OTHER);
  assert_int_equal(plural_of(PLURAL_CARDINAL, "ru", "100000000000000000000000000000001"), PLURAL_ONE);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_sample_of_the_cldr_gets_its_category),
      cmocka_unit_test(a_tag_falls_back_on_its_language_and_then_on_english),
      cmocka_unit_test(a_number_may_have_any_length),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
