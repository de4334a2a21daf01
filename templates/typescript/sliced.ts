/**
 * The monitor of a property whose events bind different keys: trace slicing, after Chen and Rosu.
 * A binding has an instance only if it behaves unlike the largest instance below it, which stands for it otherwise.
 */

import { Agenda, Item } from "./agenda.js";
import { Identities, pack, show, type Values } from "./bindings.js";
import { type Cause, type Description, NEVER } from "./core.js";
import { Index, type Link, setAwake } from "./groups.js";
import { type Handler, type KeyedState, type Mode, Monitor, type Verdict } from "./monitor.js";

export interface SlicedState<Step> extends KeyedState<Step> {
  copy(): SlicedState<Step>;
  rest(): void;
  isAwake(index: number): boolean;
  canMatter(ended: number): boolean;
}

/** An entry is an instance, a mark of when an event put to rest all that it extends, or a halt of a binding. */
type Kind = "monitor" | "mark" | "halt";
/** A visit steps entries, joins them with its event, follows a smaller join with one, or finds a halt. */
type Purpose = "step" | "join" | "follow" | "halt";

/** Where one event goes. Sets of keys are bits. */
export const route = (keys: number, begins: number, mark: number, restarts: boolean, isGuarded: boolean, first: number, end: number) =>
  ({ keys, begins, mark, restarts, isGuarded, first, end }) as const;
/** The entries of one kind that bind the same keys. Its first index is by all of them. */
export const domain = (keys: number, kind: Kind, first: number, end: number) => ({ keys, kind, first, end }) as const;
export const visit = (index: number, purpose: Purpose, target: number) => ({ index, purpose, target }) as const;
type Route = ReturnType<typeof route>;
type Domain = ReturnType<typeof domain>;

/** What the compiler decided about the keys. */
export interface Slicing {
  readonly routes: readonly Route[];
  readonly domains: readonly Domain[];
  readonly visits: readonly ReturnType<typeof visit>[];
  readonly indexKeys: readonly number[];
  readonly mostInstances: number;
  readonly startsIdle: boolean;
  readonly halts: boolean;
  readonly hasDeadlines: boolean;
}

class Entry<Step> extends Item {
  readonly domain: Domain;
  readonly values: Values;
  readonly state: SlicedState<Step>;
  /** For each index of its domain. None once it is removed. */
  links: Link<Entry<Step>>[] = [];
  stamp = 0;
  ended = 0;
  isJudged = false;

  constructor(domain: Domain, values: Values, state: SlicedState<Step>) {
    super();
    this.domain = domain;
    this.values = values;
    this.state = state;
  }
}

interface Finding {
  readonly requirement: number;
  readonly cause: Cause;
  readonly time: bigint;
  readonly keys: number;
  readonly values: Values;
}

/** The work of making an entry, where that of looking at one is 1. */
const MAKING = 8;

export abstract class SlicedMonitor<Step> extends Monitor {
  protected readonly _identities = new Identities();
  readonly #slicing: Slicing;
  readonly #initial: (now: bigint) => SlicedState<Step>;
  readonly #fresh: SlicedState<Step>;
  readonly #indexes: readonly Index<Entry<Step>>[];
  /** The visits of each event. */
  readonly #visits: readonly Slicing["visits"][];
  readonly #entries = new Set<Entry<Step>>();
  readonly #agenda = new Agenda<Entry<Step>>();
  #findings: Finding[] = [];
  #serial = 0;
  #work = 0;
  #sweepAt = 0;
  #hasLost = false;

  protected constructor(description: Description, slicing: Slicing, initial: (now: bigint) => SlicedState<Step>, handler: Handler | undefined) {
    super(description, handler);
    this.#slicing = slicing;
    this.#initial = initial;
    this.#fresh = initial(0n);
    this.#visits = slicing.routes.map(({ first, end }) => slicing.visits.slice(first, end));
    this.#indexes = slicing.indexKeys.map((keys, number) => new Index(keys, number));
  }

  /** The worst verdict of any binding. It looks at every instance. */
  get verdict(): Verdict {
    if (this._isViolated) return "violated";
    const monitors = this.#monitors();
    const verdicts = monitors.map(({ state }) => state.verdict(this._now));
    if (this.#hasLost || verdicts.includes("pending")) return "pending";
    // Unless the empty binding has an instance, a new binding may yet break the property.
    return verdicts.includes("holding") || monitors.every((entry) => entry.domain.keys) ? "holding" : "satisfied";
  }

  /** The first time at which advancing can have something to report. */
  get nextDeadline(): bigint | undefined {
    return this.#agenda.due < NEVER && !this.#hasLost ? this.#agenda.due + 1n : undefined;
  }

  /** How many entries are in memory. */
  get liveInstances(): number {
    return this.#entries.size;
  }

  /** Lets time pass, and reports the deadlines before it. */
  advanceTo(now: bigint): void {
    this.#advance(now);
    this._deliver();
  }

  /** Says that no event will name an object again. Collecting the object does the same. */
  endObject(target: object): void {
    this._identities.end(target);
    this.advanceTo(this._now);
  }

  /** Reports what is left pending. */
  endTrace(): void {
    this.#advance(this._now);
    if (!this.#hasLost) this.#monitors().forEach((entry) => this.#judge(entry));
    this.#file(-1);
    this._deliver();
  }

  protected _take(event: number, step: Step, values: Values, now: bigint): boolean {
    this.#advance(now);
    const passes = this.#slice(event, step, values);
    this._deliver();
    return passes;
  }

  #monitors(): Entry<Step>[] {
    return [...this.#entries].filter((entry) => entry.domain.kind === "monitor");
  }

  #slice(event: number, step: Step, values: Values): boolean {
    const { routes, domains, mostInstances } = this.#slicing;
    const route = routes[event]!;
    const visits = this.#visits[event]!;
    const isCrowded = 4 * this.#entries.size + 8 > 3 * mostInstances && 16 * (this.#work + 1) > this.#entries.size;
    if ((++this.#work > this.#sweepAt + 256 || isCrowded) && !this.#hasLost) this.#sweep();
    if (this.#hasLost) return this.#turnAway(event, values, route.isGuarded);
    if (route.isGuarded && !this.#admits(event, step, values)) return false;
    this.#serial++;
    const touched: Entry<Step>[] = [];
    let place = 0;
    for (; place < visits.length && visits[place]!.purpose === "step"; place++) this.#gather(visits[place]!.index, values, false, touched);
    if (touched.length === 0 && place === visits.length && route.begins < 0 && route.mark < 0) return true;
    for (const entry of touched) {
      this.#try(entry.state, step, "observe", entry.domain.keys, entry.values);
      if (route.restarts) entry.stamp = this.#serial;
      this.#update(entry);
    }
    const stepped = touched.length;
    if (route.begins >= 0 && this.#largest(route.keys, values).length === 0) {
      this.#extend(undefined, route, domains[route.begins]!, step, values, touched);
    }
    for (; place < visits.length; place++) {
      const { index, purpose, target } = visits[place]!;
      const hasMade = touched.length > stepped;
      for (const source of purpose === "join" || (purpose === "follow" && hasMade) ? this.#gather(index, values, hasMade) : []) {
        this.#extend(source, route, domains[target]!, step, joined(source.values, route, values), touched);
      }
    }
    if (route.mark >= 0) this.#restamp(domains[route.mark]!, values);
    this.#file(event);
    if (this.#hasLost) return this.#turnAway(event, values, false);
    this.#settleEnded(touched);
    return true;
  }

  /** Whether no binding objects to a step, and there is room for those that it may add. */
  #admits(event: number, step: Step, values: Values): boolean {
    const { routes, domains, mostInstances } = this.#slicing;
    const route = routes[event]!;
    const visits = this.#visits[event]!;
    for (const { index, purpose } of visits) {
      const [halt] = purpose === "halt" ? this.#gather(index, values, false) : [];
      if (halt) {
        this._failures.add(0, "halted");
        this.#note(this._now, halt.domain.keys, halt.values);
        return this.#file(event, true);
      }
    }
    let growth = route.mark >= 0 ? 1 : 0;
    if (route.begins >= 0 && this.#largest(route.keys, values).length === 0) {
      this.#try(this.#initial(this._now), step, "probe", route.keys, values);
      growth++;
    }
    for (const { index, purpose } of visits) {
      for (const entry of purpose === "step" || purpose === "join" ? this.#gather(index, values, false) : []) {
        const [keys, both] = [entry.domain.keys | route.keys, joined(entry.values, route, values)];
        if (this.#isBelow(entry, keys, both, entry.domain.keys)) continue;
        this.#try(this.#isMarked(entry, keys, both) ? this.#atRest() : entry.state, step, "probe", keys, both);
        if (purpose === "join") growth++;
      }
    }
    if (this.#findings.length === 0) return this.#entries.size + growth <= mostInstances || this.#turnAway(event, values, true);
    this.#keepSmallest();
    for (const finding of this.#findings) {
      const halts = domains.find(({ kind, keys }) => kind === "halt" && keys === finding.keys);
      if (halts) this.#restamp(halts, finding.values);
    }
    return this.#file(event, true);
  }

  #turnAway(event: number, values: Values, mayRefuse: boolean): boolean {
    this._failures.add(0, "instances");
    this.#note(this._now, this.#slicing.routes[event]!.keys, values);
    return this.#file(event, mayRefuse);
  }

  /** Takes the step of a binding that has no instance, and gives it one if it then needs it. */
  #extend(source: Entry<Step> | undefined, route: Route, domain: Domain, step: Step, values: Values, made: Entry<Step>[]): void {
    if (source && this.#isBelow(source, domain.keys, values, source.domain.keys)) return;
    const rests = source && this.#isMarked(source, domain.keys, values);
    const state = !source ? this.#initial(this._now) : rests ? this.#atRest() : source.state.copy();
    this.#try(state, step, "observe", domain.keys, values);
    const isApart = source
      ? route.restarts || !(rests || state.alike(source.state, this._now)) || this.#isBelow(source, domain.keys, values, 0)
      : !this.#isIdle(state);
    const entry = isApart && this.#add(domain, values, state);
    if (!entry) return;
    if (source) {
      entry.ended = source.ended;
      entry.isJudged = source.isJudged;
      if (!route.restarts) entry.stamp = source.stamp;
    }
    this.#update(entry);
    made.push(entry);
  }

  #try(state: SlicedState<Step>, step: Step, mode: Mode, keys: number, values: Values): void {
    if (!state.step(step, this._now, mode, this._failures)) this.#note(this._now, keys, values);
  }

  #atRest(): SlicedState<Step> {
    const state = this.#initial(this._now);
    state.rest();
    return state;
  }

  #isIdle(state: SlicedState<Step>): boolean {
    return this.#slicing.startsIdle && state.alike(this.#fresh, this._now);
  }

  /** The entries of a kind whose bindings are part of this one and not of `beyond`, from the largest, but for one. */
  #within(kind: Kind, keys: number, values: Values, beyond = -1, but?: Entry<Step>): Entry<Step>[] {
    const found: Entry<Step>[] = [];
    for (const domain of this.#slicing.domains) {
      if (domain.kind !== kind || domain === but?.domain || domain.keys & ~keys || (beyond >= 0 && !(domain.keys & ~beyond))) continue;
      const entry = this.#indexes[domain.first]!.find(values)?.links[0]!.entry;
      if (entry) found.unshift(entry);
    }
    return found;
  }

  /** Whether a binding has an instance that is not part of an entry, and that binds all the needed keys. */
  #isBelow(entry: Entry<Step>, keys: number, values: Values, needed: number): boolean {
    return this.#within("monitor", keys, values, entry.domain.keys).some((other) => !(needed & ~other.domain.keys));
  }

  /** Whether a mark has put to rest a binding that an entry stands for. */
  #isMarked(entry: Entry<Step>, keys: number, values: Values): boolean {
    return this.#within("mark", keys, values, entry.domain.keys).some((mark) => mark.stamp > entry.stamp);
  }

  /** The largest instance, but one, whose binding is part of this one, and any that are not part of that. */
  #largest(keys: number, values: Values, but?: Entry<Step>): Entry<Step>[] {
    const found = this.#within("monitor", keys, values, -1, but);
    return found.filter((entry, place) => place === 0 || entry.domain.keys & ~found[0]!.domain.keys);
  }

  #gather(number: number, values: Values, withAsleep: boolean, found: Entry<Step>[] = []): Entry<Step>[] {
    const group = this.#indexes[number]!.find(values);
    const end = !group ? 0 : withAsleep ? group.links.length : group.awake;
    for (let place = 0; place < end; place++) found.push(group!.links[place]!.entry);
    this.#work += end;
    return found;
  }

  #restamp(domain: Domain, values: Values): void {
    const entry = this.#gather(domain.first, values, false)[0] ?? this.#add(domain, values, this.#fresh);
    if (entry) entry.stamp = this.#serial;
  }

  #add(domain: Domain, values: Values, state: SlicedState<Step>): Entry<Step> | undefined {
    if (this.#entries.size >= this.#slicing.mostInstances) {
      this.#hasLost = true;
      return undefined;
    }
    const entry = new Entry(domain, values, state);
    entry.stamp = this.#serial;
    this.#entries.add(entry);
    for (let index = domain.first; index < domain.end; index++) entry.links.push(this.#indexes[index]!.add(values, entry));
    this.#work += MAKING;
    return entry;
  }

  #remove(entry: Entry<Step>): void {
    this.#entries.delete(entry);
    entry.links.forEach((link, number) => this.#indexes[entry.domain.first + number]!.remove(link));
    entry.links = [];
    this.#agenda.schedule(entry, NEVER);
  }

  /** Catches up with a change to an instance. */
  #update(entry: Entry<Step>): void {
    if (this.#slicing.hasDeadlines) this.#agenda.schedule(entry, entry.state.deadline());
    for (let number = 1; number < entry.links.length; number++) setAwake(entry.links[number]!, entry.state.isAwake(entry.domain.first + number));
  }

  #advance(now: bigint): void {
    if (now > this._now) this._now = now < NEVER ? now : NEVER;
    if (!(this.#slicing.hasDeadlines && this.#agenda.due < this._now) && this._identities.ended.length === 0) return;
    const touched: Entry<Step>[] = [];
    while (this.#agenda.due < this._now && !this.#hasLost) {
      const entry = this.#agenda.first();
      entry.state.expire(entry.due, this._failures);
      this.#note(entry.due, entry.domain.keys, entry.values);
      this.#update(entry);
      touched.push(entry);
    }
    this.#file(-1);
    for (const identity of this._identities.ended.splice(0)) {
      const values = this._description.keys.map(() => identity);
      this.#indexes.forEach(({ keys }, index) => {
        for (const entry of keys && !(keys & (keys - 1)) && !this.#hasLost ? this.#gather(index, values, true) : []) {
          entry.ended |= keys;
          touched.push(entry);
        }
      });
    }
    this.#settleEnded(touched);
  }

  #settleEnded(touched: readonly Entry<Step>[]): void {
    for (const entry of touched) if (entry.ended && entry.links.length > 0) this.#settle(entry);
    this.#file(-1);
  }

  /** Drops the entries that can no longer change a report. The steps since the last sweep have paid for it. */
  #sweep(): void {
    const marked = this.#slicing.domains.reduce((all, { kind, keys }) => (kind === "mark" ? all | keys : all), 0);
    let oldest = Infinity;
    for (const entry of this.#monitors()) {
      entry.state.relax(this._now);
      this.#update(entry);
      if (marked & ~entry.domain.keys) oldest = Math.min(oldest, entry.stamp);
    }
    for (let before = -1; before !== this.#entries.size; ) {
      before = this.#entries.size;
      for (const entry of this.#entries) {
        if (entry.domain.kind === "mark" && entry.stamp < oldest) this.#remove(entry);
        else this.#settle(entry);
      }
    }
    this.#file(-1);
    this.#work = 0;
    this.#sweepAt = MAKING * this.#entries.size;
  }

  #settle(entry: Entry<Step>): void {
    const { kind } = entry.domain;
    const goes =
      kind === "monitor"
        ? this.#isRedundant(entry) || this.#isSpent(entry)
        : entry.ended !== 0 && (kind === "mark" || this.#slicing.routes.every(({ keys, isGuarded }) => keys & entry.ended || !isGuarded));
    if (goes) this.#remove(entry);
  }

  /** Whether, without this instance, one that behaves the same would stand for its binding. */
  #isRedundant(entry: Entry<Step>): boolean {
    const { domain, values, state, stamp } = entry;
    const [smaller, rival] = this.#largest(domain.keys, values, entry);
    if (!smaller || rival) return !smaller && this.#isIdle(state);
    if (this.#isMarked(smaller, domain.keys, values)) return state.alike(this.#atRest(), this._now);
    // The marks that it does not bind would be held against the other's stamp.
    const bindsMarks = this.#slicing.domains.every(({ kind, keys }) => kind !== "mark" || !(keys & ~domain.keys));
    return (bindsMarks || stamp === smaller.stamp || state.alike(this.#atRest(), this._now)) && state.alike(smaller.state, this._now);
  }

  /** Judges an instance if no event that can still come matters to it, and says whether it can then go. */
  #isSpent(entry: Entry<Step>): boolean {
    if (!entry.ended || entry.state.canMatter(entry.ended) || entry.due < NEVER) return false;
    this.#judge(entry);
    entry.isJudged = true;
    // A smaller instance that holds the same ended objects could be extended to this binding again.
    return this.#within("monitor", entry.domain.keys, entry.values, -1, entry).every((other) => entry.ended & ~other.domain.keys);
  }

  #judge(entry: Entry<Step>): void {
    if (entry.isJudged) return;
    entry.state.finish(this._now, this._failures);
    this.#note(this._now, entry.domain.keys, entry.values);
  }

  #note(time: bigint, keys: number, values: Values): void {
    for (const { requirement, cause } of this._failures.take()) this.#findings.push({ requirement, cause, time, keys, values });
  }

  /** Of the bindings that fail a requirement together, keeps those that are smallest by inclusion. */
  #keepSmallest(): void {
    const part = (one: Finding, keys: number): unknown => `${one.requirement} ${one.time} ${pack(one.values, keys)}`;
    const failed = new Set(this.#findings.map((one) => part(one, one.keys)));
    const isHidden = (one: Finding): boolean =>
      this.#slicing.domains.some(({ keys }) => keys !== one.keys && !(keys & ~one.keys) && failed.has(part(one, keys)));
    this.#findings = this.#findings.filter((one) => !isHidden(one));
  }

  #file(event: number, mayRefuse = false): boolean {
    if (this.#findings.length === 0) return true;
    if (this.#findings.length > 1) this.#keepSmallest();
    const violations = this.#findings
      .splice(0)
      .map((one) => this._violation(one.requirement, one.cause, event, one.time, show(this._description.keys, one.values, one.keys)));
    return this._publish(violations, mayRefuse);
  }
}

function joined(own: Values, route: Route, values: Values): Values {
  return values.map((value, key) => ((route.keys >> key) & 1 ? value : (own[key] ?? null)));
}
