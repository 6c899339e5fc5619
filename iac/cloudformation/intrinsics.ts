// Works out CloudFormation's functions as far as the template allows. What is left is unknown, and two unknown values
// are equal only if they are computed alike from the same things.
import { remember } from '../../core/util/collections';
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
import { isUnknown, isWhollyUnknown, joinTexts, unknownFrom } from '../../core/util/unknown';
import { type Choice, type Reading, Scenario, type Varying } from '../model/branches';
import type { FileDefinition } from '../model/contents';
import { separated, stringifyWithGaps } from '../text/json-with-gaps';
import { callIn, ifIn, knownScalar, nameIn, scalarText } from './calls';
import { Conditions } from './conditions';
import { hasNoRow, Lookups, withoutMissingRows } from './mappings';
import { type Origin, Origins, type ResourceLink } from './origins';

const CONDITIONAL = unknownFrom('if:');

/** Whether the value is that of an Fn::If whose condition is open. It may turn out to be absent. */
const isConditional = (value: Json | undefined): boolean => typeof value === 'string' && value.startsWith(CONDITIONAL);

/** A list in which each item is sure to keep its place. */
const fixedList = (value: Json | undefined): Json[] | undefined =>
  Array.isArray(value) && !value.some(isConditional) ? value : undefined;

function join([separator, list]: readonly Json[]): string | undefined {
  if (typeof separator !== 'string') return undefined;
  const items = separator === '' && Array.isArray(list) ? list : fixedList(list);
  const texts = items?.map(scalarText);
  if (!texts?.every((text) => text !== undefined)) return undefined;
  return joinTexts(
    separated(
      texts.map((text) => [text]),
      separator,
    ),
  );
}

function split([separator, text]: readonly Json[]): Json | undefined {
  const known = knownScalar(separator);
  return known ? knownScalar(text)?.split(known) : undefined;
}

const select = ([index, list]: readonly Json[]): Json | undefined => fixedList(list)?.[Number(knownScalar(index))];

/** A resolved value of another template. */
export interface ForeignValue {
  readonly value: Json;
  readonly origins: Origins;
  /** It is only likely to be the value that is meant. */
  readonly isGuess?: boolean;
}

/** What lies outside a template's functions. Each gives undefined for what the files do not show. */
export interface Surroundings {
  definition(id: string): FileDefinition | undefined;
  /** What the parent stack passes. `default` if it passes nothing. */
  parameter(name: string, scenario: Scenario): ForeignValue | 'default' | undefined;
  output(stack: string, name: string, scenario: Scenario): ForeignValue | undefined;
  exported(name: string, scenario: Scenario): ForeignValue | undefined;
}

export class Resolver {
  readonly conditions: Conditions;
  readonly origins = new Origins();
  readonly #parameters: JsonObject;
  readonly #lookups: Lookups;
  readonly #references = new Map<string, string>();
  readonly #links = new Map<string, ResourceLink>();

  constructor(
    template: JsonObject,
    private readonly surroundings?: Surroundings,
  ) {
    this.#parameters = asObject(template.Parameters);
    this.#lookups = new Lookups(asObject(template.Mappings), this.origins);
    this.conditions = new Conditions(asObject(template.Conditions), this);
  }

  /** Undefined for AWS::NoValue. */
  resolve(value: Json, scenario = new Scenario()): Json | undefined {
    if (Array.isArray(value)) {
      return value.map((item) => this.resolve(item, scenario)).filter((item) => item !== undefined);
    }
    if (!isObject(value)) return value;
    const call = callIn(value);
    if (!call) return mapValues(value, (inner) => this.resolve(inner, scenario));

    const choice = ifIn(value);
    if (!choice) return this.#call(...call, scenario);
    const { condition, whenTrue, whenFalse } = choice;
    const truth = scenario.valueOf(this.conditions.named(condition));
    if (truth === false) return this.resolve(whenFalse, scenario);
    if (truth ?? scenario.takesFirst) return this.resolve(whenTrue, scenario);
    return this.#merge(condition, this.resolve(whenTrue, scenario), this.resolve(whenFalse, scenario));
  }

  /** `outer`, and what else holds whenever the resource exists. */
  scenarioOf({ Condition }: JsonObject, outer: Scenario): Scenario {
    if (Condition === undefined) return outer;
    return outer.assuming(this.conditions.assumption(Condition, true)) ?? outer;
  }

  /** `toValue` makes something of the resource's resolved properties. */
  varying<T>(resource: JsonObject, outer: Scenario, toValue: (properties: Json) => T): Varying<T> {
    const readings = new Map<string, Reading<T>>();
    return {
      start: this.scenarioOf(resource, outer),
      read: (scenario, purpose) =>
        remember(readings, `${purpose} ${scenario.id}`, () => {
          const resolved = this.resolve(resource.Properties ?? {}, scenario) ?? {};
          const properties = purpose === 'rules' ? resolved : withoutMissingRows(resolved);
          return { value: toValue(properties), properties, choicesIn: this.origins.choicesIn };
        }),
    };
  }

  /** Keeps what the two branches of an open condition have in common. */
  #merge(condition: Json, whenTrue: Json | undefined, whenFalse: Json | undefined): Json | undefined {
    if (equal(whenTrue, whenFalse)) return whenTrue;
    if (isObject(whenTrue) && isObject(whenFalse)) {
      const keys = { ...whenTrue, ...whenFalse };
      return mapValues(keys, (_, key) => this.#merge(condition, own(whenTrue, key), own(whenFalse, key)));
    }
    if (Array.isArray(whenTrue) && Array.isArray(whenFalse) && whenTrue.length === whenFalse.length) {
      return whenTrue.map((item, index) => this.#merge(condition, item, whenFalse[index]) ?? null);
    }
    const formula = this.conditions.named(condition);
    const id = digest([formula.id, whenTrue, whenFalse]);
    const options = [true, false].map((value) => this.conditions.assumption(condition, value));
    const next: Choice['next'] = (scenario) => this.origins.choicesIn(scenario.valueOf(formula) ? whenTrue : whenFalse);
    return this.origins.set(CONDITIONAL + id, { choices: [{ subject: formula.id, id, options, next }] });
  }

  #call(name: string, written: Json, scenario: Scenario): Json | undefined {
    if (name === 'Fn::Sub') return this.#substitute(written, scenario);
    if (name === 'Fn::GetAtt') return this.#attribute(written, scenario);
    const target = name === 'Ref' ? nameIn(written) : undefined;
    if (target !== undefined) return this.#reference(target, scenario);

    const argument = this.resolve(written, scenario) ?? null;
    if (name === 'Fn::FindInMap') {
      return this.#lookups.find(asList(argument), scenario, (other) => this.#call(name, written, other));
    }
    return this.#compute(name, argument, scenario) ?? this.origins.unknown([name, argument]);
  }

  /** Undefined if the result is not known. */
  #compute(name: string, argument: Json, scenario: Scenario): Json | undefined {
    if (name === 'Fn::Join') return join(asList(argument));
    if (name === 'Fn::Split') return split(asList(argument));
    if (name === 'Fn::Select') return select(asList(argument));
    if (name === 'Fn::Length') return fixedList(argument)?.length;
    if (name === 'Fn::ImportValue' && typeof argument === 'string') return this.#import(argument, scenario);
    if (name === 'Fn::ToJsonString' && typeof argument === 'object') return stringifyWithGaps(argument);
    return undefined;
  }

  /** While the name depends on a row or a branch, so does the export that is meant. */
  #import(name: string, scenario: Scenario): Json | undefined {
    if (this.origins.choicesIn(name).length > 0) return undefined;
    const exported = this.surroundings?.exported(name, scenario);
    if (!exported) return undefined;
    const { value, origins, isGuess } = exported;
    if (!isGuess) return this.origins.adopt(value, origins, name);
    return this.origins.unknown(['Fn::ImportValue', name, value], origins.behind(value));
  }

  #resourceOrigin(id: string): Origin {
    return { resources: [remember(this.#links, id, () => () => this.surroundings?.definition(id))] };
  }

  #reference(name: string, scenario: Scenario): Json | undefined {
    if (name === 'AWS::NoValue') return undefined;
    const declaration = own(this.#parameters, name);
    const { Type = null, Default, AllowedValues, NoEcho } = asObject(declaration);
    const isSecret = knownScalar(NoEcho) === 'true';
    // For other types, the allowed values are those of a list's items, or the names of SSM parameters.
    const isScalar = Type === 'String' || Type === 'Number';
    const allowed = isScalar && Array.isArray(AllowedValues) ? leaves(AllowedValues) : undefined;

    const passed = declaration === undefined ? undefined : this.surroundings?.parameter(name, scenario);
    const given = passed === 'default' ? Default : passed && this.origins.adopt(passed.value, passed.origins, 'parent');
    if (given === undefined) {
      const isResource = declaration === undefined && !name.startsWith('AWS::');
      const origin = { ...(isResource ? this.#resourceOrigin(name) : {}), name, allowed, isSecret };
      // Of a parameter's declaration, only its type and default bear on its value.
      return remember(this.#references, name, () => this.origins.unknown(['Ref', name, Type, leaves(Default)], origin));
    }

    const text = scalarText(given);
    const isAsGiven = !isSecret && text !== undefined && !text.includes('{{resolve:');
    if (isAsGiven && isScalar) {
      const origin = this.origins.of(text);
      if (isWhollyUnknown(text) && !hasNoRow(text)) {
        this.origins.set(text, { ...origin, allowed: allowed ?? origin.allowed });
      }
      return text;
    }
    if (isAsGiven && Type === 'CommaDelimitedList' && !isUnknown(text)) {
      return text.split(',').map((item) => item.trim());
    }
    const origin = this.origins.behind(given);
    return this.origins.unknown(['Ref', Type, given], { ...origin, name, isSecret: isSecret || origin.isSecret });
  }

  #attribute(written: Json, scenario: Scenario): Json {
    const [resource = null, ...path] = typeof written === 'string' ? written.split('.') : asList(written);
    const name = nameIn(resource);
    if (name === undefined) return this.origins.unknown(['Fn::GetAtt', this.resolve(written, scenario) ?? null]);
    const attribute = leaves(this.resolve(path, scenario)).join('.');
    const [, outputName] = /^Outputs\.(.+)/.exec(attribute) ?? [];
    const output = outputName === undefined ? undefined : this.surroundings?.output(name, outputName, scenario);
    if (output) return this.origins.adopt(output.value, output.origins, name);
    return this.origins.unknown(['Fn::GetAtt', name, attribute], this.#resourceOrigin(name));
  }

  #substitute(written: Json, scenario: Scenario): string {
    const [text, variables] = Array.isArray(written) ? written : [written];
    if (typeof text !== 'string') return this.origins.unknown(['Fn::Sub', this.resolve(written, scenario) ?? null]);
    // A name may hold a loop's identifier.
    const pieces = text.split(/\$\{((?:[^{}]|\{\w+\})*)\}/).map((piece, index) => {
      const isVariable = index % 2 === 1;
      if (!isVariable) return piece;
      if (piece.startsWith('!')) return `\${${piece.slice(1)}}`;
      const name = piece.trim();
      const implied = name.includes('.') ? { 'Fn::GetAtt': name } : { Ref: name };
      const value = this.resolve(own(asObject(variables), name) ?? implied, scenario) ?? '';
      return scalarText(value) ?? this.origins.unknown(['Fn::Sub', value]);
    });
    return joinTexts(pieces);
  }
}
