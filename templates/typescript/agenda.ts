import { NEVER } from "./core.js";

/** What may be on an agenda. */
export class Item {
  due = NEVER;
  order = 0;
  place = -1;
  ahead: Item | undefined;
  behind: Item | undefined;
}

/** The order in which things come due. Those that come in that order wait in a line, and the rest in a binary heap. */
export class Agenda<T extends Item> {
  /** When the first item is due. */
  due = NEVER;
  readonly #heap: Item[] = [];
  /** Closes the line to a ring. */
  readonly #line = new Item();

  constructor() {
    this.#line.ahead = this.#line.behind = this.#line;
  }

  first(): T {
    const heap = this.#heap;
    return (heap.length > 0 && isBefore(heap[0], this.#line.behind) ? heap[0] : this.#line.behind) as T;
  }

  /** Gives an item a time, or none if that is NEVER. The order breaks ties. */
  schedule(item: T, due: bigint, order = 0): void {
    if (item.due === due && item.order === order) return;
    if (item.ahead && item.behind) {
      item.ahead.behind = item.behind;
      item.behind.ahead = item.ahead;
    } else if (item.place >= 0) {
      const last = this.#heap.pop()!;
      if (last !== item) this.#sift(last, item.place);
    }
    const [line, waits] = [this.#line, due < NEVER];
    item.ahead = item.behind = undefined;
    item.place = -1;
    item.due = waits ? due : NEVER;
    item.order = order;
    if (waits && (line.ahead === line || !isBefore(item, line.ahead))) {
      item.ahead = line.ahead;
      item.behind = line;
      item.ahead!.behind = line.ahead = item;
    } else if (waits) {
      this.#sift(item, this.#heap.push(item) - 1);
    }
    this.due = this.first().due;
  }

  #sift(item: Item, place: number): void {
    const heap = this.#heap;
    for (;;) {
      let next = (place - 1) >> 1;
      if (place === 0 || !isBefore(item, heap[next])) {
        next = 2 * place + (isBefore(heap[2 * place + 2], heap[2 * place + 1]) ? 2 : 1);
        if (!isBefore(heap[next], item)) break;
      }
      (heap[place] = heap[next]!).place = place;
      place = next;
    }
    (heap[place] = item).place = place;
  }
}

function isBefore(one: Item | undefined, other: Item | undefined): boolean {
  return !!one && !!other && (one.due === other.due ? one.order < other.order : one.due < other.due);
}
