// Memory for tensors that are far larger than the machine, but repeat themselves. It is part of shim.c; pager.py drives it.
//
// A paged buffer is addresses alone. Touching it raises SIGSEGV, and the handler moves a frame of real memory there.
// When the frames run out, the oldest is taken back. What was written to it is cut into pieces, and a piece that has
// been seen before costs only its number. So a kernel runs whole, on its own threads, and reads back just what it wrote.
//
// A few frames do for a kernel that streams. One that strides through a buffer again and again is given more.
#include <sched.h>
#include <signal.h>
#include <ucontext.h>

enum { PIECE = 1024, FRAME = 1 << 21, MOST_BUFFERS = 60, MOST_FRAMES = 4096, INDEX_SLOTS = 1 << 24 };
enum { ABSENT, BUSY, READ, WRITTEN };
// The frames to begin with; those of scratch; and the times that a kernel which streams may come back to one place.
enum { FIRST_FRAMES = 128, SCRATCH_FRAMES = 16, USUAL_VISITS = 8 };
enum { POPULATE_WRITE = 23 };  // advice to Linux 5.14 and later, which older ones turn down

// Each buffer lies in the middle of a terabyte of its own, so an index that overflows meets nothing. Linux hands
// out addresses from the top down, and never comes to these.
#define ARENA ((char *)(1UL << 44))
#define PLOT (1UL << 40)

// What a buffer holds until it is written to: lines of equal length, each of which repeats one of a few `patterns`.
typedef struct {
  const char *patterns;
  const uint32_t *pattern_of_line;
  size_t pattern_bytes, line_bytes;
} Lines;

typedef struct {
  size_t size;             // 0 while the plot is free
  uint32_t *pieces;        // the number of each stored piece, or 0 for one that was never written
  unsigned char *states;   // of each frame's worth
  unsigned char *visits;   // the times that each has been brought in
  Lines lines;
  int byte;                // stands in for the lines, if there are none
} Buffer;

static Buffer buffers[MOST_BUFFERS];
static struct { char *lent_to; int is_busy; } frames[MOST_FRAMES];
static struct {
  size_t frame_count, most_frames, next_frame;
  long wanted;             // the frames that the kernel has shown a need for, and has not been given
  int is_patient;          // it goes on however far the need is beyond `most_frames`
  char *store, *scratch;
  uint32_t *index, piece_count;
  int poison, window_count;
  const double *windows;
  struct sigaction before;
} pager;

static char *start_of(const Buffer *buffer) { return ARENA + (buffer - buffers) * PLOT + PLOT / 4; }
static char *home_of(size_t frame) { return ARENA + MOST_BUFFERS * PLOT + frame * FRAME; }
static size_t frames_in(size_t size) { return (size + FRAME - 1) / FRAME; }
static size_t table_bytes(size_t size) { return frames_in(size) * (FRAME / PIECE * sizeof(uint32_t) + 2); }
static size_t least(size_t a, size_t b) { return a < b ? a : b; }

static Buffer *buffer_at(const void *address) {
  size_t plot = ((uintptr_t)address - (uintptr_t)ARENA) / PLOT;
  if (plot >= MOST_BUFFERS) return NULL;
  size_t offset = (const char *)address - start_of(&buffers[plot]);
  return offset < frames_in(buffers[plot].size) * FRAME ? &buffers[plot] : NULL;
}

static void *untouched(void *address, size_t size) {
  return mmap(address, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

// ---- Pieces

static uint32_t hash_of(const char *piece) {
  const uint64_t *words = (const uint64_t *)piece;
  uint64_t hash = 0, key = 0;
  for (int i = 0; i < PIECE / 8; i += 2) {
    key += 0x9E3779B97F4A7C15;
    unsigned __int128 product = (unsigned __int128)(words[i] ^ key) * (words[i + 1] ^ (key >> 7 | key << 57));
    hash += (uint64_t)product ^ (uint64_t)(product >> 64);
  }
  return hash * 0x9E3779B97F4A7C15 >> 32;
}

static char *stored(uint32_t number) { return pager.store + (size_t)number * PIECE; }

static uint32_t number_of(const char *piece) {
  uint32_t *slot, number;
  for (uint32_t at = hash_of(piece); (number = __atomic_load_n(slot = &pager.index[at % INDEX_SLOTS], __ATOMIC_ACQUIRE)); at++)
    if (!memcmp(piece, stored(number), PIECE)) return number;
  number = __sync_add_and_fetch(&pager.piece_count, 1);
  real_memmove(stored(number), piece, PIECE);
  // If another thread has taken the slot, the piece is merely stored once more the next time.
  if (number < INDEX_SLOTS / 2) __sync_bool_compare_and_swap(slot, 0, number);
  return number;
}

static int is_kept(const Buffer *buffer, size_t offset) {
  if (buffer->lines.patterns) return 1;
  for (int i = 0; i < pager.window_count; i++)
    if (offset <= pager.windows[2 * i + 1] * buffer->size + FRAME && pager.windows[2 * i] * buffer->size <= offset + 2.0 * FRAME)
      return 1;
  return !pager.window_count;
}

static void keep(Buffer *buffer, size_t offset, const char *frame) {
  uint32_t *numbers = buffer->pieces + offset / PIECE;
  for (size_t i = 0; i < FRAME / PIECE; i++, frame += PIECE)
    numbers[i] = i && !memcmp(frame, frame - PIECE, PIECE) ? numbers[i - 1] : number_of(frame);
}

static void as_it_began(const Buffer *buffer, size_t offset, char *to, size_t size) {
  const Lines *lines = &buffer->lines;
  while (size && lines->patterns && offset < buffer->size) {
    size_t in_line = offset % lines->line_bytes, in_pattern = in_line % lines->pattern_bytes;
    size_t length = least(size, least(lines->line_bytes - in_line, lines->pattern_bytes - in_pattern));
    real_memmove(to, lines->patterns + lines->pattern_of_line[offset / lines->line_bytes] * lines->pattern_bytes + in_pattern, length);
    offset += length, to += length, size -= length;
  }
  real_memset(to, buffer->byte, size);
}

// Within one frame's worth, which is stored whole or not at all.
static void restore(const Buffer *buffer, size_t offset, char *to, size_t size) {
  if (!buffer->pieces[offset / PIECE]) return as_it_began(buffer, offset, to, size);
  for (size_t length; size; offset += length, to += length, size -= length) {
    length = least(size, PIECE - offset % PIECE);
    real_memmove(to, stored(buffer->pieces[offset / PIECE]) + offset % PIECE, length);
  }
}

// ---- Frames

// Mappings, memory or frames have run out. The parent takes this signal for a lack of memory, and blames no kernel.
static void must(int has_worked) { if (!has_worked) raise(SIGKILL); }

static void move_frame(char *from, char *to) { must(mremap(from, FRAME, FRAME, MREMAP_MAYMOVE | MREMAP_FIXED, to) == to); }

static int is_mostly_poison(const char *frame) {
  uint32_t poison = 0x01010101u * pager.poison;
  size_t count = 0, stride = 2039;  // a prime, so that the samples fall on every channel
  for (size_t at = 0; at < FRAME / 4; at += stride) count += ((const uint32_t *)frame)[at] == poison;
  return count > FRAME / 4 / stride / 2;
}

static void want_frames(long count) {
  long wanted = __sync_add_and_fetch(&pager.wanted, count);
  must(pager.is_patient || wanted < 4 * (long)pager.most_frames);
}

static void take_back(size_t frame, int is_wanted) {
  char *address = frames[frame].lent_to;
  if (!address) return;
  Buffer *buffer = buffer_at(address);
  size_t offset = address - start_of(buffer);
  unsigned char *state = &buffer->states[offset / FRAME], was;
  while ((was = __atomic_exchange_n(state, BUSY, __ATOMIC_ACQUIRE)) == BUSY) sched_yield();
  move_frame(address, home_of(frame));
  if (was == READ) must(!mprotect(home_of(frame), FRAME, PROT_READ | PROT_WRITE));
  else if (is_wanted) {
    if (is_mostly_poison(home_of(frame))) want_frames(4);
    keep(buffer, offset, home_of(frame));
  }
  __atomic_store_n(state, ABSENT, __ATOMIC_RELEASE);
  frames[frame].lent_to = NULL;
}

// A new one if more are wanted, and else the one that was lent longest ago. Two threads may be told the same.
static size_t frame_to_lend(void) {
  size_t count = __atomic_load_n(&pager.frame_count, __ATOMIC_RELAXED);
  if (pager.wanted > 0 && count < pager.most_frames && __sync_bool_compare_and_swap(&pager.frame_count, count, count + 1))
    return __sync_sub_and_fetch(&pager.wanted, 1), count;
  size_t frame = __atomic_load_n(&pager.next_frame, __ATOMIC_RELAXED) % count;
  __atomic_store_n(&pager.next_frame, frame + 1, __ATOMIC_RELAXED);
  return frame;
}

// Scratch is shared memory, and moving none of that maps it once more. Linux joins neighbours into one mapping.
static void map_scratch(char *to, size_t offset) {
  must(mremap(pager.scratch + offset % (SCRATCH_FRAMES * FRAME), 0, FRAME, MREMAP_MAYMOVE | MREMAP_FIXED, to) == to);
  madvise(to, FRAME, POPULATE_WRITE);
}

static void lend(Buffer *buffer, size_t offset, int is_write) {
  if (buffer->visits[offset / FRAME] < USUAL_VISITS) buffer->visits[offset / FRAME]++;
  else if (pager.frame_count < pager.most_frames) want_frames(1);
  size_t frame;
  do frame = frame_to_lend();
  while (__sync_lock_test_and_set(&frames[frame].is_busy, 1));
  take_back(frame, 1);
  restore(buffer, offset, home_of(frame), FRAME);
  if (!is_write) must(!mprotect(home_of(frame), FRAME, PROT_READ));
  move_frame(home_of(frame), frames[frame].lent_to = start_of(buffer) + offset);
  __sync_lock_release(&frames[frame].is_busy);
}

// On return the instruction is tried again: under the earlier handler, if the fault is a real one.
static void on_fault(int number, siginfo_t *fault, void *context) {
  Buffer *buffer = fault->si_code > 0 ? buffer_at(fault->si_addr) : NULL;
  if (!buffer) return sigaction(number, &pager.before, NULL), (void)raise(number);
  int error = errno, is_write = ((ucontext_t *)context)->uc_mcontext.gregs[REG_ERR] & 2;
  size_t offset = ((char *)fault->si_addr - start_of(buffer)) / FRAME * FRAME;
  unsigned char *state = &buffer->states[offset / FRAME];
  if (__sync_bool_compare_and_swap(state, ABSENT, BUSY)) {
    int is_scratch = !is_kept(buffer, offset);
    is_scratch ? map_scratch(start_of(buffer) + offset, offset) : lend(buffer, offset, is_write);
    __atomic_store_n(state, is_write || is_scratch ? WRITTEN : READ, __ATOMIC_RELEASE);
  } else if (is_write && __sync_bool_compare_and_swap(state, READ, BUSY)) {
    must(!mprotect(start_of(buffer) + offset, FRAME, PROT_READ | PROT_WRITE));
    __atomic_store_n(state, WRITTEN, __ATOMIC_RELEASE);
  } else {
    sched_yield();
  }
  errno = error;
}

// ---- What the shim's allocator calls

static void *paged(size_t size, int is_zeroed) {
  for (Buffer *buffer = buffers; size <= PLOT / 2 && buffer < buffers + MOST_BUFFERS; buffer++) {
    if (!__sync_bool_compare_and_swap(&buffer->size, 0, size)) continue;
    must((buffer->pieces = untouched(NULL, table_bytes(size))) != MAP_FAILED);
    buffer->states = (unsigned char *)(buffer->pieces + frames_in(size) * (FRAME / PIECE));
    buffer->visits = buffer->states + frames_in(size);
    buffer->lines = (Lines){0}, buffer->byte = is_zeroed ? 0 : pager.poison;
    return start_of(buffer);
  }
  must(size > PLOT / 2);
  return errno = ENOMEM, NULL;
}

static void free_paged(Buffer *buffer) {
  for (size_t frame = 0; frame < pager.frame_count; frame++) {
    while (__sync_lock_test_and_set(&frames[frame].is_busy, 1)) sched_yield();
    if (buffer_at(frames[frame].lent_to) == buffer) take_back(frame, 0);
    __sync_lock_release(&frames[frame].is_busy);
  }
  munmap(start_of(buffer), frames_in(buffer->size) * FRAME);  // any scratch
  munmap(buffer->pieces, table_bytes(buffer->size));
  __atomic_store_n(&buffer->size, 0, __ATOMIC_RELEASE);
}

// ---- What pager.py calls

// For the rest of the process's life, an allocation of `large` bytes or more is paged. Gives 0 if that cannot be.
EXPORT int pager_start(size_t large, size_t resident, int poison, int is_patient) {
  size_t count = least(MOST_FRAMES, resident / FRAME);
  pager.store = untouched(NULL, PLOT / 4), pager.index = untouched(NULL, INDEX_SLOTS * sizeof(uint32_t));
  pager.scratch = mmap(NULL, SCRATCH_FRAMES * FRAME, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (pager.store == MAP_FAILED || pager.index == MAP_FAILED || pager.scratch == MAP_FAILED) return 0;
  if (untouched(home_of(0), count * FRAME) != home_of(0)) return 0;
  madvise(home_of(0), count * FRAME, MADV_HUGEPAGE);
  madvise(pager.store, PLOT / 4, MADV_HUGEPAGE);
  struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
  sigaction(SIGSEGV, &action, &pager.before);
  pager.poison = poison, pager.is_patient = is_patient, pager.most_frames = count;
  pager.frame_count = least(count, FIRST_FRAMES), shim_orders.large = large;
  return 1;
}

// Scratch stands behind an output or a workspace, but near these fractions of it. With none, there is no scratch.
EXPORT void pager_keep_only(const double *windows, int count) { pager.windows = windows, pager.window_count = count; }

EXPORT void *pager_repeating(size_t size, const char *patterns, size_t pattern_bytes, const uint32_t *pattern_of_line, size_t line_bytes) {
  char *start = paged(size, 1);
  if (start) buffer_at(start)->lines = (Lines){patterns, pattern_of_line, pattern_bytes, line_bytes};
  return start;
}

// A copy that takes no frame. No other thread may touch paged memory meanwhile, other than through this.
EXPORT void pager_read(char *to, const char *from, size_t size) {
  Buffer *buffer = buffer_at(from);
  if (!buffer) return (void)real_memmove(to, from, size);
  for (size_t length; size; from += length, to += length, size -= length) {
    size_t offset = from - start_of(buffer);
    length = least(size, FRAME - offset % FRAME);
    if (buffer->states[offset / FRAME] == ABSENT) restore(buffer, offset, to, length);
    else real_memmove(to, from, length);
  }
}
