// A template's conditions, and what follows from taking some of them to be true or false.
import { remember } from '../../core/util/collections';
import { asList, asObject, digest, type Json, type JsonObject, own } from '../../core/util/json';
import { callIn, knownScalar, nameIn } from './calls';

/** A condition as a formula. `id` is the same for formulas that mean the same, whatever their names. */
export type Formula = { readonly id: string } & (
  | { readonly type: 'constant'; readonly value: boolean }
  | { readonly type: 'not'; readonly operand: Formula }
  | { readonly type: 'and' | 'or'; readonly operands: readonly Formula[] }
  | { readonly type: 'equals'; readonly subject: string; readonly text: string; readonly allowed?: readonly string[] }
  | { readonly type: 'opaque' }
);

export interface TemplateValues {
  resolve(value: Json): Json | undefined;
  /** The texts that a resolved value may be. Undefined if it may be any. */
  possibleTexts(value: Json | undefined): readonly string[] | undefined;
}

export class Conditions {
  readonly #formulas = new Map<string, Formula>();

  constructor(
    private readonly section: JsonObject,
    private readonly values: TemplateValues,
  ) {}

  named(written: Json | undefined): Formula {
    const name = nameIn(written) ?? digest(written);
    const expression = own(this.section, name);
    if (expression === undefined) return { id: digest(name), type: 'opaque' };
    return remember(this.#formulas, name, () => this.#read(expression));
  }

  #read(expression: Json): Formula {
    const { Condition } = asObject(expression);
    if (Condition !== undefined) return this.named(Condition);
    const [name, argument] = callIn(expression) ?? [];
    if (name === 'Fn::Equals') return this.#comparison(asList(argument));
    if (name === 'Fn::And' || name === 'Fn::Or' || name === 'Fn::Not') {
      const operands = asList(argument).map((operand) => this.#read(operand));
      const id = digest([name, operands.map((operand) => operand.id)]);
      if (name !== 'Fn::Not') return { id, type: name === 'Fn::And' ? 'and' : 'or', operands };
      if (operands[0]) return { id, type: 'not', operand: operands[0] };
    }
    return { id: digest(this.values.resolve(expression)), type: 'opaque' };
  }

  #comparison(sides: readonly Json[]): Formula {
    const [left, right] = sides.map((side) => this.values.resolve(side));
    const [subject, literal] = knownScalar(left) === undefined ? [left, right] : [right, left];
    const text = knownScalar(literal);
    if (text === undefined) return { id: digest([left, right]), type: 'opaque' };
    const id = digest([subject, text]);
    if (knownScalar(subject) !== undefined) return { id, type: 'constant', value: knownScalar(subject) === text };
    return { id, type: 'equals', subject: digest(subject), text, allowed: this.values.possibleTexts(subject) };
  }
}

/** Some conditions taken to be true or false. The others stay open. */
export class Scenario {
  readonly #assumed = new Map<string, { readonly formula: Formula; readonly value: boolean }>();
  readonly #derived = new Map<string, boolean | undefined>();

  /** `words` say what was assumed. */
  constructor(readonly words: readonly string[] = []) {}

  /** The same for scenarios that assume the same. */
  get id(): string {
    const assumptions = [...this.#assumed].map(([id, { value }]) => `${id} ${String(value)}`);
    return assumptions.sort().join();
  }

  /** Undefined while the condition is open. */
  valueOf(formula: Formula): boolean | undefined {
    return this.#assumed.get(formula.id)?.value ?? this.#derive(formula);
  }

  /** This scenario with one more assumption. Undefined if they cannot all hold. */
  assuming(formula: Formula, value: boolean, name: string): Scenario | undefined {
    const known = this.valueOf(formula);
    if (known !== undefined) return known === value ? this : undefined;
    const next = new Scenario([...this.words, `${name} is ${String(value)}`]);
    for (const [id, assumption] of this.#assumed) next.#assumed.set(id, assumption);
    next.#assume(formula, value);
    const isPossible = [...next.#assumed.values()].every((one) => next.#derive(one.formula) !== !one.value);
    return isPossible ? next : undefined;
  }

  #assume(formula: Formula, value: boolean): void {
    if (this.#assumed.has(formula.id)) return;
    this.#assumed.set(formula.id, { formula, value });
    if (formula.type === 'not') this.#assume(formula.operand, !value);
    // A true `and`, or a false `or`, gives all its operands the same value.
    if ((formula.type === 'and' && value) || (formula.type === 'or' && !value)) {
      for (const operand of formula.operands) this.#assume(operand, value);
    }
  }

  /** What the other assumptions say of a formula. */
  #derive(formula: Formula): boolean | undefined {
    return remember(this.#derived, formula.id, () => {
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
    const ruledOut = new Set<string>();
    for (const { formula, value } of this.#assumed.values()) {
      if (formula.type !== 'equals' || formula.subject !== subject || formula.text === text) continue;
      if (value) return false;
      ruledOut.add(formula.text);
    }
    if (!allowed) return undefined;
    if (!allowed.includes(text)) return false;
    return allowed.every((other) => other === text || ruledOut.has(other)) ? true : undefined;
  }
}
