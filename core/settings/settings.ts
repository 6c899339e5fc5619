// One schema for the stack, the construct and the command.
import * as z from 'zod/mini';
import { SEVERITIES } from '../findings/finding';
import { LAUNCHER_KINDS } from '../launcher/launcher';
import { RULE_IDS, type RuleId } from '../rules';
import { validate } from '../util/errors';
import { byChannel, type ChannelName, CHANNELS, type Route } from './channels';
import { accountId, matching, regionName, setting } from './values';

const nonEmptyList = <T extends z.ZodMiniType>(item: T): z.ZodMiniArray<T> => z.array(item).check(z.minLength(1));

const glob = z.string().check(z.minLength(1));
const severity = z.enum(SEVERITIES);

const tagFilter = z
  .record(z.string(), nonEmptyList(glob), 'must map tag keys to lists of values, such as {"team": ["payments"]}')
  .check(z.refine((tags) => Object.keys(tags).length > 0, 'must name a tag'));

const routeFilter = z.strictObject({
  name: setting(
    matching(
      /^[A-Za-z\d][\w-]{0,39}$/,
      'a name of up to 40 letters, digits, hyphens and underscores that starts with a letter or a digit',
    ),
    'The name of this route and its queue. Each needs one if there are several. Default: 0.',
  ),
  families: setting(z.array(glob), 'Globs of the families to send here. Empty or absent: all.'),
  accounts: setting(z.array(accountId), 'The accounts to send here. Empty or absent: all.'),
  tags: setting(tagFilter, 'For each tag key, globs of the values to send here. Every key must match. Absent: all.'),
  minSeverity: setting(severity, 'The lowest severity to send here. Default: the top-level minSeverity.'),
});

export type RouteFilter = z.infer<typeof routeFilter>;

const production = z.strictObject({
  accounts: setting(nonEmptyList(accountId), 'Default: all.'),
  families: setting(nonEmptyList(glob), 'Globs of families. Default: all.'),
  tags: setting(tagFilter, 'For each tag key, globs of its values. Every key must match. Default: all.'),
});

const NEEDS_NAMES =
  'has several routes, so each needs a "name". To keep the queue of one that is deployed with none, name it by its position: "0", "1" and so on';

const areNamed = (routes: readonly RouteFilter[]): boolean =>
  routes.length === 1 || routes.every(({ name }) => name !== undefined);

function hasDistinctNames(routes: readonly RouteFilter[]): boolean {
  const names = routes.flatMap(({ name }) => name ?? []);
  return new Set(names).size === names.length;
}

/** The compiler cannot follow each channel's own keys through `byChannel`. */
type RouteKeys<Extra> = { [Name in ChannelName]: z.ZodMiniOptional<z.ZodMiniType<(Route<Name> & Extra)[]>> };

/** A setting for each channel, which lists its routes. */
function routeKeys<Extra>(
  extraKeys: (secretHolds: string) => { [Key in keyof Extra]: z.ZodMiniType<Extra[Key]> },
): RouteKeys<Extra> {
  return byChannel<z.ZodMiniOptional>((channel) => {
    const { title, secretHolds, ownKeys } = CHANNELS[channel];
    const route = z.extend(routeFilter, { ...extraKeys(secretHolds), ...ownKeys }) as z.ZodMiniType<RouteFilter>;
    const routes = z
      .array(route)
      .check(
        z.refine(areNamed, NEEDS_NAMES),
        z.refine(hasDistinctNames, 'has two entries with the same name; rename one'),
      );
    return setting(routes, `${title} routes, each with filters for the findings that it receives.`);
  }) as RouteKeys<Extra>;
}

const secretArn = (secretHolds: string): z.ZodMiniString =>
  matching(
    /^arn:[\w-]+:secretsmanager:[\w-]+:\d{12}:secret:[\w/+=.@-]+$/,
    `the ARN of a Secrets Manager secret that holds ${secretHolds}, not ${secretHolds} itself`,
  );

const organization = z.strictObject({
  units: setting(
    nonEmptyList(
      matching(/^(ou-[\da-z]{4,32}-[\da-z]{1,32}|r-[\da-z]{4,32})$/, 'the id of a unit, such as ou-ab12-cd34ef56'),
    ),
    'The organisational units whose accounts are watched, including nested units. Default: the whole organisation.',
  ),
  exclude: setting(z.array(accountId), 'Accounts to leave out.'),
  roleArn: setting(
    matching(/^arn:[\w-]+:iam::\d{12}:role\/[\w+=,.@/-]+$/, 'the ARN of an IAM role'),
    'A role in the management account, or in a delegated administrator, that may list the accounts. Default: the watch lists them with its own role.',
  ),
});

const scopePattern = z
  .strictObject({ account: setting(accountId, 'Default: all.'), region: setting(regionName, 'Default: all.') })
  .check(z.refine(({ account, region }) => Boolean(account ?? region), 'needs an account or a region'));

const ignoreEntry = z.strictObject({
  family: setting(glob, 'Glob of families. Default: all.'),
  path: glob,
  reason: setting(z.string(), 'Why the path is ignored. It is only a note for readers of this file.'),
});

const muteEntry = z
  .strictObject({
    rule: setting(z.enum(RULE_IDS), 'Default: every rule.'),
    resource: setting(
      glob,
      "Glob of the finding's resource: an ARN, an address in a file, or the bare name of a launcher or family. ARN#ID is one target of a rule, or one state of a state machine. Default: all.",
    ),
    part: setting(
      z.string().check(z.minLength(1)),
      'The "part" of the finding, such as a container, or what scan-incomplete could not read. Default: every part.',
    ),
    maxSeverity: setting(severity, 'The highest severity that is muted. Default: critical.'),
    account: setting(accountId, 'Default: every account.'),
    until: setting(
      z.union([z.iso.date(), z.iso.datetime({ offset: true })], 'must be a date such as 2027-03-01'),
      'The last day of the mute (UTC), or its exact end. Default: no end.',
    ),
    reason: setting(z.string(), 'Shown beside the muted finding.'),
  })
  .check(z.refine(({ rule, resource }) => Boolean(rule ?? resource), 'needs a rule or a resource'));

const level = z.optional(z.enum(['off', ...SEVERITIES]));
const levels = Object.fromEntries(RULE_IDS.map((id) => [id, level])) as Record<RuleId, typeof level>;

const LOG_RETENTION_DAYS = [
  1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653,
];

/** What decides findings and alerts, and so travels to the functions. */
const watchKeys = {
  accounts: setting(
    nonEmptyList(accountId),
    'The accounts to watch, in addition to those that "organization" finds. Default: the account of the stack or of your credentials.',
  ),
  organization: setting(
    organization,
    'Watches the active accounts of your AWS organisation, which are listed every hour.',
  ),
  excludeScopes: setting(
    z.array(scopePattern),
    'Accounts, regions, or single regions of an account, that are not watched.',
  ),
  accountNames: setting(
    z.record(
      accountId,
      z.string().check(z.minLength(1), z.maxLength(128)),
      'must map account ids of 12 digits to names',
    ),
    'Names to show for accounts, by id. They replace the names in AWS Organizations.',
  ),
  regions: setting(
    nonEmptyList(regionName),
    'The regions to watch in each account. Default: the region of the stack or of your AWS settings.',
  ),
  memberRoleName: setting(
    matching(/^[\w+=,.@-]{1,64}$/, 'the name of an IAM role, not its ARN'),
    'The role to assume in other accounts. Default: DriftWatchReader.',
  ),
  families: setting(
    z.strictObject({
      include: setting(nonEmptyList(glob), 'Default: ["*"].'),
      exclude: setting(z.array(glob), 'Families to leave out, even if "include" matches them.'),
    }),
    'Globs of the families to watch. A launcher is watched if its family is.',
  ),
  intervalMinutes: setting(z.int().check(z.minimum(1), z.maximum(360)), 'Minutes between scans. Default: 5.'),
  events: setting(
    z.boolean(),
    'Uses EventBridge events to also scan within seconds of a change or a failed task. Default: true.',
  ),
  readsPerSecond: setting(
    z.number().check(z.positive()),
    "The most read calls a second, for each ECS API rate quota. Default: 10, half of AWS's default quota.",
  ),
  minSeverity: setting(severity, 'The lowest severity that alerts, or fails the command. Default: warning.'),
  production: setting(
    production,
    'What is in production; all its keys must match. There a stop, a deletion or an undone hot fix is critical. Elsewhere stops and deletions are info, and conditions are warnings at most. Default: every rule has its own severity.',
  ),
  ignore: setting(
    z.array(ignoreEntry),
    'Paths in a task definition whose changes are listed as ignored and raise no finding.',
  ),
  mute: setting(z.array(muteEntry), 'Findings that are listed as muted and neither alert nor fail the command.'),
  allowMuting: setting(
    z.boolean(),
    'Lets anyone who can invoke the on-demand function mute findings for up to 30 days, with no deploy. Default: false.',
  ),
  rules: setting(z.strictObject(levels), 'Switches a rule off, or gives all its findings one severity.'),
  reveal: setting(z.array(glob), 'Globs of variable, label, option and field names whose values may be shown.'),
  deployStamps: setting(
    z.array(glob),
    'Globs of variable and label names that may change with the image in a plain deploy, in addition to the built-in names.',
  ),
  trustedDeployers: setting(
    z.array(glob),
    "Globs of the ARNs of trusted roles and users that register revisions. A role's ARN is matched without its session name. Their changes are info, unless they gain privilege, remove a variable or secret, change a role or the source of an image or secret, or are a revert.",
  ),
  journalDays: setting(
    z.int().check(z.minimum(1), z.maximum(3653)),
    'How many days the journal keeps each change, for drift-watch changes. Default: 90.',
  ),
  skipLaunchers: setting(
    z.array(
      z.strictObject({ kind: z.enum(LAUNCHER_KINDS), regions: setting(nonEmptyList(regionName), 'Default: all.') }),
    ),
    'Kinds of launcher not to read, such as one that a region does not offer.',
  ),
};

export const settingsSchema = z.strictObject({
  $schema: z.optional(z.string()),
  ...watchKeys,
  emails: setting(
    z.array(matching(/^[^\s@]+@[^\s@]+\.[^\s@]+$/, 'an email address')),
    'Addresses that get the alerts and the alarms.',
  ),
  ...routeKeys((secretHolds) => ({ secretArn: secretArn(secretHolds) })),
  topicArn: setting(
    matching(/^arn:[\w-]+:sns:[\w-]+:\d{12}:[\w-]+$/, 'the ARN of a standard SNS topic'),
    'An existing topic for the alerts. Default: a new one.',
  ),
  kmsKeyArn: setting(
    matching(/^arn:[\w-]+:kms:[\w-]+:\d{12}:key\/[\w-]+$/, 'the ARN of a customer-managed KMS key, not an alias'),
    'A customer-managed KMS key that encrypts the topics, queues and table.',
  ),
  launcherKeyArns: setting(
    z.array(
      matching(/^arn:[\w-]+:kms:([\w-]+|\*):(\d{12}|\*):key\/([\w-]+|\*)$/, 'the ARN of a KMS key, not an alias'),
    ),
    'Customer-managed keys that encrypt watched event buses, Pipes, schedules and state machines. * may stand for the region, the account or the id.',
  ),
  logRetentionDays: setting(z.literal(LOG_RETENTION_DAYS), 'How long the functions keep their logs. Default: 30.'),
  removalPolicy: setting(
    z.enum(['retain', 'destroy']),
    'What happens to the table, the logs and the queues of routes when they leave the stack. Default: retain.',
  ),
});

export type Settings = z.infer<typeof settingsSchema>;
export type WatchSettings = Pick<Settings, keyof typeof watchKeys>;
export type OrganizationSettings = z.infer<typeof organization>;

/** What the construct hands to its functions. Secrets' ARNs may be unknown at synth, so they go by environment. */
export const deployedSettingsSchema = z.strictObject({
  schemaVersion: z.literal(1),
  ...watchKeys,
  ...routeKeys(() => ({})),
});
export type DeployedSettings = z.infer<typeof deployedSettingsSchema>;

export const SETTINGS_FILE = 'drift-watch.config.json';

/** Checks settings, and throws an error that names the bad one and the nearest valid spelling. */
export const parseSettings = (input: unknown, source = 'settings'): Settings => validate(settingsSchema, input, source);
