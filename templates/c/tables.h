#ifndef ENFORCE_TABLES_1
#define ENFORCE_TABLES_1

static inline uint64_t enforce_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 32);
}

static inline uint64_t enforce_mix_text(uint64_t hash, const char *text) {
    for (; *text; text++) {
        hash = (hash ^ (uint8_t) *text) * UINT64_C(0x100000001b3);
    }
    return enforce_mix(hash, 0);
}

/* Copies a key, and says whether it fits. */
static inline bool enforce_copy_text(char *room, const char *text) {
    int32_t length = 0;
    for (; length < ENFORCE_KEY_BYTES - 1 && text[length]; length++) {
        room[length] = text[length];
    }
    room[length] = '\0';
    return text[length] == '\0';
}

/* Each item has one of these, and an array of them is a binary heap too. */
typedef struct {
    int64_t due, order;
    int32_t place;         /* Where this item is in the heap, from 1; -1 in the line; 0 if it has no time. */
    int32_t item;          /* The item that is at this place of the heap. */
    int32_t ahead, behind; /* Its neighbours in the line. Like `front` and `back`, they number the items from 1. */
} enforce_timer;

/* The order in which items come due. Those that come in that order wait in a line, and the rest in the heap. */
typedef struct { int32_t size, front, back; } enforce_agenda;

static inline bool enforce_is_before(const enforce_timer *one, const enforce_timer *other) {
    return one->due != other->due ? one->due < other->due : one->order < other->order;
}

/* The first item, or -1. */
static inline int32_t enforce_first(const enforce_timer *timers, const enforce_agenda *agenda) {
    bool is_heaped = agenda->size > 0 && (!agenda->front || enforce_is_before(&timers[timers[0].item], &timers[agenda->front - 1]));
    return is_heaped ? timers[0].item : agenda->front - 1;
}

static inline int64_t enforce_first_due(const enforce_timer *timers, const enforce_agenda *agenda) {
    int32_t first = enforce_first(timers, agenda);
    return first >= 0 ? timers[first].due : ENFORCE_NEVER;
}

static inline void enforce_sift(enforce_timer *timers, int32_t size, int32_t item, int32_t place) {
    for (;;) {
        int32_t next = place / 2;
        if (next == 0 || !enforce_is_before(&timers[item], &timers[timers[next - 1].item])) {
            next = 2 * place;
            next += next < size && enforce_is_before(&timers[timers[next].item], &timers[timers[next - 1].item]);
            if (next > size || !enforce_is_before(&timers[timers[next - 1].item], &timers[item])) {
                break;
            }
        }
        timers[place - 1].item = timers[next - 1].item;
        timers[timers[place - 1].item].place = place;
        place = next;
    }
    timers[place - 1].item = item;
    timers[item].place = place;
}

/* Gives an item a time, or none if that is ENFORCE_NEVER. */
static inline void enforce_schedule(enforce_timer *timers, enforce_agenda *agenda, int32_t item, int64_t due, int64_t order) {
    enforce_timer *own = &timers[item];
    if (own->place != 0 && own->due == due && own->order == order) {
        return;
    } else if (own->place < 0) {
        *(own->ahead ? &timers[own->ahead - 1].behind : &agenda->front) = own->behind;
        *(own->behind ? &timers[own->behind - 1].ahead : &agenda->back) = own->ahead;
    } else if (own->place > 0 && own->place <= --agenda->size) {
        enforce_sift(timers, agenda->size, timers[agenda->size].item, own->place);
    }
    own->due = due;
    own->order = order;
    own->place = 0;
    if (due != ENFORCE_NEVER && (!agenda->back || !enforce_is_before(own, &timers[agenda->back - 1]))) {
        own->place = -1;
        own->ahead = agenda->back;
        own->behind = 0;
        *(own->ahead ? &timers[own->ahead - 1].behind : &agenda->front) = agenda->back = item + 1;
    } else if (due != ENFORCE_NEVER) {
        agenda->size++;
        enforce_sift(timers, agenda->size, item, agenda->size);
    }
}

/* An entry is a MONITOR, a MARK of when an event put to rest all that it extends, or a HALT of a binding. */
enum { ENFORCE_KIND_MONITOR, ENFORCE_KIND_MARK, ENFORCE_KIND_HALT };
/* A visit may STEP entries, JOIN them with its event, FOLLOW a smaller join with one, or be refused by a HALT. */
enum { ENFORCE_VISIT_STEP, ENFORCE_VISIT_JOIN, ENFORCE_VISIT_FOLLOW, ENFORCE_VISIT_HALT };

/* Sets of keys are bits. A domain's first index is by all its keys. */
typedef struct { int32_t keys, begins, mark; bool restarts, is_guarded; int32_t first, end; } enforce_route;
typedef struct { int32_t keys, kind, first, end; } enforce_domain;
typedef struct { int32_t index, purpose, target; } enforce_visit;

/** What became of an event that a corrector was given. */
typedef enum {
    ENFORCE_RELEASED,  /**< It goes out. */
    ENFORCE_INSERTED,  /**< It was added. */
    ENFORCE_HOPELESS,  /**< Nothing could lead from it to acceptance. */
    ENFORCE_ABANDONED, /**< Its transaction could not be completed. */
    ENFORCE_FULL,      /**< There is no room for it. */
    ENFORCE_LEFT       /**< It was still held at the end. */
} enforce_fate;

#endif
