// Which revision a service was rolled back from, and what that revision had changed.
import type { DiffConfig } from '../definition/diff/diff';
import type { Revision } from '../revision/revision';
import { diffRevisions } from '../revision/step';
import type { Reference } from '../util/arn';
import type { Abandoned } from './change';

export interface Rollback {
  /** `unknown`: the service was found on an older revision, with no sign of who moved it. */
  readonly by: 'ECS' | 'hand' | 'unknown';
  /** The abandoned deployment and the event that reported it. Each is visible only for a while, and either identifies it. */
  readonly ids: readonly string[];
  /** The abandoned revision. ECS stops naming it once the rollback is over. */
  readonly from?: Reference;
  readonly at?: number;
  readonly reason?: string;
  /** The service has been deployed again since. */
  readonly superseded?: boolean;
}

export function isOlderRevision(one: Reference | undefined, other: Reference | undefined): boolean {
  if (one?.revision === undefined || other?.revision === undefined) return false;
  return one.family === other.family && one.revision < other.revision;
}

/** ECS dates some things to the second. */
const TIME_TOLERANCE = 1_000;

const referenceTo = ({ family, number }: Revision): Reference => ({ family, revision: number });

function revisionAt(reference: Reference | undefined, revisions: readonly Revision[]): Revision | undefined {
  if (reference?.revision === undefined) return undefined;
  return revisions.find(({ family, number }) => family === reference.family && number === reference.revision);
}

/** Once a rollback is over, ECS names no revision. The likely one is the newest that there was at the time. */
function likelyReference(
  { at = -Infinity }: Rollback,
  running: Reference | undefined,
  revisions: readonly Revision[],
): Reference | undefined {
  const atTheTime = revisions.filter(({ registeredAt = Infinity }) => registeredAt <= at + TIME_TOLERANCE);
  const later = atTheTime.map(referenceTo).filter((reference) => isOlderRevision(running, reference));
  return later.toSorted((a, b) => (b.revision ?? 0) - (a.revision ?? 0))[0];
}

/** `revisions` are those of the family that are at hand. */
export function findAbandoned(
  rollback: Rollback,
  running: Reference | undefined,
  revisions: readonly Revision[],
  config: DiffConfig,
): Abandoned | undefined {
  const reference = rollback.from ?? likelyReference(rollback, running, revisions);
  if (!reference) return undefined;
  const before = revisionAt(running, revisions);
  const after = revisionAt(reference, revisions);
  const changes = before && after ? diffRevisions(before, after, config).diff.changes : undefined;
  return { reference, isCertain: rollback.from !== undefined, changes };
}

/** The abandoned revision's number, for as long as the service runs an older one of the same family. */
export function abandonedNumber(abandoned: Reference | undefined, running: Reference | undefined): number | undefined {
  return isOlderRevision(running, abandoned) ? abandoned?.revision : undefined;
}
