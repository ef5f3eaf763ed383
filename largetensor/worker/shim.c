// A library that each worker preloads, to stand between the library under test and the system. shim.py is its only caller.
//
// In an ordinary check it forwards every call, and notes the size of an allocation that was refused.
// On slices it tells each OpenMP loop that it has thousands of threads, and runs the shares of only a few.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
enum { PAGE = 4096, MOST_MAPPINGS = 256 };

// glibc's own functions, under names that this library does not take over.
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t), __libc_free(void *);
char *getenv(const char *);
unsigned long strtoul(const char *, char **, int);

static void *real_memmove(void *to, const void *from, size_t size) {
  static void *(*real)(void *, const void *, size_t);
  if (!real) real = dlsym(RTLD_NEXT, "memmove");
  return real(to, from, size);
}

static void *real_memset(void *to, int byte, size_t size) {
  static void *(*real)(void *, int, size_t);
  if (!real) real = dlsym(RTLD_NEXT, "memset");
  return real(to, byte, size);
}

// ---- What the shim is told, and what it tells. shim.py has the same two structures.

typedef struct {
  size_t large;            // from this many bytes on, an allocation is addresses only, and a copy is cut into shares
  int team;                // the number of threads that a loop believes in; 0 leaves loops to OpenMP
  int poison;              // the byte for the windows of a large allocation
  const char *is_chosen;   // for each share, whether it runs
  const double *windows;   // where each starts and stops, as fractions of a buffer
  int window_count;
  double cheap_seconds;    // a loop that ends within this time runs whole
  int hides_forks;         // the library under test is not told of a fork
  int notes_peak;          // `peak` follows the most that malloc has handed out beyond `held_before`
  unsigned held_before;
  int peak;
} Orders;

typedef struct {
  size_t refused;          // the bytes of the last allocation that failed, unless it has succeeded since
  size_t held;             // the bytes of its budget that the process had taken at that moment, touched or not
  size_t uncounted;        // set by guard.py: the bytes of private addresses that do not count against the budget
  size_t progress;         // goes up with each share that has run
  size_t cuts;             // the loops and copies of which a part was left out
  size_t in_reference;     // set by shim.py while the right answer is being worked out
} Report;

EXPORT Orders shim_orders = {.large = SIZE_MAX};
static Report unshared;
EXPORT Report *shim_report = &unshared;

// ---- Allocation

#include "pager.c"

static struct { void *start, *base; size_t size, length; int holders, is_offered; } mappings[MOST_MAPPINGS];

// This runs inside malloc, so it allocates nothing, and leaves errno as it was.
static size_t held(void) {
  char text[128] = "", *next = text;
  int error = errno, file = open("/proc/self/statm", O_RDONLY);
  read(file, text, sizeof text - 1);
  close(file);
  size_t data = 0, uncounted = shim_report->uncounted;
  for (int field = 1; field <= 6; field++) data = strtoul(next, &next, 10) * PAGE;  // the sixth is RLIMIT_DATA's
  errno = error;
  return uncounted && data > uncounted ? data - uncounted : 0;
}

static void *noted(void *start, size_t size) {
  if (!start && size) shim_report->refused = size, shim_report->held = held();
  else if (size == shim_report->refused) shim_report->refused = 0;
  return start;
}

static void poison_windows(char *start, size_t size) {
  for (int i = 0; i < shim_orders.window_count; i++) {
    // The margin covers a buffer that its allocator has rounded up.
    double from = shim_orders.windows[2 * i] * size - 2 * PAGE, to = shim_orders.windows[2 * i + 1] * size + 2 * PAGE;
    size_t first = from < 0 ? 0 : from, last = to > size ? size : to;
    real_memset(start + first, shim_orders.poison, last - first);
  }
}

// A page costs memory once it is touched. Linux refuses malloc a request for more than the machine has.
static void *addresses_only(size_t alignment, size_t size, int is_zeroed) {
  if (pager.frame_count) return paged(size, is_zeroed);
  if (alignment < PAGE) alignment = PAGE;
  size_t length = size + alignment;
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  char *base = length < size ? MAP_FAILED : mmap(0, length, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (base == MAP_FAILED) return errno = ENOMEM, NULL;
  madvise(base, length, shim_orders.team ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
  char *start = base + -(uintptr_t)base % alignment;
  for (int i = 0; i < MOST_MAPPINGS; i++) {
    if (!__sync_bool_compare_and_swap(&mappings[i].start, NULL, start)) continue;
    mappings[i].base = base, mappings[i].size = size, mappings[i].length = length, mappings[i].holders = 1;
    if (!is_zeroed) poison_windows(start, size);
    return start;
  }
  munmap(base, length);
  return errno = ENOMEM, NULL;
}

static int mapping_at(const void *start) {
  for (int i = 0; start && (uintptr_t)start % PAGE == 0 && i < MOST_MAPPINGS; i++)
    if (mappings[i].start == start) return i;
  return -1;
}

EXPORT size_t shim_size_of_mapping(const void *start) {
  if (buffer_at(start)) return buffer_at(start)->size;
  int i = mapping_at(start);
  return i < 0 ? 0 : mappings[i].size;
}

EXPORT void *malloc(size_t size) {
  return noted(size < shim_orders.large ? __libc_malloc(size) : addresses_only(0, size, 0), size);
}

EXPORT void *calloc(size_t count, size_t each) {
  size_t size;
  if (__builtin_mul_overflow(count, each, &size)) size = SIZE_MAX;
  return noted(size < shim_orders.large ? __libc_calloc(count, each) : addresses_only(0, size, 1), size);
}

// For a library with no pool of its own, the worker prepares a buffer and offers it to the next result of its size.
// It is unmapped once both of them have freed it.
static int has_offered;

EXPORT void *shim_buffer(size_t size) { return addresses_only(0, size, 1); }

EXPORT void shim_offer(const void *start) { mappings[mapping_at(start)].is_offered = has_offered = 1; }

EXPORT void shim_withdraw_offers(void) {
  for (int i = 0; i < MOST_MAPPINGS; i++) mappings[i].is_offered = 0;
  has_offered = 0;
}

static void *offered(size_t size) {
  for (int i = 0; has_offered && i < MOST_MAPPINGS; i++)
    if (mappings[i].size == size && __sync_bool_compare_and_swap(&mappings[i].is_offered, 1, 0))
      return __sync_add_and_fetch(&mappings[i].holders, 1), mappings[i].start;
  return NULL;
}

// Such a library has freed its workspace by the end of a call, so that is measured on the way.
struct mallinfo { unsigned counters[10]; } mallinfo(void);

static void note_peak(void) {
  struct mallinfo now = mallinfo();
  int more = now.counters[4] + now.counters[7] - shim_orders.held_before;  // hblkhd and uordblks
  if (more > shim_orders.peak) shim_orders.peak = more;
}

EXPORT void *aligned_alloc(size_t alignment, size_t size) {
  void *start = offered(size);
  if (!start) start = size < shim_orders.large ? __libc_memalign(alignment, size) : addresses_only(alignment, size, 0);
  if (shim_orders.notes_peak && size >= 16 * PAGE) note_peak();
  return noted(start, size);
}

EXPORT int posix_memalign(void **start, size_t alignment, size_t size) {
  void *allocated = aligned_alloc(alignment, size);
  return allocated ? (*start = allocated, 0) : ENOMEM;
}

EXPORT void free(void *start) {
  if (buffer_at(start)) return free_paged(buffer_at(start));
  int i = mapping_at(start);
  if (i < 0) return __libc_free(start);
  if (__sync_sub_and_fetch(&mappings[i].holders, 1)) return;
  mappings[i].is_offered = 0;
  void *base = mappings[i].base;
  size_t length = mappings[i].length;
  __atomic_store_n(&mappings[i].start, NULL, __ATOMIC_RELEASE);
  munmap(base, length);
}

EXPORT void *realloc(void *start, size_t size) {
  size_t had = shim_size_of_mapping(start);
  if (!had) return noted(__libc_realloc(start, size), size);
  void *moved = malloc(size);
  if (moved) real_memmove(moved, start, had < size ? had : size), free(start);
  return moved;
}

// ---- Large copies and fills are cut into the same shares as loops.

static void *by_shares(char *to, const char *from, int byte, size_t size) {
  size_t team = shim_orders.team, step = size / team + 1;
  for (size_t share = 0, at = 0; at < size; share++, at += step) {
    if (!shim_orders.is_chosen[share]) continue;
    size_t length = size - at < step ? size - at : step;
    if (from) real_memmove(to + at, from + at, length);
    else real_memset(to + at, byte, length);
    shim_report->progress++;
  }
  shim_report->cuts++;
  return to;
}

static int is_cut(size_t size) { return size >= shim_orders.large && shim_orders.team > 1; }

EXPORT void *memmove(void *to, const void *from, size_t size) {
  return is_cut(size) ? by_shares(to, from, 0, size) : real_memmove(to, from, size);
}

EXPORT void *memcpy(void *to, const void *from, size_t size) __attribute__((alias("memmove")));

EXPORT void *memset(void *to, int byte, size_t size) {
  return is_cut(size) ? by_shares(to, NULL, byte, size) : real_memset(to, byte, size);
}

// ---- OpenMP. With a team, every share runs on the calling thread, one after another.

static THREAD_LOCAL int depth, own_share;

// One process can hold several runtimes, such as GCC's for the library and clang's for a user's operators.
typedef struct Library {
  uintptr_t start, stop;   // its code
  void (*parallel)(void (*)(void *), void *, unsigned, unsigned);
  int (*max_threads)(void), (*num_threads)(void), (*thread_num)(void);
  const char *file;
  struct Library *earlier;
} Library;

static Library *libraries;

static int locate(struct dl_phdr_info *loaded, size_t size, void *wanted) {
  Library *library = wanted;
  for (const ElfW(Phdr) *part = loaded->dlpi_phdr; part < loaded->dlpi_phdr + loaded->dlpi_phnum; part++) {
    uintptr_t start = loaded->dlpi_addr + part->p_vaddr;
    if (part->p_type != PT_LOAD || library->start - start >= part->p_memsz) continue;
    library->start = start, library->stop = start + part->p_memsz, library->file = loaded->dlpi_name;
    return 1;
  }
  return 0;
}

// As the loader would bind it without the shim: to a runtime that all can see, or else to the library's own.
static void *bound(const char *name, void *handle) {
  void *found = dlsym(RTLD_NEXT, name);
  if (!found && handle) found = dlsym(handle, name);
  dlerror();
  return found == dlsym(RTLD_DEFAULT, name) ? NULL : found;
}

static Library *library_at(void *code) {
  for (Library *each = __atomic_load_n(&libraries, __ATOMIC_ACQUIRE); each; each = each->earlier)
    if (each->start <= (uintptr_t)code && (uintptr_t)code < each->stop) return each;
  Library *new = __libc_calloc(1, sizeof *new);
  new->start = (uintptr_t)code, new->stop = new->start + 1;
  // The handle is never closed, so the library stays where it is.
  void *handle = dl_iterate_phdr(locate, new) ? dlopen(new->file, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  new->parallel = bound("GOMP_parallel", handle), new->max_threads = bound("omp_get_max_threads", handle);
  new->num_threads = bound("omp_get_num_threads", handle), new->thread_num = bound("omp_get_thread_num", handle);
  do new->earlier = libraries;
  while (!__sync_bool_compare_and_swap(&libraries, new->earlier, new));
  return new;
}

// After a tail call the caller seems to be some library without a runtime. The last runtime that was met stands in.
static Library *runtime_of(void *code) {
  Library *library = library_at(code);
  for (Library *each = libraries; each && !library->thread_num; each = each->earlier) library = each;
  return library;
}

static int answer_of(int (*question)(void), int without_openmp) { return question ? question() : without_openmp; }

#define CALLERS(question, without_openmp) answer_of(runtime_of(__builtin_return_address(0))->question, without_openmp)

EXPORT int omp_get_max_threads(void) {
  if (!shim_orders.team) return CALLERS(max_threads, 1);
  return depth ? 1 : shim_orders.team;  // some loops are cut, and some workspace is sized, by this
}

// A loop that did not come through GOMP_parallel, as clang's do not, has real threads even on slices.
EXPORT int omp_get_num_threads(void) {
  if (!depth) return CALLERS(num_threads, 1);
  return depth == 1 ? shim_orders.team : 1;
}

EXPORT int omp_get_thread_num(void) {
  if (!depth) return CALLERS(thread_num, 0);
  return depth == 1 ? own_share : 0;
}

// Processor time, which a busy host does not lengthen.
static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static void run_shares(void (*body)(void *), void *data) {
  int team = shim_orders.team, count = 0;
  double start = now();
  for (own_share = 0; own_share < team; own_share++) {
    if (!shim_orders.is_chosen[own_share]) continue;
    double before = now();
    body(data), count++;
    if (now() - before > shim_orders.cheap_seconds / team) shim_report->progress++;
  }
  // A cheap loop often prepares something for the large one, so it runs whole.
  int is_cheap = (now() - start) / count * team < 8 * shim_orders.cheap_seconds;
  double stop = now() + shim_orders.cheap_seconds;
  for (own_share = 0; own_share < team; own_share++) {
    if (shim_orders.is_chosen[own_share]) continue;
    if (!is_cheap || (count++ % 32 == 0 && now() > stop)) return (void)shim_report->cuts++;
    body(data);
  }
}

EXPORT void GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags) {
  if (!shim_orders.team) return runtime_of(body)->parallel(body, data, threads, flags);
  // A depth past 1 is a team of one. A loop that asks for fewer threads may have workspace for no more.
  int is_alone = depth || shim_orders.team == 1 || (threads && threads < (unsigned)shim_orders.team);
  int step = is_alone ? 2 : 1;
  depth += step;
  is_alone ? body(data) : run_shares(body, data);
  depth -= step;
}

// ---- After a fork, a library may turn its parallel loops off for good. A worker is a fork, and must keep them.

static void (*at_fork[3])(void);
static void before_fork(void) { if (!shim_orders.hides_forks) at_fork[0](); }
static void in_parent(void) { if (!shim_orders.hides_forks) at_fork[1](); }
static void in_child(void) { if (!shim_orders.hides_forks) at_fork[2](); }

// What pthread_atfork calls. A BLAS that is linked into that library has no handler for the child, and is still told.
EXPORT int __register_atfork(void (*before)(void), void (*parent)(void), void (*child)(void), void *owner) {
  __typeof__(__register_atfork) *real = dlsym(RTLD_NEXT, "__register_atfork");
  Dl_info library;
  const char *name = getenv("LARGETENSOR_HIDES_FORKS_FROM");
  if (!(name && before && parent && child && !*at_fork && dladdr(child, &library) && strstr(library.dli_fname, name)))
    return real(before, parent, child, owner);
  at_fork[0] = before, at_fork[1] = parent, at_fork[2] = child;
  return real(before_fork, in_parent, in_child, owner);
}
