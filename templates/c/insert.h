/* When events are added. The goals are to get past the present instant, to accept, and to make a column legal. */
enum { Property_OUTLIVE, Property_ACCEPT, Property_LEGAL, Property_MET = -1 };

/* Inserts the shortest run that meets a goal, and says whether there is one. */
static inline bool Property_insert(Property *self, Property_Lane *lane, int32_t goal, int64_t time) {
    int32_t event;
    while ((event = Property_state_advise(&lane->position, goal, time)) >= 0) {
        (void) Property_state_take(&lane->position, event, time);
        self->now = enforce_max(self->now, time);
        Property_emit(self, ENFORCE_INSERTED, event, lane, NULL);
    }
    if (event == Property_MET) {
        lane->latest = enforce_max(self->inputs, 1);
        self->now = enforce_max(self->now, time);
    }
    return event == Property_MET;
}

/* The lane runs just after its deadline, once no input can come at that instant. */
static inline void Property_overtaken(Property *self, Property_Lane *lane) {
    Property_schedule(self, lane, enforce_after(Property_state_deadline(&lane->position, self->now), 1), lane->latest);
}

static inline void Property_meet(Property *self, Property_Lane *lane, int32_t goal, int64_t time) {
    if (Property_insert(self, lane, goal, time)) {
        Property_overtaken(self, lane);
    } else {
        Property_schedule(self, lane, ENFORCE_NEVER, 0);
    }
}

static inline bool Property_is_unfinished(Property_Lane *lane) {
    return lane->bound == Property_WHOLE && lane->is_used && lane->latest > 0 && Property_state_owes(&lane->position);
}

static inline void Property_begin(Property *self) {
    if (Property_WHOLE == 0) {
        Property_overtaken(self, self->lanes);
    }
}

static inline void Property_decide(Property *self, Property_Lane *lane, Property_Held held) {
    bool is_legal = Property_insert(self, lane, Property_LEGAL + Property_state_column(&lane->position, held.letter), self->now);
    if (is_legal) {
        (void) Property_state_take(&lane->position, held.letter, self->now);
        Property_overtaken(self, lane);
    }
    Property_emit(self, is_legal ? ENFORCE_RELEASED : ENFORCE_HOPELESS, held.event, lane, held.payload);
}

static inline void Property_run(Property *self, Property_Lane *lane, int64_t due) { Property_meet(self, lane, Property_OUTLIVE, due - 1); }

static inline void Property_retire(Property *self, Property_Lane *lane) {
    if (Property_is_unfinished(lane) && Property_insert(self, lane, Property_ACCEPT, self->now)) {
        Property_overtaken(self, lane);
    }
}

/* Schedules a lane's conclusion, behind the deadlines due with it, unless meeting each deadline ends in acceptance. */
static inline void Property_plan_conclusion(Property *self, Property_Lane *lane) {
    int64_t chance = Property_is_unfinished(lane) ? Property_state_first_chance(&lane->position, self->now) : ENFORCE_NEVER;
    Property_State position = lane->position;
    int64_t time = self->now;
    int32_t event = Property_MET;
    for (int32_t round = 0; chance != ENFORCE_NEVER && round < Property_ROUNDS && event == Property_MET; round++) {
        if ((time = Property_state_deadline(&position, time)) == ENFORCE_NEVER) {
            break;
        }
        while ((event = Property_state_advise(&position, Property_OUTLIVE, time)) >= 0) {
            (void) Property_state_take(&position, event, time);
        }
    }
    if (chance != ENFORCE_NEVER && Property_state_owes(&position)) {
        Property_schedule(self, lane, chance, ENFORCE_NEVER / 2 + lane->latest);
    }
}

/** Ends the input, and completes the trace. */
static inline void property_end_trace(Property *self) {
    for (Property_Lane *lane = self->lanes; lane < self->lanes + Property_LANES; lane++) {
        Property_plan_conclusion(self, lane);
    }
    /* Meeting a deadline may set the next one, for ever. */
    for (int64_t turns = (Property_ROUNDS + 1) * (int64_t) (self->live + 1); turns > 0 && property_next_deadline(self) != ENFORCE_NEVER; turns--) {
        const enforce_timer *first = &self->timers[enforce_first(self->timers, &self->agenda)];
        Property_Lane *lane = &self->lanes[enforce_first(self->timers, &self->agenda)];
        if (first->order >= ENFORCE_NEVER / 2) {
            Property_meet(self, lane, Property_ACCEPT, first->due);
        } else {
            Property_run(self, lane, first->due);
        }
        Property_plan_conclusion(self, lane);
    }
}
