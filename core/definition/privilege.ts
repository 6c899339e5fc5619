import { asList, asObject, asObjects, asText, type Json, type JsonObject } from '../util/json';

const label = (value: Json | undefined): string => asText(value) ?? '?';
const namesIn = (list: Json | undefined): string[] => asObjects(list).map(({ name }) => label(name));
const capabilities = (container: JsonObject, which: 'add' | 'drop'): string[] =>
  asList(asObject(asObject(container.linuxParameters).capabilities)[which]).map(label);

function hostPaths(definition: JsonObject): Map<string, string> {
  const volumes = asObjects(definition.volumes).map(
    ({ name, host }) => [label(name), asText(asObject(host).sourcePath)] as const,
  );
  return new Map(volumes.filter((volume): volume is [string, string] => volume[1] !== undefined));
}

function containerGrants(container: JsonObject, paths: Map<string, string>): string[] {
  const mounts = asObjects(container.mountPoints).flatMap(({ sourceVolume, readOnly }) => {
    const path = paths.get(label(sourceVolume));
    return path === undefined
      ? []
      : [`reads host path ${path}`, ...(readOnly === true ? [] : [`writes host path ${path}`])];
  });
  return [
    ...(container.privileged === true ? ['runs privileged'] : []),
    ...capabilities(container, 'add').map((name) => `has capability ${name}`),
    ...asObjects(asObject(container.linuxParameters).devices).map(({ hostPath }) => `has device ${label(hostPath)}`),
    ...mounts,
  ].map((grant) => `container ${label(container.name)} ${grant}`);
}

function grants(definition: JsonObject): string[] {
  const paths = hostPaths(definition);
  const namespaces = { networkMode: 'network', pidMode: 'PID namespace', ipcMode: 'IPC namespace' };
  return [
    ...Object.entries(namespaces).flatMap(([field, what]) =>
      definition[field] === 'host' ? [`the task shares the host's ${what}`] : [],
    ),
    ...[...paths.values()].map((path) => `a volume exposes host path ${path}`),
    ...asObjects(definition.containerDefinitions).flatMap((container) => containerGrants(container, paths)),
  ];
}

function lostSafeguards(was: JsonObject, is: JsonObject): string[] {
  const plain = (container: JsonObject): string[] => [
    ...namesIn(container.environment),
    ...Object.keys(asObject(asObject(container.logConfiguration).options)),
  ];
  const [plainBefore, plainNow] = [new Set(plain(was)), new Set(plain(is))];
  const exposed = [...namesIn(was.secrets), ...namesIn(asObject(was.logConfiguration).secretOptions)].filter(
    (name) => plainNow.has(name) && !plainBefore.has(name),
  );
  const dropped = capabilities(is, 'drop');
  const regained = dropped.includes('ALL') ? [] : capabilities(was, 'drop').filter((name) => !dropped.includes(name));
  return [
    ...exposed.map((name) => `holds the secret ${name} as plain text`),
    ...regained.map((name) => `no longer drops capability ${name}`),
  ].map((loss) => `container ${label(is.name)} ${loss}`);
}

/** What the later of two canonical definitions may do that the earlier could not, a sentence each. */
export function privilegeGains(before: JsonObject, after: JsonObject): string[] {
  const held = new Set(grants(before));
  const earlier = new Map(asObjects(before.containerDefinitions).map((container) => [container.name, container]));
  return [
    ...grants(after).filter((grant) => !held.has(grant)),
    ...asObjects(after.containerDefinitions).flatMap((container) =>
      lostSafeguards(earlier.get(container.name) ?? {}, container),
    ),
  ];
}
