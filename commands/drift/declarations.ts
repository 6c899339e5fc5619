// Sorts what the states declare by the AWS resource that has to be read for it.
import type { Place } from '../../core/engine/snapshot';
import type { Unjudged } from '../../core/findings/report';
import { LAUNCHER_DESCRIPTORS } from '../../core/kinds';
import { LAUNCHER_KINDS, type LauncherKind } from '../../core/launcher/launcher';
import { dig, knownText, pick } from '../../core/launcher/loose';
import { aimsAtEcs } from '../../core/launcher/target-arn';
import type { Config } from '../../core/settings/config';
import { nameInArn, parseReference, type Scope } from '../../core/util/arn';
import { remember } from '../../core/util/collections';
import { holdsUnknown, isUnknown } from '../../core/util/unknown';
import type { FileDefinition } from '../../iac/model/contents';
import type { Resource, State } from '../../iac/model/resource';
import { definitionOf } from '../../iac/resources/definition';
import { readLaunchers, type StateLauncher, type StateResource } from './declared';
import { type LiveLocation, liveLocationOf } from './live-location';

export interface StateDefinition extends Place {
  readonly scope: Scope;
  readonly revision: FileDefinition;
}

/** A Pipe, rule, schedule, service or state machine, with all that the states say of it. */
export interface AwsResource extends LiveLocation {
  readonly kind: LauncherKind;
  readonly launchers: StateLauncher[];
  /** The resource that stands for the whole of it. A classic rule's targets are resources of their own. */
  owner?: StateResource;
  /** A state may declare launchers in it that it does not show. */
  hidesLaunchers?: boolean;
}

export interface Declarations {
  readonly definitions: readonly StateDefinition[];
  readonly resources: readonly AwsResource[];
  readonly unjudged: readonly Unjudged[];
  /** The state says where each of them is. */
  readonly complete: boolean;
}

const NO_ADDRESS =
  'the state does not show its name, account and region; pass --region and --account, or export a Pulumi stack with --show-secrets';
const ENCRYPTED = 'its target is encrypted in the state; export the stack with --show-secrets';

function toStateResource({ file, tool }: State, resource: Resource): StateResource | undefined {
  const { type, address, values, sensitive, masked = values } = resource;
  if (!('descriptor' in type)) return undefined;
  const kind = LAUNCHER_KINDS.find((one) => LAUNCHER_DESCRIPTORS[one] === type.descriptor);
  return kind && { address, file, tool, kind, provider: type.provider, values, sensitive, masked };
}

/** Pulumi has encrypted so much of it that it may or may not start a task. */
function hidesWhatItStarts({ kind, values }: StateResource): boolean {
  if (kind === 'pipe') {
    const target = pick(values, 'target');
    const mayBeEcs = isUnknown(target) || aimsAtEcs(knownText(target) ?? '');
    return mayBeEcs && isUnknown(dig(values, 'targetParameters', 'ecsTaskParameters'));
  }
  if (kind === 'schedule') return isUnknown(dig(values, 'target', 'arn'));
  if (kind === 'state-machine') return holdsUnknown(pick(values, 'definitionSubstitutions'));
  if (kind !== 'rule') return false;
  const targets = pick(values, 'targets') ?? [values];
  return !Array.isArray(targets) || targets.some((target) => isUnknown(pick(target, 'targetId', 'id')));
}

class DeclarationCollector {
  readonly definitions: StateDefinition[] = [];
  readonly resources = new Map<string, AwsResource>();
  readonly unjudged: Unjudged[] = [];

  constructor(
    private readonly config: Config,
    private readonly fallback: Scope | undefined,
  ) {}

  addDefinition({ file, tool }: State, resource: Resource): void {
    const place = { address: resource.address, file, tool };
    const revision = definitionOf(resource, file);
    const scope = revision.scope ?? this.fallback;
    if (!this.config.watches(revision.family)) return;
    const hasFamily = revision.family !== resource.address && parseReference(revision.family) !== undefined;
    if (scope && hasFamily) this.definitions.push({ ...place, scope, revision });
    else this.leaveUnjudged(place, NO_ADDRESS);
  }

  addParent(rule: StateResource): void {
    const found = this.awsResourceOf(rule);
    if (found) found.owner = rule;
  }

  addLaunchers(written: StateResource): void {
    const found = this.awsResourceOf(written);
    const isTarget = written.kind === 'rule' && written.provider === 'classic';
    const source = isTarget ? withRule(written, found?.owner) : written;

    const isHidden = hidesWhatItStarts(source);
    const isPartlyRead = LAUNCHER_DESCRIPTORS[source.kind].whyUnread?.(source.values) !== undefined;
    if (found && (isHidden || isPartlyRead)) found.hidesLaunchers = true;
    if (isHidden) return this.leaveUnjudged(source, ENCRYPTED);

    const identity = { name: launcherName(source, found), resource: source.address, scope: found?.scope };
    const launchers = readLaunchers(source, identity).map(({ launcher }) => ({ source, launcher }));
    if (found) {
      found.launchers.push(...launchers);
      if (!isTarget) found.owner = source;
    } else if (launchers.some(({ launcher }) => this.config.watchesLauncherOf(launcher.reference?.family))) {
      this.leaveUnjudged(source, NO_ADDRESS);
    }
  }

  private awsResourceOf({ kind, values }: StateResource): AwsResource | undefined {
    const address = liveLocationOf(kind, values, this.fallback);
    return address && remember(this.resources, address.arn, () => ({ ...address, kind, launchers: [] }));
  }

  private leaveUnjudged({ address, file }: Place, reason: string): void {
    this.unjudged.push({ resource: address, file, reason });
  }
}

function withRule(target: StateResource, rule: StateResource | undefined): StateResource {
  if (!rule) return target;
  const sensitive = new Set([...target.sensitive, ...rule.sensitive]);
  return { ...target, parent: rule.values, maskedParent: rule.masked, sensitive };
}

/** A name that the state marks as sensitive gives way to the address. */
export function launcherName({ address, sensitive }: StateResource, found: LiveLocation | undefined): string {
  const name = found && nameInArn(found.arn);
  return name === undefined || sensitive.has(name) ? address : name;
}

/** A rule is read even if it has no ECS target, since it may have gained one. */
function isWorthReading({ kind, launchers, owner }: AwsResource, config: Config): boolean {
  if (launchers.length === 0) return kind === 'rule' && owner !== undefined;
  return launchers.some(({ launcher }) => config.watchesLauncherOf(launcher.reference?.family));
}

export function declarationsOf(states: readonly State[], config: Config, fallback: Scope | undefined): Declarations {
  const collector = new DeclarationCollector(config, fallback);
  const all = states.flatMap((state) => state.resources.map((resource) => ({ state, resource })));
  // A target needs its rule, which may come later or be in another state.
  const rulesFirst = all.toSorted(
    (a, b) => Number(b.resource.type.role === 'parent') - Number(a.resource.type.role === 'parent'),
  );
  for (const { state, resource } of rulesFirst) {
    const { role } = resource.type;
    const source = toStateResource(state, resource);
    if (role === 'definition') collector.addDefinition(state, resource);
    else if (source && role === 'parent') collector.addParent(source);
    else if (source) collector.addLaunchers(source);
  }
  const { definitions, resources, unjudged } = collector;
  return {
    definitions,
    resources: [...resources.values()].filter((one) => isWorthReading(one, config)),
    unjudged,
    complete: unjudged.every(({ reason }) => reason !== NO_ADDRESS),
  };
}
