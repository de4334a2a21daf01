/* Times generated C beside a plain hash table. `bench/src/languages/mod.rs` describes the work. */
#define _POSIX_C_SOURCE 199309L
#define FILES_INSTANCES (1 << 20)
#define LOOSE_INSTANCES 2048
#define TIGHT_INSTANCES 2048
#define REPLIES_INSTANCES 2048
#define SPACED_INSTANCES 2048
#include "costs.h"
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROWS = 200000, FEW = 1000, MANY = 1000000 };

/* A round takes the rows from `first` on, and counts those that pass. */
typedef int64_t (*Round)(int64_t first);

#define ROUND(name, step, body)                                        \
    static int64_t name(int64_t first) {                               \
        int64_t passed = 0;                                            \
        for (int64_t row = first; row < first + ROWS; row += (step)) { \
            body;                                                      \
        }                                                              \
        return passed;                                                 \
    }

static int64_t clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void race(const char *name, volatile Round ours, volatile Round theirs) {
    int64_t best[2] = {INT64_MAX, INT64_MAX};
    for (int64_t first = 0, began = clock_now(); clock_now() - began < 150000000; first += ROWS) {
        int64_t start = clock_now(), passed = ours(first), middle = clock_now();
        if (passed != theirs(first)) {
            abort();
        }
        best[0] = enforce_min(best[0], middle - start);
        best[1] = enforce_min(best[1], clock_now() - middle);
    }
    printf("%s %f %f\n", name, (double) best[0] / ROWS, (double) best[1] / ROWS);
}

static struct { bool p, q, r, s; } signals[ROWS];

static int64_t ticks(int64_t first) {
    Formula formula;
    formula_init(&formula, 0, NULL, NULL);
    for (int64_t row = 0; row < ROWS; row++) {
        if (!formula_tick(&formula, signals[row].p, signals[row].q, signals[row].r, signals[row].s, row * 1000000000)) {
            abort();
        }
    }
    return first;
}

#ifndef ONLY_ROW
/* Linear probing, at most half full, with as much room as `Files` has. */
enum { SLOTS = 1 << 21 };
static struct { uint32_t key, count; } table[SLOTS];

static uint32_t home(uint32_t key) { return (uint32_t) (enforce_mix(enforce_mix(0, key), 0) % SLOTS); }

static uint32_t find(uint32_t key) {
    uint32_t place = home(key);
    while (table[place].count && table[place].key != key) {
        place = (place + 1) % SLOTS;
    }
    return place;
}

static bool update(uint32_t key) {
    uint32_t place = find(key);
    table[place].key = key;
    return ++table[place].count > 0;
}

static bool erase(uint32_t key) {
    uint32_t hole = find(key);
    for (uint32_t place = (hole + 1) % SLOTS; table[place].count; place = (place + 1) % SLOTS) {
        if ((place - home(table[place].key)) % SLOTS >= (place - hole) % SLOTS) {
            table[hole] = table[place];
            hole = place;
        }
    }
    table[hole].count = 0;
    return true;
}

static char users[FEW][16];
static struct { char user[16]; int64_t frees[10]; int next; } limits[2048];
static int64_t window;

static const char *user(int64_t row) { return users[row * 7919 % FEW]; }
static int64_t now(int64_t row) { return row * 1000 + row * 7919 % 997; }

static bool limit(const char *name, int64_t time) {
    uint64_t place = enforce_mix_text(0, name) % 2048;
    while (strcmp(limits[place].user, name) != 0) {
        if (limits[place].user[0]) {
            place = (place + 1) % 2048;
        } else {
            strcpy(limits[place].user, name);
        }
    }
    if (limits[place].frees[limits[place].next] > time) {
        return false;
    }
    limits[place].frees[limits[place].next] = time + window;
    limits[place].next = (limits[place].next + 1) % 10;
    return true;
}

static Files files;
static Loose loose;
static Tight tight;
static Replies replies;
static Spaced spaced;
static Iterators iterators;
static int64_t sent;

static void count(void *context, const Spaced_Output *output) { *(int64_t *) context += output->fate == ENFORCE_RELEASED; }

static bool iterate(const void *cursor) {
    bool is_fine = iterators_create(&iterators, users, cursor);
    for (int item = 0; item < 7; item++) {
        is_fine &= iterators_advance(&iterators, cursor);
    }
    return is_fine & iterators_update(&iterators, users) & iterators_end_object(&iterators, cursor);
}

ROUND(churn, 2, passed += files_open(&files, (uint32_t) row) && files_close(&files, (uint32_t) row))
ROUND(insert_and_delete, 2, passed += update((uint32_t) row) && erase((uint32_t) row))
ROUND(note_and_forget, 2, passed += update((uint32_t) (row + FEW) % 4096) && erase((uint32_t) row % 4096))
ROUND(write_few, 1, passed += files_write(&files, (uint32_t) (row * 7919 % FEW)))
ROUND(update_few, 1, passed += update((uint32_t) (row * 7919 % FEW)))
ROUND(write_many, 1, passed += files_write(&files, (uint32_t) (row * 7919 % MANY)))
ROUND(update_many, 1, passed += update((uint32_t) (row * 7919 % MANY)))
ROUND(guard_loosely, 1, passed += loose_get(&loose, user(row), now(row)))
ROUND(guard_tightly, 1, passed += tight_get(&tight, user(row), now(row)))
ROUND(guard_by_hand, 1, passed += limit(user(row), now(row)))
ROUND(reply, 2, passed += replies_ask(&replies, (uint32_t) row + FEW, now(row)) && replies_answer(&replies, (uint32_t) row, now(row + 1)))
ROUND(send, 1, sent = 0; spaced_send(&spaced, user(row), NULL, now(row)); passed += sent)
ROUND(iterate_all, 10, passed += 10 * iterate(&signals[row % ROWS]))

static void race_limit(const char *name, Round ours, int64_t nanos) {
    memset(limits, 0, sizeof limits);
    window = nanos;
    race(name, ours, guard_by_hand);
}

static void race_keys(void) {
    files_init(&files, 0, NULL, NULL);
    loose_init(&loose, 0, NULL, NULL);
    tight_init(&tight, 0, NULL, NULL);
    replies_init(&replies, 0, NULL, NULL);
    spaced_init(&spaced, 0, count, &sent);
    iterators_init(&iterators, 0, NULL, NULL);
    race("churn", churn, insert_and_delete);
    race("deadlines", reply, note_and_forget);
    for (uint32_t file = 0; file < FEW; file++) {
        files_open(&files, file);
        sprintf(users[file], "user-%u", file);
    }
    race("few", write_few, update_few);
    race_limit("loose", guard_loosely, 5000000);
    race_limit("tight", guard_tightly, 20000000);
    race_limit("delay", send, 900000);
    race("iterators", iterate_all, update_few);
    for (uint32_t file = 0; file < MANY; file++) {
        files_open(&files, file < FEW ? MANY + file : file);
        update(file);
    }
    race("many", write_many, update_many);
}
#endif

int main(void) {
    FILE *rows = fopen("rows", "rb");
    for (int row = 0; row < ROWS; row++) {
        int bits = fgetc(rows);
        signals[row].p = bits & 1, signals[row].q = bits & 2, signals[row].r = bits & 4, signals[row].s = bits & 8;
    }
    race("row", ticks, ticks);
#ifndef ONLY_ROW
    race_keys();
#endif
    return 0;
}
