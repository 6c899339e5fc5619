// Sends what the rows hold, and removes it only once SNS has taken it.
import type { Alert, AlertFinding } from '../../core/findings/alert';
import { groupBy } from '../../core/util/collections';
import { explain } from '../../core/util/errors';
import { concurrently } from '../../scan/concurrently';
import { makeAlert, pack, stubs } from '../notify/pack';
import { SCOPE_KEY } from '../state/keys';
import type { ScopeState } from '../state/scope-state';

/** Throws when the alert may not have been taken. */
export type Publish = (alert: Alert) => Promise<'sent' | 'invalid'>;

/** A finding to send, and the key of the row that it belongs to. */
export interface Outgoing {
  readonly rowKey: string;
  readonly finding: AlertFinding;
}

export interface Delivery {
  readonly sent: number;
  /** Why something is left. */
  readonly problem?: string;
}

/** Gives the problem, if the alert was not sent. */
export async function send(publish: Publish, alert: Alert): Promise<string | undefined> {
  try {
    if ((await publish(alert)) === 'sent') return undefined;
    for (const stub of stubs(alert)) {
      if ((await publish(stub)) === 'invalid') {
        return 'SNS refuses even a stub as invalid: check that the topic is a standard one';
      }
    }
    return undefined;
  } catch (error) {
    return explain(error);
  }
}

export function waitingIn(state: ScopeState, kind: 'baseline' | 'findings'): Outgoing[] {
  return state.entries().flatMap(([rowKey, { outbox }]) => {
    const ofKind = outbox.filter(({ baseline = false }) => baseline === (kind === 'baseline'));
    return ofKind.map(({ finding }) => ({ rowKey, finding }));
  });
}

async function removeSent(state: ScopeState, sent: readonly Outgoing[]): Promise<void> {
  const byRow = groupBy(sent, ({ rowKey }) => rowKey);
  await concurrently(byRow, async ([rowKey, outgoing]) => {
    const row = state.get(rowKey);
    if (!row) return;
    const findings = outgoing.map(({ finding }) => finding);
    const sentIds = new Set(findings.map(({ id }) => id));
    const resolvedKeys = new Set(findings.filter(({ status }) => status === 'resolved').map(({ key }) => key));
    await state.save(rowKey, {
      ...row,
      outbox: row.outbox.filter(({ finding }) => !sentIds.has(finding.id)),
      conditions: row.conditions.filter(({ finding }) => !resolvedKeys.has(finding.key)),
    });
  });
}

/** Resolutions go last, and nothing goes after a failure, so that no all-clear overtakes its own alert. */
export async function sendOutbox(
  state: ScopeState,
  publish: Publish,
  now: number,
  resolutions: readonly Outgoing[] = [],
): Promise<Delivery> {
  const { scopeRow } = state;
  if (scopeRow?.baseline === 'due') {
    const problem = await send(publish, makeAlert('baseline', state.scope, [], now));
    if (problem) return { sent: 0, problem };
    await state.save(SCOPE_KEY, { ...scopeRow, baseline: 'released' });
  }
  const rounds = [
    // The first scan's findings wait until it is over.
    { kind: 'baseline', outgoing: scopeRow?.baseline === 'collecting' ? [] : waitingIn(state, 'baseline') },
    { kind: 'findings', outgoing: waitingIn(state, 'findings') },
    { kind: 'findings', outgoing: resolutions },
  ] as const;
  let sent = 0;
  for (const { kind, outgoing } of rounds) {
    const rowKeys = new Map(outgoing.map(({ rowKey, finding }) => [finding, rowKey]));
    for (const alert of pack(kind, state.scope, [...rowKeys.keys()], now)) {
      const problem = await send(publish, alert);
      if (problem) return { sent, problem };
      sent += alert.findings.length;
      const delivered = alert.findings.map((finding) => ({ rowKey: rowKeys.get(finding) ?? '', finding }));
      await removeSent(state, delivered);
    }
  }
  return { sent };
}
