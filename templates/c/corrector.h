/** One thing that the corrector did. Each payload that went in comes out in exactly one of these. */
typedef struct {
    enforce_fate fate;
    int64_t time;
    const char *event;
    const Property_Keys *keys;
    int32_t bound;   /**< The keys that the event binds, as bits. */
    void *payload;   /**< NULL for an inserted event. */
    int32_t negated; /**< The signals that a shield has negated. Bit 0 is the first on its line. */
} Property_Output;

/** Is given each output. It must not call the corrector. */
typedef void (*Property_Sink)(void *context, const Property_Output *output);

/* A letter is an event with the answers about its data. A prospect says what can come of a queue from there on. */
typedef struct {
    void *payload;
    int64_t number, date;
    int32_t event, letter;
    int32_t prospect, trial, hopeless;
} Property_Held;

typedef struct {
    Property_State position;
    Property_Keys keys;
    struct { int32_t first, size; Property_Held slots[Property_QUEUE + 1]; } queue;
    int64_t latest; /* The place in the input of its latest event that went out, or 0. */
    int64_t made_at;
    int32_t bound, ended; /* The keys that it binds, and those of them whose objects have ended. */
    int32_t dated, next;
    bool is_used;
} Property_Lane;

/**
 * The corrector. Its fields are private, and it is not safe to share between threads or with an interrupt.
 * Lane 0 is the empty binding. A binding without a lane stands as the greatest one below it does.
 */
typedef struct {
    Property_Lane lanes[Property_LANES];
    enforce_timer timers[Property_LANES];
    int32_t chains[2 * Property_LANES];
    int32_t live, spare;
    enforce_agenda agenda;
    int64_t now, inputs, swept_at;
    bool has_lost;
    Property_Sink sink;
    void *context;
} Property;

static inline void Property_begin(Property *self);
static inline void Property_decide(Property *self, Property_Lane *lane, Property_Held held);
static inline void Property_overtaken(Property *self, Property_Lane *lane);
static inline void Property_run(Property *self, Property_Lane *lane, int64_t due);
static inline void Property_retire(Property *self, Property_Lane *lane);

static inline void Property_put_out(Property *self, enforce_fate fate, int32_t event, const Property_Keys *keys, int32_t bound, void *payload, int32_t negated) {
    Property_Output output = {fate, self->now, Property_EVENTS[event], keys, bound, payload, negated};
    self->sink(self->context, &output);
}

static inline void Property_emit(Property *self, enforce_fate fate, int32_t event, const Property_Lane *lane, void *payload) {
    Property_put_out(self, fate, event, &lane->keys, lane->bound, payload, 0);
}

static inline void Property_schedule(Property *self, const Property_Lane *lane, int64_t due, int64_t order) {
    enforce_schedule(self->timers, &self->agenda, (int32_t) (lane - self->lanes), due, order);
}

static inline int32_t *Property_chain(Property *self, const Property_Keys *keys, int32_t bound) {
    return &self->chains[(Property_hash(keys, bound, (uint64_t) bound << 40) >> 32) * (2 * Property_LANES) >> 32];
}

/* The lane that binds exactly these keys, to these values. */
static inline Property_Lane *Property_find(Property *self, const Property_Keys *keys, int32_t bound) {
    for (int32_t id = bound ? *Property_chain(self, keys, bound) : 0; id > 0 && id < Property_LANES; id = self->lanes[id].next) {
        Property_Lane *lane = &self->lanes[id];
        if (lane->bound == bound && lane->is_used && !lane->ended && Property_agree(&lane->keys, keys, bound)) {
            return lane;
        }
    }
    return bound ? NULL : self->lanes;
}

/* The greatest lane below a binding that is older than the event in hand, with all the keys that such lanes bind. */
static inline Property_Lane *Property_below(Property *self, const Property_Keys *keys, int32_t bound, int32_t ended, int32_t *covered) {
    Property_Lane *greatest = self->lanes;
    *covered = 0;
    for (int32_t all = bound & ~ended, part = all; Property_HAS_PARTS && part > 0; part = (part - 1) & all) {
        Property_Lane *lane = part == bound ? NULL : Property_find(self, keys, part);
        if (lane && lane->made_at < self->inputs) {
            greatest = *covered ? greatest : lane;
            *covered |= part;
        }
    }
    return greatest;
}

/* Whether a lane holds and owes nothing, and either cannot matter or behaves like the one below it. */
static inline bool Property_is_idle(Property *self, Property_Lane *lane) {
    int32_t covered;
    Property_Lane *below = Property_below(self, &lane->keys, lane->bound, lane->ended, &covered);
    bool owes = lane->latest > 0 && Property_state_owes(&lane->position);
    /* A join of the lanes below it has no greatest one to fall back on. */
    return lane->queue.size == 0 && !self->timers[lane - self->lanes].place &&
           ((lane->ended && !Property_state_can_matter(&lane->position, lane->ended)) ||
            (!owes && covered != lane->bound && Property_state_alike(&lane->position, &below->position, self->now)));
}

/* Frees the idle lanes, and chains the others again. */
static inline void Property_sweep(Property *self) {
    for (Property_Lane *lane = self->lanes + 1; lane < self->lanes + Property_LANES; lane++) {
        lane->is_used = lane->is_used && !Property_is_idle(self, lane);
    }
    memset(self->chains, 0, sizeof self->chains);
    self->live = self->spare = 0;
    self->swept_at = self->inputs;
    for (int32_t id = Property_LANES - 1; id > 0; id--) {
        Property_Lane *lane = &self->lanes[id];
        int32_t *first = lane->is_used ? Property_chain(self, &lane->keys, lane->bound) : &self->spare;
        lane->next = *first;
        *first = id;
        self->live += lane->is_used;
    }
}

/* Sweeps if there may be no room for this many lanes, and the inputs since the last time have paid for it. */
static inline void Property_make_room(Property *self, int32_t wanted) {
    if (self->live + wanted >= Property_LANES && self->inputs - self->swept_at > Property_LANES / 512) {
        Property_sweep(self);
    }
}

static inline Property_Lane *Property_add(Property *self, const Property_Keys *keys, int32_t bound) {
    int32_t id = self->spare, covered, *first = Property_chain(self, keys, bound);
    if (id <= 0 || id >= Property_LANES || self->has_lost) {
        return NULL;
    }
    Property_Lane *lane = &self->lanes[id], *model = Property_below(self, keys, bound, 0, &covered);
    self->spare = lane->next;
    self->live++;
    lane->next = *first;
    *first = id;
    lane->position = model->position;
    lane->latest = model->latest;
    lane->keys = *keys;
    lane->bound = bound;
    lane->made_at = self->inputs;
    lane->ended = 0;
    lane->is_used = true;
    return lane;
}

/* The lane of a binding of all the keys, or NULL if there is no room for it. */
static inline Property_Lane *Property_lane(Property *self, const Property_Keys *keys) {
    Property_Lane *lane = Property_find(self, keys, Property_WHOLE);
    if (!lane) {
        Property_make_room(self, 1);
    }
    return lane ? lane : Property_add(self, keys, Property_WHOLE);
}

/* Whether a lane has these values for those of the keys that it binds. */
static inline bool Property_fits(const Property_Lane *lane, const Property_Keys *keys, int32_t bound) {
    return lane->is_used && !(lane->ended & bound) && Property_agree(&lane->keys, keys, lane->bound & bound);
}

/* Makes the lanes for the joins of a binding of some keys with all that agree, after Chen and Rosu. */
static inline void Property_join(Property *self, const Property_Keys *keys, int32_t bound) {
    Property_make_room(self, self->live + 1);
    for (Property_Lane *lane = self->lanes; lane < self->lanes + Property_LANES; lane++) {
        if (Property_fits(lane, keys, bound) && !lane->ended) {
            Property_Keys joined = lane->keys;
            Property_bind(&joined, keys, bound);
            self->has_lost |= !Property_find(self, &joined, lane->bound | bound) && !Property_add(self, &joined, lane->bound | bound);
        }
    }
}

/** Starts the corrector and its clocks. */
static inline void property_init(Property *self, int64_t now, Property_Sink sink, void *context) {
    memset(self, 0, sizeof *self);
    self->now = enforce_max(now, 0);
    self->sink = sink;
    self->context = context;
    self->lanes[0].is_used = true;
    Property_state_init(&self->lanes[0].position, self->now);
    Property_sweep(self);
    Property_begin(self);
}

/** The first time at which advancing has something to do, or ENFORCE_NEVER. */
static inline int64_t property_next_deadline(const Property *self) { return enforce_first_due(self->timers, &self->agenda); }

/** How many bindings have a lane. */
static inline int32_t property_live_instances(const Property *self) { return self->live; }

/** Lets time pass, and gives out what is due. */
static inline void property_advance_to(Property *self, int64_t now) {
    now = enforce_min(enforce_max(self->now, now), ENFORCE_NEVER - 1);
    while (property_next_deadline(self) <= now) {
        Property_run(self, &self->lanes[enforce_first(self->timers, &self->agenda)], property_next_deadline(self));
    }
    self->now = now;
}

/** Says that no event will name an object again, so that its address may name another. */
static inline void property_end_object(Property *self, const void *object) {
    Property_Keys keys;
    memset(&keys, 0, sizeof keys);
    for (int32_t key = 1; key <= Property_WHOLE; key *= 2) {
        bool is_id = Property_name_object(&keys, key, object, 0);
        Property_Lane *lane = !is_id ? NULL : key == Property_WHOLE ? Property_find(self, &keys, key) : self->lanes;
        for (int32_t left = !lane ? 0 : key == Property_WHOLE ? 1 : Property_LANES; left > 0; left--, lane++) {
            if ((lane->bound & key) && Property_fits(lane, &keys, key)) {
                lane->ended |= key;
                Property_retire(self, lane);
            }
        }
    }
}

/* Takes a controllable event. */
static inline void Property_take(Property *self, const Property_Step *step, const Property_Keys *keys, bool fits, void *payload, int64_t now) {
    Property_Failures faults = {0, {0}};
    Property_Held held = {payload, self->inputs + 1, 0, step->event_number, 0, -1, -1, -1};
    held.letter = Property_state_letter(&self->lanes[0].position, step, &faults);
    property_advance_to(self, now);
    self->inputs++;
    Property_Lane *lane = fits ? Property_lane(self, keys) : NULL;
    if (lane) {
        Property_decide(self, lane, held);
    } else {
        Property_put_out(self, ENFORCE_FULL, step->event_number, keys, Property_WHOLE, payload, 0);
    }
    property_advance_to(self, self->now);
}

/* Takes an uncontrollable event. One that lacks some keys looks at every lane. */
static inline void Property_overtake(Property *self, const Property_Step *step, const Property_Keys *keys, int32_t bound, bool fits, void *payload, int64_t now) {
    Property_Failures faults = {0, {0}};
    int32_t letter = Property_state_letter(&self->lanes[0].position, step, &faults);
    property_advance_to(self, now);
    self->inputs++;
    Property_put_out(self, ENFORCE_RELEASED, step->event_number, keys, bound, payload, 0);
    Property_Lane *lane = !fits ? NULL : bound == Property_WHOLE ? Property_lane(self, keys) : self->lanes;
    self->has_lost |= fits && !lane;
    if (lane && bound != 0 && bound != Property_WHOLE) {
        Property_join(self, keys, bound);
    }
    for (int32_t left = !lane ? 0 : bound == Property_WHOLE ? 1 : Property_LANES; left > 0; left--, lane++) {
        if ((lane->bound & bound) == bound && Property_fits(lane, keys, bound)) {
            (void) Property_state_take(&lane->position, letter, self->now);
            lane->latest = self->inputs;
            Property_overtaken(self, lane);
        }
    }
    property_advance_to(self, self->now);
}
