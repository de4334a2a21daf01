package enforce

// A property_direct is the monitor of a property whose events all bind the same keys: a map of instances. An instance
// goes as soon as a step leaves it like a new one. Those that time has made so go in a sweep.
//
// Each property has a copy, so that its calls are direct and its keys are not boxed.
type property_direct struct {
	monitor
	instances   map[property_key]*property_instance
	halted      map[property_key]bool
	agenda      agenda[property_key]
	fresh       *property_state
	made, swept int
	hasLost     bool
}

// A property_instance has a timer only if it can have a deadline.
type property_instance struct {
	timer [property_timers]timer[property_key]
	property_state
}

func (m *property_direct) start(handler func(Violation)) {
	m.description, m.handler, m.fresh = &property_description, handler, property_initial(0)
	m.instances = map[property_key]*property_instance{}
	m.halted = map[property_key]bool{}
}

// Verdict is the worst of any binding. It looks at every instance.
func (m *property_direct) Verdict() Verdict {
	// A new binding may yet break the property.
	canGrow := len(m.description.keys) > 0 || len(m.instances) == 0
	worst := choose(m.isViolated, Violated, choose(m.hasLost, Pending, choose(canGrow, Holding, Satisfied)))
	for _, state := range m.instances {
		worst = Verdict(lesser(int(worst), int(state.verdict(m.now))))
	}
	return worst
}

// NextDeadline is the first time at which AdvanceTo can have something to report, or Never.
func (m *property_direct) NextDeadline() int64 { return after(m.agenda.due(), 1) }

// LiveInstances is how many bindings are in memory.
func (m *property_direct) LiveInstances() int { return len(m.instances) + len(m.halted) }

// AdvanceTo lets time pass, and reports the deadlines before it.
func (m *property_direct) AdvanceTo(now int64) {
	m.expire(now)
	m.deliver()
}

// EndTrace reports what is left pending, in no particular order.
func (m *property_direct) EndTrace() {
	for key, state := range m.instances {
		m.judge(key, state)
	}
	m.deliver()
}

func (m *property_direct) take(step property_step, key property_key, now int64, mode mode, canRest bool) bool {
	if m.now = greater(m.now, now); property_hasDeadlines && m.agenda.due() < m.now {
		m.expire(now)
	}
	var passes bool
	if property_halts && mode == modeGuard && m.halted[key] {
		passes = m.turnAway(step, key, mode, CauseHalted)
	} else if state := m.instances[key]; state == nil {
		passes = m.begin(step, key, mode)
	} else {
		passes = state.step(step, m.now, mode, &m.failures) || m.fileStep(step, key, mode)
		if canRest || property_hasDeadlines {
			m.update(key, state)
		}
	}
	m.deliver()
	return passes
}

// begin takes the step of a binding that has no instance, and gives it one if it then needs it.
func (m *property_direct) begin(step property_step, key property_key, mode mode) bool {
	if m.hasLost {
		return m.turnAway(step, key, mode, CauseInstances)
	} else if !m.fresh.begins(step.eventNumber) {
		return true
	}
	state := &property_instance{property_state: *property_initial(m.now)}
	passes := state.step(step, m.now, mode, &m.failures) || m.fileStep(step, key, mode)
	if passes && !m.isIdle(state) {
		if !m.hasRoom() {
			m.hasLost = mode != modeGuard
			return m.turnAway(step, key, mode, CauseInstances)
		}
		m.instances[key] = state
		m.watch(key, state)
	}
	return passes
}

func (m *property_direct) fileStep(step property_step, key property_key, mode mode) bool {
	passes := m.fileFailures(step.eventNumber, m.now, property_named(key), mode == modeGuard)
	if !passes && property_halts {
		if m.instances[key] != nil || m.hasRoom() {
			m.halted[key] = true
		} else {
			m.hasLost = true
		}
	}
	return passes
}

func (m *property_direct) turnAway(step property_step, key property_key, mode mode, cause Cause) bool {
	m.failures.add(0, cause)
	return m.fileFailures(step.eventNumber, m.now, property_named(key), mode == modeGuard)
}

func (m *property_direct) isIdle(state *property_instance) bool {
	return property_startsIdle && state.alike(m.fresh, m.now)
}

func (m *property_direct) update(key property_key, state *property_instance) {
	if m.isIdle(state) {
		delete(m.instances, key)
	}
	m.watch(key, state)
}

func (m *property_direct) watch(key property_key, state *property_instance) {
	if property_hasDeadlines {
		own := &state.timer[:][0]
		own.owner = key
		m.agenda.schedule(own, state.deadline(), 0)
	}
}

// hasRoom says whether one more binding fits, if need be after a sweep, which those that are made pay for.
func (m *property_direct) hasRoom() bool {
	if m.made++; m.made > choose(m.LiveInstances() >= property_mostInstances, m.swept/512, m.swept+64) {
		for key, state := range m.instances {
			if state.relax(m.now); m.isIdle(state) {
				delete(m.instances, key)
			}
		}
		m.made, m.swept = 0, len(m.instances)
	}
	return m.LiveInstances() < property_mostInstances
}

func (m *property_direct) expire(now int64) {
	for m.now = greater(m.now, now); m.agenda.due() < m.now; {
		key, due := m.agenda.first.owner, m.agenda.due()
		state := m.instances[key]
		state.expire(due, &m.failures)
		m.fileFailures(-1, due, property_named(key), false)
		m.update(key, state)
		if _, hasEnded := any(key).(*grave); hasEnded {
			m.end(key, key)
		}
	}
}

// end judges the instance of an object that has ended. One with a deadline stays, under another key, to report that.
func (m *property_direct) end(key, buried property_key) {
	state := m.instances[key]
	delete(m.instances, key)
	delete(m.halted, key)
	if property_hasDeadlines && state != nil && state.timer[:][0].place != 0 {
		m.instances[buried], state.timer[:][0].owner = state, buried
	} else if state != nil {
		m.judge(key, state)
	}
}

func (m *property_direct) judge(key property_key, state *property_instance) {
	if state.finish(m.now, &m.failures); len(m.failures.all) > 0 {
		m.fileFailures(-1, m.now, property_named(key), false)
	}
}
