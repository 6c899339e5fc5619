// Sends what is pending, and removes it only once SNS has taken it.
import type { Alert, AlertFinding } from '../../core/findings/alert';
import { groupBy } from '../../core/util/collections';
import { explain } from '../../core/util/errors';
import { concurrently } from '../../scan/concurrently';
import { SCOPE_KEY } from '../state/records';
import type { ScopeState } from '../state/scope-state';
import { makeAlert, pack, stubs } from '../notify/pack';

/** Throws when the alert may not have been taken. */
export type Publish = (alert: Alert) => Promise<'sent' | 'invalid'>;

/** A finding, and the key of the subject that holds it. */
export type Held = readonly [subject: string, finding: AlertFinding];

export interface Drained {
  readonly sent: number;
  /** Why something is left. */
  readonly trouble?: string;
}

export async function send(publish: Publish, alert: Alert): Promise<string | undefined> {
  try {
    if ((await publish(alert)) === 'sent') return undefined;
    for (const stub of stubs(alert))
      if ((await publish(stub)) !== 'sent')
        return 'SNS refuses even a stub as invalid: check that the topic is a standard one';
    return undefined;
  } catch (error) {
    return explain(error);
  }
}

/** What could be sent now. The first scan's findings wait until it is over. */
export function pendingIn(state: ScopeState, kind: 'baseline' | 'findings'): Held[] {
  return state
    .entries()
    .flatMap(([key, { outbox }]) =>
      outbox
        .filter(({ baseline = false }) => baseline === (kind === 'baseline'))
        .map(({ finding }): Held => [key, finding]),
    );
}

async function removeSent(state: ScopeState, sent: readonly Held[]): Promise<void> {
  await concurrently(
    groupBy(sent, ([key]) => key),
    ([key, held]) => {
      const subject = state.get(key);
      const ids = new Set(held.map(([, { id }]) => id));
      const ended = new Set(held.filter(([, { status }]) => status === 'resolved').map(([, finding]) => finding.key));
      return state.save(key, {
        ...subject,
        outbox: subject.outbox.filter(({ finding }) => !ids.has(finding.id)),
        conditions: subject.conditions.filter(({ finding }) => !ended.has(finding.key)),
      });
    },
  );
}

/** Resolutions go last, and nothing goes after a failure, so that no all-clear overtakes its own alert. */
export async function drain(
  state: ScopeState,
  publish: Publish,
  now: number,
  resolved: readonly Held[] = [],
): Promise<Drained> {
  const own = state.get(SCOPE_KEY);
  if (own.scope?.baseline === 'due') {
    const trouble = await send(publish, makeAlert('baseline', state.scope, [], now));
    if (trouble) return { sent: 0, trouble };
    await state.save(SCOPE_KEY, { ...own, scope: { ...own.scope, baseline: 'released' } });
  }
  const rounds = [
    ['baseline', own.scope?.baseline === 'collecting' ? [] : pendingIn(state, 'baseline')],
    ['findings', pendingIn(state, 'findings')],
    ['findings', resolved],
  ] as const;
  let sent = 0;
  for (const [kind, held] of rounds) {
    const holders = new Map(held.map(([key, finding]) => [finding, key]));
    for (const alert of pack(kind, state.scope, [...holders.keys()], now)) {
      const trouble = await send(publish, alert);
      if (trouble) return { sent, trouble };
      sent += alert.findings.length;
      await removeSent(
        state,
        alert.findings.map((finding) => [holders.get(finding) ?? '', finding]),
      );
    }
  }
  return { sent };
}
