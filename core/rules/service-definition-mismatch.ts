import { type Attachments, type Facts, MAX_CONTAINER_NAME_LENGTH } from '../definition/analysis/facts';
import { literalText } from '../definition/schema/placeholders';
import { MASK } from '../definition/schema/redact';
import { eachLauncher, withDefinition } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { type Draft, type Tagged, tagged } from '../findings/draft';
import { launcherLabel } from '../kinds';
import type { ServiceNeed } from '../launcher/launcher';
import { mayBeEqual, shownText } from '../util/unknown';
import { listed, partFor, quoted } from './shared/faults';

const REFUSED = 'ECS refuses to create or update the service.';

interface Mismatch {
  /** What the service does, as it goes on from its name. */
  readonly says: string;
  /** The container is there, but not the port. */
  readonly lacksPort?: true;
  /** What the definition has instead. */
  readonly has: Tagged;
  readonly fix: string;
}

const nameOf = ({ name, hidden }: ServiceNeed): string => (hidden ? MASK : quoted(name));

const allQuoted = (names: readonly string[]): string[] => names.map((name) => quoted(name));

function inventory(plural: string, items: readonly string[], hidden = false): Tagged {
  if (items.length === 0) return tagged(`It has no ${plural}.`);
  const shown = hidden ? MASK : listed(items);
  return tagged(`Its ${plural} are: ${shown}.`, shown);
}

function loadBalancerMismatch(need: ServiceNeed & { type: 'load balancer' }, facts: Facts): Mismatch | undefined {
  const { port } = need;
  const names = facts.containers.flatMap(({ name, partialName }) => literalText(name) ?? partialName ?? []);
  if (!names.some((name) => mayBeEqual(name, need.partialName ?? need.name))) {
    // A name that is not known, or was too long to keep, may be the one.
    const isAnyUnknown = names.length < facts.containers.length || names.includes(MASK);
    if (isAnyUnknown || need.name.length > MAX_CONTAINER_NAME_LENGTH) return undefined;
    return {
      says: `balances load to container ${nameOf(need)}`,
      has: inventory('containers', allQuoted(names.map(shownText))),
      fix: "set the load balancer's container name to one of those",
    };
  }

  // Ports are known only of containers whose whole name is.
  if (!names.includes(need.name)) return undefined;
  const ranges = facts.attachments.ports?.filter(({ container }) => container === need.name);
  if (port === undefined || !ranges || ranges.some(({ from, to }) => from <= port && port <= to)) return undefined;
  const ports = ranges.map(({ from, to }) => (from === to ? String(from) : `${from}-${to}`));
  const shownPort = need.hidden ? MASK : port;
  return {
    says: `balances load to port ${shownPort} of container ${nameOf(need)}`,
    lacksPort: true,
    has: inventory('ports in that container', ports, facts.attachments.hidden),
    fix: `add a port mapping with containerPort ${shownPort}, or set the load balancer's container port to a mapped one`,
  };
}

function portNameMismatch(need: ServiceNeed, { portNames, hidden }: Attachments): Mismatch | undefined {
  if (!portNames || portNames.includes(need.name)) return undefined;
  return {
    says: `gives Service Connect the port name ${nameOf(need)}`,
    has: inventory('port names', allQuoted(portNames), hidden),
    fix: `name a port mapping ${nameOf(need)}, or correct Service Connect's portName`,
  };
}

function volumeMismatch(need: ServiceNeed, { launchVolumes, hidden }: Attachments): Mismatch | undefined {
  if (!launchVolumes || launchVolumes.includes(need.name)) return undefined;
  return {
    says: `configures a launch-time volume ${nameOf(need)}`,
    has: inventory('volumes with configuredAtLaunch', allQuoted(launchVolumes), hidden),
    fix: `declare volume ${nameOf(need)} with configuredAtLaunch set to true, or correct the volume configuration's name`,
  };
}

function mismatchOf(need: ServiceNeed, facts: Facts): Mismatch | undefined {
  if (need.type === 'load balancer') return loadBalancerMismatch(need, facts);
  if (need.type === 'port name') return portNameMismatch(need, facts.attachments);
  return volumeMismatch(need, facts.attachments);
}

function partOf(need: ServiceNeed, index: number): string {
  const type = need.type.replace(' ', '-');
  if (need.hidden) return `${type}/#${index + 1}`;
  const port = need.type === 'load balancer' && need.port !== undefined ? `:${need.port}` : '';
  return `${type}/${partFor(need.name)}${port}`;
}

export const serviceDefinitionMismatch: Rule<'service-definition-mismatch'> = {
  id: 'service-definition-mismatch',
  kind: 'condition',
  severity: 'critical',
  meaning:
    "A service's load balancer, Service Connect or volume configuration names a container, port or volume that its definition lacks.",
  why: REFUSED,
  howToFix: 'Change the service and the definition together.',
  check: eachLauncher(
    ({ launcher, target }) => {
      const { needs } = launcher;
      if (!needs) return [];
      return withDefinition(target, ({ name, family, facts }) =>
        needs.flatMap((need, index): Draft[] => {
          const mismatch = mismatchOf(need, facts);
          if (!mismatch) return [];
          const { says, lacksPort, has, fix } = mismatch;
          const title = `${launcherLabel(launcher)} ${says}, which ${name} does not have`;
          return [{ part: partOf(need, index), title, signature: [family, lacksPort], evidence: [has, REFUSED], fix }];
        }),
      );
    },
    { failsDeploy: true },
  ),
};
