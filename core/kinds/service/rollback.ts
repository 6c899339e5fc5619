// Finds in one description of a service that it has gone back to an earlier deployment.
import { readFailureReason } from '../../launcher/failure-reason';
import { pick, referenceAt } from '../../launcher/loose';
import { isOlderRevision, type Rollback } from '../../launcher/rollback';
import type { Reference } from '../../util/arn';
import { unique } from '../../util/collections';
import type { Json } from '../../util/json';
import { createdAt, newestFirstIn, textIn } from './state';

const ROLLING_BACK = /rolling back to deployment(?:Id)? ([\w/-]+)/;
const FAILED = /\(deployment ([\w/-]+)\) deployment failed: (.*)/;

const definitionOf = (deployment: Json | undefined): Reference | undefined =>
  referenceAt(deployment, ['taskDefinition']);

function wasMadeAfter(deployment: Json | undefined, time: number | undefined): boolean {
  return (createdAt(deployment) ?? -Infinity) > (time ?? Infinity);
}

/** Where a saved answer has lost the deployment's time, the first event that names it stands in. */
function startedAfter(deployment: Json | undefined, newestFirst: readonly Json[], time: number | undefined): boolean {
  if (createdAt(deployment) !== undefined) return wasMadeAfter(deployment, time);
  const mention = `(deployment ${textIn(deployment, 'id')})`;
  const firstEvent = newestFirst.findLast((event) => textIn(event, 'message').includes(mention));
  return wasMadeAfter(firstEvent, time);
}

/** The latest rollback by ECS. It writes "deployment failed", and then "rolling back". */
function rollbackInEvents(service: Json, primary: Json | undefined): Rollback | undefined {
  const newestFirst = newestFirstIn(pick(service, 'events'));
  const [latest, earlier] = newestFirst.filter((event) => ROLLING_BACK.test(textIn(event, 'message')));
  if (!latest) return undefined;

  const at = createdAt(latest);
  const isOfThisRollback = (event: Json): boolean =>
    !wasMadeAfter(event, at) && (!earlier || wasMadeAfter(event, createdAt(earlier)));
  const failures = newestFirst.filter(isOfThisRollback).map((event) => FAILED.exec(textIn(event, 'message')));
  const [, failedId = '', reason] = failures.find(Boolean) ?? [];
  const [, restoredId] = ROLLING_BACK.exec(textIn(latest, 'message')) ?? [];
  const isRestored = textIn(primary, 'id') === restoredId || ROLLING_BACK.test(textIn(primary, 'rolloutStateReason'));
  return {
    by: 'ECS',
    ids: [failedId, textIn(latest, 'id') || `event at ${at ?? 0}`].filter(Boolean),
    at,
    reason: readFailureReason(reason),
    superseded: !isRestored && startedAfter(primary, newestFirst, at),
  };
}

/** ECS makes an earlier deployment the PRIMARY one again. A person makes a new deployment of an older revision. */
function rollbackFrom(other: Json, primary: Json): Rollback | undefined {
  const hasFailed = pick(other, 'rolloutState') === 'FAILED';
  const isRestored =
    wasMadeAfter(other, createdAt(primary)) || ROLLING_BACK.test(textIn(primary, 'rolloutStateReason'));
  const isByEcs = hasFailed && isRestored;
  const from = definitionOf(other);
  if (!isByEcs && !isOlderRevision(definitionOf(primary), from)) return undefined;

  const common = { ids: [textIn(other, 'id') || textIn(other, 'taskDefinition')], from };
  if (!hasFailed) return { ...common, by: 'hand', at: isRestored ? undefined : createdAt(primary) };
  const reason = readFailureReason(pick(other, 'rolloutStateReason'));
  const isByHand = !isRestored && wasMadeAfter(primary, createdAt(other));
  if (isByHand) return { ...common, by: 'hand', at: createdAt(primary), reason };
  return { ...common, by: 'ECS', reason };
}

/** `others` are the deployments beside the PRIMARY one that still have tasks, newest first. */
export function readRollback(service: Json, primary: Json | undefined, others: readonly Json[]): Rollback | undefined {
  const inEvents = rollbackInEvents(service, primary);
  const [latest] = others;
  const underWay = primary === undefined || latest === undefined ? undefined : rollbackFrom(latest, primary);
  if (!underWay) return inEvents;

  const isSameRollback = underWay.by === 'ECS' && inEvents !== undefined && !wasMadeAfter(latest, inEvents.at);
  if (!isSameRollback) return underWay;
  return { ...underWay, ids: unique([...underWay.ids, ...inEvents.ids]), at: inEvents.at };
}
