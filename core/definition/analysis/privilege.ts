// Finds the changes that alert even for a trusted deployer: what a definition may do that its predecessor could not, a new
// role or source of an image or secret, and the removal of what a container is given.
import { asList, asObject, asObjects, asText, isObject, type Json, type JsonObject, stableJson } from '../../util/json';
import {
  comparableText,
  holdsUnknown,
  isUnknown,
  isWhollyUnknown,
  mayBeEqual,
  shownText,
  UNKNOWN,
} from '../../util/unknown';
import type { Difference } from '../diff/compare';
import type { Analysis } from '../diff/diff';
import { imagesOf, keepsSource } from '../diff/plain-deploy';
import { findRenames, imageSourceOf } from '../diff/renames';
import { haveSameSource, IMAGE_PATH, parseImage } from '../schema/image';
import { MASK, maskName } from '../schema/redact';

export type HostNamespace = 'networkMode' | 'pidMode' | 'ipcMode';

export type PrivilegeGain =
  | { readonly kind: 'host-namespace'; readonly namespace: HostNamespace }
  | { readonly kind: 'host-volume'; readonly hostPath: string }
  | { readonly kind: 'privileged'; readonly container: string }
  | { readonly kind: 'device' | 'host-read' | 'host-write'; readonly container: string; readonly hostPath: string }
  | { readonly kind: 'capability-added' | 'capability-kept'; readonly container: string; readonly capability: string }
  | { readonly kind: 'plain-text-secret'; readonly container: string; readonly name: string };

const HOST_NAMESPACES: readonly HostNamespace[] = ['networkMode', 'pidMode', 'ipcMode'];

/** Every container has these unless it drops them, so adding one back is part of hardening. */
const DEFAULT_CAPABILITIES = [
  'AUDIT_WRITE',
  'CHOWN',
  'DAC_OVERRIDE',
  'FOWNER',
  'FSETID',
  'KILL',
  'MKNOD',
  'NET_BIND_SERVICE',
  'NET_RAW',
  'SETFCAP',
  'SETGID',
  'SETPCAP',
  'SETUID',
  'SYS_CHROOT',
];

/** The time zone and the CA certificates, which are the same on every host. */
const PUBLIC_HOST_PATH =
  /^\/(etc\/(localtime|timezone|ssl\/certs|pki\/ca-trust)|usr\/share\/(zoneinfo|ca-certificates))(\/\w[\w.+-]*)*\/?$/;

const label = (value: Json | undefined): string => asText(value) ?? '?';
const containerName = ({ name }: JsonObject): string => label(name);
const shownName = (name: string): string => maskName(shownText(name));
const namesIn = (list: Json | undefined): string[] => asObjects(list).map(({ name }) => label(name));

/** Inside an unknown value, all is unknown. */
function valueAt(holder: Json | undefined, ...path: readonly string[]): Json | undefined {
  return path.reduce((value, key) => (isUnknown(value) ? value : asObject(value)[key]), holder);
}

const itemsOf = (list: Json | undefined): Json[] => (isUnknown(list) ? [UNKNOWN] : asList(list));

function capabilitiesOf(container: JsonObject, which: 'add' | 'drop'): string[] {
  const { capabilities } = asObject(container.linuxParameters);
  // An item that is unknown as a whole may turn out to be no item at all.
  return asList(asObject(capabilities)[which])
    .filter((item) => !isWhollyUnknown(item))
    .map(label);
}

function hostPathsByVolume(definition: JsonObject): Map<string, string> {
  const paths = new Map<string, string>();
  for (const volume of asObjects(definition.volumes)) {
    const path = asText(asObject(volume.host).sourcePath);
    if (path !== undefined && volume.name !== UNKNOWN) paths.set(label(volume.name), path);
  }
  return paths;
}

function containerPrivileges(settings: JsonObject, hostPaths: ReadonlyMap<string, string>): PrivilegeGain[] {
  const container = containerName(settings);
  const privileges: PrivilegeGain[] = [];
  if (settings.privileged === true) privileges.push({ kind: 'privileged', container });
  for (const capability of capabilitiesOf(settings, 'add')) {
    privileges.push({ kind: 'capability-added', container, capability });
  }
  for (const device of asObjects(asObject(settings.linuxParameters).devices)) {
    privileges.push({ kind: 'device', container, hostPath: label(device.hostPath) });
  }
  for (const mount of asObjects(settings.mountPoints)) {
    const hostPath = hostPaths.get(label(mount.sourceVolume));
    if (hostPath === undefined) continue;
    privileges.push({ kind: 'host-read', container, hostPath });
    if (mount.readOnly !== true && !isUnknown(mount.readOnly)) {
      privileges.push({ kind: 'host-write', container, hostPath });
    }
  }
  return privileges;
}

function privilegesOf(definition: JsonObject): PrivilegeGain[] {
  const hostPaths = hostPathsByVolume(definition);
  const privileges: PrivilegeGain[] = [];
  for (const namespace of HOST_NAMESPACES) {
    if (definition[namespace] === 'host') privileges.push({ kind: 'host-namespace', namespace });
  }
  for (const hostPath of hostPaths.values()) privileges.push({ kind: 'host-volume', hostPath });
  for (const container of asObjects(definition.containerDefinitions)) {
    privileges.push(...containerPrivileges(container, hostPaths));
  }
  return privileges;
}

function plainTextNames(container: JsonObject): Set<string> {
  const logOptions = asObject(asObject(container.logConfiguration).options);
  return new Set([...namesIn(container.environment), ...Object.keys(logOptions)]);
}

function exposedSecrets(before: JsonObject, after: JsonObject): PrivilegeGain[] {
  const plainBefore = plainTextNames(before);
  const plainAfter = plainTextNames(after);
  const secrets = [...namesIn(before.secrets), ...namesIn(asObject(before.logConfiguration).secretOptions)];
  return secrets
    .filter((name) => name !== UNKNOWN && plainAfter.has(name) && !plainBefore.has(name))
    .map((name) => ({ kind: 'plain-text-secret', container: containerName(after), name: shownName(name) }));
}

function capabilitiesNoLongerDropped(before: JsonObject, after: JsonObject): PrivilegeGain[] {
  const dropped = capabilitiesOf(after, 'drop');
  const isOpen = holdsUnknown(valueAt(after, 'linuxParameters', 'capabilities', 'drop'));
  if (isOpen || dropped.includes('ALL')) return [];
  return capabilitiesOf(before, 'drop')
    .filter((capability) => !dropped.some((kept) => mayBeEqual(kept, capability)))
    .map((capability) => ({ kind: 'capability-kept', container: containerName(after), capability }));
}

/** The earlier definition with its containers under their later names, where they still run the same software. */
function withLaterNames(before: JsonObject, renames: ReadonlyMap<JsonObject, JsonObject>): JsonObject {
  const laterNames = new Map<JsonObject, Json | undefined>();
  for (const [later, earlier] of renames) {
    if (imageSourceOf(later) === imageSourceOf(earlier)) laterNames.set(earlier, later.name);
  }
  const containerDefinitions = itemsOf(before.containerDefinitions).map((one) =>
    isObject(one) ? { ...one, name: laterNames.get(one) ?? one.name } : one,
  );
  return { ...before, containerDefinitions };
}

/** Unknown values are compared by their expressions, and only then put as they are shown. */
function withUnknownsShown(found: PrivilegeGain): PrivilegeGain {
  const gain = 'container' in found ? { ...found, container: shownName(found.container) } : found;
  if ('hostPath' in gain) return { ...gain, hostPath: shownText(gain.hostPath) };
  if ('capability' in gain) return { ...gain, capability: shownText(gain.capability) };
  return gain;
}

function mayBeSame(a: PrivilegeGain, b: PrivilegeGain): boolean {
  const others = Object.values(b);
  return Object.values(a).every((value, index) => mayBeEqual(value, others[index] ?? ''));
}

/** Where a container is given each kind of privilege. */
const GIVEN_AT: Partial<Record<PrivilegeGain['kind'], readonly string[]>> = {
  privileged: ['privileged'],
  'capability-added': ['linuxParameters', 'capabilities', 'add'],
  device: ['linuxParameters', 'devices'],
  'host-read': ['mountPoints'],
  'host-write': ['mountPoints'],
};

/** Whether an unknown part of the definition may give this privilege. */
function mayHide(definition: JsonObject, privilege: PrivilegeGain): boolean {
  if (privilege.kind === 'host-namespace') return isUnknown(definition[privilege.namespace]);
  const mayHideHostPath = itemsOf(definition.volumes).some((volume) => {
    const host = valueAt(volume, 'host');
    return isUnknown(host) || (host !== undefined && isUnknown(valueAt(volume, 'name')));
  });
  if (privilege.kind === 'host-volume') return mayHideHostPath;

  const isMount = privilege.kind === 'host-read' || privilege.kind === 'host-write';
  return itemsOf(definition.containerDefinitions).some((container) => {
    if (!mayBeEqual(label(valueAt(container, 'name')), privilege.container)) return false;
    const given = valueAt(container, ...(GIVEN_AT[privilege.kind] ?? []));
    return holdsUnknown(given) || (isMount && mayHideHostPath && given !== undefined);
  });
}

/** The privileges of `after` that `before` lacks, whatever their unknown values turn out to be. */
function newPrivileges(before: JsonObject, after: JsonObject): PrivilegeGain[] {
  const earlier = privilegesOf(before);
  const alreadyHad = new Set(earlier.map(stableJson));
  const added = privilegesOf(after).filter((privilege) => !alreadyHad.has(stableJson(privilege)));
  if (added.length === 0 || !holdsUnknown([before, after])) return added;
  return added.filter((privilege) => !mayHide(before, privilege) && !earlier.some((one) => mayBeSame(one, privilege)));
}

/** Both definitions are canonical. Against `{}`, the gains are all the privileges that a definition has. */
export function privilegeGains(before: JsonObject, after: JsonObject): PrivilegeGain[] {
  const renames = findRenames(before.containerDefinitions, after.containerDefinitions);
  const gains = newPrivileges(withLaterNames(before, renames), after);

  const containersBefore = new Map(asObjects(before.containerDefinitions).map((entry) => [entry.name, entry]));
  for (const container of asObjects(after.containerDefinitions)) {
    const previous = containersBefore.get(container.name) ?? renames.get(container);
    if (!previous || previous.name === UNKNOWN || container.name === UNKNOWN) continue;
    gains.push(...exposedSecrets(previous, container), ...capabilitiesNoLongerDropped(previous, container));
  }
  return gains.map(withUnknownsShown);
}

function exceedsOrdinaryContainer(privilege: PrivilegeGain): boolean {
  // A volume gives nothing until a container mounts it, and the mount is listed by itself.
  if (privilege.kind === 'host-volume') return false;
  if (privilege.kind === 'host-read') return !PUBLIC_HOST_PATH.test(privilege.hostPath);
  if (privilege.kind === 'capability-added') return !DEFAULT_CAPABILITIES.includes(privilege.capability);
  return true;
}

/** What a canonical definition with no predecessor may do that an ordinary container may not. */
export function startingPrivileges(definition: JsonObject): PrivilegeGain[] {
  return privilegesOf(definition).filter(exceedsOrdinaryContainer).map(withUnknownsShown);
}

const NAMESPACE_NAMES: Readonly<Record<HostNamespace, string>> = {
  networkMode: 'network',
  pidMode: 'PID namespace',
  ipcMode: 'IPC namespace',
};

/** A gain of privilege as a clause, such as `container web runs privileged`. */
export function describeGain(gain: PrivilegeGain): string {
  switch (gain.kind) {
    case 'host-namespace':
      return `the task shares the host's ${NAMESPACE_NAMES[gain.namespace]}`;
    case 'host-volume':
      return `a volume exposes host path ${gain.hostPath}`;
    case 'privileged':
      return `container ${gain.container} runs privileged`;
    case 'device':
      return `container ${gain.container} has device ${gain.hostPath}`;
    case 'host-read':
      return `container ${gain.container} reads host path ${gain.hostPath}`;
    case 'host-write':
      return `container ${gain.container} writes host path ${gain.hostPath}`;
    case 'capability-added':
      return `container ${gain.container} has capability ${gain.capability}`;
    case 'capability-kept':
      return `container ${gain.container} no longer drops capability ${gain.capability}`;
    case 'plain-text-secret':
      return `container ${gain.container} holds the secret ${gain.name} as plain text`;
  }
}

/** Hides a gain's sensitive values. The names of containers and variables stay, as they do in the path of a change. */
export function redactGain(gain: PrivilegeGain, sensitive: ReadonlySet<string>): PrivilegeGain {
  if ('hostPath' in gain && sensitive.has(gain.hostPath)) return { ...gain, hostPath: MASK };
  if ('capability' in gain && sensitive.has(gain.capability)) return { ...gain, capability: MASK };
  return gain;
}

const ROLE_PATHS = ['taskRoleArn', 'executionRoleArn'];
const CONTAINER_PATH = /^containerDefinitions\[[^\]]*\]$/;

const SECRET_SOURCE_PATH =
  /^containerDefinitions\[[^\]]*\]\.(secrets|logConfiguration\.secretOptions|repositoryCredentials)\b/;
const VARIABLES_PATH = /^containerDefinitions\[[^\]]*\]($|\.(environment|environmentFiles)\b)/;

export const isSecretSource = (path: string): boolean => SECRET_SOURCE_PATH.test(path);

function addsContainerFromNewSource({ path, after }: Difference, analysis: Analysis): boolean {
  if (!CONTAINER_PATH.test(path) || after.meaning === undefined) return false;
  const added = parseImage(comparableText(asObject(after.meaning).image) ?? '');
  return !imagesOf(analysis.before()).some(([, image]) => haveSameSource(parseImage(image), added));
}

export function isBeyondTrust(analysis: Analysis): boolean {
  return analysis.differences.some((difference) => {
    if (ROLE_PATHS.includes(difference.path)) return true;
    if (IMAGE_PATH.test(difference.path)) return !keepsSource(difference);
    if (isSecretSource(difference.path)) return difference.before.meaning !== undefined;
    if (VARIABLES_PATH.test(difference.path) && difference.after.meaning === undefined) return true;
    return addsContainerFromNewSource(difference, analysis);
  });
}
