// What the steps of one scan share, and the one way in which they change a row.
import type { ScanContext } from '../../../aws/client/context';
import type { Hint } from '../../../core/events/hint';
import type { AlertFinding } from '../../../core/findings/alert';
import type { AlertOrigin } from '../../notify/pack';
import type { Publish } from '../../notify/send';
import type { AlertState, OutboxEntry } from '../../state/rows';
import type { ScopeState } from '../../state/scope-state';
import type { Table } from '../../state/table';
import { eventTimeOf } from '../hints/event-time';
import { applyEvaluation, type LifecycleContext, type RowEvaluation } from '../lifecycle/lifecycle';
import type { Membership } from './membership';

export interface Delivered {
  readonly finding: AlertFinding;
  /** The milliseconds since the event that led to it. */
  readonly delay?: number;
}

export interface WatchContext extends ScanContext, LifecycleContext {
  readonly state: ScopeState;
  /** For the journal. Every other row is written through `state`. */
  readonly table: Table;
  readonly publish: Publish;
  /** What each alert says of where it comes from. */
  readonly origin: AlertOrigin;
  readonly membership?: Membership;
  /** Changes with the release, its rules and the settings. A row that was checked under another is checked again. */
  readonly version: string;
  /** By row key. They are collected as rows are evaluated, and sent last. */
  readonly resolutions: Map<string, readonly AlertFinding[]>;
  /** What SNS has taken in this scan. */
  readonly delivered: Delivered[];
  /** All that wait for the scope. */
  readonly hints: readonly Hint[];
  /** Those of them that this scan follows. */
  readonly followed: readonly Hint[];
}

/** A row's conditions and outbox, brought up to date. They are stored with the rest of the row, in one write. */
export function alertStateAfter(
  context: WatchContext,
  key: string,
  before: AlertState,
  evaluation: RowEvaluation,
): AlertState {
  const { conditions, outbox, resolutions } = applyEvaluation(before, evaluation, context);
  if (resolutions.length > 0) context.resolutions.set(key, resolutions);
  else context.resolutions.delete(key);
  const withEventTime = (entry: OutboxEntry): OutboxEntry =>
    before.outbox.includes(entry) ? entry : { ...entry, eventAt: eventTimeOf(entry.finding, context.followed) };
  return { conditions, outbox: outbox.map(withEventTime) };
}
