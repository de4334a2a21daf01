// Times generated Go beside maps. `bench/src/languages/mod.rs` describes the work.
package main

import (
	"bench/costs"
	"fmt"
	"math"
	"os"
	"time"
)

const rows, few, many = 20000, 1000, 1000000

// A round takes the rows from first on, and counts those that pass.
type round func(first int64) int

func race(name string, rounds ...round) {
	best, passed := []float64{1e9, 1e9}, []int{0, 0}
	for first, began := int64(0), time.Now(); time.Since(began) < 300*time.Millisecond; first += rows {
		for place, one := range rounds {
			start := time.Now()
			passed[place] = one(first)
			best[place] = math.Min(best[place], float64(time.Since(start))/rows)
		}
		if len(rounds) > 1 && passed[0] != passed[1] {
			panic(name)
		}
	}
	fmt.Println(name, best[0], best[1])
}

// each is inlined, and the row with it.
func each(first int64, row func(row int64) bool) (passed int) {
	for next := first; next < first+rows; next++ {
		if row(next) {
			passed++
		}
	}
	return passed
}

func key(row, keys int64) uint32 { return uint32(row * 7919 % keys) }
func now(row int64) int64        { return row*1000 + row*7919%997 }

func main() {
	signals, err := os.ReadFile("rows")
	if err != nil {
		panic(err)
	}
	race("row", func(int64) int {
		formula := costs.NewFormula(0, nil)
		for row, bits := range signals[:rows] {
			formula.Tick(bits&1 != 0, bits&2 != 0, bits&4 != 0, bits&8 != 0, int64(row)*1e9)
		}
		return 0
	})
	files, counts, users := costs.NewFiles(nil), map[uint32]int{}, []string{}
	race("churn", func(first int64) int {
		return each(first, func(row int64) bool {
			if row%2 == 0 {
				files.Open(uint32(row))
			} else {
				files.Close(uint32(row - 1))
			}
			return true
		})
	}, func(first int64) int {
		return each(first, func(row int64) bool {
			if row%2 == 0 {
				counts[uint32(row)] = 1
			} else {
				delete(counts, uint32(row-1))
			}
			return true
		})
	})
	for file := uint32(0); file < few; file++ {
		files.Open(file)
		counts[file], users = 0, append(users, fmt.Sprint("user-", file))
	}
	update := func(first int64) int {
		return each(first, func(row int64) bool { counts[key(row, few)]++; return true })
	}
	race("few", func(first int64) int {
		return each(first, func(row int64) bool { files.Write(key(row, few)); return true })
	}, update)

	limit := func(window int64) round {
		limits := map[string]*[11]int64{}
		for _, user := range users {
			limits[user] = new([11]int64)
		}
		return func(first int64) int {
			return each(first, func(row int64) bool {
				frees := limits[users[key(row, few)]]
				passes := frees[frees[10]] <= now(row)
				if passes {
					frees[frees[10]], frees[10] = now(row)+window, (frees[10]+1)%10
				}
				return passes
			})
		}
	}
	loose, tight := costs.NewLoose(nil), costs.NewTight(nil)
	race("loose", func(first int64) int {
		return each(first, func(row int64) bool { return loose.Get(users[key(row, few)], now(row)) })
	}, limit(5e6))
	race("tight", func(first int64) int {
		return each(first, func(row int64) bool { return tight.Get(users[key(row, few)], now(row)) })
	}, limit(20e6))

	replies, asked := costs.NewReplies(nil), map[uint32]int64{}
	race("deadlines", func(first int64) int {
		return each(first, func(row int64) bool {
			if row%2 == 0 {
				replies.Ask(uint32(row+few), now(row))
			} else {
				replies.Answer(uint32(row-1), now(row))
			}
			return true
		})
	}, func(first int64) int {
		return each(first, func(row int64) bool {
			if row%2 == 0 {
				asked[uint32(row+few)] = now(row)
			} else {
				delete(asked, uint32(row-1))
			}
			return true
		})
	})

	sent := int64(-1)
	spaced := costs.NewSpaced(0, func(output costs.Output[int64]) { sent = output.Payload })
	race("delay", func(first int64) int {
		return each(first, func(row int64) bool { spaced.Send(users[key(row, few)], row, now(row)); return sent == row })
	}, limit(900e3))

	iterators, list, cursor := costs.NewIterators(nil), new(int), new(int)
	race("iterators", func(first int64) int {
		return each(first, func(row int64) bool {
			switch row % 10 {
			case 0:
				cursor = new(int)
				iterators.Create(list, cursor)
			case 8:
				iterators.Update(list)
			case 9:
				iterators.EndObject(cursor)
			default:
				iterators.Advance(cursor)
			}
			return true
		})
	}, update)

	for file := uint32(few); file < many; file++ {
		files.Open(file)
		counts[file] = 0
	}
	race("many", func(first int64) int {
		return each(first, func(row int64) bool { files.Write(key(row, many)); return true })
	}, func(first int64) int {
		return each(first, func(row int64) bool { counts[key(row, many)]++; return true })
	})
}
