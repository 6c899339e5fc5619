// Puts names from a definition into findings, without showing a secret or growing too long.
import { isSecretName, isSensitive, MASK, maskName, type SensitiveValues } from '../../definition/schema/redact';
import { unique } from '../../util/collections';
import { digest } from '../../util/json';
import { clip, nearest, shortList } from '../../util/words';

const MAX_NAME_LENGTH = 60;
const MAX_NAMES = 5;

/** A name in quotes. Those of containers and variables are shown even if sensitive, as in the path of a change. */
export function quoted(name: string, secrets: SensitiveValues = {}): string {
  if (isSecretName(name) || isSensitive(name, secrets)) return MASK;
  return `"${clip(name, MAX_NAME_LENGTH)}"`;
}

export const listed = (items: readonly string[]): string => shortList(unique(items), MAX_NAMES);

/** The candidate that a misspelt name most likely means. */
export const nearestName = (name: string, candidates: readonly string[]): string | undefined =>
  nearest(name.slice(0, MAX_NAME_LENGTH), candidates);

/** A finding's part, which is stored with it: a name if that is short and harmless, or else its hash. */
export const partFor = (name: string): string => (/^[\w-]{1,60}$/.test(name) ? name : digest(maskName(name), 8));
