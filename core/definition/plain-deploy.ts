import { asObjects, asText, type Json, type JsonObject } from '../util/json';
import type { Difference } from './compare';
import { type Analysis, changesCredentials } from './diff';
import { maskImage } from './mask';

const IMAGE_PATH = /^containerDefinitions\[[^\]]*\]\.image$/;
const VARIABLE_OR_LABEL_PATH = /^containerDefinitions\[[^\]]*\]\.(environment|dockerLabels)\[/;
const VERSION_NAME = /version|sha|commit|tag|release|revision|build|image/i;
const TAG_AND_DIGEST = /^[^:@]*(?::(?<tag>[^@]+))?(?:@(?:sha256:)?(?<digest>.+))?$/;
const SMALL_NUMBER_OR_WORD = /^\d{0,6}$|^[a-z-]+$/;
const COMMIT_HASH = /[0-9a-f]{7,}/;
const MIN_DISTINCTIVE_LENGTH = 5;

/** An image's tag or digest, before and after. */
interface VersionChange {
  readonly from: string;
  readonly to: string;
}

/** Each container's image without its credentials, by container name. */
export function imagesOf(canonical: JsonObject): [container: string, image: string][] {
  return asObjects(canonical.containerDefinitions).map(({ name, image }) => [
    asText(name) ?? '',
    maskImage(asText(image) ?? ''),
  ]);
}

function tagAndDigestOf(image: Json | undefined): { readonly tag?: string; readonly digest?: string } {
  const lastSegment = asText(image)?.split('/').at(-1) ?? '';
  return TAG_AND_DIGEST.exec(lastSegment)?.groups ?? {};
}

function versionChangesOf(image: Difference): VersionChange[] {
  const before = tagAndDigestOf(image.before.meaning);
  const after = tagAndDigestOf(image.after.meaning);
  const changes: VersionChange[] = [];
  for (const part of ['tag', 'digest'] as const) {
    const from = before[part];
    const to = after[part];
    if (from && to && from !== to) changes.push({ from, to });
  }
  return changes;
}

/** WORKERS going from 1 to 2 beside an image going from :1 to :2 is a coincidence. */
function looksLikeVersion(name: string, value: string): boolean {
  if (VERSION_NAME.test(name)) return true;
  return value.length >= MIN_DISTINCTIVE_LENGTH && !SMALL_NUMBER_OR_WORD.test(value);
}

/** Whether the outer text changed by the inner change alone. */
function containsChange(outer: VersionChange, inner: VersionChange): boolean {
  return outer.from.split(inner.from).join(inner.to) === outer.to;
}

/** Whether the value is the full hash of a commit whose short hash is in the image's tag. */
function followsCommit(value: VersionChange, image: VersionChange): boolean {
  const oldHash = COMMIT_HASH.exec(image.from)?.[0];
  const newHash = COMMIT_HASH.exec(image.to)?.[0];
  if (!oldHash || !newHash || oldHash === newHash) return false;
  return value.from.startsWith(oldHash) && value.to.startsWith(newHash);
}

function followsImage({ path, name, before, after }: Difference, image: VersionChange): boolean {
  const from = asText(before.meaning);
  const to = asText(after.meaning);
  if (!VARIABLE_OR_LABEL_PATH.test(path) || !from || !to) return false;

  const value = { from, to };
  if (looksLikeVersion(name, image.from) && containsChange(value, image)) return true;
  if (looksLikeVersion(name, value.from) && containsChange(image, value)) return true;
  return followsCommit(value, image);
}

/** Only images changed, and values that follow an image's tag, such as GIT_SHA or DD_VERSION. */
export function isPlainDeploy({ differences }: Analysis): boolean {
  const images = differences.filter(({ path }) => IMAGE_PATH.test(path));
  if (images.length === 0 || images.some(changesCredentials)) return false;
  const versionChanges = images.flatMap(versionChangesOf);
  const others = differences.filter(({ path }) => !IMAGE_PATH.test(path));
  return others.every((difference) => versionChanges.some((change) => followsImage(difference, change)));
}
