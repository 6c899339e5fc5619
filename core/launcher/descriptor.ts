import { lazy } from '../util/collections';
import type { Matcher } from '../util/glob';
import type { Json, JsonObject } from '../util/json';
import { isUnknown } from '../util/unknown';
import {
  containerSettingAt,
  COUNT_SETTING,
  DEFINITION_SETTING,
  ENABLED_SETTING,
  fieldAt,
  type LauncherField,
  type SettingsSource,
} from './fields';
import type { Declaration, Launcher, LauncherKind } from './launcher';
import { fold, isPresent, knownText, type Path } from './loose';

/** What the source knows of a launcher, apart from its settings. */
export type Identity = Pick<Launcher, 'name' | 'resource' | 'scope' | 'file'>;

/** `classic` is the hand-written AWS provider. `native` is CloudFormation, and the providers generated from it. */
export type Provider = 'classic' | 'native';

/** The places in a resource that a file marks, as paths in the API's shape. A mark in one entry of a list holds for all. */
export interface Marks {
  readonly sensitive: readonly Path[];
  /** Encrypted, or known only after apply. */
  readonly open: readonly Path[];
}

/** Where in a resource each part of its settings may come from, as dotted paths. `""` is the resource itself. */
export type SettingPlaces = Partial<Record<keyof SettingsSource, readonly string[]>>;

/** One target of a resource that may just as well aim at another service. */
export interface ResourceTarget {
  readonly arnPath: Path;
  /** What it passes to ECS. */
  readonly parameters: Json | undefined;
  readonly override: Json | undefined;
}

/** What a file says of a resource, apart from its properties. */
export interface ResourceContext {
  readonly identity: Identity;
  readonly provider: Provider;
  /** A plan or preview is about to send it to AWS. */
  readonly pending: boolean;
  /** It is compared with what AWS runs, so no text in it is a variable to be filled in. */
  readonly isDeployed?: boolean;
  readonly sensitive?: ReadonlySet<string>;
  readonly marks?: Marks;
  /** Whether a top-level attribute's planned value may come from the state, and not from the configuration. */
  readonly mayBeRetained?: (attribute: string) => boolean;
  /** The properties of its parent resource, for a kind that has one. */
  readonly parent?: JsonObject;
}

export interface DeclaredLauncher {
  readonly launcher: Launcher;
  /** Where the resource names this launcher's task definition, in camelCase. Absent if nothing there can. */
  readonly definitionPath?: Path;
}

/** All that the file readers know of one kind of launcher. Properties are in the API's shape. */
export interface LauncherDescriptor {
  readonly kind: LauncherKind;
  /** As it starts a sentence. */
  readonly noun: string;
  /** What a launcher's `targetId` names. Default: target. */
  readonly targetNoun?: string;
  readonly types: {
    readonly cloudFormation: string;
    readonly terraform: Readonly<Record<Provider, string>>;
    readonly pulumi: Readonly<Record<Provider, string>>;
  };
  /** A resource that the classic provider splits off. It has the same name as the launchers that belong to it. */
  readonly parentTypes?: { readonly terraform: string; readonly pulumi: string };
  /** A resource's name, and an ARN in its account and region. */
  identify(properties: JsonObject): { readonly name?: Json; readonly arn?: Json };
  /** The launchers in one resource of a template, plan or state. */
  readResource(properties: JsonObject, context: ResourceContext): DeclaredLauncher[];
  places(properties: JsonObject): SettingPlaces;
  /** For a kind that need not aim at ECS. */
  targets?(properties: JsonObject, provider: Provider): ResourceTarget[];
  /** Whether a state has encrypted so much of it that it may or may not start a task. */
  hidesWhatItStarts?(properties: JsonObject): boolean;
  /** Whether the resource lets AWS decide the setting at a path, so that AWS may come to hold `actual` there. */
  leavesToAws?(
    path: string,
    actual: Json | undefined,
    properties: JsonObject,
    context: ResourceContext,
  ): boolean | 'in part';
  /** The classic provider sends 0 for a container size that is left out, and writes 0 for one that AWS does not have. */
  readonly hasProvidersZero?: true;
  /** The launchers in saved AWS CLI output, or undefined if the output is not of this kind. */
  readCliOutput(output: JsonObject, identityOf: (object: Json) => Identity): Launcher[] | undefined;
  /** Why a resource, or saved output of this kind, may hold launchers that cannot be read from it. */
  whyUnread?(properties: JsonObject): string | undefined;
}

export function declaredAt(definitionPath: Path, launcher: Launcher | undefined): DeclaredLauncher[] {
  return launcher ? [{ launcher, definitionPath }] : [];
}

export function listOf(launcher: Launcher | undefined): Launcher[] {
  return launcher ? [launcher] : [];
}

/** Whether one of two paths is the start of the other. */
export const overlap = (a: Path, b: Path): boolean =>
  a.every((step, index) => index >= b.length || fold(String(step)) === fold(String(b[index])));

/** The part of the source that holds the setting at a path, and the way to it there. */
function sourceOf(path: string): LauncherField['from'] {
  if (path === DEFINITION_SETTING) return ['definition'];
  if (path === ENABLED_SETTING || path === COUNT_SETTING) return ['state'];
  const inContainer = containerSettingAt(path);
  if (inContainer) return ['override', 'containerOverrides', inContainer.key];
  return fieldAt(path)?.from ?? ['override'];
}

/** The launchers in one resource of a file, each with what the file says of its settings. */
export function readDeclared(
  descriptor: LauncherDescriptor,
  properties: JsonObject,
  context: ResourceContext,
): DeclaredLauncher[] {
  const { marks, sensitive, provider } = context;
  const places = lazy(() => descriptor.places(properties));
  const isUnder =
    (marked: readonly Path[] = []): Matcher =>
    (path) => {
      if (marked.length === 0) return false;
      const [part, ...rest] = sourceOf(path);
      const origins = (places()[part] ?? []).map((place) => [...place.split('.').filter(Boolean), ...rest]);
      return origins.some((origin) => marked.some((mark) => overlap(origin, mark)));
    };
  const declaration: Declaration = {
    sensitive,
    isSensitive: isUnder(marks?.sensitive),
    isOpen: isUnder(marks?.open),
    zeroIsAbsent: provider === 'classic' && descriptor.hasProvidersZero === true,
    leavesToAws: (path, actual) => descriptor.leavesToAws?.(path, actual, properties, context) ?? false,
  };
  return descriptor.readResource(properties, context).map(({ launcher, definitionPath }) => ({
    launcher: { ...launcher, declaration },
    definitionPath,
  }));
}

/** Whether each target is a resource of its own, whatever its id is. */
export const splitsTargets = ({ parentTypes }: LauncherDescriptor, provider: Provider): boolean =>
  provider === 'classic' && parentTypes !== undefined;

/** Scheduler's universal target for ecs:RunTask. Other universal ECS calls run no definition. */
export const isRunTask = (targetArn: string): boolean => /:aws-sdk:ecs:runTask$/i.test(targetArn);

/** Whether a target with this ARN can launch a task. */
export const aimsAtEcs = (targetArn: string): boolean => isRunTask(targetArn) || /^arn:[\w-]+:ecs:/.test(targetArn);

/** awscc plans the ECS parameters of every target as unknown when they are left out, so then the ARN decides. */
export function launchesTasks(ecsParameters: Json | undefined, targetArn: Json | undefined): boolean {
  if (!isUnknown(ecsParameters)) return isPresent(ecsParameters);
  const arn = knownText(targetArn) ?? '';
  const namesService = /^arn:[\w-]+:[\w-]+:/.test(arn);
  return !namesService || aimsAtEcs(arn);
}
