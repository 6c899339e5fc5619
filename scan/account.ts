// What a scan needs of one account and region. aws/connect.ts provides it with the SDK.
import type { Scope } from '../core/util/arn';
import type { JsonObject } from '../core/util/json';
import type { Launcher, LauncherKind } from '../core/launcher/launcher';
import type { Clock } from './clock';

export interface RevisionPage {
  readonly arns: readonly string[];
  readonly more: boolean;
}

export interface DefinitionApi {
  /** Every ACTIVE revision. */
  listAll(): AsyncIterable<RevisionPage>;
  /** The families that have an ACTIVE revision. */
  listFamilies(): Promise<string[]>;
  /** One page of a family's revisions, newest first. */
  listNewest(family: string, status: 'ACTIVE' | 'INACTIVE'): Promise<RevisionPage>;
  /** ECS's raw answer; undefined if there is no such revision. */
  describe(name: string): Promise<JsonObject | undefined>;
}

/** One read of the details of listed launchers. Those deleted since the listing are simply left out. */
export interface Lookup {
  readonly resources: readonly string[];
  read(): Promise<Launcher[]>;
}

/** Lists one kind of launcher. `attempt` runs a part of the listing that may fail alone, such as one cluster. */
export type LauncherSource = (attempt: (list: () => Promise<Lookup[]>) => Promise<Lookup[]>) => Promise<Lookup[]>;

/** Every read throws a ReadError when it fails, or when the deadline has passed. */
export interface Account {
  readonly scope: Scope;
  readonly clock: Clock;
  readonly deadline: number;
  /** Assumes the member role, if there is one. */
  signIn(): Promise<void>;
  readonly definitions: DefinitionApi;
  readonly launchers: Readonly<Record<LauncherKind, LauncherSource>>;
}

/** The time by which `share` of what is left will be gone. */
export const partway = ({ clock, deadline }: Account, share: number): number =>
  clock.now() + (deadline - clock.now()) * share;
