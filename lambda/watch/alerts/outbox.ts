// Sends what the rows hold, and removes it only once SNS has taken it.
import { concurrently } from '../../../aws/client/timing';
import type { AlertFinding } from '../../../core/findings/alert';
import { groupBy } from '../../../core/util/collections';
import { makeAlert, pack } from '../../notify/alert/pack';
import { send } from '../../notify/alert/send';
import type { Condition } from '../../state/conditions';
import { SCOPE_KEY } from '../../state/keys';
import type { AlertState, OutboxEntry } from '../../state/rows';
import { isGathered } from '../lifecycle/lifecycle';
import { markResolved } from '../lifecycle/transitions';
import type { WatchContext } from '../shared/context';
import { Owners, withSentTags } from '../shared/owners';

/** A finding to send, and the key of the row that it belongs to. */
interface Outgoing extends OutboxEntry {
  readonly rowKey: string;
}

interface Batch {
  readonly kind: 'baseline' | 'findings';
  readonly isDigest?: true;
  readonly outgoing: readonly Outgoing[];
}

/** Why something is left unsent, if it is. */
type Problem = string | undefined;

/** How long after the deadline for reads sending may go on, leaving time to write the index. */
const SENDING_TIME = 25_000;

async function loadWaiting({ state, now }: WatchContext): Promise<Outgoing[]> {
  const keys = [...state.summaries].filter(([, { sendAt = Infinity }]) => sendAt <= now).map(([key]) => key);
  await concurrently(keys, (key) => state.load(key));
  const waiting = state.own.row.outbox.map((entry) => ({ ...entry, rowKey: SCOPE_KEY }));
  for (const rowKey of keys) {
    const row = await state.load(rowKey);
    waiting.push(...(row?.outbox ?? []).map((entry) => ({ ...entry, rowKey })));
  }
  return waiting;
}

function withoutSent({ outbox, conditions }: AlertState, sent: readonly AlertFinding[], now: number): AlertState {
  const sentIds = new Set(sent.map(({ id }) => id));
  const sentByKey = new Map(sent.map((finding) => [finding.key, finding]));
  function afterSending(stored: Condition): Condition {
    const alert = sentByKey.get(stored.finding.key);
    return alert?.status === 'resolved' ? markResolved(stored, now) : withSentTags(stored, alert?.tags);
  }
  return {
    outbox: outbox.filter(({ finding }) => !sentIds.has(finding.id)),
    conditions: conditions.map(afterSending),
  };
}

async function removeSent({ state, now }: WatchContext, sent: ReadonlyMap<string, AlertFinding[]>): Promise<void> {
  await concurrently(sent, async ([rowKey, findings]) => {
    if (rowKey === SCOPE_KEY) return state.own.update(withoutSent(state.own.row, findings, now));
    const row = await state.load(rowKey);
    if (row) await state.save(rowKey, { ...row, ...withoutSent(row, findings, now) });
  });
}

function noteDelivery(
  { aws, delivered }: WatchContext,
  findings: readonly AlertFinding[],
  entries: ReadonlyMap<string, Outgoing>,
): void {
  for (const finding of findings) {
    const { eventAt, digestAt } = entries.get(finding.id) ?? {};
    const isTimed = eventAt !== undefined && digestAt === undefined;
    delivered.push({ finding, delay: isTimed ? Math.max(0, aws.clock.now() - eventAt) : undefined });
  }
}

/** Nothing goes after a failure, so that no all-clear overtakes its own alert. */
async function sendBatches(context: WatchContext, batches: readonly Batch[]): Promise<Problem> {
  const { aws, state, publish, now } = context;
  const owners = new Owners(context);
  for (const { kind, isDigest, outgoing } of batches) {
    const entries = new Map(outgoing.map((entry) => [entry.finding.id, entry]));
    const findings: AlertFinding[] = [];
    for (const { finding, rowKey } of outgoing) findings.push(await owners.tagged(finding, rowKey));
    for (const alert of pack(kind, context.origin, findings, aws.clock.now())) {
      if (aws.clock.now() > aws.deadline + SENDING_TIME) return 'the scan ran out of time';
      const problem = await send(publish, alert);
      if (problem) return problem;
      noteDelivery(context, alert.findings, entries);
      if (isDigest) await state.own.update({ delivery: { lastDigestAt: now } });
      await removeSent(
        context,
        groupBy(alert.findings, (finding) => entries.get(finding.id)?.rowKey ?? ''),
      );
    }
  }
  return undefined;
}

function urgentBatches({ state }: WatchContext, waiting: readonly Outgoing[]): Batch[] {
  // The first scan's findings wait until it is over.
  const isCollecting = state.own.row.delivery.baseline === 'collecting';
  return [
    { kind: 'baseline', outgoing: isCollecting ? [] : waiting.filter(({ baseline }) => baseline) },
    { kind: 'findings', outgoing: waiting.filter(({ baseline, digestAt }) => !baseline && digestAt === undefined) },
  ];
}

/** Sends what cannot wait for the end of the scan: an earlier scan's leftovers, or a full outbox. */
export async function sendWaiting(context: WatchContext): Promise<Problem> {
  return sendBatches(context, urgentBatches(context, await loadWaiting(context)));
}

/** Sends the waiting findings that are wanted now. The rest of their rows go with them, since they may share a fix. */
export async function sendOnly(context: WatchContext, isWanted: (finding: AlertFinding) => boolean): Promise<Problem> {
  const waiting = await loadWaiting(context);
  const rowKeys = new Set(waiting.filter(({ finding }) => isWanted(finding)).map(({ rowKey }) => rowKey));
  const wanted = waiting.filter(({ rowKey }) => rowKeys.has(rowKey));
  return sendBatches(context, urgentBatches(context, wanted));
}

/** Sends all that is due at the end of a scan. Resolutions go last. */
export async function sendAll(context: WatchContext): Promise<Problem> {
  const { state, config, publish, now, digestAt } = context;
  if (state.own.row.delivery.baseline === 'due') {
    const problem = await send(publish, makeAlert('baseline', context.origin, [], now));
    if (problem) return problem;
    await state.own.update({ delivery: { baseline: 'released' } });
  }

  const waiting = await loadWaiting(context);
  const resolutions = [...context.resolutions].flatMap(([rowKey, findings]) =>
    findings.map((finding) => ({ rowKey, finding })),
  );
  // A resolution that is sent again does not wait for the hour, and must not overtake its own alert.
  const resolvedKeys = new Set(resolutions.map(({ finding }) => finding.key));
  const isDue = ({ finding }: Outgoing): boolean => digestAt <= now || resolvedKeys.has(finding.key);
  const digest = [
    ...waiting.filter((entry) => entry.digestAt !== undefined && isDue(entry)),
    ...resolutions.filter(({ finding }) => isGathered(finding, config)),
  ];
  return sendBatches(context, [
    ...urgentBatches(context, waiting),
    { kind: 'findings', outgoing: digest, isDigest: true },
    { kind: 'findings', outgoing: resolutions.filter(({ finding }) => !isGathered(finding, config)) },
  ]);
}

/** Whether `sendAll` would have findings to send, were the baseline released. */
export function hasWaiting({ state, now, resolutions }: WatchContext): boolean {
  return resolutions.size > 0 || [...state.summaries.values()].some(({ sendAt = Infinity }) => sendAt <= now);
}
