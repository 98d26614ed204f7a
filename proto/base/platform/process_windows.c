#include <windows.h>

#include <fcntl.h>
#include <io.h>
#include <shellapi.h>
#include <stdio.h>
#include <wchar.h>

#include "proto/base/memory.h"
#include "proto/base/platform/process.h"

void locale_use_plain(SavedLocale *saved) {
  saved->mode = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
  saved->name[0] = 0;
  const wchar_t *name = _wsetlocale(LC_ALL, NULL);
  if (wcscmp(name, L"C") == 0)
    return;
  wcsncat(saved->name, name, LENGTH_OF(saved->name) - 1);
  _wsetlocale(LC_ALL, L"C");
}

void locale_restore(const SavedLocale *saved) {
  if (saved->name[0])
    _wsetlocale(LC_ALL, saved->name);
  _configthreadlocale(saved->mode);
}

void pipe_signal_hold(SavedPipeSignal *saved) {
  (void)saved;
}

void pipe_signal_release(const SavedPipeSignal *saved) {
  (void)saved;
}

void pipe_signal_restore_handler(const SavedPipeSignal *saved) {
  (void)saved;
}

void thread_lower_priority(void) {
  SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_BELOW_NORMAL);
}

void thread_use_idle_time(void) {
  SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_IDLE);
}

// They take a privilege that players do not have.
void memory_prefer_huge_pages(void *memory, size_t size) {
  (void)memory;
  (void)size;
}

static char *to_utf8(const wchar_t *wide) {
  int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
  char *text = NEW_ARRAY(char, (size_t)size);
  WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
  return text;
}

// main's own arguments are in the system's code page, which lacks most scripts.
char **process_start(int *count, char **arguments) {
  _setmode(_fileno(stdout), _O_BINARY);
  _setmode(_fileno(stderr), _O_BINARY);
  SetConsoleOutputCP(CP_UTF8);
  wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), count);
  arguments = NEW_ARRAY(char *, (size_t)*count + 1);
  for (int i = 0; i < *count; i++)
    arguments[i] = to_utf8(wide[i]);
  LocalFree(wide);
  return arguments;
}

void pipe_signal_ignore(void) {
}

// Of those that stop a program, only Ctrl-C can be ignored.
void signal_ignore(int number) {
  if (number == SIGINT)
    SetConsoleCtrlHandler(NULL, TRUE);
}

bool signal_is_ignored(int number) {
  (void)number;
  return false;
}

uint64_t open_files_limit(void) {
  return UINT32_MAX;
}

uint64_t open_files_set_limit(uint64_t wanted) {
  return wanted;
}
