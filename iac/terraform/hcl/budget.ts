// Bounds the work on one configuration. A few lines of HCL can make a value, or a tree of modules, that doubles without end.
import { sum } from '../../../core/util/collections';
import { childrenOf, cluesOf, isPrimitive, knownChildrenOf, type Value } from './value';

const MAX_STEPS = 10_000_000;

/** In characters and items. */
const MAX_SIZE = 2_000_000;

/** Copying a text or a list is this much quicker than evaluating as many expressions. */
const SIZE_PER_STEP = 20;

const ITEMS_PER_STEP = 4;

const STEPS_PER_INSTANCE = 200;

/** Its message says which limit was passed. */
export class TooMuchWork extends Error {}

const sizes = new WeakMap<object, number>();

/** What it would take to write the value out. A part that is used twice counts twice. */
export function sizeOf(value: Value): number {
  if (typeof value === 'string') return value.length + 1;
  if (value === null || isPrimitive(value)) return 1;
  const known = sizes.get(value);
  if (known !== undefined) return known;
  sizes.set(value, 1);

  const size = 1 + sum(knownChildrenOf(value).map(sizeOf));
  sizes.set(value, size);
  return size;
}

export function requireSize(size: number): void {
  if (size > MAX_SIZE) throw new TooMuchWork('one of its values grows past the limit of 2 million characters or items');
}

export class Budget {
  private steps = 0;

  spend(steps: number): void {
    this.steps += steps;
    if (this.steps <= MAX_STEPS) return;
    throw new TooMuchWork('its modules, resources and loops take more than the limit of 10 million steps');
  }

  spendOnInstances(count: number): void {
    this.spend(count * STEPS_PER_INSTANCE);
  }

  /** For the inputs of a function that goes through their items, and not into those. */
  spendOnItems(inputs: readonly Value[]): void {
    requireSize(sizeOf([...inputs]));
    this.spend(sum(inputs.map((input) => (cluesOf(input).items ?? childrenOf(input)).length)) / ITEMS_PER_STEP);
  }

  /** For a value that has just been made, or is about to be gone through. */
  spendOn<T extends Value>(value: T): T {
    const size = sizeOf(value);
    requireSize(size);
    this.spend(size / SIZE_PER_STEP);
    return value;
  }
}
