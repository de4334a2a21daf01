/** The entries of a sliced monitor, by the values of some keys. An identity holds its own group, which saves a lookup. */

import { Identity, project, type Values } from "./bindings.js";

/** The entries under one value. Those that are awake come first. */
interface Group<T> {
  readonly key: unknown;
  readonly links: Link<T>[];
  awake: number;
}

/** An entry's place in its group. */
export interface Link<T> {
  readonly entry: T;
  readonly group: Group<T>;
  place: number;
}

/** Says whether the index's events can affect an entry. */
export function setAwake<T>(link: Link<T>, isAwake: boolean): void {
  if (isAwake !== link.place < link.group.awake) move(link, isAwake ? link.group.awake++ : --link.group.awake);
}

function move<T>(link: Link<T>, to: number): void {
  const { links } = link.group;
  (links[link.place] = links[to]!).place = link.place;
  (links[to] = link).place = to;
}

export class Index<T> {
  readonly keys: number;
  readonly #number: number;
  readonly #groups = new Map<unknown, Group<T>>();

  constructor(keys: number, number: number) {
    this.keys = keys;
    this.#number = number;
  }

  /** The group that agrees with some values. */
  find(values: Values): Group<T> | undefined {
    return this.#get(project(values, this.keys));
  }

  /** Adds an entry, awake. */
  add(values: Values, entry: T): Link<T> {
    const key = project(values, this.keys);
    let group = this.#get(key);
    if (!group) this.#set(key, (group = { key, links: [], awake: 0 }));
    const link = { entry, group, place: group.links.length };
    group.links.push(link);
    setAwake(link, true);
    return link;
  }

  remove(link: Link<T>): void {
    setAwake(link, false);
    move(link, link.group.links.length - 1);
    link.group.links.pop();
    if (link.place === 0) this.#set(link.group.key, undefined);
  }

  #get(key: unknown): Group<T> | undefined {
    return key instanceof Identity ? (key.filed?.[this.#number] as Group<T> | undefined) : this.#groups.get(key);
  }

  #set(key: unknown, group: Group<T> | undefined): void {
    if (key instanceof Identity) (key.filed ??= [])[this.#number] = group;
    else if (group) this.#groups.set(key, group);
    else this.#groups.delete(key);
  }
}
