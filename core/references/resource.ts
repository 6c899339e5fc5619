// Something that a launcher needs in order to start a task, and what each kind of such thing supplies.
import type { ReadAction } from '../kinds/read-actions';
import type { Launcher } from '../launcher/launcher';
import { type ListRequest, type Reader, readPages } from '../reads/reader';
import { parseArn, pointsInto, sameScope, type Scope, scopeOfArn } from '../util/arn';
import { asObject, asObjects, asTexts, type Json, type JsonObject } from '../util/json';
import type { Expiry } from './lifecycle';

export const RESOURCE_TYPES = [
  'image',
  'secret',
  'parameter',
  'log group',
  'role',
  'subnet',
  'security group',
] as const;
export type ResourceType = (typeof RESOURCE_TYPES)[number];

/** It holds only names, so it may be stored and shown. */
export interface Needed {
  readonly type: ResourceType;
  /** Its ARN, or an image's name. There is one finding for each. */
  readonly id: string;
  /** What AWS is asked for. */
  readonly name: string;
  readonly region: string;
  /** For a role: the service that it must trust. */
  readonly trustee?: string;
  /** For a definition's role: its field, which a launcher may override. */
  readonly field?: string;
  /** For an image: a container that runs it. */
  readonly container?: string;
  /** For a service's image: the ARN of the service revision that has fixed its digest. */
  readonly serviceRevision?: string;
}

export interface Loss {
  readonly how: 'gone' | 'archived' | 'scheduled for deletion' | 'untrusting';
  /** The digest that was asked for, if it was not the tag. */
  readonly digest?: string;
  /** The ARN of a secret that was made again under its name. */
  readonly replacement?: string;
}

/** What a look has shown. Where there is none, nothing is known. */
export interface Sighting {
  readonly loss?: Loss;
  /** For an image whose lifecycle rules were read. */
  readonly expiry?: Expiry | 'not soon';
}

/** How a kind reads AWS, and says what it saw. */
export interface Lookup {
  readonly scope: Scope;
  readonly now: number;
  /** Gives undefined if what it names does not exist. */
  readonly read: Reader<ReadAction>['read'];
  /** A read that fails ends this work and no other. What it had not reported stays unknown. */
  attempt(work: () => Promise<void>): Promise<void>;
  /** Attempts the work on each item, side by side. */
  each<T>(items: Iterable<T>, work: (item: T) => Promise<void>): Promise<void>;
  report(needed: Needed, sighting: Sighting): void;
  /** Whether the lifecycle rules of this image are to be read too. */
  readonly wantsExpiry: (image: Needed) => boolean;
}

/** A task definition, or the settings of a launcher. */
export interface Sources {
  readonly inDefinition?: (definition: JsonObject, scope: Scope) => Needed[];
  readonly inLauncher?: (launcher: Launcher, scope: Scope) => Needed[];
}

export interface LossWording {
  /** Follows `the secret signing-key`, as `was scheduled for deletion` does. */
  readonly predicate: string;
  readonly evidence?: string;
  readonly fix: string;
}

export interface ResourceKind extends Sources {
  readonly actions: readonly ReadAction[];
  /** Its look is one listing, which shows nothing unless it is read to the end. */
  readonly isAllOrNothing?: boolean;
  /** All of `needed` are in one region. */
  look(lookup: Lookup, needed: readonly Needed[], region: string): Promise<void>;
  describe(needed: Needed, loss: Loss): LossWording;
}

export const FOUND: Sighting = {};
export const GONE: Sighting = { loss: { how: 'gone' } };

/** A setting of a launcher, if it is plain text and the launcher runs its tasks in the scope. */
export function ownSetting({ values, reference }: Launcher, path: string, scope: Scope): Json | undefined {
  const cluster = scopeOfArn(values?.get('cluster')?.value) ?? scope;
  const assumedRole = values?.get('credentials.role')?.value;
  const account = assumedRole === undefined ? scope.account : parseArn(assumedRole)?.account;
  const runsHere = pointsInto(scope, reference) && sameScope(cluster, scope) && account === scope.account;
  return runsHere ? values?.get(path)?.value : undefined;
}

/** For fewer things than this, a listing cannot save much. */
const MIN_WORTH_LISTING = 4;

/**
 * A listing that saves asking for each of `count` things. It stops before it costs more than that would, or when a read
 * fails. What it lacks has to be asked for by name.
 */
export async function listIfCheaper(
  lookup: Lookup,
  request: ListRequest<ReadAction>,
  count: number,
): Promise<JsonObject[]> {
  if (count < MIN_WORTH_LISTING) return [];
  const items: Json[] = [];
  let pagesLeft = Math.ceil(count / 2);
  await lookup.attempt(async () => {
    for await (const page of readPages(lookup, request)) {
      items.push(...page.items);
      if (--pagesLeft === 0) break;
    }
  });
  return asObjects(items);
}

/** The `valueFrom` of every secret that a definition's containers get, and their registries' credentials. */
export function secretSources(definition: JsonObject): string[] {
  return asObjects(definition.containerDefinitions).flatMap(({ secrets, logConfiguration, repositoryCredentials }) => {
    const entries = [...asObjects(secrets), ...asObjects(asObject(logConfiguration).secretOptions)];
    return asTexts([
      ...entries.map(({ valueFrom }) => valueFrom),
      asObject(repositoryCredentials).credentialsParameter,
    ]);
  });
}
