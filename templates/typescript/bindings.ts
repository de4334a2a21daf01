/** The values of keys. An object that an `id` key names has a stand-in, which does not keep it alive. */

export class Identity {
  static #count = 0;
  readonly serial = Identity.#count++;
  /** What each index of a monitor has under it. */
  filed: unknown[] | undefined;
  #held: object | undefined;
  #weak: WeakRef<object> | undefined;

  constructor(target: object) {
    this.#held = target;
  }

  get target(): object | undefined {
    return this.#held ?? this.#weak?.deref();
  }

  weaken(): void {
    this.#weak = new WeakRef(this.#held!);
    this.#held = undefined;
  }
}

/** One that is not bound is null. */
export type Value = boolean | number | bigint | string | Identity | null;
export type Values = readonly Value[];

/** Some keys, which are bits, as the text of a JSON array. */
export function pack(values: Values, keys = -1): string {
  let text = "[";
  for (let key = 0; key < values.length; key++) {
    const value = (keys >> key) & 1 ? values[key] : null;
    if (key > 0) text += ",";
    if (typeof value === "string") text += JSON.stringify(value);
    else text += value instanceof Identity ? value.serial : typeof value === "bigint" ? `["${value}"]` : value;
  }
  return `${text}]`;
}

/** The values that were packed, if none was an identity. */
export function unpack(text: string): Values {
  return (JSON.parse(text) as (Value | [string])[]).map((value) => (Array.isArray(value) ? BigInt(value[0]) : value));
}

/** What is equal for the bindings that agree on these very keys. */
export function project(values: Values, keys: number): unknown {
  return keys & (keys - 1) ? pack(values, keys) : keys === 0 ? null : values[31 - Math.clz32(keys)];
}

/** Some keys of a binding, as the caller gave them. */
export function show(names: readonly string[], values: Values, keys = -1): Record<string, unknown> {
  const shown: Record<string, unknown> = {};
  for (let key = 0; key < values.length; key++) {
    const value = values[key];
    if ((keys >> key) & 1 && value !== null) shown[names[key]!] = value instanceof Identity ? value.target : value;
  }
  return shown;
}

/** A weak reference is slow to make, and holds its object until the job ends anyway. So it is made only then. */
export class Identities {
  /** Those whose objects have ended. */
  readonly ended: Identity[] = [];
  readonly #young = new Map<object, Identity>();
  readonly #old = new WeakMap<object, Identity>();
  readonly #registry = new FinalizationRegistry<Identity>((identity) => this.ended.push(identity));
  #isAgeing = false;

  of(target: object): Identity {
    return this.#young.get(target) ?? this.#old.get(target) ?? this.#add(target);
  }

  end(target: object): void {
    const identity = this.#young.get(target) ?? this.#old.get(target);
    if (!identity) return;
    if (!this.#young.delete(target)) this.#old.delete(target);
    this.ended.push(identity);
  }

  #add(target: object): Identity {
    if (Object(target) !== target) throw new TypeError("an id must be an object");
    if (this.#young.size >= 4096) this.#age();
    if (!this.#isAgeing) {
      this.#isAgeing = true;
      void Promise.resolve().then(() => {
        this.#isAgeing = false;
        this.#age();
      });
    }
    const identity = new Identity(target);
    this.#young.set(target, identity);
    return identity;
  }

  #age(): void {
    for (const [target, identity] of this.#young) {
      identity.weaken();
      this.#old.set(target, identity);
      this.#registry.register(target, identity);
    }
    this.#young.clear();
  }
}
