package enforce

type insertPosition[S any] interface {
	position[S]
	column(letter int) int
	advise(goal int, now int64) int
	firstChance(now int64) int64
	deadline(now int64) int64
}

// The goals: to get past the present instant, to accept, and to make a letter of column 0 legal.
const (
	goalOutlive = iota
	goalAccept
	goalLegal
	goalIsMet = -1
)

// conclusion puts a lane behind the deadlines that are due with it.
const conclusion int64 = 1 << 62

// An inserter adds the events that are missing. The compiler has found the shortest runs.
type inserter[S insertPosition[S], T any] struct {
	corrector[S, T]
	rounds int // The most deadlines in a row that are worth meeting at the end.
}

func (c *inserter[S, T]) decide(lane *lane[S, T], one held[T]) {
	isLegal := c.insert(lane, goalLegal+lane.position.column(one.letter), c.now)
	if isLegal {
		lane.position.take(one.letter, c.now)
		c.overtaken(lane)
	}
	c.emit(choose(isLegal, Released, Hopeless), one.event, lane.shown, one.payload, 0)
}

// overtaken makes the lane run just after its deadline, once no input can come at that instant.
func (c *inserter[S, T]) overtaken(lane *lane[S, T]) {
	c.agenda.schedule(&lane.timer, after(lane.position.deadline(c.now), 1), lane.latest)
}

func (c *inserter[S, T]) run(lane *lane[S, T]) {
	if concludes := lane.timer.order >= conclusion; c.insert(lane, choose(concludes, goalAccept, goalOutlive), lane.timer.due-int64(bit(!concludes))) {
		c.overtaken(lane)
	} else {
		c.agenda.schedule(&lane.timer, Never, 0)
	}
}

func (c *inserter[S, T]) retire(lane *lane[S, T]) {
	if c.isUnfinished(lane) && c.insert(lane, goalAccept, c.now) {
		c.overtaken(lane)
	}
}

func (c *inserter[S, T]) finish() {
	for _, lane := range c.lanes.all {
		c.planConclusion(lane)
	}
	// Meeting a deadline may set the next one, for ever.
	for turns := (c.rounds + 1) * len(c.lanes.all); turns > 0 && c.agenda.first != nil; turns-- {
		lane := c.agenda.first.owner
		c.run(lane)
		c.planConclusion(lane)
	}
}

// insert adds the shortest run that meets a goal, and says whether there is one.
func (c *inserter[S, T]) insert(lane *lane[S, T], goal int, time int64) bool {
	var nothing T
	event := lane.position.advise(goal, time)
	for ; event >= 0; event = lane.position.advise(goal, time) {
		lane.position.take(event, time)
		c.now = greater(c.now, time)
		c.emit(Inserted, event, lane.shown, nothing, 0)
	}
	if event == goalIsMet {
		lane.latest, c.now = greater(c.inputs, 1), greater(c.now, time)
	}
	return event == goalIsMet
}

func (c *inserter[S, T]) isUnfinished(lane *lane[S, T]) bool {
	return lane.keys == c.lanes.whole && lane.latest > 0 && lane.position.owes()
}

// planConclusion schedules a lane's conclusion, unless meeting each deadline as it comes ends in acceptance.
func (c *inserter[S, T]) planConclusion(lane *lane[S, T]) {
	chance := lane.position.firstChance(c.now)
	if chance == Never || !c.isUnfinished(lane) {
		return
	}
	position, time := lane.position.clone(), c.now
	for round, event := 0, goalIsMet; round < c.rounds && event == goalIsMet; round++ {
		if time = position.deadline(time); time == Never {
			break
		}
		for event = position.advise(goalOutlive, time); event >= 0; event = position.advise(goalOutlive, time) {
			position.take(event, time)
		}
	}
	if position.owes() {
		c.agenda.schedule(&lane.timer, chance, conclusion+lane.latest)
	}
}
