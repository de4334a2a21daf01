package enforce

import "container/heap"

// A grave takes the place of an object that has ended, so that an equal value may name another.
type grave struct{ object any }

// project gives what is equal for the bindings that agree on some keys, which are bits.
func project(values []any, keys int) (part any) {
	for key, value := range values {
		if keys>>key&1 == 0 {
			continue
		} else if keys&(1<<key-1) == 0 {
			part = value
		} else {
			part = [2]any{part, value}
		}
	}
	return part
}

// show gives some keys of a binding as the caller gave them. One that is not bound is nil.
func show(names []string, values []any, keys int) (shown Keys) {
	for key, value := range values {
		if ended, isGrave := value.(*grave); isGrave {
			value = ended.object
		}
		if keys>>key&1 != 0 && value != nil {
			shown = append(shown, Key{names[key], value})
		}
	}
	return shown
}

// A timer is an owner's place on an agenda.
type timer[T any] struct {
	owner         T
	due, order    int64
	place         int // In the heap, from 1; inLine; or 0 if it has none.
	ahead, behind *timer[T]
}

const inLine = -1

func (t *timer[T]) isBefore(other *timer[T]) bool {
	return t.due < other.due || t.due == other.due && t.order < other.order
}

type timerHeap[T any] []*timer[T]

func (h timerHeap[T]) Len() int { return len(h) }

func (h timerHeap[T]) Less(i, j int) bool { return h[i].isBefore(h[j]) }

func (h timerHeap[T]) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].place, h[j].place = i+1, j+1
}

func (h *timerHeap[T]) Push(item any) {
	*h = append(*h, item.(*timer[T]))
	item.(*timer[T]).place = len(*h)
}

func (h *timerHeap[T]) Pop() any {
	last := len(*h) - 1
	(*h)[last], *h = nil, (*h)[:last]
	return nil
}

// An agenda is the order in which things come due. Those that come in that order wait in a line, and the rest in a heap.
type agenda[T any] struct {
	first, front, back *timer[T]
	rest               timerHeap[T]
}

// due is when the first item is.
func (a *agenda[T]) due() int64 {
	if a.first == nil {
		return Never
	}
	return a.first.due
}

// schedule gives an item a time, or none if that is Never. The order breaks ties.
func (a *agenda[T]) schedule(item *timer[T], due, order int64) {
	switch {
	case item.place == 0:
	case item.due == due && item.order == order:
		return
	case item.place == inLine:
		a.join(item.ahead, item.behind)
	default:
		heap.Remove(&a.rest, item.place-1)
	}
	item.due, item.order, item.place, item.ahead, item.behind = due, order, 0, nil, nil
	if due != Never && (a.back == nil || !item.isBefore(a.back)) {
		item.place = inLine
		a.join(a.back, item)
		a.back = item
	} else if due != Never {
		heap.Push(&a.rest, item)
	}
	if a.first = a.front; len(a.rest) > 0 && (a.front == nil || a.rest[0].isBefore(a.front)) {
		a.first = a.rest[0]
	}
}

// join makes two items neighbours in the line. Nil is its end.
func (a *agenda[T]) join(ahead, behind *timer[T]) {
	if ahead == nil {
		a.front = behind
	} else {
		ahead.behind = behind
	}
	if behind == nil {
		a.back = ahead
	} else {
		behind.ahead = ahead
	}
}
