// AWS's reason for a failure may quote the launcher's free text: whole, escaped, or cut off at either end.
import { MASK } from '../definition/schema/redact';
import { type Json, leaves } from '../util/json';
import { clip } from '../util/words';
import { knownText } from './loose';
import { parseInput } from './overrides';

const JSON_ESCAPE = /\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/g;
const PERCENT_ESCAPES = /(?:%[0-9a-fA-F]{2})+/g;
const MAX_LAYERS = 6;

function unescapeOnce(text: string): string {
  return text
    .replace(PERCENT_ESCAPES, (escapes) => Buffer.from(escapes.replaceAll('%', ''), 'hex').toString())
    .replace(JSON_ESCAPE, (escape) => JSON.parse(`"${escape}"`) as string);
}

/** Undoes layers of JSON and URL escaping, in text that may be neither as a whole. */
function unescapeText(text: string): string {
  let plain = text;
  for (let layer = 0; layer < MAX_LAYERS; layer++) plain = unescapeOnce(plain);
  return plain;
}

const MAX_REASON_LENGTH = 300;
const MAX_SEARCHED_LENGTH = 2000;
const MIN_SECRET_LENGTH = 4;
/** Shared text of this length is hidden wherever it stands. */
const LONG_FRAGMENT_LENGTH = 16;

const ORDINARY_WORDS = /^[A-Za-z][a-z ]{0,10}$/;
/** A cut can leave the end of an escape behind, such as `00e9`. */
const CUT_IN_ESCAPE_BEFORE = /(\.\.|\u2026)[\dA-Fa-fnrtu]{1,5}$/;
const CUT_OR_QUOTE_BEFORE = /(\.\.|[\u2026"'`=])$/;
const CUT_OR_QUOTE_AFTER = /^($|\s?(\.\.|\u2026|[[(<]trunc)|["'`%\\&\uFFFD])/;
/** An ARN may end in an email address, and `name:tag@sha256:` is an image's digest. */
const CREDENTIALS = /(?<=^|[\s"'(])(?!["'(]|arn:)\S+:\S+@(?!sha\d+:)/g;

interface Span {
  readonly start: number;
  readonly end: number;
}

/** A form writes a space as `+`. Positions in the text stay the same. */
const withSpaces = (text: string): string => text.replaceAll('+', ' ');
const comparable = (text: string): string => withSpaces(unescapeText(text));

/** Where the reason holds a whole value, or a whole word of one. */
function wholeQuotes(reason: string, values: readonly string[]): Span[] {
  const spans: Span[] = [];
  for (const secret of new Set(values.flatMap((value) => [value, ...value.split(/[\s=]/)]))) {
    if (secret.length < MIN_SECRET_LENGTH) continue;
    for (let start = reason.indexOf(secret); start >= 0; start = reason.indexOf(secret, start + 1)) {
      spans.push({ start, end: start + secret.length });
    }
  }
  return spans;
}

/** Each longest stretch of the reason that is also in the source. */
function sharedFragments(reason: string, source: string): Span[] {
  const spans: Span[] = [];
  let end = 0;
  for (let start = 0; start < reason.length; start++) {
    const previousEnd = Math.max(end, start);
    end = previousEnd;
    while (end < reason.length && source.includes(reason.slice(start, end + 1))) end++;
    if (end > previousEnd) spans.push({ start, end });
  }
  return spans;
}

function trimmed(reason: string, { start, end }: Span): Span {
  const fragment = reason.slice(start, end);
  return { start: end - fragment.trimStart().length, end: start + fragment.trimEnd().length };
}

/** Tells a piece of a value from letters that the reason's own words happen to share with it. */
function isQuotedPiece(reason: string, { start, end }: Span): boolean {
  const fragment = reason.slice(start, end);
  if (fragment.length < MIN_SECRET_LENGTH) return false;
  if (fragment.length >= LONG_FRAGMENT_LENGTH) return true;
  const before = reason.slice(0, start);
  const after = reason.slice(end);
  const endsAtCut = CUT_OR_QUOTE_AFTER.test(after);
  const startsInsideWord = /\w$/.test(before) && /^\w/.test(fragment) && !CUT_IN_ESCAPE_BEFORE.test(before);
  const endsInsideWord = /^\w/.test(after) && !/["'%\\]$/.test(fragment);
  if (startsInsideWord || endsInsideWord) return false;
  return !ORDINARY_WORDS.test(fragment) || endsAtCut || CUT_OR_QUOTE_BEFORE.test(before);
}

function maskSpans(text: string, spans: readonly Span[]): string {
  let masked = '';
  let position = 0;
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    if (start > position || masked === '') masked += text.slice(position, start) + MASK;
    position = Math.max(position, end);
  }
  return masked + text.slice(position);
}

/** The reason without any image's credentials, and without what it quotes of `freeText` and of input `templates`. */
export function readFailureReason(
  value: Json | undefined,
  freeText: Json[] = [],
  templates: Json[] = [],
): string | undefined {
  const written = knownText(value);
  if (written === undefined) return undefined;
  const reason = unescapeText(written.slice(0, MAX_SEARCHED_LENGTH));
  const searched = withSpaces(reason);
  const templateValues = templates.map((template) => parseInput(template) ?? null);
  const values = leaves([freeText, templateValues]).map(comparable);
  const source = [...values, ...leaves(templates).map(comparable)].join('\u0000');

  const fragments = sharedFragments(searched, source).map((span) => trimmed(searched, span));
  const spans = [...wholeQuotes(searched, values), ...fragments.filter((span) => isQuotedPiece(searched, span))];
  const masked = maskSpans(reason, spans).replace(CREDENTIALS, `${MASK}@`);
  return clip(masked === reason ? written : masked, MAX_REASON_LENGTH);
}
