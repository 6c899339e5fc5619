// Fn::FindInMap. Only the entries that it may find bear on its value, so an edit to any other changes nothing.
import { groupBy, remember, unique } from '../../core/util/collections';
import { asObject, digest, equal, isObject, type Json, type JsonObject, mapValues, own } from '../../core/util/json';
import { isUnknown, joinTexts, partsOf, unknownFrom } from '../../core/util/unknown';
import { type Assumption, type Choice, combination, equality, type Scenario } from '../model/branches';
import { hasMacro, knownScalar } from './calls';
import type { Origins } from './origins';

/** The texts that a key may be. Undefined if it may be any. */
type Keys = readonly string[] | undefined;

interface Entry {
  readonly topKey: string;
  readonly secondKey: string;
  readonly value: Json;
}

export interface Found {
  readonly topKeys: readonly string[];
  readonly secondKeys: readonly string[];
  /** Set if every entry that may be found has this value. */
  readonly onlyValue?: Json;
  readonly isEmpty: boolean;
  readonly digest: string;
}

function entriesUnder(map: JsonObject, topKey: string, secondKeys: Keys): Entry[] {
  const row = asObject(own(map, topKey));
  return (secondKeys ?? Object.keys(row)).flatMap((secondKey) => {
    const value = own(row, secondKey);
    return value === undefined ? [] : [{ topKey, secondKey, value }];
  });
}

function summaryOf(entries: readonly Entry[]): Found {
  const [first] = entries;
  const areAlike = entries.every(({ value }) => equal(value, first?.value));
  const byKeys = Object.fromEntries(entries.map(({ topKey, secondKey, value }) => [`${topKey} ${secondKey}`, value]));
  return {
    topKeys: unique(entries.map(({ topKey }) => topKey)),
    secondKeys: unique(entries.map(({ secondKey }) => secondKey)),
    onlyValue: areAlike ? first?.value : undefined,
    isEmpty: entries.length === 0,
    digest: digest(byKeys),
  };
}

class Mappings {
  readonly #found = new Map<string, Found>();
  readonly #bySecondKey = new Map<JsonObject, Map<string, Entry[]>>();
  readonly #hasMacro: boolean;
  #digestOfAll?: string;

  constructor(private readonly section: JsonObject) {
    this.#hasMacro = hasMacro(section);
  }

  /** `name` is undefined if it is not known. */
  find(name: string | undefined, topKeys: Keys, secondKeys: Keys): Found {
    if (name === undefined || this.#hasMacro) {
      this.#digestOfAll ??= digest(this.section);
      return { topKeys: [], secondKeys: [], isEmpty: false, digest: this.#digestOfAll };
    }
    const map = asObject(own(this.section, name));
    const question = JSON.stringify([name, topKeys, secondKeys]);
    return remember(this.#found, question, () => summaryOf(this.#entries(map, topKeys, secondKeys)));
  }

  #entries(map: JsonObject, topKeys: Keys, secondKeys: Keys): Entry[] {
    if (topKeys !== undefined || secondKeys === undefined) {
      return (topKeys ?? Object.keys(map)).flatMap((topKey) => entriesUnder(map, topKey, secondKeys));
    }
    const columns = remember(this.#bySecondKey, map, () =>
      groupBy(this.#entries(map, undefined, undefined), ({ secondKey }) => secondKey),
    );
    return secondKeys.flatMap((secondKey) => columns.get(secondKey) ?? []);
  }
}

/** The value of a lookup that has no row in a scenario. The template cannot be deployed there. */
const NO_ROW = unknownFrom('no row');

export const hasNoRow = (value: Json | undefined): boolean =>
  typeof value === 'string' && partsOf(value).includes(NO_ROW);

export function withoutMissingRows(value: Json): Json {
  if (Array.isArray(value)) return value.filter((item) => !hasNoRow(item)).map(withoutMissingRows);
  if (!isObject(value)) return value;
  return mapValues(value, (inner) => (hasNoRow(inner) ? undefined : withoutMissingRows(inner)));
}

/** An unknown part of a key, and the texts with which the key finds a row. */
interface OpenKey {
  readonly subject: string;
  readonly texts: readonly string[];
}

export class Lookups {
  readonly #mappings: Mappings;

  constructor(
    section: JsonObject,
    private readonly origins: Origins,
  ) {
    this.#mappings = new Mappings(section);
  }

  /** `argument` is resolved in `scenario`, and `again` makes the whole lookup in another. */
  find(argument: Json[], scenario: Scenario, again: (scenario: Scenario) => Json | undefined): Json {
    const [name = null, ...rest] = argument.slice(0, 3).map((key) => withAssumedTexts(key, scenario));
    const [topKey = null, secondKey = null] = rest;
    const keys = [name, topKey, secondKey];
    const { DefaultValue } = asObject(argument[3]);
    if (keys.some(hasNoRow)) return NO_ROW;

    const { origins } = this;
    const found = this.#mappings.find(
      knownScalar(name),
      origins.possibleTexts(topKey),
      origins.possibleTexts(secondKey),
    );
    if (found.isEmpty && DefaultValue !== undefined) return DefaultValue;
    if (found.isEmpty && !equal(keys, argument.slice(0, 3))) return NO_ROW;
    // Without a default, keys that find nothing fail the deploy.
    const mustBeFound = DefaultValue === undefined || !keys.some(isUnknown);
    if (mustBeFound && found.onlyValue !== undefined) return found.onlyValue;

    const computation = ['Fn::FindInMap', keys, DefaultValue ?? null, found.digest];
    const id = digest(computation);
    const next = (inner: Scenario): readonly Choice[] => origins.choicesIn(again(inner));
    const unknown = (choices: Choice[]): string => origins.unknown(id, { ...origins.behind(argument), choices });
    // A key that is itself a lookup, or an Fn::If, is settled first.
    const [ofKey] = origins.choicesIn(keys);
    if (ofKey) return unknown([{ ...ofKey, id, next }]);

    const open = this.#openKey(topKey, found.topKeys) ?? this.#openKey(secondKey, found.secondKeys);
    if (!open) return unknown([]);
    const options = this.#rows(open, knownScalar(name) ?? '?', DefaultValue !== undefined);
    for (const option of options) {
      const { formula, value } = option;
      const isTaken = scenario.takesFirst ? scenario.assuming(option) : scenario.valueOf(formula) === value;
      if (!isTaken) continue;
      if (formula.type !== 'equals') return DefaultValue ?? NO_ROW;
      const withRow = keys.map((key) => withTexts(key, (part) => (part === open.subject ? formula.text : part)));
      return this.find([...withRow, ...argument.slice(3)], scenario, again);
    }
    return unknown([{ subject: open.subject, id, isOfRows: true, options, next }]);
  }

  /** Undefined for a key that is known, or whose parts cannot be told apart in the name of a row. */
  #openKey(key: Json, rows: readonly string[]): OpenKey | undefined {
    if (typeof key !== 'string' || rows.length === 0) return undefined;
    const parts = partsOf(key);
    const [subject, ...others] = parts.filter(isUnknown);
    if (subject === undefined) return undefined;
    if (others.length > 0) {
      const limited = [subject, ...others].find((part) => this.origins.of(part).allowed);
      return limited === undefined ? undefined : { subject: limited, texts: this.origins.of(limited).allowed ?? [] };
    }
    const place = parts.indexOf(subject);
    const [prefix, suffix] = [parts[place - 1] ?? '', parts[place + 1] ?? ''];
    const fitting = rows.filter((row) => row.startsWith(prefix) && row.slice(prefix.length).endsWith(suffix));
    return { subject, texts: fitting.map((row) => row.slice(prefix.length, row.length - suffix.length)) };
  }

  #rows({ subject, texts }: OpenKey, mapping: string, hasDefault: boolean): Assumption[] {
    const { name = `the key of ${mapping}`, allowed } = this.origins.of(subject);
    const rows = texts.map((text) => ({
      formula: equality(subject, text, allowed),
      value: true,
      words: `${name} is ${text}`,
    }));
    if (!hasDefault) return rows;
    const anyRow = combination(
      'or',
      rows.map(({ formula }) => formula),
    );
    return [...rows, { formula: anyRow, value: false, words: `${name} has no row in ${mapping}` }];
  }
}

const withTexts = (key: Json, fill: (part: string) => string): Json =>
  typeof key === 'string' ? joinTexts(partsOf(key).map(fill)) : key;

const withAssumedTexts = (key: Json, scenario: Scenario): Json =>
  withTexts(key, (part) => scenario.textOf(part) ?? part);
