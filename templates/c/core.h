#ifndef ENFORCE_CORE_1
#define ENFORCE_CORE_1

/** The end of time. Times are nanoseconds from 0, and one before the latest counts as the latest. */
#define ENFORCE_NEVER INT64_MAX

/** The room for a key or a variable that is a string, with its NUL. A longer one is reported. */
#ifndef ENFORCE_KEY_BYTES
#define ENFORCE_KEY_BYTES 64
#endif

#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define ENFORCE_HOT __attribute__((always_inline))
#else
#define ENFORCE_HOT
#endif

/** How a trace stands, from worst to best. */
typedef enum { ENFORCE_VIOLATED, ENFORCE_PENDING, ENFORCE_HOLDING, ENFORCE_SATISFIED } enforce_verdict;

/** Why a violation was reported, or an event refused. */
typedef enum {
    ENFORCE_FINE,
    ENFORCE_STEP,             /**< The step breaks the requirement. */
    ENFORCE_OVERFLOW,         /**< Its arithmetic overflowed. */
    ENFORCE_DIVISION_BY_ZERO, /**< Its arithmetic divided by zero. */
    ENFORCE_DEADLINE,         /**< Its deadline has passed. */
    ENFORCE_UNFINISHED,       /**< The trace ended while it was pending. */
    ENFORCE_RISK,             /**< Uncontrollable events could then break it. */
    ENFORCE_HALTED,           /**< An earlier event was refused. */
    ENFORCE_CAPACITY,         /**< A queue is full, so it can no longer be checked. */
    ENFORCE_INSTANCES,        /**< There is no room for a binding, so it cannot be checked. */
    ENFORCE_ASSUMPTION        /**< The step breaks an assumption. */
} enforce_cause;

/** Whether a step has happened, is taken only if it fails no requirement, or is only tried. */
typedef enum { ENFORCE_OBSERVE, ENFORCE_GUARD, ENFORCE_PROBE } enforce_mode;

typedef struct {
    const char *text, *doc;
    bool is_assumed;
} enforce_requirement;

/** What all reports of a violation have. */
typedef struct {
    const char *property;
    int32_t index; /**< The requirement's position in the property. */
    const char *requirement;
    const char *doc;
    bool is_assumption; /**< The requirement is assumed, and so has no share in the verdict. */
    enforce_cause cause;
    const char *event; /**< NULL unless a step is the cause. */
    int64_t time;
    bool is_refusal; /**< The event was turned away, so nothing is violated. */
} enforce_violation;

static inline int64_t enforce_min(int64_t one, int64_t other) { return one < other ? one : other; }
static inline int64_t enforce_max(int64_t one, int64_t other) { return one > other ? one : other; }
/* `test ? yes : no` by a mask, because gcc would branch on a signal that it cannot predict. */
static inline int64_t enforce_blend(bool test, int64_t yes, int64_t no) { return no ^ ((yes ^ no) & -(int64_t) test); }
static inline double enforce_quotient(double left, double right) { return left / right; }

static inline int64_t enforce_after(int64_t time, int64_t nanos) {
    return (nanos > 0 ? enforce_min(time, ENFORCE_NEVER - nanos) : time) + nanos;
}

/* A fault gives 0, and the first is kept. */
static inline int enforce_fault(uint8_t *fault, enforce_cause cause) {
    *fault = *fault ? *fault : (uint8_t) cause;
    return 0;
}

/* Whether any arithmetic has faulted since the last call. */
static inline bool enforce_recovered(uint8_t *fault) {
    bool has_faulted = *fault != ENFORCE_FINE;
    *fault = ENFORCE_FINE;
    return has_faulted;
}

static inline int64_t enforce_calculate(uint8_t *fault, int64_t left, char sign, int64_t right, int64_t least, int64_t most) {
    uint64_t wrapped = (uint64_t) left * (uint64_t) right;
    bool fits;
    int64_t result;
    if (sign == '+') {
        fits = right > 0 ? left <= INT64_MAX - right : left >= INT64_MIN - right;
        result = fits ? left + right : 0;
    } else if (sign == '-') {
        fits = right > 0 ? left >= INT64_MIN + right : left <= INT64_MAX + right;
        result = fits ? left - right : 0;
    } else if (sign == '*') {
        result = wrapped <= INT64_MAX ? (int64_t) wrapped : -1 - (int64_t) ~wrapped;
        fits = right == 0 || (right == -1 ? left != INT64_MIN : result / right == left);
    } else if (right == 0) {
        return enforce_fault(fault, ENFORCE_DIVISION_BY_ZERO);
    } else {
        fits = right != -1 || left != least;
        result = !fits ? 0 : sign == '/' ? left / right : left % right;
    }
    return fits && least <= result && result <= most ? result : enforce_fault(fault, ENFORCE_OVERFLOW);
}

static inline uint64_t enforce_calculate_unsigned(uint8_t *fault, uint64_t left, char sign, uint64_t right) {
    if (sign == '/' || sign == '%') {
        return right == 0 ? (uint64_t) enforce_fault(fault, ENFORCE_DIVISION_BY_ZERO) : sign == '/' ? left / right : left % right;
    }
    if (sign == '+' ? left > UINT64_MAX - right : sign == '-' ? left < right : right != 0 && left > UINT64_MAX / right) {
        return (uint64_t) enforce_fault(fault, ENFORCE_OVERFLOW);
    }
    return sign == '+' ? left + right : sign == '-' ? left - right : left * right;
}

/* A ring is any struct with `first`, `size` and an array of `slots`. */
#define ENFORCE_SLOTS(ring) ((int32_t) (sizeof (ring).slots / sizeof (ring).slots[0]))
#define ENFORCE_AT(ring, place) (ring).slots[enforce_wrap((ring).first + (place), ENFORCE_SLOTS(ring))]
#define ENFORCE_PUSH(ring, entry) (ENFORCE_AT(ring, (ring).size) = (entry), (ring).size++)
#define ENFORCE_POP(ring) ((ring).first = enforce_wrap((ring).first + 1, ENFORCE_SLOTS(ring)), (ring).size--)
#define ENFORCE_SAME(one, other) \
    ((one).size == (other).size && enforce_same((one).slots, (one).first, (other).slots, (other).first, (one).size, ENFORCE_SLOTS(one)))

static inline int32_t enforce_wrap(int32_t slot, int32_t slots) { return slot < slots ? slot : slot - slots; }

static inline bool enforce_same(const int64_t *one, int32_t first, const int64_t *other, int32_t its_first, int32_t size, int32_t slots) {
    for (int32_t place = 0; place < size; place++) {
        if (one[enforce_wrap(first + place, slots)] != other[enforce_wrap(its_first + place, slots)]) {
            return false;
        }
    }
    return true;
}

#endif
