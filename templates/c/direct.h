/*
 * A hash table of instances, for events that all bind the same keys. An instance goes as soon as a step leaves it like a
 * new one. Those that time has made so go in a sweep, once the table is full.
 */

/** Is told of each violation and refusal, with the keys whose bits are in `bound`. It must not call the monitor. */
typedef void (*Property_Handler)(void *context, const enforce_violation *violation, const Property_Keys *keys, int32_t bound);

/* One that is halted may have no instance. One whose object has ended is in no chain, and stays to report a deadline. */
typedef struct {
    Property_Keys keys;
    int32_t next;
    bool is_live, is_halted, has_ended;
    Property_State state;
} Property_Entry;

/** The monitor. Its fields are private, and it is not safe to share between threads or with an interrupt. */
typedef struct {
    Property_Entry entries[PROPERTY_INSTANCES];
    int32_t chains[2 * PROPERTY_INSTANCES]; /* Like `next` and `spare`, they number the entries from 1. */
    enforce_timer timers[Property_HAS_DEADLINES ? PROPERTY_INSTANCES : 1];
    Property_State fresh, trial;
    int32_t live, used, spare, made;
    enforce_agenda agenda;
    int64_t now;
    bool is_violated, is_unsure, has_lost;
    Property_Handler handler;
    void *context;
} Property;

/** Starts the monitor. The handler may be NULL. */
static inline void property_init(Property *self, int64_t now, Property_Handler handler, void *context) {
    memset(self, 0, sizeof *self);
    Property_state_init(&self->fresh, 0);
    self->now = enforce_max(now, 0);
    self->handler = handler;
    self->context = context;
}

/* Reports what has failed, and says whether that is no requirement. */
static inline bool Property_report(Property *self, Property_Failures failures, const Property_Keys *keys, int32_t event, int64_t time, bool may_refuse) {
    bool has_failed = Property_has_cause(&failures, ENFORCE_INSTANCES), is_refusal = may_refuse && has_failed;
    self->is_violated |= !is_refusal && Property_has_cause(&failures, ENFORCE_UNFINISHED);
    for (int32_t index = 0; index < Property_REQUIREMENTS && self->handler; index++) {
        if (failures.causes[index] != ENFORCE_FINE) {
            enforce_violation violation = Property_violation(index, failures.causes[index], event, time, is_refusal);
            self->handler(self->context, &violation, keys, Property_WHOLE);
        }
    }
    return !has_failed;
}

/* What leads to the entry of some keys, or else ends their chain. */
static inline int32_t *Property_find(Property *self, const Property_Keys *keys) {
    int32_t *link = &self->chains[(Property_hash(keys, -1, 1) >> 32) * (2 * PROPERTY_INSTANCES) >> 32];
    while (*link && !Property_agree(&self->entries[*link - 1].keys, keys, -1)) {
        link = &self->entries[*link - 1].next;
    }
    return link;
}

static inline bool Property_is_idle(Property *self, Property_State *state) {
    return Property_STARTS_IDLE && Property_state_alike(state, &self->fresh, self->now);
}

static inline bool Property_judge(Property *self, Property_Entry *entry) {
    Property_Failures failures = {0, {0}};
    if (entry->is_live) {
        Property_state_finish(&entry->state, self->now, &failures);
    }
    return Property_report(self, failures, &entry->keys, -1, self->now, false);
}

/* Catches up with a change to an entry, and frees it if it is of no more use. Returns false if it ends pending. */
static inline bool Property_update(Property *self, Property_Entry *entry) {
    int32_t id = (int32_t) (entry - self->entries);
    int64_t due = entry->is_live ? Property_state_deadline(&entry->state) : ENFORCE_NEVER;
    if (Property_HAS_DEADLINES) {
        enforce_schedule(self->timers, &self->agenda, id, due, 0);
    }
    if (entry->has_ended ? due != ENFORCE_NEVER : entry->is_halted || !Property_is_idle(self, &entry->state)) {
        return true;
    }
    bool is_fine = !entry->has_ended || Property_judge(self, entry);
    if (!entry->has_ended) {
        *Property_find(self, &entry->keys) = entry->next;
    }
    entry->is_live = entry->is_halted = entry->has_ended = false;
    entry->next = self->spare;
    self->spare = id + 1;
    self->live--;
    return is_fine;
}

/* An entry for keys that have none, if need be after a sweep, which those that are made pay for. */
static inline Property_Entry *Property_add(Property *self, const Property_Keys *keys) {
    self->made += self->made < INT32_MAX;
    if (self->live == PROPERTY_INSTANCES && self->made > PROPERTY_INSTANCES / 512) {
        self->made = 0;
        for (Property_Entry *entry = self->entries; entry < self->entries + PROPERTY_INSTANCES; entry++) {
            Property_state_relax(&entry->state, self->now);
            (void) Property_update(self, entry);
        }
    }
    if (self->live == PROPERTY_INSTANCES) {
        return NULL;
    }
    int32_t link = self->spare ? self->spare : ++self->used;
    Property_Entry *entry = &self->entries[link - 1];
    self->spare = entry->next;
    self->live++;
    entry->next = 0;
    entry->keys = *keys;
    *Property_find(self, keys) = link;
    return entry;
}

/** Lets time pass, and reports the deadlines before it. Returns false if a requirement missed one. */
static inline bool property_advance_to(Property *self, int64_t now) {
    bool is_fine = true;
    int64_t due;
    self->now = enforce_max(self->now, now);
    while (Property_HAS_DEADLINES && (due = enforce_first_due(self->timers, &self->agenda)) < self->now) {
        Property_Entry *entry = &self->entries[enforce_first(self->timers, &self->agenda)];
        Property_Failures failures = {0, {0}};
        Property_state_expire(&entry->state, due, &failures);
        is_fine &= Property_report(self, failures, &entry->keys, -1, due, false);
        is_fine &= Property_update(self, entry);
    }
    return is_fine;
}

/** Says that no event will name an object again, so that its address may name another. */
static inline bool property_end_object(Property *self, const void *object) {
    Property_Keys keys;
    memset(&keys, 0, sizeof keys);
    int32_t *link = Property_name_object(&keys, 1, object, 0) ? Property_find(self, &keys) : NULL;
    if (!link || !*link) {
        return true;
    }
    Property_Entry *entry = &self->entries[*link - 1];
    *link = entry->next;
    entry->has_ended = true;
    return Property_update(self, entry);
}

/** The first time at which advancing can have something to report, or ENFORCE_NEVER. */
static inline int64_t property_next_deadline(const Property *self) {
    return Property_HAS_DEADLINES ? enforce_after(enforce_first_due(self->timers, &self->agenda), 1) : ENFORCE_NEVER;
}

/** How many entries are in use. */
static inline int32_t property_live_instances(const Property *self) { return self->live; }

/** The worst verdict of any binding. It looks at every instance. */
static inline enforce_verdict property_verdict(Property *self) {
    /* A new binding may yet break the property. */
    bool can_grow = Property_WHOLE != 0 || !self->entries[0].is_live;
    int64_t worst = self->is_violated ? ENFORCE_VIOLATED : self->is_unsure ? ENFORCE_PENDING : can_grow ? ENFORCE_HOLDING : ENFORCE_SATISFIED;
    for (Property_Entry *entry = self->entries; entry < self->entries + self->used; entry++) {
        worst = entry->is_live ? enforce_min(worst, Property_state_verdict(&entry->state, self->now)) : worst;
    }
    return (enforce_verdict) worst;
}

/** Reports what is left pending. Returns false if a requirement is. */
static inline bool property_end_trace(Property *self) {
    bool is_fine = true;
    for (Property_Entry *entry = self->entries; entry < self->entries + self->used; entry++) {
        is_fine &= Property_judge(self, entry);
    }
    return is_fine;
}

static inline bool Property_turn_away(Property *self, const Property_Step *step, const Property_Keys *keys, enforce_mode mode, enforce_cause cause) {
    Property_Failures failures = {0, {0}};
    Property_fail(&failures, 0, cause);
    self->is_unsure |= mode != ENFORCE_GUARD;
    return Property_report(self, failures, keys, step->event_number, self->now, mode == ENFORCE_GUARD);
}

/* Takes the step of a binding that has no instance, and gives it an entry if it then needs one. */
static inline bool Property_begin(Property *self, const Property_Step *step, const Property_Keys *keys, enforce_mode mode, Property_Entry *entry) {
    Property_Failures failures = {0, {0}};
    if (self->has_lost) {
        return Property_turn_away(self, step, keys, mode, ENFORCE_INSTANCES);
    } else if (!Property_state_begins(&self->fresh, step->event_number)) {
        return true;
    }
    Property_state_init(&self->trial, self->now);
    bool is_fine = Property_state_step(&self->trial, step, self->now, mode, &failures) ||
                   Property_report(self, failures, keys, step->event_number, self->now, mode == ENFORCE_GUARD);
    bool is_taken = is_fine || mode != ENFORCE_GUARD;
    if (is_taken ? Property_is_idle(self, &self->trial) : !Property_HALTS) {
        return is_fine;
    } else if (!entry && !(entry = Property_add(self, keys))) {
        self->is_unsure |= self->has_lost = !is_taken || mode != ENFORCE_GUARD;
        return is_taken && Property_turn_away(self, step, keys, mode, ENFORCE_INSTANCES);
    }
    entry->state = self->trial;
    entry->is_live = is_taken;
    entry->is_halted |= !is_taken;
    (void) Property_update(self, entry);
    return is_fine;
}

ENFORCE_HOT static inline bool Property_take(Property *self, const Property_Step *step, const Property_Keys *keys, bool fits, int64_t now, enforce_mode mode, bool can_rest) {
    Property_Failures failures = {0, {0}};
    bool is_timely = property_advance_to(self, now), is_fine;
    int32_t link = *Property_find(self, keys);
    Property_Entry *entry = link ? &self->entries[link - 1] : NULL;
    if (!fits || (Property_HALTS && mode == ENFORCE_GUARD && entry && entry->is_halted)) {
        is_fine = Property_turn_away(self, step, keys, mode, fits ? ENFORCE_HALTED : ENFORCE_INSTANCES);
    } else if (!entry || (Property_HALTS && !entry->is_live)) {
        is_fine = Property_begin(self, step, keys, mode, entry);
    } else {
        is_fine = Property_state_step(&entry->state, step, self->now, mode, &failures) ||
                  Property_report(self, failures, &entry->keys, step->event_number, self->now, mode == ENFORCE_GUARD);
        if (Property_HALTS && mode == ENFORCE_GUARD) {
            entry->is_halted = !is_fine;
        }
        if (can_rest || Property_HAS_DEADLINES) {
            (void) Property_update(self, entry);
        }
    }
    return is_fine && (is_timely || mode == ENFORCE_GUARD);
}
