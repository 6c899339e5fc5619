// What the steps of one scan share, and the one way in which they change a row.
import type { ScanContext, ScopeClient } from '../../../aws/client/scope-client';
import type { Hint } from '../../../core/events/hint';
import type { AlertFinding } from '../../../core/findings/alert';
import type { Finding } from '../../../core/findings/finding';
import type { Failure } from '../../../core/reads/failure';
import type { Config } from '../../../core/settings/config';
import { earliest, latest } from '../../../core/util/time';
import type { AlertOrigin } from '../../notify/alert/pack';
import type { Publish } from '../../notify/alert/send';
import type { SubscriberCounts } from '../../notify/topic';
import type { Membership } from '../../state/fleet';
import type { AlertState, OutboxEntry } from '../../state/rows';
import type { ScopeState } from '../../state/scope-state';
import type { Table } from '../../state/table';
import { applyEvaluation, type LifecycleContext, type RowEvaluation } from '../lifecycle/lifecycle';
import type { ChangedNeeds } from './changed-needs';
import type { NewTasks } from './new-tasks';

function isAbout({ subject }: Hint, { key, rule, resource, family }: Finding): boolean {
  if (rule === 'launch-refused') return subject.type === 'refusal' && key.includes(`/${subject.role}/`);
  if (rule === 'revision-failing') return subject.type === 'task' && subject.definition === resource;
  if (subject.type === 'family') return subject.family === family;
  return subject.type === 'launcher' && subject.address === resource;
}

/** A change counts from its first event. An outage counts from its latest, which is the one that decided it. */
function eventTimeOf(finding: Finding, hints: readonly Hint[]): number | undefined {
  const times = hints.filter((hint) => isAbout(hint, finding)).map(({ at }) => at);
  return ['revision-failing', 'launch-refused'].includes(finding.rule) ? latest(times) : earliest(times);
}

/** A resolution that was held back goes out only if the tasks have been listed again. */
function unconfirmedKeys({ failures }: WatchContext, { conditions }: AlertState): string[] {
  if (!failures.leftUnread('tasks')) return [];
  const held = conditions.filter(({ state, finding }) => state === 'clearing' && finding.rule === 'revision-failing');
  return held.map(({ finding }) => finding.key);
}

export interface Delivered {
  readonly finding: AlertFinding;
  /** The milliseconds since the event that led to it. */
  readonly delay?: number;
}

export interface WatchContext extends ScanContext, LifecycleContext {
  readonly state: ScopeState;
  readonly tasks: NewTasks;
  readonly references: ChangedNeeds;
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
  const undecidedKeys = [...(evaluation.undecidedKeys ?? []), ...unconfirmedKeys(context, before)];
  const { conditions, outbox, resolutions } = applyEvaluation(before, { ...evaluation, undecidedKeys }, context);
  if (resolutions.length > 0) context.resolutions.set(key, resolutions);
  else context.resolutions.delete(key);
  const withEventTime = (entry: OutboxEntry): OutboxEntry =>
    before.outbox.includes(entry) ? entry : { ...entry, eventAt: eventTimeOf(entry.finding, context.followed) };
  return { conditions, outbox: outbox.map(withEventTime) };
}

export interface Watch {
  readonly aws: ScopeClient;
  readonly table: Table;
  readonly publish: Publish;
  /** Without it, the baseline is sent only once. */
  readonly countSubscribers?: CountSubscribers;
  readonly config: Config;
  /** This scope sends its baseline even when there is nothing in it. */
  readonly isHome: boolean;
  /** Other scopes are watched too, and may fail in the same way. */
  readonly isOneOfMany?: boolean;
  readonly accountName?: string;
  /** Alerts give the command that asks this function for a mute. */
  readonly muteFunction?: string;
  /** A hash of the mutes that were added with no deploy. */
  readonly mutesVersion?: string;
  /** Only for an account that was found in the organisation. */
  readonly membership?: Membership;
  /** Why the organisation's accounts could not be listed. The home scope reports that. */
  readonly listingFailure?: Failure;
}

export interface WatchResult {
  /** It was a whole scan, and not one of hints. */
  readonly isWhole?: true;
  readonly failures: readonly Failure[];
  readonly sent: number;
  /** Why alerts are left in the outbox. */
  readonly undelivered?: string;
  /** The longest time from an event to the alert that it led to, in milliseconds. */
  readonly longestDelay?: number;
  /** When the scope's hints should next be looked at. */
  readonly nextLookAt?: number;
}

/** Undefined if they could not be read. */
export type CountSubscribers = () => Promise<SubscriberCounts | undefined>;
