// Finds the differences that every deploy brings: an image's new tag or digest, and the stamps of its build.
import { lazy } from '../../util/collections';
import { globs, type Matcher } from '../../util/glob';
import { asObjects, asText, type JsonObject } from '../../util/json';
import { comparableText } from '../../util/unknown';
import { haveSameSource, IMAGE_PATH, parseImage } from '../schema/image';
import { credentialsIn, maskImage } from '../schema/redact';
import type { Difference } from './compare';

/** The usual names of the variables that say which build is running. The manual lists them. */
export const STAMP_NAMES = {
  commit: [
    'COMMIT',
    'COMMIT_{SHA,SHA1,HASH,ID,SHORT,SHORT_SHA,SHA_SHORT,TAG,TIMESTAMP}',
    '{GIT,VCS,SOURCE,BUILD}_{COMMIT,COMMIT_SHA,COMMIT_HASH,COMMIT_ID,COMMIT_SHORT,SHA,SHORT_SHA,SHA_SHORT,HASH,REV,REVISION,REF,TAG}',
    '{SHA,SHA1,SHORT_SHA,REVISION,SOURCE_VERSION,RESOLVED_SOURCE_VERSION}',
  ],
  build: [
    'BUILD',
    '{BUILD,PIPELINE,RUN}_{NUMBER,NUM,NO,ID,URL}',
    'BUILD_VERSION',
    'CI_JOB_{ID,URL}',
    'IMAGE_{TAG,VERSION,DIGEST,SHA}',
  ],
  release: ['RELEASE', '{RELEASE,DEPLOY,DEPLOYMENT}_{ID,NUMBER,VERSION,TAG,SHA}', 'RELEASE_NAME'],
  version: ['VERSION', 'CODE_VERSION'],
  time: ['{BUILD,RELEASE,DEPLOY,DEPLOYMENT}_{TIME,DATE,TIMESTAMP,TS}', '{BUILT,RELEASED,DEPLOYED}_AT'],
} as const;

/** A name may start with one of these: the application itself, or a tool that builds or observes it. */
export const STAMP_PREFIXES = [
  'APP',
  'APPLICATION',
  'SERVICE',
  'CI',
  'GITHUB',
  'CIRCLE',
  'BUILDKITE',
  'BITBUCKET',
  'CODEBUILD',
  'DD',
  'SENTRY',
  'OTEL_SERVICE',
  'NEW_RELIC_METADATA',
  'NEXT_PUBLIC',
  'REACT_APP',
  'VITE',
] as const;

export const STAMP_LABELS = [
  'org.opencontainers.image.{revision,version,created}',
  'org.label-schema.{vcs-ref,version,build-date}',
  'com.datadoghq.tags.version',
] as const;

// Compiling these takes milliseconds, and most scans see no deploy.
const usual = lazy(() => ({
  isUsualName: globs(Object.values(STAMP_NAMES).flat()),
  isUsualLabel: globs(STAMP_LABELS),
}));

/** `GIT_SHA` for `gitSha`, `git-sha` and `git.sha`. */
function inUpperSnakeCase(name: string): string {
  const withBreaks = name.replace(/([a-z\d])([A-Z])/g, '$1_$2');
  return withBreaks.replace(/[.-]/g, '_').toUpperCase();
}

/** `alsoStamps` matches the names of the `deployStamps` setting. */
function isDeployStamp(name: string, alsoStamps?: Matcher): boolean {
  const { isUsualName, isUsualLabel } = usual();
  if (isUsualLabel(name) || alsoStamps?.(name)) return true;
  const spelt = inUpperSnakeCase(name);
  if (isUsualName(spelt)) return true;
  return STAMP_PREFIXES.some((prefix) => spelt.startsWith(`${prefix}_`) && isUsualName(spelt.slice(prefix.length + 1)));
}

const VARIABLE_OR_LABEL_PATH = /^containerDefinitions\[[^\]]*\]\.(environment|dockerLabels)\[/;
const VERSION_NAME = /version|sha|commit|tag|release|revision|build|image/i;
/** The version of something that the application talks to, or is configured by. */
const OTHER_VERSION_NAME = /(^|[^a-z])(db|database|api|schema|migrations?|protocol|config|engine|tls|key)([^a-z]|$)/i;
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
    maskImage(comparableText(image) ?? ''),
  ]);
}

function versionChangesOf(image: Difference): VersionChange[] {
  const before = parseImage(comparableText(image.before.meaning) ?? '');
  const after = parseImage(comparableText(image.after.meaning) ?? '');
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
  if (VERSION_NAME.test(name)) return !OTHER_VERSION_NAME.test(name) || COMMIT_HASH.test(value);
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

function followsImage({ name, before, after }: Difference, image: VersionChange): boolean {
  const from = comparableText(before.meaning);
  const to = comparableText(after.meaning);
  if (!from || !to) return false;

  const value = { from, to };
  if (looksLikeVersion(name, image.from) && containsChange(value, image)) return true;
  if (looksLikeVersion(name, value.from) && containsChange(image, value)) return true;
  return followsCommit(value, image);
}

/** The image comes from the same registry and repository, with the same credentials. */
export function keepsSource(image: Difference): boolean {
  const before = comparableText(image.before.meaning);
  const after = comparableText(image.after.meaning);
  if (before === undefined || after === undefined) return false;
  return credentialsIn(before) === credentialsIn(after) && haveSameSource(parseImage(before), parseImage(after));
}

/** Without a new image nothing is a stamp. `alsoStamps` matches the names of the `deployStamps` setting. */
export function findStamps(differences: readonly Difference[], alsoStamps?: Matcher): Set<Difference> {
  const images = differences.filter(({ path }) => IMAGE_PATH.test(path));
  if (images.length === 0) return new Set();

  const versionChanges = images.flatMap(versionChangesOf);
  const stampsBuild = (value: Difference): boolean =>
    isDeployStamp(value.name, alsoStamps) || versionChanges.some((change) => followsImage(value, change));
  const values = differences.filter(({ path }) => VARIABLE_OR_LABEL_PATH.test(path));
  return new Set([...images.filter(keepsSource), ...values.filter(stampsBuild)]);
}
