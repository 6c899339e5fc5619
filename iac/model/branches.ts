// The branches of a template: each side of a condition, and each row of a mapping. A row is the condition that its key
// equals the row's name, so that rows and conditions on one parameter agree.
import { remember } from '../../core/util/collections';
import { digest, type Json } from '../../core/util/json';

/** For one resource. */
export const MAX_SCENARIOS = 200;

/** A condition as a formula. `id` is the same for formulas that mean the same, whatever their names. */
export type Formula = {
  readonly id: string;
  /** The same condition, in terms of the rows and branches that its values come from. */
  readonly byBranch?: Formula;
} & (
  | { readonly type: 'constant'; readonly value: boolean }
  | { readonly type: 'not'; readonly operand: Formula }
  | { readonly type: 'and' | 'or'; readonly operands: readonly Formula[] }
  | { readonly type: 'equals'; readonly subject: string; readonly text: string; readonly allowed?: readonly string[] }
  | { readonly type: 'opaque' }
);

export const negation = (operand: Formula): Formula => ({ id: digest(['not', operand.id]), type: 'not', operand });

export function combination(type: 'and' | 'or', operands: readonly Formula[]): Formula {
  return { id: digest([type, operands.map(({ id }) => id)]), type, operands };
}

/** `subject` is an unknown value, and `allowed` are the texts that it may be. */
export function equality(subject: string, text: string, allowed?: readonly string[]): Formula {
  return { id: `${subject}=${text}`, type: 'equals', subject, text, allowed };
}

/** A condition taken to be true or false. */
export interface Assumption {
  readonly formula: Formula;
  readonly value: boolean;
  /** Such as `IsProd is true` or `Stage is live`. */
  readonly words: string;
}

/** Some conditions taken to be true or false. The others stay open. */
export class Scenario {
  readonly #assumed = new Map<string, Pick<Assumption, 'formula' | 'value'>>();
  readonly #texts = new Map<string, string>();
  readonly #derived = new Map<Formula, boolean | undefined>();
  #id?: string;

  /** `words` say what was assumed. If it `takesFirst`, a reader takes the first branch of whatever is open. */
  constructor(
    readonly words: readonly string[] = [],
    readonly takesFirst = false,
  ) {}

  /** One of which nothing is known but its words, such as an arm of a text template. */
  static described(words: readonly string[]): Scenario {
    const scenario = new Scenario(words);
    for (const id of words) scenario.#assume({ id, type: 'opaque' }, true);
    return scenario;
  }

  /** The same for scenarios that assume the same. */
  get id(): string {
    this.#id ??= digest([this.takesFirst, [...this.#assumed].map(([id, { value }]) => `${id} ${value}`).sort()]);
    return this.#id;
  }

  /** Undefined while the condition is open. */
  valueOf(formula: Formula): boolean | undefined {
    return this.#assumed.get(formula.id)?.value ?? this.#derive(formula);
  }

  /** The text that an unknown value is assumed to equal. */
  textOf(subject: string): string | undefined {
    return this.#texts.get(subject);
  }

  /** Whether the other holds wherever this one does. */
  implies(other: Scenario): boolean {
    return [...other.#assumed.values()].every(({ formula, value }) => this.valueOf(formula) === value);
  }

  /** This scenario with one more assumption. Undefined if they cannot all hold. */
  assuming({ formula, value, words }: Assumption): Scenario | undefined {
    const known = this.valueOf(formula);
    if (known !== undefined) return known === value ? this : undefined;
    const next = this.#copy([...this.words, words], this.takesFirst);
    next.#assume(formula, value);
    const isPossible = [...next.#assumed.values()].every((one) => next.#derive(one.formula) !== !one.value);
    return isPossible ? next : undefined;
  }

  takingFirst(): Scenario {
    return this.#copy(this.words, true);
  }

  #copy(words: readonly string[], takesFirst: boolean): Scenario {
    const copy = new Scenario(words, takesFirst);
    for (const { formula, value } of this.#assumed.values()) copy.#assume(formula, value);
    return copy;
  }

  #assume(formula: Formula, value: boolean): void {
    if (this.#assumed.has(formula.id)) return;
    this.#assumed.set(formula.id, { formula, value });
    if (formula.type === 'equals' && value) this.#texts.set(formula.subject, formula.text);
    if (formula.type === 'not') this.#assume(formula.operand, !value);
    // A true `and`, or a false `or`, gives all its operands the same value.
    if ((formula.type === 'and' && value) || (formula.type === 'or' && !value)) {
      for (const operand of formula.operands) this.#assume(operand, value);
    }
  }

  /** What the other assumptions say of a formula. */
  #derive(formula: Formula): boolean | undefined {
    return remember(this.#derived, formula, () => {
      const byBranch = formula.byBranch && this.valueOf(formula.byBranch);
      if (byBranch !== undefined) return byBranch;
      if (formula.type === 'constant') return formula.value;
      if (formula.type === 'opaque') return undefined;
      if (formula.type === 'equals') return this.#isEqual(formula);
      if (formula.type === 'not') {
        const value = this.valueOf(formula.operand);
        return value === undefined ? undefined : !value;
      }
      const values = formula.operands.map((operand) => this.valueOf(operand));
      const decisive = formula.type === 'or';
      if (values.includes(decisive)) return decisive;
      return values.includes(undefined) ? undefined : !decisive;
    });
  }

  /** A value equals one text at most, and one of those that it is allowed. */
  #isEqual({ subject, text, allowed }: Formula & { type: 'equals' }): boolean | undefined {
    if ((this.textOf(subject) ?? text) !== text) return false;
    if (!allowed) return undefined;
    if (!allowed.includes(text)) return false;
    const isRuledOut = (other: string): boolean => this.#assumed.get(equality(subject, other).id)?.value === false;
    return allowed.every((other) => other === text || isRuledOut(other)) ? true : undefined;
  }
}

/** What an unknown value waits for: a condition, or the key of a lookup. */
export interface Choice {
  /** The id of the condition, or the unknown key. */
  readonly subject: string;
  /** The same for choices that lead to the same values. */
  readonly id: string;
  readonly isOfRows?: boolean;
  readonly options: readonly Assumption[];
  /** What the value still waits for in the scenario of an option. */
  readonly next: (scenario: Scenario) => readonly Choice[];
}

/**
 * Those that lead from `start` into each branch. It stops at one more than the limit. Choices that a branch does not
 * depend on stay open, so no fault is made up from a combination that nobody deploys.
 */
export function branchScenarios(choices: readonly Choice[], start: Scenario): Scenario[] {
  const found = new Map<string, Scenario>();
  const visited = new Set<string>();

  function visit(choice: Choice, scenario: Scenario): void {
    const place = `${scenario.id} ${choice.id}`;
    if (visited.has(place)) return;
    visited.add(place);
    for (const option of choice.options) {
      if (found.size > MAX_SCENARIOS) return;
      const next = scenario.assuming(option);
      if (!next) continue;
      // A row's name says more than that of a condition which means the same.
      if (next !== scenario && (choice.isOfRows || !found.has(next.id))) found.set(next.id, next);
      for (const inner of choice.next(next)) visit(inner, next);
    }
  }

  for (const choice of choices) visit(choice, start);
  return [...found.values()];
}

/** A template's resource in one scenario. */
export interface Reading<T> {
  readonly value: T;
  /** Its properties, with the template's functions worked out. */
  readonly properties: Json;
  readonly choicesIn: (value: Json) => readonly Choice[];
}

/** Reads a template's resource in any scenario, also in one of another version of the template. */
export interface Varying<T> {
  /** What holds whenever the resource exists. */
  readonly start: Scenario;
  /** A lookup that has no row in the scenario is unknown to the rules, and absent for a comparison. */
  read(scenario: Scenario, purpose: 'rules' | 'comparison'): Reading<T>;
}

export function scenariosOf<T>(varying: Varying<T>, start = varying.start): Scenario[] {
  const { properties, choicesIn } = varying.read(start, 'rules');
  return branchScenarios(choicesIn(properties), start);
}
