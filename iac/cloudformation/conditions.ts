// A template's conditions, as formulas.
import { remember } from '../../core/util/collections';
import { asList, asObject, digest, type Json, type JsonObject, own } from '../../core/util/json';
import {
  type Assumption,
  combination,
  equality,
  type Formula,
  MAX_SCENARIOS,
  negation,
  Scenario,
} from '../model/branches';
import { callIn, knownScalar, nameIn } from './calls';
import type { Origins } from './origins';

export interface TemplateValues {
  resolve(value: Json, scenario: Scenario): Json | undefined;
  readonly origins: Origins;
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

  assumption(written: Json, value: boolean): Assumption {
    return { formula: this.named(written), value, words: `${nameIn(written) ?? '?'} is ${String(value)}` };
  }

  #read(expression: Json): Formula {
    const { Condition } = asObject(expression);
    if (Condition !== undefined) return this.named(Condition);
    const [name, argument] = callIn(expression) ?? [];
    if (name === 'Fn::Equals') return this.#comparison(asList(argument), new Scenario(), { left: MAX_SCENARIOS });
    if (name === 'Fn::And' || name === 'Fn::Or' || name === 'Fn::Not') {
      const operands = asList(argument).map((operand) => this.#read(operand));
      if (name !== 'Fn::Not') return combination(name === 'Fn::And' ? 'and' : 'or', operands);
      if (operands[0]) return negation(operands[0]);
    }
    return { id: digest(this.values.resolve(expression, new Scenario())), type: 'opaque' };
  }

  /** A comparison with a lookup is true in some rows and false in others. */
  #comparison(sides: readonly Json[], scenario: Scenario, budget: { left: number }): Formula {
    const resolved = sides.map((side) => this.values.resolve(side, scenario) ?? null);
    const plain = this.#equality(resolved);
    const options = this.values.origins.choicesIn(resolved)[0]?.options ?? [];
    budget.left -= options.length;
    if (options.length === 0 || budget.left < 0) return plain;
    const cases = options.flatMap((option) => {
      const next = scenario.assuming(option);
      if (!next) return [];
      const isTaken = option.value ? option.formula : negation(option.formula);
      return combination('and', [isTaken, this.#comparison(sides, next, budget)]);
    });
    return { ...plain, byBranch: combination('or', cases) };
  }

  #equality([left, right]: readonly Json[]): Formula {
    const [subject, literal] = knownScalar(left) === undefined ? [left, right] : [right, left];
    const text = knownScalar(literal);
    const id = digest([subject, literal]);
    if (text === undefined) return { id, type: 'opaque' };
    if (knownScalar(subject) !== undefined) return { id, type: 'constant', value: knownScalar(subject) === text };
    if (typeof subject !== 'string') return { id, type: 'opaque' };
    return equality(subject, text, this.values.origins.possibleTexts(subject));
  }
}
