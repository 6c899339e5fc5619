// Tells a renamed container from one that was removed while another was added.
import { groupBy } from '../../util/collections';
import { asObjects, type Json, type JsonObject, stableJson } from '../../util/json';
import { comparableText } from '../../util/unknown';
import { parseImage } from '../schema/image';

export function imageSourceOf({ image }: JsonObject): string {
  const { registry, repository } = parseImage(comparableText(image) ?? '');
  return `${registry}/${repository}`;
}

/** What two containers may have in common, the strongest sign of a rename first. */
const LIKENESSES: readonly ((container: JsonObject) => string)[] = [
  (container) => stableJson({ ...container, name: '' }),
  ({ image, command, entryPoint }) => stableJson([image, command, entryPoint]),
  imageSourceOf,
];

function missingFrom(containers: readonly JsonObject[], others: readonly JsonObject[]): Set<JsonObject> {
  const names = new Set(others.map(({ name }) => name));
  return new Set(containers.filter(({ name }) => !names.has(name)));
}

/** Gives each renamed container its earlier self. Both lists are canonical. */
export function findRenames(listBefore: Json | undefined, listAfter: Json | undefined): Map<JsonObject, JsonObject> {
  const [before, after] = [asObjects(listBefore), asObjects(listAfter)];
  const removed = missingFrom(before, after);
  const added = missingFrom(after, before);
  const renames = new Map<JsonObject, JsonObject>();
  // A task's only container is the same one, whatever became of it.
  const isOnlyContainer = before.length === 1 && after.length === 1;
  for (const likenessOf of isOnlyContainer ? [(): string => ''] : LIKENESSES) {
    const removedAlike = groupBy(removed, likenessOf);
    for (const [likeness, [later, otherLater]] of groupBy(added, likenessOf)) {
      const [earlier, otherEarlier] = removedAlike.get(likeness) ?? [];
      if (!earlier || otherEarlier || otherLater) continue;
      renames.set(later, earlier);
      removed.delete(earlier);
      added.delete(later);
    }
  }
  return renames;
}
