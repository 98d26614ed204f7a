#include "server/net/transport/credentials.h"

#include <jansson.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <openssl/x509v3.h>

#include "proto/base/file.h"
#include "proto/base/hex.h"
#include "proto/model/show.h"

enum { MAX_PEM_BYTES = 1 << 20, DAY_SECONDS = 24 * 60 * 60, VALID_DAYS = 825 };

bool secret_matches(const char *given, const char *secret) {
  return given && strlen(given) == strlen(secret) && CRYPTO_memcmp(given, secret, strlen(secret)) == 0;
}

static void drain(BIO *memory, Buffer *out) {
  char *data;
  long size = BIO_get_mem_data(memory, &data);
  buffer_append(out, data, (size_t)size);
  BIO_reset(memory);
}

static bool make_certificate(Credentials *credentials, Error *error) {
  EVP_PKEY *key = EVP_EC_gen("P-256");
  X509 *certificate = X509_new();
  BIO *memory = BIO_new(BIO_s_mem());
  uint64_t serial = 0;
  bool made = key && certificate && memory && RAND_bytes((unsigned char *)&serial, sizeof serial) == 1 &&
              X509_set_version(certificate, X509_VERSION_3) &&
              ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial) &&
              X509_gmtime_adj(X509_getm_notBefore(certificate), -DAY_SECONDS) &&
              X509_gmtime_adj(X509_getm_notAfter(certificate), (long)VALID_DAYS * DAY_SECONDS) &&
              X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC,
                                         (const unsigned char *)"Troupe", -1, -1, 0) &&
              X509_set_issuer_name(certificate, X509_get_subject_name(certificate)) &&
              X509_set_pubkey(certificate, key) && X509_sign(certificate, key, EVP_sha256()) &&
              PEM_write_bio_X509(memory, certificate);
  if (made) {
    drain(memory, &credentials->certificate);
    made = PEM_write_bio_PrivateKey(memory, key, NULL, NULL, 0, NULL, NULL);
    drain(memory, &credentials->private_key);
  }
  BIO_free(memory);
  X509_free(certificate);
  EVP_PKEY_free(key);
  return made || error_set(error, STATUS_FAILED, "cannot make a certificate: %s",
                           ERR_error_string(ERR_get_error(), (char[256]){0}));
}

// Checks that the key fits the certificate. If that is self-signed, its hash becomes the pin in the links.
static bool examine(Credentials *credentials, const Buffer *chain, const Buffer *private_key,
                    const char *chain_path, const char *key_path, Error *error) {
  BIO *chain_memory = BIO_new_mem_buf(buffer_string(chain), (int)chain->size);
  BIO *key_memory = BIO_new_mem_buf(buffer_string(private_key), (int)private_key->size);
  X509 *certificate = PEM_read_bio_X509(chain_memory, NULL, NULL, "");
  EVP_PKEY *key = PEM_read_bio_PrivateKey(key_memory, NULL, NULL, "");
  bool sound = false;
  if (!certificate)
    error_set(error, STATUS_BAD_INPUT, "%s: there is no PEM certificate in it", chain_path);
  else if (!key)
    error_set(error, STATUS_BAD_INPUT, "%s: there is no PEM private key without a passphrase in it",
              key_path);
  else if (!(sound = X509_check_private_key(certificate, key)))
    error_set(error, STATUS_BAD_INPUT, "%s: this is not the key of the certificate in %s", key_path,
              chain_path);
  unsigned char digest[SHA256_DIGEST_LENGTH];
  if (sound && X509_self_signed(certificate, 0) == 1 && X509_digest(certificate, EVP_sha256(), digest, NULL))
    hex_encode(digest, sizeof digest, credentials->pin);
  EVP_PKEY_free(key);
  X509_free(certificate);
  BIO_free(key_memory);
  BIO_free(chain_memory);
  return sound;
}

static bool examine_files(Credentials *credentials, Error *error) {
  Buffer chain = {0};
  Buffer key = {0};
  const char *chain_path = credentials->certificate_path;
  const char *key_path = credentials->private_key_path;
  bool sound = file_read(chain_path, MAX_PEM_BYTES, &chain, error) &&
               file_read(key_path, MAX_PEM_BYTES, &key, error) &&
               examine(credentials, &chain, &key, chain_path, key_path, error);
  buffer_free(&chain);
  buffer_free(&key);
  return sound;
}

static bool load(Credentials *credentials, const char *path, Error *error) {
  Buffer text = {0};
  json_t *saved =
      file_read(path, MAX_PEM_BYTES, &text, error) ? json_loads(buffer_string(&text), 0, NULL) : NULL;
  buffer_free(&text);
  const char *keys[ROLE_COUNT] = {0};
  const char *certificate;
  const char *private_key;
  bool sound = json_unpack(saved, "{sss?sssssss}", "key", &keys[ROLE_PLAYER], "spectator_key",
                           &keys[ROLE_SPECTATOR], "host_key", &keys[ROLE_HOST], "certificate", &certificate,
                           "private_key", &private_key) == 0;
  for (Role role = 0; sound && role < ROLE_COUNT; role++) {
    sound = !keys[role] || strlen(keys[role]) == KEY_LENGTH;
    if (sound && keys[role])
      memcpy(credentials->keys[role], keys[role], KEY_LENGTH);
  }
  if (sound) {
    buffer_add(&credentials->certificate, certificate);
    buffer_add(&credentials->private_key, private_key);
  }
  json_decref(saved);
  return sound || error_set(error, STATUS_BAD_INPUT,
                            "%s: cannot read this session's keys; delete it to get new links", path);
}

bool credentials_init(Credentials *credentials, bool tls, const char *saved_path, Error *error) {
  for (Role role = 0; role < ROLE_COUNT; role++)
    if (!hex_random(credentials->keys[role], KEY_LENGTH, error))
      return false;
  if (saved_path && file_status(saved_path).type != NO_FILE && !load(credentials, saved_path, error))
    return false;
  if (!tls)
    return true;
  if (credentials->certificate_path)
    return examine_files(credentials, error);
  return (credentials->certificate.size || make_certificate(credentials, error)) &&
         examine(credentials, &credentials->certificate, &credentials->private_key, saved_path, saved_path,
                 error);
}

bool credentials_save(const Credentials *credentials, const char *path, Error *error) {
  json_t *saved = json_pack("{ssssssssss}", "key", credentials->keys[ROLE_PLAYER], "spectator_key",
                            credentials->keys[ROLE_SPECTATOR], "host_key", credentials->keys[ROLE_HOST],
                            "certificate", buffer_string(&credentials->certificate), "private_key",
                            buffer_string(&credentials->private_key));
  Buffer text = {0};
  json_append(&text, saved);
  bool written = file_replace_privately(path, text.data, text.size, error);
  buffer_free(&text);
  return written;
}

void credentials_free(Credentials *credentials) {
  buffer_free(&credentials->certificate);
  buffer_free(&credentials->private_key);
}
