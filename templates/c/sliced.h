/*
 * Trace slicing, after Chen and Rosu. A binding has an instance only if it behaves unlike the largest instance below
 * it, which stands for it otherwise. The compiler has said where each event finds the instances that it can affect.
 */

/** Is told of each violation and refusal, with the keys whose bits are in `bound`. It must not call the monitor. */
typedef void (*Property_Handler)(void *context, const enforce_violation *violation, const Property_Keys *keys, int32_t bound);

/* An entry has a link for each index of its domain. Links are numbered from 1, and chained by their hashes. */
typedef struct {
    Property_State state;
    Property_Keys keys;
    struct { int32_t previous, next, chain; bool is_asleep; } links[Property_LINKS];
    int64_t stamp;
    int32_t domain, ended;
    bool is_judged;
} Property_Entry;

typedef struct {
    Property_Keys keys;
    int32_t bound;
    Property_Failures failures;
} Property_Finding;

enum {
    Property_CHAINS = 2 * Property_LINKS * PROPERTY_INSTANCES,
    Property_FINDINGS = 2 * PROPERTY_INSTANCES + 2,
    Property_MAKING = 8 /* The work of making an entry, where that of looking at one is 1. */
};

/** The monitor. Its fields are private, and it is not safe to share between threads or with an interrupt. */
typedef struct {
    Property_Entry entries[PROPERTY_INSTANCES];
    int32_t order[PROPERTY_INSTANCES], places[PROPERTY_INSTANCES]; /* The live entries come first in `order`. */
    int32_t chains[Property_CHAINS], touched[PROPERTY_INSTANCES];
    enforce_timer timers[PROPERTY_INSTANCES];
    Property_Finding findings[Property_FINDINGS];
    Property_State fresh, rested, trial;
    Property_Failures failures;
    int32_t live, touches, found;
    enforce_agenda agenda;
    int64_t now, serial, work, sweep_at;
    bool is_violated, has_lost, has_failed;
    Property_Handler handler;
    void *context;
} Property;

/** Starts the monitor. The handler may be NULL. */
static inline void property_init(Property *self, int64_t now, Property_Handler handler, void *context) {
    memset(self, 0, sizeof *self);
    for (int32_t id = 0; id < PROPERTY_INSTANCES; id++) {
        self->order[id] = self->places[id] = id;
    }
    Property_state_init(&self->fresh, 0);
    self->now = enforce_max(now, 0);
    self->handler = handler;
    self->context = context;
}

static inline const enforce_domain *Property_domain(const Property *self, int32_t id) {
    return &Property_DOMAINS[self->entries[id].domain];
}

/* Of the bindings that fail a requirement together, keeps those that are smallest by inclusion. */
static inline void Property_keep_smallest(Property *self) {
    int32_t bound = 0;
    for (int32_t place = 0; place < self->found; place++) {
        bound |= self->findings[place].bound;
    }
    for (Property_Finding *small = self->findings; small < self->findings + self->found; small++) {
        for (Property_Finding *large = self->findings; small->bound != bound && large < self->findings + self->found; large++) {
            if (small->bound != large->bound && !(small->bound & ~large->bound) && Property_agree(&small->keys, &large->keys, small->bound)) {
                for (int32_t index = 0; index < Property_REQUIREMENTS; index++) {
                    large->failures.causes[index] = small->failures.causes[index] ? 0 : large->failures.causes[index];
                }
            }
        }
    }
}

/* Reports the findings, and says whether they let the event pass. */
static inline bool Property_report(Property *self, int32_t event, int64_t time, bool may_refuse) {
    bool passes = true;
    Property_keep_smallest(self);
    for (const Property_Finding *one = self->findings; one < self->findings + self->found; one++) {
        bool has_failed = Property_has_cause(&one->failures, ENFORCE_INSTANCES), is_refusal = may_refuse && has_failed;
        self->is_violated |= !is_refusal && Property_has_cause(&one->failures, ENFORCE_UNFINISHED);
        self->has_failed |= has_failed;
        passes &= !is_refusal;
        for (int32_t index = 0; index < Property_REQUIREMENTS && self->handler; index++) {
            if (one->failures.causes[index] != ENFORCE_FINE) {
                enforce_violation violation = Property_violation(index, one->failures.causes[index], event, time, is_refusal);
                self->handler(self->context, &violation, &one->keys, one->bound);
            }
        }
    }
    self->found = 0;
    return passes;
}

/* Keeps what a binding has failed. Only where bindings cannot hide each other does one find the list full. */
static inline void Property_note(Property *self, const Property_Keys *keys, int32_t bound, int64_t time) {
    if (Property_has_cause(&self->failures, ENFORCE_ASSUMPTION)) {
        if (self->found == Property_FINDINGS) {
            Property_report(self, -1, time, false);
        }
        self->findings[self->found].keys = *keys;
        self->findings[self->found].bound = bound;
        self->findings[self->found++].failures = self->failures;
        memset(&self->failures, 0, sizeof self->failures);
    }
}

static inline int32_t Property_chain(int32_t index, bool is_asleep, const Property_Keys *keys) {
    uint64_t hash = Property_hash(keys, Property_INDEX_KEYS[index], (uint64_t) (2 * index + is_asleep + 1) << 40);
    return (int32_t) ((hash >> 32) * Property_CHAINS >> 32);
}

#define Property_LINK(link) self->entries[((link) - 1) / Property_LINKS].links[((link) - 1) % Property_LINKS]

static inline void Property_link(Property *self, int32_t id, int32_t index, bool is_asleep) {
    int32_t link = 1 + id * Property_LINKS + index - Property_domain(self, id)->first;
    int32_t chain = Property_chain(index, is_asleep, &self->entries[id].keys), next = self->chains[chain];
    Property_LINK(link).previous = 0;
    Property_LINK(link).next = next;
    Property_LINK(link).chain = chain;
    Property_LINK(link).is_asleep = is_asleep;
    if (next) {
        Property_LINK(next).previous = link;
    }
    self->chains[chain] = link;
}

static inline void Property_unlink(Property *self, int32_t id, int32_t index) {
    int32_t link = 1 + id * Property_LINKS + index - Property_domain(self, id)->first;
    int32_t previous = Property_LINK(link).previous, next = Property_LINK(link).next;
    *(previous ? &Property_LINK(previous).next : &self->chains[Property_LINK(link).chain]) = next;
    if (next) {
        Property_LINK(next).previous = previous;
    }
}

/* The first link, from this one on, of an entry that an index has under these keys; or 0. */
static inline int32_t Property_seek(const Property *self, int32_t link, int32_t index, bool is_asleep, const Property_Keys *keys) {
    for (; link; link = Property_LINK(link).next) {
        int32_t id = (link - 1) / Property_LINKS;
        if (Property_domain(self, id)->first + (link - 1) % Property_LINKS == index && Property_LINK(link).is_asleep == is_asleep &&
            Property_agree(&self->entries[id].keys, keys, Property_INDEX_KEYS[index])) {
            break;
        }
    }
    return link;
}

/* An entry that an index has under these keys, or -1. */
static inline int32_t Property_first(const Property *self, int32_t index, const Property_Keys *keys) {
    int32_t link = Property_seek(self, self->chains[Property_chain(index, false, keys)], index, false, keys);
    return link ? (link - 1) / Property_LINKS : -1;
}

/* Adds to `touched` the entries that an index has under these keys. */
static inline void Property_gather(Property *self, int32_t index, const Property_Keys *keys, bool with_asleep) {
    for (int is_asleep = 0; is_asleep <= (int) with_asleep; is_asleep++) {
        int32_t link = self->chains[Property_chain(index, is_asleep, keys)];
        for (; (link = Property_seek(self, link, index, is_asleep, keys)) != 0; link = Property_LINK(link).next) {
            self->touched[self->touches++] = (link - 1) / Property_LINKS;
            self->work++;
        }
    }
}

static inline int32_t Property_add(Property *self, int32_t domain, const Property_Keys *keys, const Property_State *state) {
    if (self->live == PROPERTY_INSTANCES) {
        self->has_lost = true;
        return -1;
    }
    int32_t id = self->order[self->live++];
    Property_Entry *entry = &self->entries[id];
    entry->state = *state;
    entry->keys = *keys;
    entry->stamp = self->serial;
    entry->domain = domain;
    entry->ended = 0;
    entry->is_judged = false;
    for (int32_t index = Property_DOMAINS[domain].first; index < Property_DOMAINS[domain].end; index++) {
        Property_link(self, id, index, false);
    }
    self->work += Property_MAKING;
    return id;
}

static inline void Property_remove(Property *self, int32_t id) {
    int32_t last = self->order[--self->live];
    for (int32_t index = Property_domain(self, id)->first; index < Property_domain(self, id)->end; index++) {
        Property_unlink(self, id, index);
    }
    enforce_schedule(self->timers, &self->agenda, id, ENFORCE_NEVER, 0);
    self->order[self->places[last] = self->places[id]] = last;
    self->order[self->places[id] = self->live] = id;
}

/* Catches up with a change to an instance. */
static inline void Property_update(Property *self, int32_t id) {
    Property_Entry *entry = &self->entries[id];
    const enforce_domain *domain = Property_domain(self, id);
    if (Property_HAS_DEADLINES) {
        enforce_schedule(self->timers, &self->agenda, id, Property_state_deadline(&entry->state), 0);
    }
    for (int32_t link = 1; link < Property_LINKS && domain->first + link < domain->end; link++) {
        bool is_asleep = !Property_state_is_awake(&entry->state, domain->first + link);
        if (is_asleep != entry->links[link].is_asleep) {
            Property_unlink(self, id, domain->first + link);
            Property_link(self, id, domain->first + link, is_asleep);
        }
    }
}

/* The entry of a domain, if that is of this kind, is within `bound`, and is not within `beyond`; or -1. */
static inline int32_t Property_within(const Property *self, int32_t number, int32_t kind, const Property_Keys *keys, int32_t bound, int32_t beyond) {
    const enforce_domain *domain = &Property_DOMAINS[number];
    bool fits = domain->kind == kind && !(domain->keys & ~bound) && (beyond < 0 || (domain->keys & ~beyond));
    return fits ? Property_first(self, domain->first, keys) : -1;
}

/* Whether a binding has an instance that is not part of entry `id`, and that binds all the `needed` keys. */
static inline bool Property_is_below(const Property *self, int32_t id, const Property_Keys *keys, int32_t bound, int32_t needed) {
    for (int32_t number = 0; number < Property_DOMAIN_COUNT; number++) {
        if (!(needed & ~Property_DOMAINS[number].keys) &&
            Property_within(self, number, ENFORCE_KIND_MONITOR, keys, bound, Property_domain(self, id)->keys) >= 0) {
            return true;
        }
    }
    return false;
}

/* Whether a mark has put to rest a binding that entry `id` stands for. */
static inline bool Property_is_marked(const Property *self, int32_t id, const Property_Keys *keys, int32_t bound) {
    for (int32_t number = 0; number < Property_DOMAIN_COUNT; number++) {
        int32_t mark = Property_within(self, number, ENFORCE_KIND_MARK, keys, bound, Property_domain(self, id)->keys);
        if (mark >= 0 && self->entries[mark].stamp > self->entries[id].stamp) {
            return true;
        }
    }
    return false;
}

/* The largest instance, `but` one, whose binding is part of this one: -1 if there is none, and -2 if several. */
static inline int32_t Property_largest(const Property *self, const Property_Keys *keys, int32_t bound, int32_t but) {
    int32_t largest = -1;
    for (int32_t number = Property_DOMAIN_COUNT - 1; number >= 0 && largest != -2; number--) {
        int32_t id = Property_within(self, number, ENFORCE_KIND_MONITOR, keys, bound, largest < 0 ? -1 : Property_domain(self, largest)->keys);
        largest = id < 0 || id == but ? largest : largest < 0 ? id : -2;
    }
    return largest;
}

static inline Property_State *Property_at_rest(Property *self) {
    Property_state_init(&self->rested, self->now);
    Property_state_rest(&self->rested);
    return &self->rested;
}

static inline bool Property_is_idle(Property *self, Property_State *state) {
    return Property_STARTS_IDLE && Property_state_alike(state, &self->fresh, self->now);
}

static inline void Property_judge(Property *self, int32_t id) {
    if (!self->entries[id].is_judged) {
        Property_state_finish(&self->entries[id].state, self->now, &self->failures);
        Property_note(self, &self->entries[id].keys, Property_domain(self, id)->keys, self->now);
    }
}

/* Whether, without this instance, one that behaves the same would stand for its binding. */
static inline bool Property_is_redundant(Property *self, int32_t id) {
    Property_Entry *entry = &self->entries[id];
    int32_t bound = Property_domain(self, id)->keys, smaller = Property_largest(self, &entry->keys, bound, id);
    if (smaller < 0) {
        return smaller == -1 && Property_is_idle(self, &entry->state);
    }
    bool binds_marks = true, rests = Property_state_alike(&entry->state, Property_at_rest(self), self->now);
    if (Property_is_marked(self, smaller, &entry->keys, bound)) {
        return rests;
    }
    /* The marks that it does not bind would be held against the other's stamp. */
    for (int32_t number = 0; number < Property_DOMAIN_COUNT; number++) {
        binds_marks &= Property_DOMAINS[number].kind != ENFORCE_KIND_MARK || !(Property_DOMAINS[number].keys & ~bound);
    }
    return (binds_marks || rests || entry->stamp == self->entries[smaller].stamp) &&
           Property_state_alike(&entry->state, &self->entries[smaller].state, self->now);
}

/* Judges an instance if no event that can still come matters to it, and says whether it can then go. */
static inline bool Property_is_spent(Property *self, int32_t id) {
    Property_Entry *entry = &self->entries[id];
    if (!entry->ended || Property_state_can_matter(&entry->state, entry->ended) || self->timers[id].place) {
        return false;
    }
    Property_judge(self, id);
    entry->is_judged = true;
    /* A smaller instance that holds the same ended objects could be extended to this binding again. */
    for (int32_t number = 0; Property_DOMAIN_COUNT > 1 && number < Property_DOMAIN_COUNT; number++) {
        if (number != entry->domain && !(entry->ended & ~Property_DOMAINS[number].keys) &&
            Property_within(self, number, ENFORCE_KIND_MONITOR, &entry->keys, Property_domain(self, id)->keys, -1) >= 0) {
            return false;
        }
    }
    return true;
}

static inline void Property_settle(Property *self, int32_t id) {
    int32_t kind = Property_domain(self, id)->kind, ended = self->entries[id].ended;
    bool goes = kind == ENFORCE_KIND_MONITOR ? Property_is_redundant(self, id) || Property_is_spent(self, id) : ended != 0;
    for (int32_t event = 0; kind == ENFORCE_KIND_HALT && event < Property_EVENT_COUNT; event++) {
        goes &= (Property_ROUTES[event].keys & ended) || !Property_ROUTES[event].is_guarded;
    }
    if (goes) {
        Property_remove(self, id);
    }
}

static inline void Property_settle_ended(Property *self) {
    for (int32_t place = 0; place < self->touches; place++) {
        if (self->entries[self->touched[place]].ended) {
            Property_settle(self, self->touched[place]);
        }
    }
    Property_report(self, -1, self->now, false);
}

/* Drops the entries that can no longer change a report. The steps since the last sweep have paid for it. */
static inline void Property_sweep(Property *self) {
    int32_t marked = 0;
    int64_t oldest = ENFORCE_NEVER;
    for (int32_t number = 0; number < Property_DOMAIN_COUNT; number++) {
        marked |= Property_DOMAINS[number].kind == ENFORCE_KIND_MARK ? Property_DOMAINS[number].keys : 0;
    }
    for (int32_t place = 0; place < self->live; place++) {
        int32_t id = self->order[place];
        if (Property_domain(self, id)->kind == ENFORCE_KIND_MONITOR) {
            Property_state_relax(&self->entries[id].state, self->now);
            Property_update(self, id);
            oldest = (marked & ~Property_domain(self, id)->keys) ? enforce_min(oldest, self->entries[id].stamp) : oldest;
        }
    }
    for (int32_t before = -1; before != self->live;) {
        before = self->live;
        for (int32_t place = before - 1; place >= 0; place--) {
            int32_t id = self->order[place];
            if (Property_domain(self, id)->kind == ENFORCE_KIND_MARK && self->entries[id].stamp < oldest) {
                Property_remove(self, id);
            } else {
                Property_settle(self, id);
            }
        }
    }
    Property_report(self, -1, self->now, false);
    self->work = 0;
    self->sweep_at = (int64_t) Property_MAKING * self->live;
}

/** Lets time pass, and reports the deadlines before it. Returns false if a requirement missed one. */
static inline bool property_advance_to(Property *self, int64_t now) {
    int64_t due;
    self->now = enforce_max(self->now, now);
    self->has_failed = false;
    while (Property_HAS_DEADLINES && !self->has_lost && (due = enforce_first_due(self->timers, &self->agenda)) < self->now) {
        for (self->touches = 0; enforce_first_due(self->timers, &self->agenda) == due;) {
            int32_t id = self->touched[self->touches++] = enforce_first(self->timers, &self->agenda);
            Property_state_expire(&self->entries[id].state, due, &self->failures);
            Property_note(self, &self->entries[id].keys, Property_domain(self, id)->keys, due);
            Property_update(self, id);
        }
        Property_report(self, -1, due, false);
        /* Until its deadlines have all passed, an instance is not compared with others. */
        int32_t kept = 0;
        for (int32_t place = 0; place < self->touches; place++) {
            self->touched[kept] = self->touched[place];
            kept += self->entries[self->touched[place]].ended && Property_is_spent(self, self->touched[place]);
        }
        while (kept > 0) {
            Property_remove(self, self->touched[--kept]);
        }
        Property_report(self, -1, self->now, false);
    }
    return !self->has_failed;
}

/** Says that no event will name an object again, so that its address may name another. */
static inline bool property_end_object(Property *self, const void *object) {
    self->has_failed = false;
    for (int32_t key = 1; key <= Property_IDS && !self->has_lost; key *= 2) {
        Property_Keys keys;
        memset(&keys, 0, sizeof keys);
        Property_name_object(&keys, key, object, 0);
        self->touches = 0;
        for (int32_t index = 0; index < Property_INDEX_COUNT; index++) {
            if (Property_INDEX_KEYS[index] == (key & Property_IDS) && Property_INDEX_KEYS[index]) {
                Property_gather(self, index, &keys, true);
            }
        }
        self->serial++;
        for (int32_t place = 0; place < self->touches; place++) {
            int32_t id = self->touched[place];
            self->entries[id].ended |= key;
            Property_name_object(&self->entries[id].keys, key, object, self->serial);
            for (int32_t index = Property_domain(self, id)->first; index < Property_domain(self, id)->end; index++) {
                Property_unlink(self, id, index);
                Property_link(self, id, index, false);
            }
        }
        Property_settle_ended(self);
    }
    return !self->has_failed;
}

/** The first time at which advancing can have something to report, or ENFORCE_NEVER. */
static inline int64_t property_next_deadline(const Property *self) {
    return self->has_lost ? ENFORCE_NEVER : enforce_after(enforce_first_due(self->timers, &self->agenda), 1);
}

/** How many entries are in use. */
static inline int32_t property_live_instances(const Property *self) { return self->live; }

/** The worst verdict of any binding. It looks at every instance. */
static inline enforce_verdict property_verdict(Property *self) {
    enforce_verdict worst = self->is_violated ? ENFORCE_VIOLATED : self->has_lost ? ENFORCE_PENDING : ENFORCE_SATISFIED;
    bool can_grow = true;
    for (int32_t place = 0; place < self->live && worst > ENFORCE_PENDING; place++) {
        int32_t id = self->order[place];
        if (Property_domain(self, id)->kind == ENFORCE_KIND_MONITOR) {
            worst = (enforce_verdict) enforce_min(worst, Property_state_verdict(&self->entries[id].state, self->now));
            can_grow &= Property_domain(self, id)->keys != 0;
        }
    }
    /* Unless the empty binding has an instance, a new binding may yet break the property. */
    return can_grow && worst == ENFORCE_SATISFIED ? ENFORCE_HOLDING : worst;
}

/** Reports what is left pending. Returns false if a requirement is. */
static inline bool property_end_trace(Property *self) {
    self->has_failed = false;
    for (int32_t place = 0; place < self->live && !self->has_lost; place++) {
        if (Property_domain(self, self->order[place])->kind == ENFORCE_KIND_MONITOR) {
            Property_judge(self, self->order[place]);
        }
    }
    Property_report(self, -1, self->now, false);
    return !self->has_failed;
}

static inline void Property_try(Property *self, Property_State *state, const Property_Step *step, enforce_mode mode, const Property_Keys *keys, int32_t bound) {
    if (!Property_state_step(state, step, self->now, mode, &self->failures)) {
        Property_note(self, keys, bound, self->now);
    }
}

static inline bool Property_turn_away(Property *self, int32_t event, const Property_Keys *keys, bool may_refuse) {
    Property_fail(&self->failures, 0, ENFORCE_INSTANCES);
    Property_note(self, keys, Property_ROUTES[event].keys, self->now);
    return Property_report(self, event, self->now, may_refuse);
}

static inline void Property_stamp(Property *self, int32_t domain, const Property_Keys *keys) {
    int32_t id = Property_first(self, Property_DOMAINS[domain].first, keys);
    if (id >= 0 || (id = Property_add(self, domain, keys, &self->fresh)) >= 0) {
        self->entries[id].stamp = self->serial;
    }
}

/* Whether no binding objects to a step, and there is room for those that it may add. */
static inline bool Property_admits(Property *self, const Property_Step *step, const Property_Keys *keys) {
    const enforce_route *route = &Property_ROUTES[step->event_number];
    const enforce_visit *visit, *end = Property_VISITS + route->end;
    int32_t growth = route->mark >= 0;
    for (visit = Property_VISITS + route->first; visit < end; visit++) {
        int32_t halt = visit->purpose == ENFORCE_VISIT_HALT ? Property_first(self, visit->index, keys) : -1;
        if (halt >= 0) {
            Property_fail(&self->failures, 0, ENFORCE_HALTED);
            Property_note(self, &self->entries[halt].keys, Property_domain(self, halt)->keys, self->now);
            return Property_report(self, step->event_number, self->now, true);
        }
    }
    if (route->begins >= 0 && Property_largest(self, keys, route->keys, -1) == -1) {
        Property_state_init(&self->trial, self->now);
        Property_try(self, &self->trial, step, ENFORCE_PROBE, keys, route->keys);
        growth++;
    }
    for (visit = Property_VISITS + route->first; visit < end; visit++) {
        self->touches = 0;
        if (visit->purpose <= ENFORCE_VISIT_JOIN) {
            Property_gather(self, visit->index, keys, false);
        }
        for (int32_t place = 0; place < self->touches; place++) {
            int32_t id = self->touched[place], own = Property_domain(self, id)->keys, bound = own | route->keys;
            Property_Keys joined = self->entries[id].keys;
            Property_bind(&joined, keys, route->keys);
            if (!Property_is_below(self, id, &joined, bound, own)) {
                Property_State *state = Property_is_marked(self, id, &joined, bound) ? Property_at_rest(self) : &self->entries[id].state;
                Property_try(self, state, step, ENFORCE_PROBE, &joined, bound);
                growth += visit->purpose == ENFORCE_VISIT_JOIN;
            }
        }
    }
    if (self->found == 0) {
        return self->live + growth <= PROPERTY_INSTANCES || Property_turn_away(self, step->event_number, keys, true);
    }
    Property_keep_smallest(self);
    for (const Property_Finding *one = self->findings; Property_HALTS && one < self->findings + self->found; one++) {
        for (int32_t number = 0; number < Property_DOMAIN_COUNT && Property_has_cause(&one->failures, ENFORCE_INSTANCES); number++) {
            if (Property_DOMAINS[number].kind == ENFORCE_KIND_HALT && Property_DOMAINS[number].keys == one->bound) {
                Property_stamp(self, number, &one->keys);
            }
        }
    }
    return Property_report(self, step->event_number, self->now, true);
}

/* Takes the step of a binding that has no instance, and gives it one if it then needs it. Returns that, or -1. */
static inline int32_t Property_extend(Property *self, int32_t source, int32_t domain, const Property_Step *step, const Property_Keys *keys) {
    const enforce_route *route = &Property_ROUTES[step->event_number];
    int32_t bound = Property_DOMAINS[domain].keys;
    Property_Keys joined = source < 0 ? *keys : self->entries[source].keys;
    bool is_marked = false, is_apart;
    Property_bind(&joined, keys, route->keys);
    if (source < 0) {
        Property_state_init(&self->trial, self->now);
    } else if (Property_is_below(self, source, &joined, bound, Property_domain(self, source)->keys)) {
        return -1;
    } else {
        is_marked = Property_is_marked(self, source, &joined, bound);
        self->trial = is_marked ? *Property_at_rest(self) : self->entries[source].state;
    }
    Property_try(self, &self->trial, step, ENFORCE_OBSERVE, &joined, bound);
    if (source < 0) {
        is_apart = !Property_is_idle(self, &self->trial);
    } else {
        is_apart = route->restarts || !(is_marked || Property_state_alike(&self->trial, &self->entries[source].state, self->now)) ||
                   Property_is_below(self, source, &joined, bound, 0);
    }
    int32_t id = is_apart ? Property_add(self, domain, &joined, &self->trial) : -1;
    if (id >= 0 && source >= 0) {
        self->entries[id].ended = self->entries[source].ended;
        self->entries[id].is_judged = self->entries[source].is_judged;
        self->entries[id].stamp = route->restarts ? self->serial : self->entries[source].stamp;
    }
    if (id >= 0) {
        Property_update(self, id);
    }
    return id;
}

static inline bool Property_slice(Property *self, const Property_Step *step, const Property_Keys *keys) {
    const enforce_route *route = &Property_ROUTES[step->event_number];
    const enforce_visit *visit, *end = Property_VISITS + route->end;
    bool is_crowded = 4 * (int64_t) self->live + 8 > 3 * (int64_t) PROPERTY_INSTANCES && 16 * ++self->work > self->live;
    if ((++self->work > self->sweep_at + 256 || is_crowded) && !self->has_lost) {
        Property_sweep(self);
    }
    if (self->has_lost) {
        return Property_turn_away(self, step->event_number, keys, route->is_guarded);
    }
    if (route->is_guarded && !Property_admits(self, step, keys)) {
        return false;
    }
    self->serial++;
    self->touches = 0;
    for (visit = Property_VISITS + route->first; visit < end && visit->purpose == ENFORCE_VISIT_STEP; visit++) {
        Property_gather(self, visit->index, keys, false);
    }
    int32_t stepped = self->touches, made;
    for (int32_t place = 0; place < stepped; place++) {
        Property_Entry *entry = &self->entries[self->touched[place]];
        Property_try(self, &entry->state, step, ENFORCE_OBSERVE, &entry->keys, Property_DOMAINS[entry->domain].keys);
        entry->stamp = route->restarts ? self->serial : entry->stamp;
        Property_update(self, self->touched[place]);
    }
    if (route->begins >= 0 && Property_largest(self, keys, route->keys, -1) == -1 && (made = Property_extend(self, -1, route->begins, step, keys)) >= 0) {
        self->touched[self->touches++] = made;
    }
    for (; visit < end && visit->purpose != ENFORCE_VISIT_HALT; visit++) {
        int32_t kept = self->touches;
        if (visit->purpose == ENFORCE_VISIT_JOIN || kept > stepped) {
            Property_gather(self, visit->index, keys, kept > stepped);
        }
        for (int32_t place = kept; place < self->touches; place++) {
            if ((made = Property_extend(self, self->touched[place], visit->target, step, keys)) >= 0) {
                self->touched[kept++] = made;
            }
        }
        self->touches = kept;
    }
    if (route->mark >= 0) {
        Property_stamp(self, route->mark, keys);
    }
    Property_report(self, step->event_number, self->now, false);
    if (self->has_lost) {
        return Property_turn_away(self, step->event_number, keys, false);
    }
    Property_settle_ended(self);
    return true;
}

static inline bool Property_take(Property *self, const Property_Step *step, const Property_Keys *keys, bool fits, int64_t now) {
    const enforce_route *route = &Property_ROUTES[step->event_number];
    (void) property_advance_to(self, now);
    self->has_lost |= !fits && !route->is_guarded;
    bool passes = fits ? Property_slice(self, step, keys) : Property_turn_away(self, step->event_number, keys, route->is_guarded);
    return route->is_guarded ? passes : !self->has_failed;
}

#undef Property_LINK
