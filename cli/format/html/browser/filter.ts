// What the reader has asked for, and whether a part of the page passes.

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;

interface Term {
  readonly pattern: RegExp;
  readonly revision?: number;
}

export interface Filter {
  readonly terms: readonly Term[];
  readonly severity?: string;
  readonly account?: string;
  /** The last moment that is shown. NaN, which hides nothing, if what was typed is not a time. */
  readonly upTo?: number;
  readonly hidesDeploys: boolean;
}

/** A plain word is the start of a name. A glob, or a name before a revision, is the whole name. */
function parseTerm(term: string): Term {
  const [, name = '', revision] = /^(.*?)(?::(\d*))?$/.exec(term) ?? [];
  const literal = name.replace(/[.+^$()|[\]{}\\]/g, '\\$&');
  const withChoices = literal.replace(/\\\{([^{}]*)\\\}/g, (_, list: string) => `(${list.replace(/\s*,\s*/g, '|')})`);
  const source = withChoices.replace(/\*+/g, '.*').replaceAll('?', '.');
  const isWhole = revision !== undefined || /[*?{]/.test(name);
  return { pattern: new RegExp(`^${source}${isWhole ? '$' : ''}`, 'i'), revision: Number(revision) || undefined };
}

/** Spaces and commas separate them, except between braces. */
export const parseTerms = (text: string): Term[] => (text.match(/(?:\{[^{}]*\}|[^\s,])+/g) ?? []).map(parseTerm);

/** The end of the day, minute or second that the text names. Without a date, it is the last such time up to `end`. */
export function parseUpTo(text: string, end: number): number {
  const [, date, hours, minutes, seconds] =
    /^(\d{4}-\d\d-\d\d)?[ T]?(?:(\d\d?):(\d\d)(?::(\d\d))?)? ?(?:UTC|Z)?$/i.exec(text) ?? [];
  if (hours === undefined || minutes === undefined) return Date.parse(`${date ?? ''}T00:00Z`) + DAY - 1;
  const day = date ?? new Date(end).toISOString().slice(0, 10);
  const time = Date.parse(`${day}T${hours.padStart(2, '0')}:${minutes}:${seconds ?? '00'}Z`);
  const start = date === undefined && time > end ? time - DAY : time;
  return start + (seconds === undefined ? MINUTE : 1000) - 1;
}

export const words = (list = ''): string[] => list.split(' ').filter(Boolean);

function matchesTerm({ names, revision }: DOMStringMap, term: Term): boolean {
  if (!words(names).some((name) => term.pattern.test(name))) return false;
  return term.revision === undefined || revision === undefined || Number(revision) === term.revision;
}

/** `keys` are an element's data attributes, as `filteredBy` writes them. One that is left out passes its filter. */
export function passes(keys: DOMStringMap, { terms, severity, account, upTo, hidesDeploys }: Filter): boolean {
  if (account && keys.account && keys.account !== account) return false;
  if (severity && keys.severities !== undefined && !words(keys.severities).includes(severity)) return false;
  if (upTo !== undefined && Number(keys.time) > upTo) return false;
  if (hidesDeploys && keys.plain !== undefined) return false;
  return terms.length === 0 || !keys.names || terms.some((term) => matchesTerm(keys, term));
}

export const all = <E extends Element = HTMLElement>(selector: string, root: ParentNode = document): E[] => [
  ...root.querySelectorAll<E>(selector),
];

/** The elements that `filteredBy` has marked. */
export const FILTERED = '[data-names]';

export type Passing = ReadonlySet<HTMLElement>;
