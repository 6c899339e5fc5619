// Compares a launcher in a state with the one in the account.
import { type Change, isIgnoredPath } from '../../core/definition/diff/diff';
import { DEFINITION_SETTING, definitionText } from '../../core/launcher/change';
import type { Launcher } from '../../core/launcher/launcher';
import { knownText, listItems, pick } from '../../core/launcher/loose';
import { diffSettings } from '../../core/launcher/settings';
import type { Config } from '../../core/settings/config';
import type { Matcher } from '../../core/util/glob';
import { asObject, isObject, type Json, mapValues, someLeaf } from '../../core/util/json';
import { UNKNOWN, unknownFrom } from '../../core/util/unknown';
import { toApiForm } from '../../iac/model/api-form';
import { readLaunchers, type StateLauncher, type StateResource } from './declared';
import { isNoChange } from './false-changes';

export interface LauncherDiff {
  /** Beside the settings' paths, there are `taskDefinition` and `enabled`. */
  readonly changes: readonly Change[];
  /** Changes that the `ignore` setting sets aside. */
  readonly ignored: readonly Change[];
  /** Why some of it could not be compared. */
  readonly unknown: readonly string[];
}

function differences(before: Launcher, after: Launcher): Change[] {
  const changes: Change[] = [];
  if (definitionText(before) !== definitionText(after)) {
    changes.push({
      path: DEFINITION_SETTING,
      kind: 'modified',
      before: definitionText(before),
      after: definitionText(after),
    });
  }
  if (before.enabled !== after.enabled) {
    changes.push({ path: 'enabled', kind: 'modified', before: before.enabled, after: after.enabled });
  }
  return [...changes, ...diffSettings(before.settings ?? {}, after.settings ?? {})];
}

/** Hidden settings are hashed with the launcher's identity, so the declared one is read under the live one's. */
function readLike(live: Launcher, resource: StateResource): Launcher | undefined {
  const { name, resource: arn, scope, targetId } = live;
  const launchers = readLaunchers(resource, { name, resource: arn, scope }).map(({ launcher }) => launcher);
  // In the classic provider, a resource is a single target.
  if (resource.kind === 'rule' && resource.provider === 'classic') return launchers[0];
  return launchers.find((launcher) => launcher.targetId === targetId);
}

function replaceLeaves(value: Json, isReplaced: Matcher): Json {
  if (Array.isArray(value)) return value.map((item) => replaceLeaves(item, isReplaced));
  if (isObject(value)) return mapValues(value, (inner) => replaceLeaves(inner, isReplaced));
  return value !== null && isReplaced(String(value)) ? unknownFrom('replaced') : value;
}

/** An override, or a list in one, that is a single hidden value stands for all that AWS has inside it. */
function covers(hiddenPath: string, path: string): boolean {
  if (!hiddenPath.startsWith('overrides')) return path === hiddenPath;
  const [start = ''] = hiddenPath.split('[?]');
  return path === start || path.startsWith(`${start}.`) || path.startsWith(`${start}[`);
}

/** The settings that come out differently when the launcher is read from the `altered` resource. */
function pathsAlteredIn(altered: StateResource, declared: Launcher): Matcher {
  const launcher = readLike(declared, altered);
  if (!launcher) return () => true;
  const paths = differences(declared, launcher).map(({ path }) => path);
  return (path) => paths.some((hiddenPath) => covers(hiddenPath, path));
}

/** Finds the settings that are made from certain values: those that come out differently once the values are replaced. */
function pathsMadeFrom(isValue: Matcher, resource: StateResource, declared: Launcher): Matcher {
  const values = asObject(replaceLeaves(resource.values, isValue));
  const parent = resource.parent && asObject(replaceLeaves(resource.parent, isValue));
  return pathsAlteredIn({ ...resource, values, parent }, declared);
}

/** Neither of these becomes a setting, so `pathsMadeFrom` cannot tell that they are encrypted. */
function isEncryptedOutsideSettings(path: string, { values, parent }: StateResource, declared: Launcher): boolean {
  const isEncrypted = (value: Json | undefined): boolean => someLeaf(value, (leaf) => leaf === UNKNOWN);
  if (path === DEFINITION_SETTING) return !declared.reference && isEncrypted(values);
  return path === 'enabled' && isEncrypted(pick(parent ?? values, 'desiredCount', 'desiredState', 'state'));
}

/** ECS turns the namespace's name into its ARN, and fills in the names that are left out. */
function leavesServiceConnectToEcs({ values }: StateResource): boolean {
  const configuration = pick(toApiForm(values), 'serviceConnectConfiguration');
  const services = listItems(pick(configuration, 'services'));
  const aliases = services.flatMap((service) => listItems(pick(service, 'clientAliases')));
  return (
    knownText(pick(configuration, 'namespace'))?.startsWith('arn:') !== true ||
    services.some((service) => !pick(service, 'discoveryName')) ||
    aliases.some((alias) => !pick(alias, 'dnsName'))
  );
}

export function diffLauncher({ source }: StateLauncher, live: Launcher, config: Config): LauncherDiff {
  const declared = readLike(live, source) ?? live;
  const isEncrypted = pathsMadeFrom((text) => text === UNKNOWN, source, declared);
  const isSecret: Matcher = (text) => source.sensitive.has(text);
  const isSensitive = pathsMadeFrom(isSecret, source, declared);
  // A setting that is empty or left out has no value to carry the mark of the place that it is in.
  const isInSensitivePlace = pathsAlteredIn(
    { ...source, values: source.masked, parent: source.maskedParent },
    declared,
  );
  const { ignore } = config.diffFilters(declared.reference?.family ?? '');

  const changes: Change[] = [];
  const ignored: Change[] = [];
  const unknown = new Set<string>();
  for (const change of differences(declared, live)) {
    const { path, kind } = change;
    if (isNoChange(change, source, declared)) continue;
    const isMarked = isSensitive(path) || isInSensitivePlace(path);
    const showsSecret = isMarked || someLeaf(change.after, (leaf) => isSecret(String(leaf)));
    const shown: Change = showsSecret ? { path, kind, hidden: true } : change;

    if (isEncrypted(path) || isEncryptedOutsideSettings(path, source, declared)) {
      unknown.add('some of its settings are encrypted in the state; export it with --show-secrets');
    } else if (isIgnoredPath(ignore, path)) {
      ignored.push(shown);
    } else if (path === 'serviceConnect' && kind === 'modified' && leavesServiceConnectToEcs(source)) {
      unknown.add('its Service Connect settings leave names to ECS, so they cannot be compared');
    } else {
      changes.push(shown);
    }
  }
  return { changes, ignored, unknown: [...unknown] };
}
