// What a file holds, in the same terms whatever its form.
import type { NoopPlan } from '../../core/engine/snapshot';
import type { PlannedChange, Unjudged } from '../../core/findings/report';
import type { Launcher } from '../../core/launcher/launcher';
import type { Revision } from '../../core/revision/revision';
import type { StoppedTask } from '../../core/task/stopped-task';
import type { Scope } from '../../core/util/arn';
import { asList, type Json, type JsonObject } from '../../core/util/json';
import { isUnknown } from '../../core/util/unknown';
import type { Scenario, Varying } from './branches';
import type { State, Tool } from './resource';

/** What a template's resource is in one branch of its conditions, or one row of its mappings. */
export interface Branch {
  readonly scenario: Scenario;
}

export interface FileDefinition extends Revision {
  /** In `body`, what differs between these is unknown. */
  readonly branches?: readonly (Branch & Pick<Revision, 'body'>)[];
  readonly varying?: Varying<Pick<Revision, 'body' | 'sensitive'>>;
  /** The body as the program gave it, if that holds a placeholder. ECS may have dropped it from `body`. */
  readonly inputBody?: JsonObject;
  /** The body with an unknown value at each place that a state marks as sensitive, if it marks any. */
  readonly maskedBody?: JsonObject;
}

/** A bare list of containers says nothing of the task around it, so it is taken to have the other side's. */
export const withTaskSettingsOf = (side: FileDefinition, other: FileDefinition): FileDefinition =>
  side.containersOnly ? { ...side, family: other.family, body: { ...other.body, ...side.body } } : side;

export interface FileLauncher {
  readonly launcher: Launcher;
  /** The definition that the file ties it to by reference. */
  readonly definition?: FileDefinition;
  readonly branches?: readonly LauncherBranch[];
  /** It exists only in some branches, and `launcher` is what it is in one of them. */
  readonly isOnlyInBranches?: boolean;
  readonly varying?: Varying<Pick<FileLauncher, 'launcher' | 'definition'> | undefined>;
  /** The latest time in the answer that describes it. The answer was saved then, or later. */
  readonly describedAt?: number;
  /** CloudFormation sends each change of its task definition to ECS itself. */
  readonly isUpdatedByStack?: boolean;
  /** It is a service whose Terraform source has its task definition under `ignore_changes`. */
  readonly ignoresDefinition?: boolean;
}

/** An entry of saved `describe-tasks` output. */
export interface FileTask {
  readonly file: string;
  readonly scope?: Scope;
  /** Absent if it had not stopped. */
  readonly stopped?: StoppedTask;
}

export type LauncherBranch = Branch & Pick<FileLauncher, 'launcher' | 'definition'>;

/** What a tool says, or is known to do, that explains a change with no meaning. */
type PlanReasons = Pick<NoopPlan, 'spell' | 'blames' | 'overlooks' | 'unset' | 'cause' | 'isHcl'>;

/** A task definition that a plan replaces. */
export interface Replacement extends PlanReasons {
  readonly before: FileDefinition;
  readonly after: FileDefinition;
  /** What Terraform had recorded, if `before` was changed outside it. */
  readonly recorded?: FileDefinition;
}

/** An ECS service that a plan updates or replaces, with its attributes as the tool spells them. */
export interface ServiceChange extends Pick<PlanReasons, 'unset' | 'cause' | 'isHcl'>, FileLauncher {
  readonly verb: NoopPlan['verb'];
  /** The service as it is now. */
  readonly current: Launcher;
  readonly before: JsonObject;
  readonly after: JsonObject;
  /** What AWS holds, where `before` has only Pulumi's inputs. */
  readonly stored?: JsonObject;
  /** What the tool had recorded, if the service was changed outside it. */
  readonly recorded?: JsonObject;
  /** The default capacity provider strategy of its cluster, if the plan shows it. */
  readonly clusterStrategy?: Json;
  readonly sensitive?: ReadonlySet<string>;
}

/** A launcher that is there before and after a change. */
export interface LauncherUpdate {
  readonly action: 'update' | 'replace';
  readonly before: FileLauncher;
  readonly after: FileLauncher;
  /** The plan leaves all of its task open, so there `after` has the old settings. */
  readonly isTaskOpen?: boolean;
}

/** An update depends on the settings, so it is not compared as the file is read. */
export type FileChange = PlannedChange | LauncherUpdate;

/** A file of Terraform or Pulumi. */
interface ToolFile {
  readonly file: string;
  readonly tool: Tool;
  readonly planned: readonly FileChange[];
  /** Reads what a plan or preview starts from, which few checks need. A state has no such thing. */
  readonly before?: () => Contents;
}

/** A CloudFormation template, kept so that it can be read again with those that it refers to. */
export interface TemplateFile {
  readonly file: string;
  readonly document: JsonObject;
  /** What it holds when it is read by itself. */
  readonly alone: Pick<Contents, 'definitions' | 'launchers' | 'unread'>;
}

export interface Contents {
  readonly definitions: readonly FileDefinition[];
  readonly launchers: readonly FileLauncher[];
  readonly replacements: readonly Replacement[];
  readonly serviceChanges: readonly ServiceChange[];
  readonly toolFiles: readonly ToolFile[];
  /** Resources that the file does not show enough of, or that are of a kind that is not read. */
  readonly unread: readonly Unjudged[];
  /** The files that are a Terraform or Pulumi state. */
  readonly states?: readonly State[];
  readonly tasks?: readonly FileTask[];
  readonly templates?: readonly TemplateFile[];
}

/** Whether there is a definition, a launcher or a task to judge, if only one that a plan deletes. */
export function holdsEcs({ definitions, launchers, tasks = [], toolFiles }: Contents): boolean {
  return (
    definitions.length + launchers.length + tasks.length > 0 || toolFiles.some(({ planned }) => planned.length > 0)
  );
}

export const joinContents = (parts: readonly Partial<Contents>[]): Contents => ({
  definitions: parts.flatMap(({ definitions = [] }) => definitions),
  launchers: parts.flatMap(({ launchers = [] }) => launchers),
  replacements: parts.flatMap(({ replacements = [] }) => replacements),
  serviceChanges: parts.flatMap(({ serviceChanges = [] }) => serviceChanges),
  toolFiles: parts.flatMap(({ toolFiles = [] }) => toolFiles),
  unread: parts.flatMap(({ unread = [] }) => unread),
  states: parts.flatMap(({ states = [] }) => states),
  tasks: parts.flatMap(({ tasks = [] }) => tasks),
  templates: parts.flatMap(({ templates = [] }) => templates),
});

/** Joins parts that were all recognised, and gives undefined if none was. A mix of the two is an error. */
export function joinRecognised(
  parts: readonly (Partial<Contents> | undefined)[],
  errorAt: (position: number) => Error,
): Contents | undefined {
  const known = parts.filter((part) => part !== undefined);
  if (known.length === 0) return undefined;
  if (known.length < parts.length) throw errorAt(parts.indexOf(undefined) + 1);
  return joinContents(known);
}

/** Containers that depend on a template's condition are judged in its branches. */
export function hasUnknownContainers({ body: { containerDefinitions }, branches = [] }: FileDefinition): boolean {
  return branches.length === 0 && [containerDefinitions, ...asList(containerDefinitions)].some(isUnknown);
}
