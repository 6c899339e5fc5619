// What is stored. A change to these types needs a new SCHEMA_VERSION and a migration in `decode`.
import type { AlertFinding } from '../../core/findings/alert';
import { type Scope, scopeName } from '../../core/util/arn';
import { UserError } from '../../core/util/errors';
import type { Finding, Severity } from '../../core/findings/finding';
import { isObject, tryParse } from '../../core/util/json';
import { type Launcher, launcherId, type LauncherKind } from '../../core/launcher/launcher';
import type { WatchSettings } from '../../core/settings/settings';
import type { FamilyMemory, ScanMemory } from '../../scan/scan';
import type { Address, Row } from './table';

export const SCHEMA_VERSION = 1;

export interface Condition {
  /** Without its evidence. */
  readonly finding: Finding;
  /** Absent while it has not yet lasted long enough. */
  readonly openedAt?: number;
  readonly waiting?: { readonly about: string; readonly since: number };
  readonly told?: { readonly at: number; readonly severity: Severity };
  /** It was seen to be over, and that may have been told. It is removed once that surely has been. */
  readonly ending?: true;
}

export interface Pending {
  readonly finding: AlertFinding;
  /** Found by the first scan, and told in its one message. */
  readonly baseline?: true;
}

export interface FamilyRecord extends FamilyMemory {
  readonly noop?: { readonly finding: Finding; readonly count: number; readonly seenAt: number };
  /** When it was first seen with no ACTIVE revision, if it has a condition that this would end. */
  readonly absentSince?: number;
}

export interface ScopeRecord {
  readonly firstScanAt: number;
  /** `due`: the first scan found nothing, and that is still to be told. */
  readonly baseline: 'collecting' | 'due' | 'released';
  /** The families setting in force, and the one before it. */
  readonly filter: {
    readonly now?: WatchSettings['families'];
    readonly before?: WatchSettings['families'];
    readonly changedAt?: number;
  };
  readonly memory?: ScanMemory;
  readonly lastScan?: { readonly at: number; readonly complete: boolean };
  /** When the last complete scan started. */
  readonly completeAt?: number;
  /** When a scan last ran out of time only because it was taking in new families. */
  readonly catchingUpAt?: number;
  readonly undelivered?: boolean;
}

/** One row: a scope, a family or a launcher. Its state and its unsent findings are written together, or not at all. */
export interface Subject {
  readonly conditions: readonly Condition[];
  readonly outbox: readonly Pending[];
  readonly scope?: ScopeRecord;
  readonly family?: FamilyRecord;
  readonly launcher?: { readonly kind: LauncherKind; readonly resource: string };
}

export const EMPTY: Subject = { conditions: [], outbox: [] };

/** All scopes' own rows share a partition, so that one query shows the health of the whole fleet. */
export const SCOPES_PARTITION = 'scopes';
export const SCOPE_KEY = 'scope';
export const FAMILY_PREFIX = 'family#';

export const familyKey = (family: string): string => FAMILY_PREFIX + family;
export const launcherKey = (launcher: Launcher): string => `launcher#${launcherId(launcher)}`;

export const addressOf = (scope: Scope, key: string): Address =>
  key === SCOPE_KEY ? { partition: SCOPES_PARTITION, key: scopeName(scope) } : { partition: scopeName(scope), key };

export const isOpen = ({ openedAt, ending }: Condition): boolean => openedAt !== undefined && !ending;

export function decode(row: Row): Subject {
  const place = `${row.partition} ${row.key}`;
  if (row.schemaVersion > SCHEMA_VERSION) {
    throw new UserError(
      `The stored state (${place}) has schema version ${row.schemaVersion}, and this release reads up to ${SCHEMA_VERSION}. It was left as it is: deploy the newer release again.`,
    );
  }
  const data = tryParse(row.data);
  if (!isObject(data) || !Array.isArray(data.conditions) || !Array.isArray(data.outbox)) {
    throw new UserError(
      `The stored item ${place} is damaged. Restore it from a point-in-time backup, or delete it to have it read afresh.`,
    );
  }
  return data as unknown as Subject;
}
