// How one kind of launcher is found and read in an account.
import type { Launcher } from '../../../core/launcher/launcher';
import { digest, type Json, type JsonObject } from '../../../core/util/json';
import { MINUTE, parseTime } from '../../../core/util/time';
import type { Page } from '../../client/answers';
import type { ScopeClient } from '../../client/scope-client';

/** A Pipe, rule, schedule, service or state machine. It holds any number of launchers: a rule has one for each ECS target. */
export interface LauncherResource {
  /** All that is needed to read it: its ARN, with the cluster put in if an old service's lacks it. */
  readonly address: string;
  /** Changes whenever the resource does. Absent where the listing cannot show that. */
  readonly version?: string;
  /** Its entry in the listing, where the read alone would not tell everything. */
  readonly listed?: JsonObject;
}

export interface ReadLauncher {
  readonly address: string;
  readonly launcher: Launcher;
}

export interface LauncherSource {
  /** How many resources one read takes. */
  readonly batchSize: number;
  /** The clusters or buses that are listed one by one. Without this, there is one listing. */
  listParents?(aws: ScopeClient): Promise<string[]>;
  list(aws: ScopeClient, parent: string, token?: string): Promise<Page<LauncherResource>>;
  /** Leaves a resource out only when AWS says that it is gone, or when it launches no task. */
  read(aws: ScopeClient, resources: readonly LauncherResource[]): Promise<ReadLauncher[]>;
  /** False for an address that says too little to be read. */
  readonly canRead?: (address: string) => boolean;

  /** Where the service is not known to be offered. It is still asked, in case it has arrived since. */
  isMissingFrom?(region: string): boolean;
}

/** The last parts of an ARN, split at its slashes: `[group, name]` for a schedule. */
export const pathOf = (arn: string): string[] => arn.split('/').slice(1);

/** A resource may change twice within the second that AWS records, and a read may lag the listing, so fresh times are not trusted. */
export function versionOf(modified: Json | undefined, state: Json, now: number): string | undefined {
  const modifiedAt = parseTime(modified);
  if (modifiedAt === undefined || now - modifiedAt < MINUTE) return undefined;
  return digest([modifiedAt, state], 8);
}
