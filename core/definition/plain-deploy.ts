import { asObjects, asText, type JsonObject } from '../util/json';
import type { Difference } from './compare';
import type { Analysis } from './diff';

const IMAGE = /^containerDefinitions\[[^\]]*\]\.image$/;
const FOLLOWER = /^containerDefinitions\[[^\]]*\]\.(environment|dockerLabels)\[/;
const NAMES_A_VERSION = /version|sha|commit|tag|release|revision|build|image/i;

/** Each container's image, by container name. */
export function imagesOf(canonical: JsonObject): [container: string, image: string][] {
  return asObjects(canonical.containerDefinitions).map(({ name, image }) => [asText(name) ?? '', asText(image) ?? '']);
}

/** The tag and the digest of an image, as far as it has them. */
function versionsOf(image: unknown): (string | undefined)[] {
  const [, tag, hash] = /^[^:@]*(?::([^@]+))?(?:@(?:sha256:)?(.+))?$/.exec(asText(image)?.split('/').pop() ?? '') ?? [];
  return [tag, hash];
}

function follows({ name, before, after }: Difference, oldTag: string, newTag: string): boolean {
  const [was, is] = [asText(before.meaning), asText(after.meaning)];
  if (!was || !is) return false;
  // WORKERS going from 1 to 2 beside an image going from :1 to :2 is a coincidence.
  const isTelling = (text: string): boolean =>
    NAMES_A_VERSION.test(name) || (text.length >= 5 && !/^\d{0,6}$|^[a-z-]+$/.test(text));
  if (isTelling(oldTag) && was.split(oldTag).join(newTag) === is) return true;
  if (isTelling(was) && oldTag.split(was).join(is) === newTag) return true;
  const shortHash = (tag: string): string => /[0-9a-f]{7,}/.exec(tag)?.[0] ?? '\u0000';
  return (
    was.startsWith(shortHash(oldTag)) && is.startsWith(shortHash(newTag)) && shortHash(oldTag) !== shortHash(newTag)
  );
}

/** Only images changed, and values that follow an image's tag, such as GIT_SHA or DD_VERSION. */
export function isPlainDeploy({ differences }: Analysis): boolean {
  const images = differences.filter(({ path }) => IMAGE.test(path));
  const moves = images.flatMap(({ before, after }) => {
    const [was, is] = [versionsOf(before.meaning), versionsOf(after.meaning)];
    return was.flatMap((from, index) => (from && is[index] && from !== is[index] ? [[from, is[index]] as const] : []));
  });
  const isFollower = (difference: Difference): boolean =>
    FOLLOWER.test(difference.path) && moves.some((move) => follows(difference, ...move));
  return images.length > 0 && differences.every((difference) => images.includes(difference) || isFollower(difference));
}
