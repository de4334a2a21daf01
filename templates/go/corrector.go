package enforce

// A Fate says what became of an event.
type Fate string

// The fates.
const (
	Released   Fate = "released"   // It goes out.
	Inserted   Fate = "inserted"   // It was added.
	Hopeless   Fate = "hopeless"   // Nothing could lead from it to acceptance.
	Abandoned  Fate = "abandoned"  // Its transaction could not be completed.
	Full       Fate = "full"       // There is no room for it.
	Unfinished Fate = "unfinished" // It was still held at the end.
)

// An Output is one thing that a corrector did. Each payload that went in comes out in exactly one of these.
type Output[T any] struct {
	Fate    Fate
	Time    int64
	Event   string
	Keys    Keys
	Payload T   // The zero value for an inserted event.
	Negated int // The signals that a shield has negated. Bit 0 is the first on its line.
}

// A mechanism takes a controllable event, and catches up with an uncontrollable one, a due time, and the ends of an
// object and of the input.
type mechanism[S, T any] interface {
	decide(lane *lane[S, T], one held[T])
	overtaken(lane *lane[S, T])
	run(lane *lane[S, T])
	retire(lane *lane[S, T])
	finish()
}

// A corrector gives outputs to its sink once a call has done its work.
type corrector[S position[S], T any] struct {
	mechanism   mechanism[S, T]
	description *description
	sink        func(Output[T])
	faults      failures
	lanes       lanes[S, T]
	agenda      agenda[*lane[S, T]]
	outputs     []Output[T]
	delivered   int
	now, inputs int64
}

func (c *corrector[S, T]) start(own mechanism[S, T], description *description, keying keying, position S, now int64, sink func(Output[T])) {
	c.mechanism, c.description, c.now, c.sink = own, description, now, sink
	c.lanes = newLanes[S, T](position, description.keys, keying)
}

// NextDeadline is the first time at which AdvanceTo has something to do, or Never.
func (c *corrector[S, T]) NextDeadline() int64 { return c.agenda.due() }

// LiveInstances is how many bindings are in memory.
func (c *corrector[S, T]) LiveInstances() int { return len(c.lanes.all) - 1 }

// AdvanceTo lets time pass, and gives out what is due.
func (c *corrector[S, T]) AdvanceTo(now int64) {
	c.advance(now)
	c.deliver()
}

// EndObject says that no event will name an object again. Until then, the corrector may keep it alive.
func (c *corrector[S, T]) EndObject(object any) {
	c.lanes.end(object, c.mechanism.retire)
	c.deliver()
}

// EndTrace ends the input. Time runs on until nothing more is due, and what is still held is handed back.
func (c *corrector[S, T]) EndTrace() {
	c.mechanism.finish()
	c.deliver()
}

// take takes a controllable event.
func (c *corrector[S, T]) take(event, letter int, values []any, payload T, now int64) {
	c.advance(now)
	c.inputs++
	if own := c.lanes.of(values, c.now); own != nil {
		c.mechanism.decide(own, held[T]{payload: payload, event: event, letter: letter, number: c.inputs})
	} else {
		c.emit(Full, event, show(c.description.keys, values, -1), payload, 0)
	}
	c.AdvanceTo(c.now)
}

// overtake takes an uncontrollable event.
func (c *corrector[S, T]) overtake(event, letter, keys int, values []any, payload T, now int64) {
	c.advance(now)
	c.inputs++
	c.emit(Released, event, show(c.description.keys, values, keys), payload, 0)
	for _, one := range c.lanes.reach(keys, values, c.now) {
		one.position.take(letter, c.now)
		one.latest = c.inputs
		c.mechanism.overtaken(one)
	}
	c.AdvanceTo(c.now)
}

func (c *corrector[S, T]) emit(fate Fate, event int, keys Keys, payload T, negated int) {
	c.outputs = append(c.outputs, Output[T]{fate, c.now, c.description.events[event], keys, payload, negated})
}

func (c *corrector[S, T]) deliver() {
	for c.delivered < len(c.outputs) {
		output := c.outputs[c.delivered]
		c.outputs[c.delivered] = Output[T]{}
		c.delivered++
		c.sink(output)
	}
	c.outputs, c.delivered = c.outputs[:0], 0
}

func (c *corrector[S, T]) advance(now int64) {
	now = lesser(greater(c.now, now), Never-1)
	for c.agenda.due() <= now {
		c.mechanism.run(c.agenda.first.owner)
	}
	c.now = now
}

type shieldPosition[S any] interface {
	position[S]
	shield(letter int, now int64) int
}

// A shield negates as few signals as it can, and holds nothing.
type shield[S shieldPosition[S], T any] struct{ corrector[S, T] }

func (c *shield[S, T]) decide(lane *lane[S, T], one held[T]) {
	c.emit(Released, one.event, lane.shown, one.payload, lane.position.shield(one.letter, c.now))
}

func (c *shield[S, T]) overtaken(*lane[S, T]) {}
func (c *shield[S, T]) run(*lane[S, T])       {}
func (c *shield[S, T]) retire(*lane[S, T])    {}
func (c *shield[S, T]) finish()               {}
