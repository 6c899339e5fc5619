// All that is particular to one kind of launcher. Nothing is optional, so the compiler names whatever a new kind lacks.
import type { LauncherDescriptor } from '../../launcher/descriptor';
import type { Launcher, Overrides } from '../../launcher/launcher';
import type { Page, Reader } from '../../reads/reader';
import { arnIn, type Scope } from '../../util/arn';
import type { NonEmpty } from '../../util/collections';
import { digest, type Json, type JsonObject } from '../../util/json';
import { MINUTE, parseTime } from '../../util/time';
import type { EventRule, Fields } from './event-rule';

export interface Kind<Action extends string> {
  /** As in "Could not read all EventBridge rules". */
  readonly plural: string;
  /** Turns AWS's description, or a resource in a file, into launchers. */
  readonly descriptor: LauncherDescriptor;
  /** The IAM actions that it is granted. `source` can call no other. */
  readonly actions: readonly Action[];
  /** The keys of the encryption context with which its service uses a customer-managed key. */
  readonly encryptionContextKeys: readonly string[];
  readonly address: Addressing;
  readonly source: LauncherSource<Action>;
  readonly events: NonEmpty<LauncherEvent>;
  readonly tasks: TaskMarks;
}

/** Gives the name that an attribute holds, or else the default that AWS takes for it. */
export type NameIn = (attribute: string, byDefault?: string) => string | undefined;

/** The pattern of an ARN's resource part, and the path of its page. That may hold `{region}`, `{arn}` and the groups. */
export type ConsolePage = readonly [resource: RegExp, page: string];

/** An address is all that is needed to read a resource: its ARN, with the cluster put in if an old service's lacks it. */
export interface Addressing {
  /** The AWS service, as an ARN names it. */
  readonly service: string;
  /** The start of the ARN's resource part, such as `pipe/`. */
  readonly prefix: string;
  /** The names that follow the prefix, from a resource's attributes in a state. One is undefined if it is not known. */
  readonly pathFrom: (nameIn: NameIn) => (string | undefined)[];
  /** The attributes in a state that may hold an ARN in its account and region, the surest first. */
  readonly arnAttributes: readonly string[];
  /** False for an ARN that says too little to be read. */
  readonly isWhole: (arn: string) => boolean;
  readonly consolePages: NonEmpty<ConsolePage>;
}

/** Undefined if a name in the path is. */
export function addressOf(
  { service, prefix }: Addressing,
  scope: Scope,
  path: readonly (string | undefined)[],
): string | undefined {
  return path.includes(undefined) ? undefined : arnIn(scope, service, prefix + path.join('/'));
}

/** The last parts of an ARN, split at its slashes: `[group, name]` for a schedule. */
export const pathOf = (arn: string): string[] => arn.split('/').slice(1);

/** A Pipe, rule, schedule, service or state machine. It holds any number of launchers: a rule has one for each ECS target. */
export interface ListedResource {
  readonly address: string;
  /** Changes whenever the resource does. Absent where the listing cannot show that. */
  readonly version?: string;
  /** Its entry in the listing, where the read alone would not tell everything. */
  readonly listed?: JsonObject;
}

/** A resource may change twice within the second that AWS records, and a read may lag the listing, so fresh times are not trusted. */
export function versionOf(modified: Json | undefined, state: Json, now: number): string | undefined {
  const modifiedAt = parseTime(modified);
  if (modifiedAt === undefined || now - modifiedAt < MINUTE) return undefined;
  return digest([modifiedAt, state], 8);
}

export interface ReadLauncher {
  readonly address: string;
  readonly launcher: Launcher;
}

/** How a kind is found and read in an account. */
export interface LauncherSource<Action extends string> {
  /** How many resources one read takes. */
  readonly batchSize: number;
  /** Where the service is not known to be offered. It is still asked, in case it has arrived since. */
  readonly isMissingFrom: (region: string) => boolean;
  /** The clusters or buses that are listed one by one. */
  readonly listParents: (aws: Reader<Action>) => Promise<string[]>;
  readonly list: (aws: Reader<Action>, parent: string, token?: string) => Promise<Page<ListedResource>>;
  /** Leaves a resource out only when AWS says that it is gone, or when it launches no task. */
  readonly read: (aws: Reader<Action>, resources: readonly ListedResource[]) => Promise<ReadLauncher[]>;
}

/** The `listParents` of a kind that has one listing for the whole region. */
export const oneListing = (): Promise<string[]> => Promise.resolve(['']);

/** An EventBridge rule whose messages each name a launcher. */
export interface LauncherEvent {
  readonly rule: EventRule;
  /** Undefined if the names are missing or invalid. No name may hold a colon, so an ARN of another scope is invalid too. */
  readonly addressIn: (scope: Scope, fields: Fields) => string | undefined;
  /** Whether the API call can make a resource launch tasks. Any other matters only for a launcher that is known. */
  readonly mayBeNew: (call: string) => boolean;
}

export const createsOrUpdates = (call: string): boolean => /^(Create|Update)/.test(call);

/** What a task shows of how it was started. */
export interface TaskOrigin {
  /** An ARN. */
  readonly cluster: string;
  readonly group: string;
  readonly startedBy: string;
  readonly overrides: Overrides;
}

/** What a task says of its launcher, beyond the kind. It may be nothing. */
export interface TaskMark {
  readonly address?: string;
  readonly name?: string;
  /** The name may be only the start of the real one. */
  readonly isCut?: boolean;
}

/** How a kind's tasks name it. */
export interface TaskMarks {
  /** Undefined for a task that this kind did not start. */
  readonly markIn: (task: TaskOrigin) => TaskMark | undefined;
  /** AWS does not document the mark. So any other kind's counts for more, and a failed task has this kind listed afresh. */
  readonly isGuess: boolean;
}

/** EventBridge cuts `startedBy` at this length. */
const CUT_LENGTH = 36;

/** For a kind that writes `PREFIX/NAME` into `startedBy`. */
export function namedAfter(prefix: string): TaskMarks {
  return {
    isGuess: false,
    markIn({ startedBy }) {
      const [start, name] = startedBy.split('/');
      return start === prefix ? { name, isCut: startedBy.length >= CUT_LENGTH } : undefined;
    },
  };
}
