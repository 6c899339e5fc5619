import { type Json, leaves } from '../util/json';
import { knownText } from './loose';
import { freeTextOf } from './overrides';

const MAX_REASON_LENGTH = 300;
const MIN_SECRET_LENGTH = 4;

/** AWS's reason for a failure, without the variables and commands of the override that it may quote. */
export function readFailureReason(value: Json | undefined, override?: Json): string | undefined {
  let reason = knownText(value);
  if (reason === undefined) return undefined;
  const texts = leaves(freeTextOf(override));
  const textsAndWords = texts.flatMap((text) => [text, ...text.split(/[\s=]/)]);
  const secrets = textsAndWords.filter((text) => text.length >= MIN_SECRET_LENGTH);
  const longestFirst = secrets.toSorted((a, b) => b.length - a.length);
  for (const secret of longestFirst) reason = reason.replaceAll(secret, '(hidden)');
  return reason.slice(0, MAX_REASON_LENGTH);
}
