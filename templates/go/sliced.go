package enforce

// Trace slicing, after Chen and Rosu. A binding has an instance only if it behaves unlike the largest instance below
// it, which stands for it otherwise. The compiler has said where each event finds the instances that it can affect.

type slicedState[S, E any] interface {
	step(step E, now int64, mode mode, failures *failures) bool
	verdict(now int64) Verdict
	finish(now int64, failures *failures)
	deadline() int64
	expire(due int64, failures *failures)
	clone() S
	alike(other S, now int64) bool
	relax(now int64)
	rest()
	isAwake(index int) bool
	canMatter(ended int) bool
}

// An entry is an instance, a mark of when an event put to rest all that it extends, or a halt of a binding.
// A visit steps entries, joins them with its event, follows a smaller join with one, or finds a halt.
const (
	kindMonitor = iota
	kindMark
	kindHalt
	visitStep
	visitJoin
	visitFollow
	visitHalt
)

// making is the work of making an entry, where that of looking at one is 1.
const making = 8

// A route says where one event goes. Sets of keys are bits.
type route struct {
	keys, begins, mark  int
	restarts, isGuarded bool
	first, end          int
}

// A domain is the entries of one kind that bind the same keys. Its first index is by all of them.
type domain struct{ keys, kind, first, end int }

type visit struct{ index, purpose, target int }

type slicing struct {
	routes                          []route
	domains                         []domain
	visits                          []visit
	indexKeys                       []int
	ids, mostInstances              int
	startsIdle, halts, hasDeadlines bool
}

type entry[S any] struct {
	timer        timer[*entry[S]]
	domain       *domain
	values       []any
	state        S
	links        []link[S] // For each index of its domain.
	stamp        int64
	place, ended int
	isJudged     bool
}

// A link is an entry's place in its group.
type link[S any] struct {
	group *bucket[S]
	place int
}

// A bucket is a group: the entries that an index has under one value. Those that are awake come first.
type bucket[S any] struct {
	key     any
	members []*entry[S]
	awake   int
	room    [1]*entry[S] // Saves a group of one an allocation.
}

type finding struct {
	failure
	time   int64
	keys   int
	values []any
}

// A sliced is the monitor of a property whose events bind different keys.
type sliced[S slicedState[S, E], E any] struct {
	monitor
	slicing       *slicing
	initial       func(now int64) S
	fresh         S
	entries       []*entry[S]
	indexes       []map[any]*bucket[S]
	agenda        agenda[*entry[S]]
	findings      []finding
	touched       []*entry[S] // Room for the entries that a step changes or makes.
	serial        int64
	work, sweepAt int
	hasLost       bool
}

func (m *sliced[S, E]) start(description *description, slicing *slicing, initial func(int64) S, handler func(Violation)) {
	m.description, m.handler, m.slicing, m.initial, m.fresh = description, handler, slicing, initial, initial(0)
	for range slicing.indexKeys {
		m.indexes = append(m.indexes, map[any]*bucket[S]{})
	}
}

// Verdict is the worst of any binding. It looks at every instance.
func (m *sliced[S, E]) Verdict() Verdict {
	worst, canGrow := choose(m.isViolated, Violated, choose(m.hasLost, Pending, Satisfied)), true
	for _, one := range m.entries {
		if one.domain.kind == kindMonitor {
			worst, canGrow = Verdict(lesser(int(worst), int(one.state.verdict(m.now)))), canGrow && one.domain.keys != 0
		}
	}
	// Unless the empty binding has an instance, a new binding may yet break the property.
	return choose(canGrow && worst == Satisfied, Holding, worst)
}

// NextDeadline is the first time at which AdvanceTo can have something to report, or Never.
func (m *sliced[S, E]) NextDeadline() int64 {
	return choose(m.hasLost, Never, after(m.agenda.due(), 1))
}

// LiveInstances is how many entries are in memory.
func (m *sliced[S, E]) LiveInstances() int { return len(m.entries) }

// AdvanceTo lets time pass, and reports the deadlines before it.
func (m *sliced[S, E]) AdvanceTo(now int64) {
	m.advance(now)
	m.deliver()
}

// EndObject says that no event will name an object again. Until then, the monitor may keep it alive.
func (m *sliced[S, E]) EndObject(object any) {
	var touched []*entry[S]
	var slots []int // Which key of each names the object.
	values := make([]any, len(m.description.keys))
	for key := range values {
		values[key] = object
		for number, keys := range m.slicing.indexKeys {
			if keys == 1<<key && keys&m.slicing.ids != 0 && !m.hasLost {
				for touched = m.gather(number, values, true, touched); len(slots) < len(touched); {
					touched[len(slots)].ended |= keys
					slots = append(slots, key)
				}
			}
		}
	}
	m.settleEnded(touched)
	var ended *grave
	for place, one := range touched {
		if one.place >= 0 {
			if ended == nil {
				ended = &grave{object}
			}
			m.unfile(one)
			one.values[slots[place]] = ended
			m.file(one)
			if one.domain.kind == kindMonitor {
				m.update(one)
			}
		}
	}
	m.deliver()
}

// EndTrace reports what is left pending.
func (m *sliced[S, E]) EndTrace() {
	for _, one := range m.entries {
		if one.domain.kind == kindMonitor && !m.hasLost {
			m.judge(one)
		}
	}
	m.report(-1, false)
	m.deliver()
}

func (m *sliced[S, E]) take(event int, step E, values []any, now int64) bool {
	m.advance(now)
	passes := m.slice(event, step, values)
	m.deliver()
	return passes
}

func (m *sliced[S, E]) slice(event int, step E, values []any) bool {
	route, live := &m.slicing.routes[event], len(m.entries)
	visits := m.slicing.visits[route.first:route.end]
	m.work++
	if (m.work > m.sweepAt+256 || 4*live+8 > 3*m.slicing.mostInstances && 16*m.work > live) && !m.hasLost {
		m.sweep()
	}
	if m.hasLost {
		return m.turnAway(event, values, route.isGuarded)
	} else if route.isGuarded && !m.admits(event, step, values) {
		return false
	}
	m.serial++
	touched := m.touched
	for ; len(visits) > 0 && visits[0].purpose == visitStep; visits = visits[1:] {
		touched = m.gather(visits[0].index, values, false, touched)
	}
	if len(touched) == 0 && len(visits) == 0 && route.begins < 0 && route.mark < 0 {
		return true
	}
	for _, one := range touched {
		m.try(one.state, step, modeObserve, one.domain.keys, one.values)
		one.stamp = choose(route.restarts, m.serial, one.stamp)
		m.update(one)
	}
	stepped := len(touched)
	if route.begins >= 0 && m.largest(route.keys, values, nil) == nil {
		touched = m.extend(nil, route, &m.slicing.domains[route.begins], step, values, touched)
	}
	for _, visit := range visits {
		if hasMade := len(touched) > stepped; visit.purpose == visitJoin || visit.purpose == visitFollow && hasMade {
			for _, source := range m.gather(visit.index, values, hasMade, nil) {
				touched = m.extend(source, route, &m.slicing.domains[visit.target], step, joined(source.values, route, values), touched)
			}
		}
	}
	if route.mark >= 0 {
		m.restamp(&m.slicing.domains[route.mark], values)
	}
	m.report(event, false)
	if m.hasLost {
		return m.turnAway(event, values, false)
	}
	m.settleEnded(touched)
	for place := range touched {
		touched[place] = nil
	}
	m.touched = touched[:0]
	return true
}

// admits says whether no binding objects to a step, and there is room for those that it may add.
func (m *sliced[S, E]) admits(event int, step E, values []any) bool {
	route := &m.slicing.routes[event]
	visits, growth := m.slicing.visits[route.first:route.end], bit(route.mark >= 0)
	for ; len(visits) > 0 && visits[len(visits)-1].purpose == visitHalt; visits = visits[:len(visits)-1] {
		if halts := m.gather(visits[len(visits)-1].index, values, false, nil); halts != nil {
			m.failures.add(0, CauseHalted)
			m.note(m.now, halts[0].domain.keys, halts[0].values)
			return m.report(event, true)
		}
	}
	if route.begins >= 0 && m.largest(route.keys, values, nil) == nil {
		m.try(m.initial(m.now), step, modeProbe, route.keys, values)
		growth++
	}
	for _, visit := range visits {
		if visit.purpose == visitFollow {
			continue
		}
		for _, one := range m.gather(visit.index, values, false, nil) {
			keys, both, state := one.domain.keys|route.keys, joined(one.values, route, values), one.state
			if m.isBelow(one, keys, both, one.domain.keys) {
				continue
			} else if m.isMarked(one, keys, both) {
				state = m.atRest()
			}
			m.try(state, step, modeProbe, keys, both)
			growth += bit(visit.purpose == visitJoin)
		}
	}
	if len(m.findings) == 0 {
		return len(m.entries)+growth <= m.slicing.mostInstances || m.turnAway(event, values, true)
	}
	m.keepSmallest()
	for _, one := range m.findings {
		for number, domain := range m.slicing.domains {
			if domain.kind == kindHalt && domain.keys == one.keys {
				m.restamp(&m.slicing.domains[number], one.values)
			}
		}
	}
	return m.report(event, true)
}

func (m *sliced[S, E]) turnAway(event int, values []any, mayRefuse bool) bool {
	m.failures.add(0, CauseInstances)
	m.note(m.now, m.slicing.routes[event].keys, values)
	return m.report(event, mayRefuse)
}

// extend takes the step of a binding that has no instance, and gives it one if it then needs it.
func (m *sliced[S, E]) extend(source *entry[S], route *route, domain *domain, step E, values []any, made []*entry[S]) []*entry[S] {
	var state S
	rests := source != nil && m.isMarked(source, domain.keys, values)
	switch {
	case source == nil:
		state = m.initial(m.now)
	case m.isBelow(source, domain.keys, values, source.domain.keys):
		return made
	case rests:
		state = m.atRest()
	default:
		state = source.state.clone()
	}
	m.try(state, step, modeObserve, domain.keys, values)
	if source == nil && m.isIdle(state) ||
		source != nil && !route.restarts && (rests || state.alike(source.state, m.now)) && !m.isBelow(source, domain.keys, values, 0) {
		return made
	}
	one := m.add(domain, values, state)
	if one == nil {
		return made
	} else if source != nil {
		one.ended, one.isJudged, one.stamp = source.ended, source.isJudged, choose(route.restarts, m.serial, source.stamp)
	}
	m.update(one)
	return append(made, one)
}

func (m *sliced[S, E]) try(state S, step E, mode mode, keys int, values []any) {
	if !state.step(step, m.now, mode, &m.failures) {
		m.note(m.now, keys, values)
	}
}

func joined(own []any, route *route, values []any) []any {
	both := make([]any, len(values))
	for key := range both {
		both[key] = choose(route.keys>>key&1 != 0, values[key], own[key])
	}
	return both
}

func (m *sliced[S, E]) atRest() S {
	state := m.initial(m.now)
	state.rest()
	return state
}

func (m *sliced[S, E]) isIdle(state S) bool {
	return m.slicing.startsIdle && state.alike(m.fresh, m.now)
}

// within gives the entries of a kind whose bindings are part of this one, and not of beyond, from the largest.
func (m *sliced[S, E]) within(kind, keys int, values []any, beyond int) (found []*entry[S]) {
	for number := len(m.slicing.domains) - 1; number >= 0; number-- {
		if domain := m.slicing.domains[number]; domain.kind == kind && domain.keys&^keys == 0 && (beyond < 0 || domain.keys&^beyond != 0) {
			if own := m.indexes[domain.first][project(values, domain.keys)]; own != nil {
				found = append(found, own.members[0])
			}
		}
	}
	return found
}

// isBelow says whether a binding has an instance that is not part of one, and that binds all the needed keys.
func (m *sliced[S, E]) isBelow(one *entry[S], keys int, values []any, needed int) bool {
	for _, other := range m.within(kindMonitor, keys, values, one.domain.keys) {
		if needed&^other.domain.keys == 0 {
			return true
		}
	}
	return false
}

// isMarked says whether a mark has put to rest a binding that one stands for.
func (m *sliced[S, E]) isMarked(one *entry[S], keys int, values []any) bool {
	for _, mark := range m.within(kindMark, keys, values, one.domain.keys) {
		if mark.stamp > one.stamp {
			return true
		}
	}
	return false
}

// largest gives the largest instance, but one, whose binding is part of this one, and any that are not part of that.
func (m *sliced[S, E]) largest(keys int, values []any, but *entry[S]) (found []*entry[S]) {
	for _, one := range m.within(kindMonitor, keys, values, -1) {
		if one != but && (found == nil || one.domain.keys&^found[0].domain.keys != 0) {
			found = append(found, one)
		}
	}
	return found
}

func (m *sliced[S, E]) gather(number int, values []any, withAsleep bool, found []*entry[S]) []*entry[S] {
	if group := m.indexes[number][project(values, m.slicing.indexKeys[number])]; group != nil {
		found = append(found, group.members[:choose(withAsleep, len(group.members), group.awake)]...)
	}
	m.work += len(found)
	return found
}

func (m *sliced[S, E]) restamp(domain *domain, values []any) {
	if found := m.gather(domain.first, values, false, nil); found != nil {
		found[0].stamp = m.serial
	} else {
		m.add(domain, values, m.fresh)
	}
}

func (m *sliced[S, E]) add(domain *domain, values []any, state S) *entry[S] {
	if len(m.entries) >= m.slicing.mostInstances {
		m.hasLost = true
		return nil
	}
	one := &entry[S]{domain: domain, values: append([]any(nil), values...), state: state, stamp: m.serial, place: len(m.entries)}
	one.timer.owner, one.links = one, make([]link[S], domain.end-domain.first)
	m.entries = append(m.entries, one)
	m.file(one)
	m.work += making
	return one
}

func (m *sliced[S, E]) remove(one *entry[S]) {
	last := len(m.entries) - 1
	m.entries[one.place], m.entries[last].place = m.entries[last], one.place
	m.entries[last], m.entries, one.place = nil, m.entries[:last], -1
	m.unfile(one)
	m.agenda.schedule(&one.timer, Never, 0)
}

// file puts an entry in the indexes of its domain, awake.
func (m *sliced[S, E]) file(one *entry[S]) {
	for number := range one.links {
		groups, key := m.indexes[one.domain.first+number], project(one.values, m.slicing.indexKeys[one.domain.first+number])
		own := groups[key]
		if own == nil {
			own = &bucket[S]{key: key}
			groups[key], own.members = own, own.room[:0]
		}
		one.links[number], own.members = link[S]{own, len(own.members)}, append(own.members, one)
		if len(own.members) > 1 {
			own.room[0] = nil
		}
		one.setAwake(number, true)
	}
}

func (m *sliced[S, E]) unfile(one *entry[S]) {
	for number, link := range one.links {
		last := len(link.group.members) - 1
		one.setAwake(number, false)
		one.move(number, last)
		if link.group.members[last], link.group.members = nil, link.group.members[:last]; last == 0 {
			delete(m.indexes[one.domain.first+number], link.group.key)
		}
	}
}

// setAwake says whether the events of one of its indexes can affect an entry.
func (e *entry[S]) setAwake(number int, isAwake bool) {
	if link := e.links[number]; isAwake != (link.place < link.group.awake) {
		e.move(number, link.group.awake-bit(!isAwake))
		link.group.awake += 2*bit(isAwake) - 1
	}
}

func (e *entry[S]) move(number, to int) {
	link := &e.links[number]
	other := link.group.members[to]
	link.group.members[link.place], link.group.members[to] = other, e
	other.links[number].place, link.place = link.place, to
}

// update catches up with a change to an instance.
func (m *sliced[S, E]) update(one *entry[S]) {
	if m.slicing.hasDeadlines {
		m.agenda.schedule(&one.timer, one.state.deadline(), 0)
	}
	for number := 1; number < len(one.links); number++ {
		one.setAwake(number, one.state.isAwake(one.domain.first+number))
	}
}

func (m *sliced[S, E]) advance(now int64) {
	var touched []*entry[S]
	for m.now = greater(m.now, now); m.agenda.due() < m.now && !m.hasLost; {
		one := m.agenda.first.owner
		one.state.expire(one.timer.due, &m.failures)
		m.note(one.timer.due, one.domain.keys, one.values)
		m.update(one)
		touched = append(touched, one)
	}
	if touched != nil {
		m.report(-1, false)
		m.settleEnded(touched)
	}
}

func (m *sliced[S, E]) settleEnded(touched []*entry[S]) {
	for _, one := range touched {
		if one.ended != 0 && one.place >= 0 {
			m.settle(one)
		}
	}
	m.report(-1, false)
}

// sweep drops the entries that can no longer change a report. The steps since the last sweep have paid for it.
func (m *sliced[S, E]) sweep() {
	marked, oldest := 0, Never
	for _, domain := range m.slicing.domains {
		marked |= choose(domain.kind == kindMark, domain.keys, 0)
	}
	for _, one := range m.entries {
		if one.domain.kind == kindMonitor {
			one.state.relax(m.now)
			m.update(one)
			oldest = choose(marked&^one.domain.keys != 0, lesser(oldest, one.stamp), oldest)
		}
	}
	for before := -1; before != len(m.entries); {
		before = len(m.entries)
		for place := before - 1; place >= 0; place-- {
			if one := m.entries[place]; one.domain.kind == kindMark && one.stamp < oldest {
				m.remove(one)
			} else {
				m.settle(one)
			}
		}
	}
	m.report(-1, false)
	m.work, m.sweepAt = 0, making*len(m.entries)
}

func (m *sliced[S, E]) settle(one *entry[S]) {
	goes := one.ended != 0
	switch one.domain.kind {
	case kindMonitor:
		goes = m.isRedundant(one) || m.isSpent(one)
	case kindHalt:
		for _, route := range m.slicing.routes {
			goes = goes && (route.keys&one.ended != 0 || !route.isGuarded)
		}
	}
	if goes {
		m.remove(one)
	}
}

// isRedundant says whether, without this instance, one that behaves the same would stand for its binding.
func (m *sliced[S, E]) isRedundant(one *entry[S]) bool {
	smaller, bindsMarks := m.largest(one.domain.keys, one.values, one), true
	if len(smaller) != 1 {
		return smaller == nil && m.isIdle(one.state)
	} else if m.isMarked(smaller[0], one.domain.keys, one.values) {
		return one.state.alike(m.atRest(), m.now)
	}
	// The marks that it does not bind would be held against the other's stamp.
	for _, domain := range m.slicing.domains {
		bindsMarks = bindsMarks && (domain.kind != kindMark || domain.keys&^one.domain.keys == 0)
	}
	isMarkedAlike := bindsMarks || one.stamp == smaller[0].stamp || one.state.alike(m.atRest(), m.now)
	return isMarkedAlike && one.state.alike(smaller[0].state, m.now)
}

// isSpent judges an instance if no event that can still come matters to it, and says whether it can then go.
func (m *sliced[S, E]) isSpent(one *entry[S]) bool {
	if one.ended == 0 || one.state.canMatter(one.ended) || one.timer.place != 0 {
		return false
	}
	m.judge(one)
	one.isJudged = true
	// A smaller instance that holds the same ended objects could be extended to this binding again.
	for _, other := range m.within(kindMonitor, one.domain.keys, one.values, -1) {
		if other != one && one.ended&^other.domain.keys == 0 {
			return false
		}
	}
	return true
}

func (m *sliced[S, E]) judge(one *entry[S]) {
	if !one.isJudged {
		one.state.finish(m.now, &m.failures)
		m.note(m.now, one.domain.keys, one.values)
	}
}

func (m *sliced[S, E]) note(time int64, keys int, values []any) {
	for _, one := range m.failures.all {
		m.findings = append(m.findings, finding{one, time, keys, append([]any(nil), values...)})
	}
	m.failures.all = m.failures.all[:0]
}

// keepSmallest keeps, of the bindings that fail a requirement together, those that are smallest by inclusion.
func (m *sliced[S, E]) keepSmallest() {
	if len(m.findings) < 2 {
		return
	}
	part := func(one finding, keys int) [4]any {
		return [4]any{one.requirement, one.time, keys, project(one.values, keys)}
	}
	failed, kept := map[[4]any]bool{}, m.findings[:0]
	for _, one := range m.findings {
		failed[part(one, one.keys)] = true
	}
	for _, one := range m.findings {
		isHidden := false
		for _, domain := range m.slicing.domains {
			isHidden = isHidden || domain.keys != one.keys && domain.keys&^one.keys == 0 && failed[part(one, domain.keys)]
		}
		if !isHidden {
			kept = append(kept, one)
		}
	}
	m.findings = kept
}

func (m *sliced[S, E]) report(event int, mayRefuse bool) bool {
	if m.findings == nil {
		return true
	}
	m.keepSmallest()
	var violations []Violation
	for _, one := range m.findings {
		violations = append(violations, m.violation(one.failure, event, one.time, show(m.description.keys, one.values, one.keys)))
	}
	m.findings = nil
	return m.publish(violations, mayRefuse)
}
