import type { Duration, RemovalPolicy } from 'aws-cdk-lib';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import type { RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { Severity } from '../core/findings/finding';
import type { LauncherKind } from '../core/launcher/launcher';
import type { RuleId } from '../core/rules';
import type { ChannelName, OwnSettings } from '../core/settings/channels';

/** What the routes of every channel have. */
export interface RouteProps {
  /**
   * The name of the route and its queue. Each needs one if its channel has several.
   * @default '0'
   */
  readonly name?: string;
  /** Holds the channel's credential, such as Slack's webhook URL. */
  readonly secret: ISecret;
  /**
   * Globs of the families to send here.
   * @default - all
   */
  readonly families?: readonly string[];
  /** @default - all */
  readonly accounts?: readonly string[];
  /**
   * For each tag key, globs of the values to send here. Every key must match. A finding has the tags of the services
   * that run its family, or else those of its definition.
   * @default - all
   */
  readonly tags?: Readonly<Record<string, readonly string[]>>;
  /** @default - whatever the watch alerts on */
  readonly minSeverity?: Severity;
}

/** A prop for each channel, such as `slack`, which lists its routes. By default there are none. */
export type ChannelProps = { readonly [Name in ChannelName]?: readonly (RouteProps & OwnSettings<Name>)[] };

export type SlackRoute = RouteProps & OwnSettings<'slack'>;
export type TeamsRoute = RouteProps & OwnSettings<'teams'>;
export type PagerDutyRoute = RouteProps & OwnSettings<'pagerDuty'>;

export interface Organization {
  /**
   * Ids of the units whose accounts to watch, with those of the units below them.
   * @default - the whole organisation
   */
  readonly units?: readonly string[];
  /**
   * Accounts to leave out.
   * @default - none
   */
  readonly exclude?: readonly string[];
  /**
   * A role in the management account, or in a delegated administrator, that may list the accounts.
   * @default - the watch lists them itself, which works only in such an account
   */
  readonly roleArn?: string;
}

export interface DriftWatchProps extends ChannelProps {
  /**
   * The accounts to watch. Others than the stack's own need the member role.
   * @default - the stack's account
   */
  readonly accounts?: readonly string[];
  /**
   * Watches the active accounts of your AWS organisation, beside any in `accounts`. They are listed every hour.
   * @default - only `accounts` are watched
   */
  readonly organization?: Organization;
  /**
   * Accounts, regions, or single regions of an account, that are not watched.
   * @default - none
   */
  readonly excludeScopes?: readonly { readonly account?: string; readonly region?: string }[];
  /**
   * Names to show for accounts, by id.
   * @default - the names in AWS Organizations, with `organization`
   */
  readonly accountNames?: Readonly<Record<string, string>>;
  /**
   * The regions to watch in each account.
   * @default - the stack's region
   */
  readonly regions?: readonly string[];
  /** @default 'DriftWatchReader' */
  readonly memberRoleName?: string;
  /**
   * Globs of the families to watch. `exclude` wins.
   * @default - all
   */
  readonly families?: { readonly include?: readonly string[]; readonly exclude?: readonly string[] };
  /**
   * Time between scans, in whole minutes up to 6 hours.
   * @default Duration.minutes(5)
   */
  readonly interval?: Duration;
  /**
   * Also scans within seconds of a change or a failed task, on EventBridge's events. Changes need a CloudTrail trail.
   * @default true
   */
  readonly events?: boolean;
  /**
   * Reads a second from each ECS quota, which the watch shares with your deploys.
   * @default 10
   */
  readonly readsPerSecond?: number;
  /**
   * Addresses that get the alerts and the alarms.
   * @default - none
   */
  readonly emails?: readonly string[];
  /**
   * The lowest severity that alerts.
   * @default 'warning'
   */
  readonly minSeverity?: Severity;
  /**
   * What is in production; all its keys must match. There a stop, a deletion or an undone hot fix is critical. Elsewhere
   * stops and deletions are info, and conditions are warnings at most.
   * @default - every rule has its own severity
   */
  readonly production?: Pick<RouteProps, 'accounts' | 'families' | 'tags'>;
  /**
   * Globs of paths whose changes raise nothing.
   * @default - none
   */
  readonly ignore?: readonly { readonly family?: string; readonly path: string; readonly reason?: string }[];
  /**
   * Findings that do not alert. `until` is the last day, such as `2027-03-01`.
   * @default - none
   */
  readonly mute?: readonly {
    readonly rule?: RuleId;
    readonly resource?: string;
    readonly part?: string;
    readonly maxSeverity?: Severity;
    readonly account?: string;
    readonly until?: string;
    readonly reason?: string;
  }[];
  /**
   * Lets whoever may invoke the on-demand function mute findings for up to 30 days, with no deploy.
   * @default false
   */
  readonly allowMuting?: boolean;
  /**
   * Switches a rule off, or gives all its findings one severity.
   * @default - every rule, at its own severity
   */
  readonly rules?: Readonly<Partial<Record<RuleId, Severity | 'off'>>>;
  /**
   * Globs of names whose values may be shown in alerts and stored.
   * @default - none
   */
  readonly reveal?: readonly string[];
  /**
   * Globs of variable and label names that may change with the image in a plain deploy, beside the usual ones.
   * @default - none
   */
  readonly deployStamps?: readonly string[];
  /**
   * Globs of the ARNs that register revisions, without their session names. Their changes are info, unless they gain
   * privilege, remove a variable or secret, change a role or the source of an image or secret, or revert.
   * @default - none
   */
  readonly trustedDeployers?: readonly string[];
  /**
   * How many days the journal keeps each change, for `drift-watch changes`.
   * @default 90
   */
  readonly journalDays?: number;
  /**
   * Kinds of launcher not to read, such as one that a region does not offer.
   * @default - none
   */
  readonly skipLaunchers?: readonly { readonly kind: LauncherKind; readonly regions?: readonly string[] }[];
  /**
   * ARNs of the customer-managed keys that encrypt event buses, Pipes, schedules and state machines. The watch may decrypt those, and
   * nothing else under these keys. `*` may stand for the region, the account or the key's id.
   * @default - none
   */
  readonly launcherKeyArns?: readonly string[];
  /**
   * An existing standard topic for the alerts. If it is encrypted, pass its key as `encryptionKey`.
   * @default - a new topic
   */
  readonly topic?: ITopic;
  /**
   * A customer-managed key for the topics, the table, and all queues but those of events. Alarms cannot publish under `alias/aws/sns`.
   * @default - AWS's own keys for the queues and the table, and none for the topics
   */
  readonly encryptionKey?: IKey;
  /** @default RetentionDays.ONE_MONTH */
  readonly logRetention?: RetentionDays;
  /**
   * What becomes of the table, the logs and the routes' queues when they leave the stack.
   * @default RemovalPolicy.RETAIN
   */
  readonly removalPolicy?: RemovalPolicy;
}
