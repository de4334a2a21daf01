package enforce

type holdPosition[S any] interface {
	position[S]
	passes(letter int, now int64) bool
	longer(letter, prospect int) int
	isDoomed(prospect int) bool
	isHopeful(prospect int, now int64) bool
	releaseAt(letter, prospect int, now int64) int64
	hear(letter int)
	foresees(letter int, isAlone bool) bool
}

// wholeFront is the prospect after a front that must go out whole. That of the empty queue is 0.
const wholeFront = 1

// A holder does delay and transaction: it decides which events a queue keeps, and when they go out.
type holder[S holdPosition[S], T any] struct {
	corrector[S, T]
	capacity                                               int
	isTransaction, datesAreFinal, hasUpperBounds, predicts bool
}

func (c *holder[S, T]) decide(lane *lane[S, T], one held[T]) {
	if c.predicts {
		lane.position.hear(one.letter)
	}
	if len(lane.queue) == 0 && lane.position.passes(one.letter, c.now) {
		c.emit(Released, one.event, lane.shown, one.payload, 0)
		return
	}
	c.dropHopeless(lane)
	refusal := c.admit(lane, one)
	if refusal == Hopeless && c.isTransaction {
		c.empty(lane, c.planned(lane), Abandoned)
		refusal = c.admit(lane, one)
	}
	if refusal != "" {
		c.emit(refusal, one.event, lane.shown, one.payload, 0)
	}
	c.plan(lane)
	if len(lane.queue) > 0 && lane.dated == 0 && lane.position.foresees(choose(refusal == "", one.letter, -1), len(lane.queue) == 1) {
		c.empty(lane, 0, Released)
	}
}

func (c *holder[S, T]) overtaken(lane *lane[S, T]) {
	lane.dated = 0
	c.dropHopeless(lane)
	c.plan(lane)
}

func (c *holder[S, T]) run(lane *lane[S, T]) {
	head := lane.queue[0]
	lane.queue[0] = held[T]{}
	lane.queue, lane.dated, c.now = lane.queue[1:], lane.dated-1, greater(c.now, head.date)
	c.emit(Released, head.event, lane.shown, head.payload, 0)
	if c.datesAreFinal {
		c.watch(lane)
	} else {
		lane.position.take(head.letter, head.date)
		c.plan(lane)
	}
}

func (c *holder[S, T]) retire(lane *lane[S, T]) {
	if !lane.position.isReachable(lane.ended) {
		c.empty(lane, c.planned(lane), Unfinished)
	}
}

func (c *holder[S, T]) finish() {
	for c.agenda.first != nil {
		c.run(c.agenda.first.owner)
	}
	for _, lane := range c.lanes.all {
		c.empty(lane, 0, Unfinished)
	}
}

// fixed is how many events have final dates. The position is already past them.
func (c *holder[S, T]) fixed(lane *lane[S, T]) int { return choose(c.datesAreFinal, lane.dated, 0) }

func (c *holder[S, T]) freeFrom(lane *lane[S, T]) int64 {
	if c.fixed(lane) == 0 {
		return c.now
	}
	return greater(c.now, lane.queue[lane.dated-1].date)
}

// admit puts an event at the back, or says why not. Prospects change only up to the first that stays: O(1) amortised.
func (c *holder[S, T]) admit(lane *lane[S, T], one held[T]) Fate {
	fixed, length, changed := c.fixed(lane), len(lane.queue), len(lane.queue)
	one.prospect, one.hopeless = lane.position.longer(one.letter, 0), -1
	rest, isHopeless := one.prospect, lane.position.isDoomed(one.prospect)
	for ; changed > fixed && !isHopeless; changed-- {
		earlier := &lane.queue[changed-1]
		rest = lane.position.longer(earlier.letter, rest)
		earlier.trial, isHopeless = rest, rest == earlier.hopeless || lane.position.isDoomed(rest)
		if rest == earlier.prospect {
			rest = lane.queue[fixed].prospect
			break
		}
	}
	isHopeless = isHopeless || !lane.position.isHopeful(rest, c.freeFrom(lane))
	for ; changed < length; changed++ {
		earlier := &lane.queue[changed]
		*choose(isHopeless, &earlier.hopeless, &earlier.prospect) = earlier.trial
	}
	if isHopeless {
		return Hopeless
	}
	lane.queue = append(lane.queue, one)
	// One too many fits after all if it makes the head go out at once.
	if length < c.capacity || length == c.capacity && fixed == 0 && c.front(lane) > 0 && c.date(lane, 0) == c.now {
		return ""
	}
	lane.queue = lane.queue[:length]
	c.reconsider(lane)
	return Full
}

// reconsider brings the prospects up to date after the back of the queue was taken out.
func (c *holder[S, T]) reconsider(lane *lane[S, T]) {
	for place, rest := len(lane.queue)-1, 0; place >= c.fixed(lane); place-- {
		if rest = lane.position.longer(lane.queue[place].letter, rest); rest == lane.queue[place].prospect {
			break
		}
		lane.queue[place].prospect = rest
	}
}

func (c *holder[S, T]) empty(lane *lane[S, T], kept int, fate Fate) {
	for _, one := range lane.queue[kept:] {
		c.emit(fate, one.event, lane.shown, one.payload, 0)
	}
	lane.queue, lane.dated = lane.queue[:kept], lesser(lane.dated, kept)
	c.reconsider(lane)
}

// planned is how many events time alone would release.
func (c *holder[S, T]) planned(lane *lane[S, T]) int {
	if c.datesAreFinal || lane.dated == 0 {
		return lane.dated
	}
	position, date := lane.position.clone(), lane.queue[0].date
	for place, one := range lane.queue {
		if date = choose(place == 0, date, position.releaseAt(one.letter, one.prospect, date)); date == Never {
			return place
		}
		position.take(one.letter, date)
	}
	return len(lane.queue)
}

// dropHopeless drops each held event that has become hopeless, given those kept before it. A transaction goes whole.
func (c *holder[S, T]) dropHopeless(lane *lane[S, T]) {
	fixed := c.fixed(lane)
	open := lane.queue[fixed:]
	if len(open) == 0 || lane.position.isHopeful(open[0].prospect, c.freeFrom(lane)) {
		return
	} else if c.isTransaction {
		c.empty(lane, c.planned(lane), Abandoned)
		return
	}
	lane.queue, lane.dated = lane.queue[:fixed], fixed
	for _, one := range open {
		if refusal := c.admit(lane, one); refusal != "" {
			c.emit(refusal, one.event, lane.shown, one.payload, 0)
		}
	}
}

func (c *holder[S, T]) date(lane *lane[S, T], place int) int64 {
	return lane.position.releaseAt(lane.queue[place].letter, lane.queue[place].trial, c.freeFrom(lane))
}

// front is how many events can be dated next. Their trials are the prospects to date them by.
func (c *holder[S, T]) front(lane *lane[S, T]) int {
	first := c.fixed(lane)
	open := lane.queue[first:]
	if len(open) == 0 {
		return 0
	}
	open[0].trial = open[0].prospect
	if canStart := c.date(lane, first) != Never; !canStart || !c.hasUpperBounds {
		return bit(canStart)
	}
	for length := len(open); length > 0; length-- {
		for place, rest := length-1, wholeFront; place >= 0; place-- {
			rest = lane.position.longer(open[place].letter, rest)
			open[place].trial = rest
		}
		if c.date(lane, first) != Never {
			return length
		}
	}
	return 0
}

// plan dates the longest front that can go out; if dates can change, only its head.
func (c *holder[S, T]) plan(lane *lane[S, T]) {
	lane.dated = c.fixed(lane)
	for before := -1; before < lane.dated && (c.datesAreFinal || lane.dated == 0); {
		before = lane.dated
		for end := before + c.front(lane); lane.dated < end; lane.dated++ {
			one := &lane.queue[lane.dated]
			if one.date = c.date(lane, lane.dated); c.datesAreFinal {
				lane.position.take(one.letter, one.date)
			}
		}
	}
	c.watch(lane)
}

func (c *holder[S, T]) watch(lane *lane[S, T]) {
	if lane.dated > 0 {
		c.agenda.schedule(&lane.timer, lane.queue[0].date, lane.queue[0].number)
	} else {
		c.agenda.schedule(&lane.timer, Never, 0)
	}
}
