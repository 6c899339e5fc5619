// What Fn::FindInMap may find. Only those entries bear on its value, so an edit to any other changes nothing.
import { groupBy, remember } from '../../core/util/collections';
import { asObject, digest, equal, type Json, type JsonObject, own } from '../../core/util/json';
import { hasMacro } from './calls';

/** The texts that a key may be. Undefined if it may be any. */
type Keys = readonly string[] | undefined;

interface Entry {
  readonly topKey: string;
  readonly secondKey: string;
  readonly value: Json;
}

export interface Found {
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
  return { onlyValue: areAlike ? first?.value : undefined, isEmpty: entries.length === 0, digest: digest(byKeys) };
}

export class Mappings {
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
      return { isEmpty: false, digest: this.#digestOfAll };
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
