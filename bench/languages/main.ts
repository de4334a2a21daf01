// Times generated TypeScript beside maps. `bench/src/languages/mod.rs` describes the work.

import { Files, Formula, Iterators, Loose, Replies, Spaced, Tight } from "./costs/index.js";

declare function require(name: string): { readFileSync(path: string): Uint8Array };

const ROWS = 10_000;
const FEW = 1000;
const MANY = 1_000_000;

/** Takes the rows from `first` on, at these times, and counts those that pass. */
type Round = (first: number, times: readonly bigint[]) => number | void;

function race(name: string, ...rounds: Round[]): void {
  const best = [1e9, 1e9];
  for (let first = 0, began = performance.now(); performance.now() - began < 500; first += ROWS) {
    const times = Array.from({ length: ROWS }, (_, row) => BigInt((first + row) * 1000 + (((first + row) * 7919) % 997)));
    const passed = rounds.map((round, place) => {
      const start = performance.now();
      const count = round(first, times);
      best[place] = Math.min(best[place], ((performance.now() - start) * 1e6) / ROWS);
      return count;
    });
    if (passed[0] !== passed.at(-1)) throw new Error(name);
  }
  console.log([name, ...best].join(" "));
}

const users = Array.from({ length: FEW }, (_, user) => `user-${user}`);
const user = (row: number): string => users[(row * 7919) % FEW];

function limit(window: bigint): Round {
  const limits = new Map(users.map((name) => [name, { frees: new Array<bigint>(10).fill(0n), next: 0 }]));
  return (_, times) => {
    let passed = 0;
    for (let row = 0; row < ROWS; row++) {
      const own = limits.get(user(row))!;
      if (own.frees[own.next] > times[row]) continue;
      own.frees[own.next] = times[row] + window;
      own.next = (own.next + 1) % 10;
      passed++;
    }
    return passed;
  };
}

const signals = require("fs").readFileSync("rows");
const seconds = Array.from({ length: ROWS }, (_, row) => BigInt(row) * 1_000_000_000n);
race("row", () => {
  const formula = new Formula(0n);
  for (let row = 0; row < ROWS; row++) formula.tick(!!(signals[row] & 1), !!(signals[row] & 2), !!(signals[row] & 4), !!(signals[row] & 8), seconds[row]);
});

const [files, counts] = [new Files(), new Map<number, { count: number }>()];
race(
  "churn",
  (first) => {
    for (let row = first; row < first + ROWS; row += 2) {
      files.open(row);
      files.close(row);
    }
  },
  (first) => {
    for (let row = first; row < first + ROWS; row += 2) counts.set(row, { count: 0 }).delete(row);
  },
);

function open(keys: number): [Round, Round] {
  for (let file = counts.size; file < keys; file++) {
    files.open(file);
    counts.set(file, { count: 0 });
  }
  const write: Round = (first) => {
    for (let row = 0, file = first % keys; row < ROWS; row++) files.write((file = (file + 7919) % keys));
  };
  const update: Round = (first) => {
    for (let row = 0, file = first % keys; row < ROWS; row++) counts.get((file = (file + 7919) % keys))!.count++;
  };
  return [write, update];
}
const [write, update] = open(FEW);
race("few", write, update);

for (const [name, monitor, window] of [["loose", new Loose(), 5_000_000n], ["tight", new Tight(), 20_000_000n]] as const) {
  const guard: Round = (_, times) => {
    let passed = 0;
    for (let row = 0; row < ROWS; row++) if (monitor.get(user(row), times[row])) passed++;
    return passed;
  };
  race(name, guard, limit(window));
}

const [replies, asked] = [new Replies(), new Map<number, bigint>()];
race(
  "deadlines",
  (first, times) => {
    for (let row = 0; row < ROWS; row += 2) {
      replies.ask(first + row + FEW, times[row]);
      replies.answer(first + row, times[row + 1]);
    }
  },
  (first, times) => {
    for (let row = 0; row < ROWS; row += 2) asked.set(first + row + FEW, times[row]).delete(first + row);
  },
);

let sent = 0;
const spaced = new Spaced<number>(0n, () => sent++);
const send: Round = (_, times) => {
  sent = 0;
  for (let row = 0; row < ROWS; row++) spaced.send(user(row), row, times[row]);
  return sent;
};
race("delay", send, limit(900_000n));

const [iterators, list] = [new Iterators(), {}];
const iterate: Round = () => {
  for (let row = 0; row < ROWS; row += 10) {
    const cursor = {};
    iterators.create(list, cursor);
    for (let item = 0; item < 7; item++) iterators.advance(cursor);
    iterators.update(list);
    iterators.endObject(cursor);
  }
};
race("iterators", iterate, update);
race("many", ...open(MANY));
