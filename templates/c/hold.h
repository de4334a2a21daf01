/* Which events a queue keeps, and when they go out. */

static inline Property_Held *Property_at(Property_Lane *lane, int32_t place) { return &ENFORCE_AT(lane->queue, place); }

/* How many events have final dates. The position is already past them. */
static inline int32_t Property_fixed(const Property_Lane *lane) { return Property_DATES_ARE_FINAL ? lane->dated : 0; }

static inline int64_t Property_free_from(const Property *self, Property_Lane *lane) {
    return Property_fixed(lane) ? enforce_max(self->now, Property_at(lane, lane->dated - 1)->date) : self->now;
}

static inline int64_t Property_date(const Property *self, Property_Lane *lane, int32_t place) {
    const Property_Held *held = Property_at(lane, place);
    return Property_state_release_at(&lane->position, held->letter, held->trial, Property_free_from(self, lane));
}

/* How many events can be dated next. Their trials are the prospects to date them by. */
static inline int32_t Property_front(const Property *self, Property_Lane *lane) {
    int32_t first = Property_fixed(lane);
    if (first == lane->queue.size) {
        return 0;
    }
    Property_at(lane, first)->trial = Property_at(lane, first)->prospect;
    bool can_start = Property_date(self, lane, first) != ENFORCE_NEVER;
    if (!can_start || !Property_HAS_UPPER_BOUNDS) {
        return can_start;
    }
    for (int32_t end = lane->queue.size; end > first; end--) {
        /* Prospect 1 is that after a front which must go out whole. That of the empty queue is 0. */
        for (int32_t place = end - 1, rest = 1; place >= first; place--) {
            rest = Property_at(lane, place)->trial = Property_state_longer(&lane->position, Property_at(lane, place)->letter, rest);
        }
        if (Property_date(self, lane, first) != ENFORCE_NEVER) {
            return end - first;
        }
    }
    return 0;
}

static inline void Property_watch(Property *self, Property_Lane *lane) {
    Property_schedule(self, lane, lane->dated ? Property_at(lane, 0)->date : ENFORCE_NEVER, Property_at(lane, 0)->number);
}

/* Dates the longest front that can go out; if dates can change, only its head. */
static inline void Property_plan(Property *self, Property_Lane *lane) {
    int32_t length;
    lane->dated = Property_fixed(lane);
    while ((Property_DATES_ARE_FINAL || !lane->dated) && (length = Property_front(self, lane)) > 0) {
        for (; length > 0; length--, lane->dated++) {
            Property_Held *held = Property_at(lane, lane->dated);
            held->date = Property_date(self, lane, lane->dated);
            if (Property_DATES_ARE_FINAL) {
                (void) Property_state_take(&lane->position, held->letter, held->date);
            }
        }
    }
    Property_watch(self, lane);
}

/* Brings the prospects up to date after the back of the queue was taken out. */
static inline void Property_reconsider(Property_Lane *lane) {
    for (int32_t place = lane->queue.size - 1, rest = 0; place >= Property_fixed(lane); place--) {
        Property_Held *held = Property_at(lane, place);
        if ((rest = Property_state_longer(&lane->position, held->letter, rest)) == held->prospect) {
            break;
        }
        held->prospect = rest;
    }
}

/* Puts an event at the back, or says why not. Prospects change only up to the first that stays: O(1) amortised. */
static inline enforce_fate Property_admit(const Property *self, Property_Lane *lane, Property_Held held) {
    Property_State *position = &lane->position;
    int32_t fixed = Property_fixed(lane), size = lane->queue.size, changed = size;
    int32_t rest = held.prospect = Property_state_longer(position, held.letter, 0);
    bool is_hopeless = Property_state_is_doomed(position, rest);
    for (; changed > fixed && !is_hopeless; changed--) {
        Property_Held *earlier = Property_at(lane, changed - 1);
        rest = earlier->trial = Property_state_longer(position, earlier->letter, rest);
        is_hopeless = rest == earlier->hopeless || Property_state_is_doomed(position, rest);
        if (rest == earlier->prospect) {
            rest = Property_at(lane, fixed)->prospect;
            break;
        }
    }
    is_hopeless = is_hopeless || !Property_state_is_hopeful(position, rest, Property_free_from(self, lane));
    for (; changed < size; changed++) {
        Property_Held *earlier = Property_at(lane, changed);
        *(is_hopeless ? &earlier->hopeless : &earlier->prospect) = earlier->trial;
    }
    if (is_hopeless) {
        return ENFORCE_HOPELESS;
    }
    held.hopeless = -1;
    if (size <= Property_QUEUE) {
        ENFORCE_PUSH(lane->queue, held);
        /* One too many fits after all if it makes the head go out at once. */
        if (size < Property_QUEUE || (!fixed && Property_front(self, lane) && Property_date(self, lane, 0) == self->now)) {
            return ENFORCE_RELEASED;
        }
        lane->queue.size--;
    }
    Property_reconsider(lane);
    return ENFORCE_FULL;
}

static inline void Property_empty(Property *self, Property_Lane *lane, int32_t kept, enforce_fate fate) {
    for (int32_t place = kept; place < lane->queue.size; place++) {
        Property_emit(self, fate, Property_at(lane, place)->event, lane, Property_at(lane, place)->payload);
    }
    lane->queue.size = kept;
    lane->dated = (int32_t) enforce_min(lane->dated, kept);
    Property_reconsider(lane);
}

/* How many events time alone would release. */
static inline int32_t Property_planned(Property_Lane *lane) {
    if (Property_DATES_ARE_FINAL || !lane->dated) {
        return lane->dated;
    }
    Property_State position = lane->position;
    int32_t place = 0;
    for (int64_t date = Property_at(lane, 0)->date; place < lane->queue.size; place++) {
        const Property_Held *held = Property_at(lane, place);
        if (place && (date = Property_state_release_at(&position, held->letter, held->prospect, date)) == ENFORCE_NEVER) {
            break;
        }
        (void) Property_state_take(&position, held->letter, date);
    }
    return place;
}

/* Drops each held event that has become hopeless, given those kept before it. A transaction goes whole. */
static inline void Property_drop_hopeless(Property *self, Property_Lane *lane) {
    int32_t place = Property_fixed(lane), size = lane->queue.size;
    if (place == size || Property_state_is_hopeful(&lane->position, Property_at(lane, place)->prospect, Property_free_from(self, lane))) {
        return;
    }
    if (Property_IS_TRANSACTION) {
        Property_empty(self, lane, Property_planned(lane), ENFORCE_ABANDONED);
        return;
    }
    for (lane->queue.size = lane->dated = place; place < size; place++) {
        Property_Held held = *Property_at(lane, place);
        enforce_fate fate = Property_admit(self, lane, held);
        if (fate != ENFORCE_RELEASED) {
            Property_emit(self, fate, held.event, lane, held.payload);
        }
    }
}

static inline void Property_begin(Property *self) { (void) self; }

static inline void Property_decide(Property *self, Property_Lane *lane, Property_Held held) {
    Property_state_hear(&lane->position, held.letter);
    if (lane->queue.size == 0 && Property_state_passes(&lane->position, held.letter, self->now)) {
        Property_emit(self, ENFORCE_RELEASED, held.event, lane, held.payload);
        return;
    }
    Property_drop_hopeless(self, lane);
    enforce_fate fate = Property_admit(self, lane, held);
    if (fate == ENFORCE_HOPELESS && Property_IS_TRANSACTION) {
        Property_empty(self, lane, Property_planned(lane), ENFORCE_ABANDONED);
        fate = Property_admit(self, lane, held);
    }
    if (fate != ENFORCE_RELEASED) {
        Property_emit(self, fate, held.event, lane, held.payload);
    }
    Property_plan(self, lane);
    if (lane->queue.size > 0 && !lane->dated && Property_state_foresees(&lane->position, fate == ENFORCE_RELEASED ? held.letter : -1, lane->queue.size == 1)) {
        Property_empty(self, lane, 0, ENFORCE_RELEASED);
    }
}

static inline void Property_overtaken(Property *self, Property_Lane *lane) {
    lane->dated = 0;
    Property_drop_hopeless(self, lane);
    Property_plan(self, lane);
}

static inline void Property_run(Property *self, Property_Lane *lane, int64_t due) {
    Property_Held head = *Property_at(lane, 0);
    ENFORCE_POP(lane->queue);
    lane->dated--;
    self->now = enforce_max(self->now, due);
    Property_emit(self, ENFORCE_RELEASED, head.event, lane, head.payload);
    if (Property_DATES_ARE_FINAL) {
        Property_watch(self, lane);
    } else {
        (void) Property_state_take(&lane->position, head.letter, due);
        Property_plan(self, lane);
    }
}

static inline void Property_retire(Property *self, Property_Lane *lane) {
    if (!Property_state_is_reachable(&lane->position, lane->ended)) {
        Property_empty(self, lane, Property_planned(lane), ENFORCE_LEFT);
    }
}

/** Ends the input. Time runs on until nothing more is due, and what is still held is handed back, a key at a time. */
static inline void property_end_trace(Property *self) {
    while (property_next_deadline(self) != ENFORCE_NEVER) {
        Property_run(self, &self->lanes[enforce_first(self->timers, &self->agenda)], property_next_deadline(self));
    }
    for (Property_Lane *lane = self->lanes; lane < self->lanes + Property_LANES; lane++) {
        Property_empty(self, lane, 0, ENFORCE_LEFT);
    }
}
