import { type Facts, factsOf } from '../definition/analysis/facts';
import { imagesOf } from '../definition/diff/plain-deploy';
import { canonicalize, fingerprint } from '../definition/schema/canonical';
import { toInteger } from '../definition/schema/quirks';
import { isPerson, parseReference, referenceName, roleOf, type Scope, scopeOfArn } from '../util/arn';
import { asNumber, asText, digest, type Json, type JsonObject } from '../util/json';
import { parseTime } from '../util/time';

/** A task definition, registered or about to be. */
export interface Revision {
  readonly family: string;
  /** Absent when it is not registered yet. */
  readonly number?: number;
  /** Its ARN, or its address in a file. */
  readonly resource: string;
  readonly scope?: Scope;
  readonly file?: string;
  readonly active: boolean;
  readonly registeredAt?: number;
  readonly registeredBy?: string;
  readonly deregisteredAt?: number;
  /** In the ECS API's shape, secrets and all. */
  readonly body: JsonObject;
  /** It comes from Terraform's AWS provider, or from Pulumi's. */
  readonly terraform?: boolean;
  readonly sensitive?: ReadonlySet<string>;
  /** It has yet to be sent to ECS: it is no answer from AWS, no state and no unchanged resource of a plan. */
  readonly pending?: boolean;
  /** A file of its own holds it. With a number too, it may have been downloaded and edited, to be registered again. */
  readonly editable?: boolean;
  /** A plan or template declares it, so it is no step in its family's history. */
  readonly declared?: boolean;
  /** Its containers as Terraform source has them, with the keys that the provider drops. */
  readonly writtenContainers?: Json;
  /** The file gave only its containers. */
  readonly containersOnly?: boolean;
  /** The file gave one container, outside any list, so the task may have others. */
  readonly loneContainer?: boolean;
}

export function toRevision(body: JsonObject, address = ''): Revision {
  const arn = asText(body.taskDefinitionArn);
  const reference = parseReference(arn ?? '');
  const scope = scopeOfArn(arn);
  const number = asNumber(toInteger(body.revision)) ?? reference?.revision;
  return {
    family: parseReference(asText(body.family) ?? '')?.family ?? reference?.family ?? address,
    number,
    resource: scope && arn ? arn : address,
    scope,
    active: body.status !== 'INACTIVE' && body.status !== 'DELETE_IN_PROGRESS',
    registeredAt: parseTime(body.registeredAt),
    registeredBy: asText(body.registeredBy),
    deregisteredAt: parseTime(body.deregisteredAt),
    body,
    pending: arn === undefined && number === undefined && !body.registeredAt,
  };
}

const knownFacts = new WeakMap<Revision, Facts>();

/** The definition rules and every launcher of a revision ask for these, so they are worked out once. */
export function factsOfRevision(revision: Revision): Facts {
  const facts = knownFacts.get(revision) ?? factsOf(revision.body, revision);
  knownFacts.set(revision, facts);
  return facts;
}

export const revisionName = ({ family, number }: Pick<Revision, 'family' | 'number'>): string =>
  referenceName({ family, revision: number });

/** What is remembered of a past revision: enough to know it again, and nothing that could be shown. */
export interface Trace {
  readonly number: number;
  readonly fingerprint: string;
  /** A short hash of each container's name with its image. */
  readonly images: readonly string[];
  readonly role?: string;
  readonly isByPerson?: boolean;
}

const imageHash = (containerAndImage: readonly [string, string]): string => digest(containerAndImage, 8);

export function traceOf(revision: Revision): Trace {
  const canonical = canonicalize(revision.body);
  const { number = 0, registeredBy } = revision;
  return {
    number,
    fingerprint: fingerprint(canonical),
    images: imagesOf(canonical).map(imageHash),
    role: registeredBy && roleOf(registeredBy),
    isByPerson: isPerson(registeredBy) || undefined,
  };
}
