// Which form of a word goes with a number, by the plural rules of the Unicode CLDR.
#pragma once

typedef enum PluralType { PLURAL_CARDINAL, PLURAL_ORDINAL } PluralType; // "2 coins", "2nd coin"

typedef enum Plural { PLURAL_ZERO, PLURAL_ONE, PLURAL_TWO, PLURAL_FEW, PLURAL_MANY, PLURAL_OTHER } Plural;

// "zero", "one", "two", "few", "many" and "other".
extern const char *const PLURAL_NAMES[PLURAL_OTHER + 1];

// `language` is a tag such as "de" or "pt-PT". One that the CLDR does not know counts as English.
// `number` is written as the reader sees it, such as "-1.50", since "1" and "1.0" can take different forms.
Plural plural_of(PluralType type, const char *language, const char *number);
