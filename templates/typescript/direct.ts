/**
 * The monitor of a property whose events all bind the same keys: a map of instances.
 * An instance goes as soon as a step leaves it like a new one. Those that time has made so go in a sweep.
 */

import { Agenda, Item } from "./agenda.js";
import { Identities, show, unpack, type Value } from "./bindings.js";
import { type Cause, type Description, NEVER } from "./core.js";
import { type Handler, type KeyedState, type Mode, Monitor, type Verdict } from "./monitor.js";

export { pack } from "./bindings.js";

export interface DirectState<Step> extends KeyedState<Step> {
  timer?: Timer;
  begins(eventNumber: number): boolean;
}

export interface Keying {
  readonly mostInstances: number;
  readonly startsIdle: boolean;
  readonly halts: boolean;
  readonly hasDeadlines: boolean;
}

export class Timer extends Item {
  key: Value = null;
  /** Whether its object has ended, so that the instance stays only to report a deadline. */
  hasEnded = false;
}

export abstract class DirectMonitor<Step> extends Monitor {
  protected readonly _identities = new Identities();
  protected readonly _instances = new Map<Value, DirectState<Step>>();
  readonly #keying: Keying;
  readonly #initial: (now: bigint) => DirectState<Step>;
  readonly #fresh: DirectState<Step>;
  readonly #halted = new Set<Value>();
  readonly #agenda = new Agenda<Timer>();
  #made = 0;
  #swept = 0;
  #hasLost = false;

  protected constructor(description: Description, keying: Keying, initial: (now: bigint) => DirectState<Step>, handler: Handler | undefined) {
    super(description, handler);
    this.#keying = keying;
    this.#initial = initial;
    this.#fresh = initial(0n);
  }

  /** The worst verdict of any binding. It looks at every instance. */
  get verdict(): Verdict {
    if (this._isViolated) return "violated";
    const verdicts = Array.from(this._instances.values(), (state) => state.verdict(this._now));
    if (this.#hasLost || verdicts.includes("pending")) return "pending";
    // A new binding may yet break the property.
    return this._description.keys.length > 0 ? "holding" : (verdicts[0] ?? "holding");
  }

  /** The first time at which advancing can have something to report. */
  get nextDeadline(): bigint | undefined {
    return this.#agenda.due < NEVER ? this.#agenda.due + 1n : undefined;
  }

  /** How many bindings are in memory. */
  get liveInstances(): number {
    return this._instances.size + this.#halted.size;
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
    for (const [key, state] of this._instances) this.#judge(key, state);
    this._deliver();
  }

  protected _take(event: number, step: Step, key: Value, now: bigint, mode: Mode): boolean {
    this.#advance(now);
    if (this.#keying.halts && mode === "guard" && this.#halted.has(key)) return this.#turnAway(event, key, mode, "halted");
    const known = this._instances.get(key);
    if (known) {
      known.step(step, this._now, mode, this._failures);
      return this._stepped(event, key, known, mode);
    }
    if (this.#hasLost) return this.#turnAway(event, key, mode, "instances");
    let passes = true;
    if (this.#fresh.begins(event)) {
      const state = this.#initial(this._now);
      passes = state.step(step, this._now, mode, this._failures) || this.#fileStep(event, key, mode);
      if (passes && !this.#isIdle(state)) {
        if (!this.#hasRoom()) {
          this.#hasLost = mode !== "guard";
          return this.#turnAway(event, key, mode, "instances");
        }
        this._instances.set(key, state);
        this.#watch(key, state);
      }
    }
    this._deliver();
    return passes;
  }

  /** Catches up with the step of an instance, and says whether it passes. */
  protected _stepped(event: number, key: Value, state: DirectState<Step>, mode: Mode): boolean {
    this.#update(key, state);
    const passes = this._failures.all.length === 0 || this.#fileStep(event, key, mode);
    this._deliver();
    return passes;
  }

  #fileStep(event: number, key: Value, mode: Mode): boolean {
    const passes = this._file(event, this._now, this.#named(key), mode === "guard");
    if (!passes && this.#keying.halts) {
      if (this._instances.has(key) || this.#hasRoom()) this.#halted.add(key);
      else this.#hasLost = true;
    }
    return passes;
  }

  #turnAway(event: number, key: Value, mode: Mode, cause: Cause): boolean {
    this._failures.add(0, cause);
    const passes = this._file(event, this._now, this.#named(key), mode === "guard");
    this._deliver();
    return passes;
  }

  #isIdle(state: DirectState<Step>): boolean {
    return this.#keying.startsIdle && state.alike(this.#fresh, this._now);
  }

  #update(key: Value, state: DirectState<Step>): void {
    if (this.#isIdle(state)) this._instances.delete(key);
    this.#watch(key, state);
  }

  #watch(key: Value, state: DirectState<Step>): void {
    if (!this.#keying.hasDeadlines) return;
    const timer = (state.timer ??= new Timer());
    timer.key = key;
    this.#agenda.schedule(timer, state.deadline());
  }

  /** Whether one more binding fits, if need be after a sweep, which those that are made pay for. */
  #hasRoom(): boolean {
    if (++this.#made > (this.liveInstances >= this.#keying.mostInstances ? this.#swept / 512 : this.#swept + 64)) {
      this._instances.forEach((state, key) => {
        state.relax(this._now);
        if (this.#isIdle(state)) this._instances.delete(key);
      });
      this.#made = 0;
      this.#swept = this._instances.size;
    }
    return this.liveInstances < this.#keying.mostInstances;
  }

  #advance(now: bigint): void {
    if (now > this._now) this._now = now < NEVER ? now : NEVER;
    while (this.#keying.hasDeadlines && this.#agenda.due < this._now) {
      const { key, due, hasEnded } = this.#agenda.first();
      const state = this._instances.get(key)!;
      state.expire(due, this._failures);
      this._file(-1, due, this.#named(key));
      this.#update(key, state);
      if (hasEnded) this.#end(key);
    }
    if (this._identities.ended.length > 0) for (const key of this._identities.ended.splice(0)) this.#end(key);
  }

  #end(key: Value): void {
    const state = this._instances.get(key);
    this.#halted.delete(key);
    if (state?.timer && state.timer.due < NEVER) {
      state.timer.hasEnded = true;
    } else if (state) {
      this._instances.delete(key);
      this.#judge(key, state);
    }
  }

  #judge(key: Value, state: DirectState<Step>): void {
    state.finish(this._now, this._failures);
    if (this._failures.all.length > 0) this._file(-1, this._now, this.#named(key));
  }

  #named(key: Value): Record<string, unknown> {
    const names = this._description.keys;
    return show(names, names.length === 1 ? [key] : unpack(key as string));
  }
}
