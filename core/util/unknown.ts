// Values that a plan or template leaves open. Each is a string with a marker, which `shownText` takes out again.
import { asList, asText, digest, type Json, someLeaf, tryParse } from './json';

/** Stands for a value that a plan or template leaves open. No two are taken to be equal. */
export const UNKNOWN = '\u0000unknown';

/** How an unknown value, or an unknown part of a text, is shown. */
export const SHOWN_UNKNOWN = '(unknown)';

const PARTLY_KNOWN = `${UNKNOWN}+`;

/** An open value that comes from an expression: equal to the same expression, and otherwise unknown. */
export const unknownFrom = (expression: string): string => `${UNKNOWN}:${expression}`;

/** True of a partly known text too. */
export const isUnknown = (value: unknown): boolean => typeof value === 'string' && value.startsWith(UNKNOWN);
export const holdsUnknown = (value: Json | undefined): boolean => someLeaf(value, isUnknown);

export const isPartlyKnown = (value: unknown): boolean => typeof value === 'string' && value.startsWith(PARTLY_KNOWN);
export const isWhollyUnknown = (value: unknown): boolean => isUnknown(value) && !isPartlyKnown(value);

/** A text's literal parts and wholly unknown parts, in order. */
export function partsOf(text: string): string[] {
  if (!isPartlyKnown(text)) return [text];
  return asList(tryParse(text.slice(PARTLY_KNOWN.length))).filter((part) => typeof part === 'string');
}

/** Joins texts of which any may be unknown, and keeps what is known of them. */
export function joinTexts(texts: readonly string[]): string {
  const parts: string[] = [];
  let literal = '';
  for (const part of texts.flatMap(partsOf)) {
    if (part === UNKNOWN) return UNKNOWN;
    if (isUnknown(part)) {
      parts.push(literal, part);
      literal = '';
    } else {
      literal += part;
    }
  }
  const nonEmpty = [...parts, literal].filter((part) => part !== '');
  if (nonEmpty.length <= 1) return nonEmpty.join('');
  return PARTLY_KNOWN + JSON.stringify(nonEmpty);
}

/** The text with what `fill` gives in place of each unknown part. */
export function fillGaps(text: string, fill: (unknown: string) => string): string {
  if (!isUnknown(text)) return text;
  const filled = partsOf(text).map((part) => (isUnknown(part) ? fill(part) : part));
  return filled.join('');
}

/** `(unknown)/web:1`. The literal parts may hold a secret, like any other text. */
export const shownText = (text: string): string => fillGaps(text, () => SHOWN_UNKNOWN);

/** Single characters, and unknown parts. */
type Tokens = readonly string[];

function tokensOf(text: string): Tokens {
  return partsOf(text).flatMap((part) => (isUnknown(part) ? [part] : part.split('')));
}

function sharedLength(a: Tokens, b: Tokens): number {
  let length = 0;
  while (length < a.length && a[length] === b[length] && a[length] !== UNKNOWN) length++;
  return length;
}

/** One expression has one value, so what both texts start or end with cannot set them apart. */
function withoutSharedEnds(a: Tokens, b: Tokens): [Tokens, Tokens] {
  const start = sharedLength(a, b);
  const [restOfA, restOfB] = [a.slice(start), b.slice(start)];
  const end = sharedLength(restOfA.toReversed(), restOfB.toReversed());
  return [restOfA.slice(0, restOfA.length - end), restOfB.slice(0, restOfB.length - end)];
}

function literalRuns(tokens: Tokens): string[] {
  const text = tokens.map((token) => (isUnknown(token) ? UNKNOWN : token)).join('');
  return text.split(UNKNOWN);
}

function holdsInOrder(text: string, runs: readonly string[]): boolean {
  let from = 0;
  for (const run of runs) {
    const at = text.indexOf(run, from);
    if (at === -1) return false;
    from = at + run.length;
  }
  return true;
}

const areCharacters = (...tokens: (string | undefined)[]): boolean =>
  tokens.every((token) => token !== undefined && !isUnknown(token));

/** A text that can be taken apart like a known one: each unknown part is a word that only the same expression gives. */
export function comparableText(value: Json | undefined): string | undefined {
  const text = asText(value);
  return text === undefined ? undefined : fillGaps(text, (unknown) => digest(unknown));
}

/** False only if no values of the unknown parts make the two equal. */
export function mayBeEqual(first: string, second: string): boolean {
  if (!isUnknown(first) && !isUnknown(second)) return first === second;
  const [a, b] = withoutSharedEnds(tokensOf(first), tokensOf(second));
  if (areCharacters(a[0], b[0]) || areCharacters(a.at(-1), b.at(-1))) return false;
  if (!a.some(isUnknown)) return holdsInOrder(a.join(''), literalRuns(b));
  if (!b.some(isUnknown)) return holdsInOrder(b.join(''), literalRuns(a));
  return true;
}

const AFTER_APPLY = unknownFrom('apply:');

/** What only applying Terraform source would show. `identity` is the same for values that are made in the same way. */
export const unknownUntilApply = (identity: string): string => AFTER_APPLY + identity;

/** As against a placeholder or a template's parameter, which the user fills in. */
export const awaitsApply = (value: unknown): boolean =>
  typeof value === 'string' && partsOf(value).some((part) => part === UNKNOWN || part.startsWith(AFTER_APPLY));
