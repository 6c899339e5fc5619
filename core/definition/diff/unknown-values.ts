// Decides whether two values differ when parts of them are not known yet.
import { equal, isObject, type Json } from '../../util/json';
import { isUnknown, isWhollyUnknown, mayBeEqual, shownText, UNKNOWN } from '../../util/unknown';
import type { Field, ListField } from '../schema/field';
import type { FieldNode } from '../schema/tree';

const isArn = (text: string): boolean => shownText(text).startsWith('arn:');

function textsMustDiffer(field: Field, before: Json | undefined, after: Json | undefined): boolean {
  if (field.type !== 'text') return false;
  // A text that is left out is at most the same as an empty one.
  if (before === undefined) return typeof after === 'string' && !mayBeEqual('', after);
  if (after === undefined) return typeof before === 'string' && !mayBeEqual(before, '');
  if (typeof before !== 'string' || typeof after !== 'string') return false;
  // Two spellings may mean the same, as a role's name and its ARN do.
  if (field.spelling && !(isArn(before) && isArn(after))) return false;
  return !mayBeEqual(before, after);
}

function sequencesMustDiffer({ item }: ListField, before: Json[], after: Json[]): boolean {
  for (let index = 0; index < Math.max(before.length, after.length); index++) {
    const [earlier, later] = [before[index], after[index]];
    if (earlier !== UNKNOWN && equal(earlier, later)) continue;
    // Such an item may turn out to be no item at all, which moves those after it.
    if (isWhollyUnknown(earlier) || isWhollyUnknown(later)) return false;
    if (earlier === undefined || later === undefined || textsMustDiffer(item, earlier, later)) return true;
  }
  return false;
}

/** Whether two values differ whatever their unknown parts turn out to be. */
export function mustDiffer(before: FieldNode, after: FieldNode): boolean {
  const { field } = after;
  if (field !== before.field) return false;
  if (field.type !== 'list') return textsMustDiffer(field, before.meaning, after.meaning);
  const [earlier = [], later = []] = [before.meaning, after.meaning];
  if (field.order !== 'sequence' || !Array.isArray(earlier) || !Array.isArray(later)) return false;
  return sequencesMustDiffer(field, earlier, later);
}

/** An entry's key with its unknown parts. An entry that is unknown as a whole may have any key. */
function keyWithGaps(field: ListField, { meaning, key = '' }: FieldNode): string {
  if (isUnknown(meaning)) return UNKNOWN;
  const written = isObject(meaning) ? field.key?.of(meaning) : undefined;
  return typeof written === 'string' ? written : key;
}

/** Gives a test of whether an entry that `list` seems to lack may be one of its entries after all. */
export function mayBeEntryOf(field: ListField, list: FieldNode): (entry: FieldNode) => boolean {
  const keys = [...(list.children?.values() ?? [])].map((entry) => keyWithGaps(field, entry));
  const openKeys = keys.filter(isUnknown);
  return (entry) => {
    const key = keyWithGaps(field, entry);
    if (isWhollyUnknown(key)) return true;
    const candidates = isUnknown(key) ? keys : openKeys;
    return candidates.some((candidate) => mayBeEqual(candidate, key));
  };
}
