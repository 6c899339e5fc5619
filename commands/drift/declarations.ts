// Sorts what the states declare by the AWS resource that has to be read for it.
import type { Place } from '../../core/engine/snapshot';
import type { Unjudged } from '../../core/findings/report';
import { KINDS } from '../../core/kinds';
import { addressOf } from '../../core/kinds/shared/kind';
import { type LauncherDescriptor, splitsTargets } from '../../core/launcher/descriptor';
import type { Launcher, LauncherKind } from '../../core/launcher/launcher';
import { knownText, pick } from '../../core/launcher/loose';
import type { Config } from '../../core/settings/config';
import { arnIn, nameInArn, parseReference, type Scope, scopeOfArn } from '../../core/util/arn';
import { remember } from '../../core/util/collections';
import type { JsonObject } from '../../core/util/json';
import { toApiShape } from '../../iac/model/api-shape';
import type { FileDefinition } from '../../iac/model/contents';
import type { Resource, State } from '../../iac/model/resource';
import { definitionOf } from '../../iac/resources/definition';
import { readLaunchers } from '../../iac/resources/launchers';

/** A name that may be written as an ARN, such as `arn:...:cluster/NAME`. An encrypted one gives undefined. */
function nameIn(values: JsonObject, key: string, fallback?: string): string | undefined {
  return knownText(pick(values, key) ?? fallback)?.replace(/^arn:[^/]*\//, '');
}

export interface LiveLocation {
  readonly scope: Scope;
  /** As the kind's source takes it. */
  readonly arn: string;
}

/** `fallback` is where the flags say to look for a resource that names no account and region. */
function liveLocationOf(kind: LauncherKind, values: JsonObject, fallback: Scope | undefined): LiveLocation | undefined {
  const { address } = KINDS[kind];
  const given = address.arnAttributes.flatMap((key) => knownText(pick(values, key)) ?? []);
  const scope = given.map(scopeOfArn).find((found) => found?.region) ?? fallback;
  if (!scope) return undefined;

  const start = arnIn(scope, address.service, address.prefix);
  const ownArn = given.find((arn) => arn.startsWith(start));
  if (ownArn !== undefined && address.isWhole(ownArn)) return { scope, arn: ownArn };
  const path = address.pathFrom((attribute, byDefault) => nameIn(values, attribute, byDefault));
  const arn = addressOf(address, scope, path);
  return arn === undefined ? undefined : { scope, arn };
}

export interface StateDefinition extends Place {
  readonly scope: Scope;
  readonly revision: FileDefinition;
}

/** A state's resource that holds launchers, or is the rule of some. */
interface StateResource extends Place {
  readonly resource: Resource;
  readonly descriptor: LauncherDescriptor;
}

export interface StateLauncher {
  readonly source: Place;
  readonly launcher: Launcher;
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

  addLaunchers(source: StateResource): void {
    const { resource, descriptor, address, file, tool } = source;
    const found = this.awsResourceOf(source);
    const isTarget = splitsTargets(descriptor, resource.type.provider);
    const properties = toApiShape(resource.values);
    const isHidden = descriptor.hidesWhatItStarts?.(properties) === true;
    const isPartlyRead = descriptor.whyUnread?.(properties) !== undefined;
    if (found && (isHidden || isPartlyRead)) found.hidesLaunchers = true;
    if (isHidden) return this.leaveUnjudged(source, ENCRYPTED);

    const parent = isTarget ? found?.owner : undefined;
    const isNameSensitive = parent !== undefined && launcherName(parent, found) === parent.address;
    const identity = {
      name: isNameSensitive ? address : launcherName(source, found),
      resource: address,
      scope: found?.scope,
    };
    const declared = readLaunchers(resource, parent?.resource, { identity, pending: false, isDeployed: true });
    const launchers = declared.map(({ launcher }) => ({ source: { address, file, tool }, launcher }));
    if (found) {
      found.launchers.push(...launchers);
      if (!isTarget) found.owner = source;
    } else if (launchers.some(({ launcher }) => this.config.watchesLauncherOf(launcher.reference?.family))) {
      this.leaveUnjudged(source, NO_ADDRESS);
    }
  }

  private awsResourceOf({ descriptor: { kind }, resource: { values } }: StateResource): AwsResource | undefined {
    const address = liveLocationOf(kind, values, this.fallback);
    return address && remember(this.resources, address.arn, () => ({ ...address, kind, launchers: [] }));
  }

  private leaveUnjudged({ address, file }: Place, reason: string): void {
    this.unjudged.push({ resource: address, file, reason });
  }
}

/** A name that the state marks as sensitive gives way to the address. */
export function launcherName(
  { address, resource: { sensitive } }: StateResource,
  found: LiveLocation | undefined,
): string {
  const name = found && nameInArn(found.arn);
  return name === undefined || sensitive.has(name) ? address : name;
}

/** A rule is read even if it has no ECS target, since it may have gained one. */
function isWorthReading({ launchers, owner }: AwsResource, config: Config): boolean {
  if (launchers.length === 0) return owner?.descriptor.parentTypes !== undefined;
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
    const { type, address } = resource;
    if (type.role === 'definition') collector.addDefinition(state, resource);
    if (!('descriptor' in type)) continue;
    const source = { address, file: state.file, tool: state.tool, resource, descriptor: type.descriptor };
    if (type.role === 'parent') collector.addParent(source);
    else collector.addLaunchers(source);
  }
  const { definitions, resources, unjudged } = collector;
  return {
    definitions,
    resources: [...resources.values()].filter((one) => isWorthReading(one, config)),
    unjudged,
    complete: unjudged.every(({ reason }) => reason !== NO_ADDRESS),
  };
}
