// Works out CloudFormation's functions as far as the template allows. What is left is unknown, and two unknown values
// are equal only if they are computed alike from the same things.
import { unique } from '../../core/util/collections';
import {
  asList,
  asObject,
  digest,
  equal,
  isObject,
  type Json,
  type JsonObject,
  leaves,
  mapValues,
  own,
} from '../../core/util/json';
import { isUnknown, joinTexts, partsOf, unknownFrom } from '../../core/util/unknown';
import { callIn, ifIn, knownScalar, nameIn, scalarText } from './calls';
import { Conditions, type Formula, Scenario } from './conditions';
import { toJsonString } from './json-text';
import { Mappings } from './mappings';

const CONDITIONAL = unknownFrom('if:');

/** Whether the value is that of an Fn::If whose condition is open. It may turn out to be absent. */
export const isConditional = (value: Json | undefined): boolean =>
  typeof value === 'string' && value.startsWith(CONDITIONAL);

/** What is known of an unknown value. */
interface Origin {
  /** The resources and parameters that it is computed from. */
  readonly names: readonly string[];
  readonly allowed?: readonly string[];
}

/** Decides a condition, or leaves it open. */
type Decide = (condition: Formula) => boolean | undefined;

export const decideBy =
  (scenario: Scenario): Decide =>
  (condition) =>
    scenario.valueOf(condition);

/** Keeps what the two branches of an open condition have in common. */
function merge(condition: Formula, whenTrue: Json | undefined, whenFalse: Json | undefined): Json | undefined {
  if (equal(whenTrue, whenFalse)) return whenTrue;
  if (isObject(whenTrue) && isObject(whenFalse)) {
    const keys = { ...whenTrue, ...whenFalse };
    return mapValues(keys, (_, key) => merge(condition, own(whenTrue, key), own(whenFalse, key)));
  }
  if (Array.isArray(whenTrue) && Array.isArray(whenFalse) && whenTrue.length === whenFalse.length) {
    return whenTrue.map((item, index) => merge(condition, item, whenFalse[index]) ?? null);
  }
  return CONDITIONAL + digest([condition.id, whenTrue, whenFalse]);
}

/** A list in which each item is sure to keep its place. */
const fixedList = (value: Json | undefined): Json[] | undefined =>
  Array.isArray(value) && !value.some(isConditional) ? value : undefined;

function join([separator, list]: readonly Json[]): string | undefined {
  if (typeof separator !== 'string') return undefined;
  const items = separator === '' && Array.isArray(list) ? list : fixedList(list);
  const texts = items?.map(scalarText);
  if (!texts?.every((text) => text !== undefined)) return undefined;
  return joinTexts(texts.flatMap((text, index) => (index === 0 ? [text] : [separator, text])));
}

function split([separator, text]: readonly Json[]): Json | undefined {
  const known = knownScalar(separator);
  return known ? knownScalar(text)?.split(known) : undefined;
}

const select = ([index, list]: readonly Json[]): Json | undefined => fixedList(list)?.[Number(knownScalar(index))];

export class Resolver {
  readonly conditions: Conditions;
  readonly #parameters: JsonObject;
  readonly #mappings: Mappings;
  readonly #origins = new Map<string, Origin>();
  readonly #references = new Map<string, string>();
  readonly #decideConstants = decideBy(new Scenario());

  constructor(template: JsonObject) {
    this.#parameters = asObject(template.Parameters);
    this.#mappings = new Mappings(asObject(template.Mappings));
    this.conditions = new Conditions(asObject(template.Conditions), this);
  }

  /** Undefined for AWS::NoValue. */
  resolve(value: Json, decide = this.#decideConstants): Json | undefined {
    if (Array.isArray(value)) {
      return value.map((item) => this.resolve(item, decide)).filter((item) => item !== undefined);
    }
    if (!isObject(value)) return value;
    const call = callIn(value);
    if (!call) return mapValues(value, (inner) => this.resolve(inner, decide));

    const choice = ifIn(value);
    if (!choice) return this.#call(...call, decide);
    const condition = this.conditions.named(choice.condition);
    const truth = decide(condition);
    if (truth !== undefined) return this.resolve(truth ? choice.whenTrue : choice.whenFalse, decide);
    return merge(condition, this.resolve(choice.whenTrue, decide), this.resolve(choice.whenFalse, decide));
  }

  /** The resources and parameters that a resolved value is computed from. */
  namesIn(value: Json | undefined): string[] {
    const parts = leaves(value).flatMap(partsOf).filter(isUnknown);
    return unique(parts.flatMap((part) => this.#origins.get(part)?.names ?? []));
  }

  /** The texts in a resolved value that are computed from a `NoEcho` parameter. */
  secretsIn(value: Json): string[] {
    const isNoEcho = (name: string): boolean => knownScalar(asObject(own(this.#parameters, name)).NoEcho) === 'true';
    return leaves(value).filter((text) => isUnknown(text) && this.namesIn(text).some(isNoEcho));
  }

  /** Tells the template's unknown values from those that each event decides. */
  isLeftOpen(text: string): boolean {
    return partsOf(text).some((part) => this.#origins.has(part));
  }

  possibleTexts(value: Json | undefined): readonly string[] | undefined {
    const known = knownScalar(value);
    return known === undefined ? this.#origins.get(scalarText(value) ?? '')?.allowed : [known];
  }

  #call(name: string, written: Json, decide: Decide): Json | undefined {
    if (name === 'Fn::Sub') return this.#substitute(written, decide);
    if (name === 'Fn::GetAtt') return this.#attribute(written, decide);
    const target = name === 'Ref' ? nameIn(written) : undefined;
    if (target !== undefined) return this.#reference(target);

    const argument = this.resolve(written, decide) ?? null;
    return this.#compute(name, argument) ?? this.#unknown([name, argument]);
  }

  /** Undefined if the result is not known. */
  #compute(name: string, argument: Json): Json | undefined {
    if (name === 'Fn::Join') return join(asList(argument));
    if (name === 'Fn::Split') return split(asList(argument));
    if (name === 'Fn::Select') return select(asList(argument));
    if (name === 'Fn::Length') return fixedList(argument)?.length;
    if (name === 'Fn::FindInMap') return this.#findInMap(asList(argument));
    if (name === 'Fn::ToJsonString' && typeof argument === 'object') return toJsonString(argument);
    return undefined;
  }

  #unknown(computation: Json, origin: Origin = { names: this.namesIn(computation) }): string {
    const unknown = unknownFrom(digest(computation));
    this.#origins.set(unknown, origin);
    return unknown;
  }

  /** Of a parameter's declaration, only its type and default bear on its value. */
  #reference(name: string): string | undefined {
    if (name === 'AWS::NoValue') return undefined;
    const known = this.#references.get(name);
    if (known !== undefined) return known;
    const { Type = null, Default, AllowedValues } = asObject(own(this.#parameters, name));
    // For other types, the allowed values are those of a list's items, or the names of SSM parameters.
    const isLimited = Array.isArray(AllowedValues) && (Type === 'String' || Type === 'Number');
    const allowed = isLimited ? leaves(AllowedValues) : undefined;
    const unknown = this.#unknown(['Ref', name, Type, leaves(Default)], { names: [name], allowed });
    this.#references.set(name, unknown);
    return unknown;
  }

  #attribute(written: Json, decide: Decide): string {
    const [resource = null, ...path] = typeof written === 'string' ? written.split('.') : asList(written);
    const name = nameIn(resource);
    if (name === undefined) return this.#unknown(['Fn::GetAtt', this.resolve(written, decide) ?? null]);
    const attribute = leaves(this.resolve(path, decide)).join('.');
    return this.#unknown(['Fn::GetAtt', name, attribute], { names: [name] });
  }

  #substitute(written: Json, decide: Decide): string {
    const [text, variables] = Array.isArray(written) ? written : [written];
    if (typeof text !== 'string') return this.#unknown(['Fn::Sub', this.resolve(written, decide) ?? null]);
    // A name may hold a loop's identifier.
    const pieces = text.split(/\$\{((?:[^{}]|\{\w+\})*)\}/).map((piece, index) => {
      const isVariable = index % 2 === 1;
      if (!isVariable) return piece;
      if (piece.startsWith('!')) return `\${${piece.slice(1)}}`;
      const name = piece.trim();
      const implied = name.includes('.') ? { 'Fn::GetAtt': name } : { Ref: name };
      const value = this.resolve(own(asObject(variables), name) ?? implied, decide) ?? '';
      return scalarText(value) ?? this.#unknown(['Fn::Sub', value]);
    });
    return joinTexts(pieces);
  }

  #findInMap(argument: Json[]): Json | undefined {
    const [name, topKey, secondKey, options] = argument;
    const found = this.#mappings.find(knownScalar(name), this.possibleTexts(topKey), this.possibleTexts(secondKey));
    const { DefaultValue } = asObject(options);
    if (found.isEmpty && DefaultValue !== undefined) return DefaultValue;
    // Without a default, keys that find nothing fail the deploy.
    const mustBeFound = DefaultValue === undefined || !(isUnknown(topKey) || isUnknown(secondKey));
    if (mustBeFound && found.onlyValue !== undefined) return found.onlyValue;
    return this.#unknown(['Fn::FindInMap', argument, found.digest]);
  }
}
