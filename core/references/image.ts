// Images in the account's own ECR repositories. They are only described: no manifest or layer is read.
import { literalName } from '../definition/analysis/facts';
import { matching } from '../kinds/shared/event-rule';
import { malformedAnswer } from '../reads/failure';
import { readAllPages } from '../reads/reader';
import type { Scope } from '../util/arn';
import { chunks, groupBy, lazy, type NonEmpty, unique } from '../util/collections';
import { asObjects, asText, type Json, type JsonObject, stableJson } from '../util/json';
import { awsCommand } from '../util/shell';
import { expiryForecast, readImage, type StoredImage } from './lifecycle';
import { FOUND, type Lookup, type Loss, type Needed, type ResourceKind } from './resource';

const ECR_HOST = /^(\d{12})\.dkr[.-]ecr(?:-fips)?\.([a-z\d-]+)\.(?:amazonaws\.com(?:\.cn)?|on\.aws)$/;
const IMAGE_NAME = /^[a-z\d._/-]{1,256}(:[\w.-]{1,300})?(@sha256:[\da-f]{64})?$/;

const MAX_SERVICE_REVISIONS = 20;
const MAX_IDS_PER_CALL = 100;

/** An image, with what a new task would ask ECR for. */
interface Pull {
  readonly needed: Needed;
  readonly repository: string;
  readonly tag?: string;
  readonly digest?: string;
  /** The digest that its service runs could not be read. */
  readonly isInDoubt: boolean;
}

export const repositoryOf = (imageName: string): string => imageName.replace(/[:@].*/, '');

function imageOf({ name: container, image }: JsonObject, scope: Scope): Needed[] {
  const [host = '', ...path] = (asText(image) ?? '').split('/');
  const [, account, region = ''] = ECR_HOST.exec(host) ?? [];
  const written = path.join('/');
  // Another account's repository seldom lets more than a pull through.
  if (account !== scope.account || !IMAGE_NAME.test(written)) return [];
  const name = /[:@]/.test(written) ? written : `${written}:latest`;
  return [{ type: 'image', id: `${host}/${name}`, name, region, container: literalName(container) }];
}

/** A service pulls the digest that its deployment began with, wherever the tag has moved since. */
async function pullsOf(lookup: Lookup, needed: readonly Needed[]): Promise<Pull[]> {
  const imagesByRevision = new Map<Json | undefined, JsonObject[]>();
  const arns = unique(needed.flatMap(({ serviceRevision }) => serviceRevision ?? []));
  await lookup.each(chunks(arns, MAX_SERVICE_REVISIONS), async (serviceRevisionArns) => {
    const answer = await lookup.read('ecs:DescribeServiceRevisions', { serviceRevisionArns }, lookup.scope.region);
    if (!Array.isArray(answer?.serviceRevisions)) throw malformedAnswer('ecs:DescribeServiceRevisions');
    for (const one of asObjects(answer.serviceRevisions)) {
      imagesByRevision.set(one.serviceRevisionArn, asObjects(one.containerImages));
    }
  });

  return needed.map((one) => {
    const [, repository = '', tag, written] = /^([^:@]*)(?::([^@]*))?(?:@(.*))?$/.exec(one.name) ?? [];
    const images = imagesByRevision.get(one.serviceRevision);
    const fixed = asText(images?.find(({ containerName }) => containerName === one.container)?.imageDigest);
    const isInDoubt = written === undefined && one.serviceRevision !== undefined && !images;
    return { needed: one, repository, tag, digest: written ?? matching(fixed, /^sha256:[\da-f]{64}$/), isInDoubt };
  });
}

const idOf = ({ tag, digest }: Pull): JsonObject =>
  digest === undefined ? { imageTag: tag } : { imageDigest: digest };

const isPulledBy = ({ tag, digest }: Pull, image: StoredImage): boolean =>
  digest === undefined ? image.tags.includes(tag ?? '') : image.digest === digest;

/** Those that exist. One id that does not fails the whole call. */
async function describeImages(lookup: Lookup, pulls: NonEmpty<Pull>, region: string): Promise<StoredImage[]> {
  const imageIds = [...new Map(pulls.map((pull) => [stableJson(idOf(pull)), idOf(pull)])).values()];
  const input = { repositoryName: pulls[0].repository, filter: { imageStatus: 'ANY' } };

  async function describe(ids: JsonObject[]): Promise<StoredImage[]> {
    const answer = await lookup.read('ecr:DescribeImages', { ...input, imageIds: ids }, region);
    const images = asObjects(answer?.imageDetails).map(readImage);
    if (answer && images.length === 0) throw malformedAnswer('ecr:DescribeImages');
    if (answer || ids.length === 1) return images;
    for (const id of ids) images.push(...(await describe([id])));
    return images;
  }

  const images: StoredImage[] = [];
  for (const ids of chunks(imageIds, MAX_IDS_PER_CALL)) images.push(...(await describe(ids)));
  return images;
}

/** A pull-through cache makes the repository and the image at the first pull, so neither has to be there. */
async function readCachePrefixes(lookup: Lookup, region: string): Promise<string[]> {
  const rules = await readAllPages(lookup, {
    action: 'ecr:DescribePullThroughCacheRules',
    input: { maxResults: 1000 },
    itemsKey: 'pullThroughCacheRules',
    tokenKey: 'nextToken',
    region,
  });
  return asObjects(rules).map(({ ecrRepositoryPrefix: prefix }) =>
    prefix === 'ROOT' ? '' : `${asText(prefix)?.replace(/\/$/, '') ?? ''}/`,
  );
}

async function lookInRepository(
  lookup: Lookup,
  pulls: NonEmpty<Pull>,
  region: string,
  cachePrefixes: () => Promise<string[]>,
): Promise<void> {
  const [{ repository }] = pulls;
  const isCache = async (): Promise<boolean> => (await cachePrefixes()).some((prefix) => repository.startsWith(prefix));
  const images = await describeImages(lookup, pulls, region);
  const forecast = expiryForecast(lookup, repository, region);

  for (const pull of pulls.filter(({ isInDoubt }) => !isInDoubt)) {
    const { needed, digest } = pull;
    const image = images.find((one) => isPulledBy(pull, one));
    // A restore takes up to 20 minutes.
    if (image?.status === 'ACTIVATING') continue;
    if (!image || image.status === 'ARCHIVED') {
      const loss: Loss = { how: image ? 'archived' : 'gone', digest: image?.digest ?? digest };
      lookup.report(needed, (await isCache()) ? FOUND : { loss });
      continue;
    }

    lookup.report(needed, FOUND);
    if (!lookup.wantsExpiry(needed)) continue;
    await lookup.attempt(async () => {
      const expiry = await forecast(image);
      lookup.report(needed, { expiry: !expiry || (await isCache()) ? 'not soon' : expiry });
    });
  }
}

export const imageKind: ResourceKind = {
  actions: ['ecr:DescribeImages', 'ecr:DescribePullThroughCacheRules', 'ecs:DescribeServiceRevisions'],

  inDefinition: (definition, scope) =>
    asObjects(definition.containerDefinitions).flatMap((container) => imageOf(container, scope)),

  async look(lookup, needed, region) {
    const byRepository = groupBy(await pullsOf(lookup, needed), ({ repository }) => repository);
    const cachePrefixes = lazy(() => readCachePrefixes(lookup, region));
    await lookup.each(byRepository.values(), (pulls) => lookInRepository(lookup, pulls, region, cachePrefixes));
  },

  describe({ name, region, serviceRevision }, { how, digest }) {
    if (how === 'archived') {
      const flags = {
        'repository-name': repositoryOf(name),
        'image-id': `imageDigest=${digest ?? ''}`,
        'target-storage-class': 'STANDARD',
        region,
      };
      return {
        predicate: 'was archived',
        fix: `restore it:  ${awsCommand(['ecr', 'update-image-storage-class'], flags)}`,
      };
    }
    if (serviceRevision === undefined || digest === undefined || name.includes('@')) {
      return { predicate: 'does not exist', fix: 'push the image again, or deploy one that exists' };
    }
    return {
      predicate: 'is gone in the version that was deployed',
      evidence: `A service pulls the digest that its deployment began with, ${digest}, wherever the tag has moved since.`,
      fix: 'make sure that the tag names the right image, and force a new deployment of the service',
    };
  },
};
