// Everything that happened in one timeline. The promises are judged on this alone.
import type { AlertFinding } from '../../../core/findings/alert';
import type { Finding } from '../../../core/findings/finding';
import type { JournalEntry } from '../../../core/journal/entry';
import type { References } from '../account/references';
import type { Workload } from '../account/workloads';
import type { World } from '../account/world';
import type { History } from '../history';
import type { Arrival } from './delivery';
import type { Setup } from './settings';
import type { Weather } from './weather';

export interface Scan {
  readonly startedAt: number;
  readonly setup: Setup;
  readonly weather: Weather;
  /** It was asked to follow hints. It may have made a whole scan all the same. */
  readonly isHinted: boolean;
  /** Its request was delivered twice at once. */
  readonly hasTwin: boolean;
  /** The reads that were made to fail. */
  readonly failedActions: Set<string>;
  /** A read of what launchers need failed, and not for a denial. */
  hasFailedLook: boolean;
  faults: number;
  /** A call to DynamoDB or SNS failed, or the scan ended early. */
  wasInterrupted: boolean;
  /** It was a whole scan, and ran to its end. */
  hasFinished: boolean;
  /** It also reported no problem with the account or its definitions. */
  hasReadDefinitions: boolean;
  endedAt: number;
}

/** A finding, and the scan that stored or sent it. */
export interface Message {
  readonly finding: AlertFinding;
  readonly scan: Scan;
  readonly at: number;
}

export interface Run {
  readonly world: World;
  readonly workloads: Workload[];
  readonly references?: References;
  readonly setups: History<Setup>;
  readonly scans: Scan[];
  /** The events that have reached the watch. */
  readonly arrived: Arrival[];
  /** What SNS took, in order. */
  readonly sent: Message[];
  /** Each finding when it first entered an outbox, by id. */
  readonly stored: Map<string, Message>;
  /** Each entry of the journal, with the time at which it was written. */
  readonly journal: { readonly entry: JournalEntry; readonly at: number }[];
  /** All that has left the watch or been stored since the promises were last looked at. */
  readonly outputs: { readonly place: string; readonly text: string }[];
  /** The findings that are in an outbox now. */
  waiting(): AlertFinding[];
  /** From the latest status. */
  lastCompleteScan?: number;
  isHealthy: boolean;
  open: readonly Finding[];
}

/** The scan that found it, which for a finding that had to wait is not the one that sent it. */
export const scanThatFound = ({ stored }: Run, message: Message): Scan =>
  (stored.get(message.finding.id) ?? message).scan;
