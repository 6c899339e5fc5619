// When a repository's lifecycle rules will take an image. They pay no heed to whether it is in use.
import { malformedAnswer } from '../reads/failure';
import { readAllPages } from '../reads/reader';
import { lazy } from '../util/collections';
import { globs } from '../util/glob';
import { asObject, asObjects, asText, asTexts, type JsonObject, tryParse } from '../util/json';
import { DAY, parseTime } from '../util/time';
import type { Lookup } from './resource';

const WARNING_PERIOD = 7 * DAY;
const WARNING_PUSHES = 3;

export interface StoredImage {
  readonly digest?: string;
  readonly tags: readonly string[];
  readonly status?: string;
  readonly pushedAt: number;
  readonly pulledAt?: number;
  /** When it last came back from the archive. */
  readonly restoredAt?: number;
  /** It lists the images of several platforms. */
  readonly isIndex: boolean;
  /** A signature or the like, which belongs to another image. */
  readonly isArtifact: boolean;
}

export interface LifecycleRule {
  readonly priority: number;
  readonly tagStatus?: string;
  /** Every one of them must match one of an image's tags. */
  readonly tagPatterns: readonly string[];
  readonly countType?: string;
  readonly count: number;
  readonly archives: boolean;
}

/** ECR acts within 24 hours of the time, or of the push. */
export type Expiry = { readonly rule: LifecycleRule } & ({ readonly at: number } | { readonly pushesLeft: number });

export function readImage(detail: JsonObject): StoredImage {
  return {
    digest: asText(detail.imageDigest),
    tags: asTexts(detail.imageTags),
    status: asText(detail.imageStatus),
    pushedAt: parseTime(detail.imagePushedAt) ?? Infinity,
    pulledAt: parseTime(detail.lastRecordedPullTime),
    restoredAt: parseTime(detail.lastActivatedAt),
    isIndex: /manifest\.list|image\.index/.test(asText(detail.imageManifestMediaType) ?? ''),
    isArtifact: detail.subjectManifestDigest !== undefined,
  };
}

/** The lowest priority first. Rules on the archive are left out: an image in use is not there. */
export function readLifecycleRules(policyText: string): LifecycleRule[] {
  const all = asObjects(asObject(tryParse(policyText)).rules);
  const rules = all.flatMap(({ rulePriority, selection, action }): LifecycleRule[] => {
    const { tagStatus, tagPrefixList, tagPatternList, storageClass, countType, countNumber } = asObject(selection);
    if (storageClass === 'archive') return [];
    const rule = {
      priority: Number(rulePriority),
      tagStatus: asText(tagStatus),
      tagPatterns: [...asTexts(tagPrefixList).map((prefix) => `${prefix}*`), ...asTexts(tagPatternList)],
      countType: asText(countType),
      count: Number(countNumber),
      archives: asObject(action).type === 'transition',
    };
    return [rule];
  });
  return rules.sort((a, b) => a.priority - b.priority);
}

function selects({ tagStatus, tagPatterns }: LifecycleRule, { tags }: StoredImage): boolean {
  if (tagStatus === 'untagged') return tags.length === 0;
  if (tagStatus !== 'tagged') return true;
  return tags.length > 0 && tagPatterns.every((pattern) => tags.some(globs([pattern])));
}

function byAge(rule: LifecycleRule, { pushedAt, pulledAt, restoredAt }: StoredImage, now: number): Expiry | undefined {
  const period = rule.count * DAY;
  const from = Math.max(pushedAt, restoredAt ?? 0, rule.countType === 'sinceImagePulled' ? (pulledAt ?? 0) : 0);
  const at = from + period;
  // Under a rule of a few days, every deploy would otherwise bring a warning.
  return at - now <= Math.min(WARNING_PERIOD, period / 2) ? { rule, at } : undefined;
}

/** An index keeps its images, and they take no place in a count. Only its manifest says which they are, so any may be. */
function mayBelongToIndex(image: StoredImage, all: readonly StoredImage[]): boolean {
  return image.tags.length === 0 && !image.isIndex && all.some(({ isIndex }) => isIndex);
}

/** Images that an earlier rule selects still count. */
function byCount(rule: LifecycleRule, image: StoredImage, all: readonly StoredImage[]): Expiry | undefined {
  const indexes = all.filter(({ isIndex }) => isIndex).slice(0, 1);
  const counted = all.filter((other) => selects(rule, other) && !other.isArtifact && !mayBelongToIndex(other, indexes));
  const newer = counted.filter(({ pushedAt }) => pushedAt > image.pushedAt).length;
  const pushesLeft = Math.max(0, rule.count - newer);
  // The newest image is as safe as the rule lets any be.
  return newer > 0 && pushesLeft <= WARNING_PUSHES ? { rule, pushesLeft } : undefined;
}

/** Undefined unless a rule will take the image soon. `listAll` gives the repository's images, and is seldom needed. */
export async function expiryOf(
  image: StoredImage,
  rules: readonly LifecycleRule[],
  listAll: () => Promise<StoredImage[]>,
  now: number,
): Promise<Expiry | undefined> {
  // An image that a rule's tags select is safe from every later rule.
  const first = rules.find((rule) => selects(rule, image));
  if (!first) return undefined;

  let expiry: Expiry | undefined;
  if (first.countType === 'imageCountMoreThan') expiry = byCount(first, image, await listAll());
  else if (first.countType === 'sinceImagePushed' || first.countType === 'sinceImagePulled') {
    expiry = byAge(first, image, now);
  }
  const isKept = expiry !== undefined && image.tags.length === 0 && mayBelongToIndex(image, await listAll());
  return isKept ? undefined : expiry;
}

/** Reads a repository's rules and its images when they are first needed. */
export function expiryForecast(
  lookup: Lookup,
  repositoryName: string,
  region: string,
): (image: StoredImage) => Promise<Expiry | undefined> {
  const rules = lazy(async () => {
    const answer = await lookup.read('ecr:GetLifecyclePolicy', { repositoryName }, region);
    const text = asText(answer?.lifecyclePolicyText);
    if (answer && text === undefined) throw malformedAnswer('ecr:GetLifecyclePolicy');
    return readLifecycleRules(text ?? '');
  });
  const listAll = lazy(async () => {
    const images = await readAllPages(lookup, {
      action: 'ecr:DescribeImages',
      input: { repositoryName, maxResults: 1000 },
      itemsKey: 'imageDetails',
      tokenKey: 'nextToken',
      region,
    });
    return asObjects(images).map(readImage);
  });
  return async (image) => expiryOf(image, await rules(), listAll, lookup.now);
}
