// Finds the files in a folder that declare ECS in a form that is not read, less those whose plan or template was.
import { dirname, relative, resolve, sep } from 'node:path';
import type { Unjudged } from '../core/findings/report';
import { type Contents, holdsEcs } from './model/contents';

/** What a form is turned into. One of these, with ECS in it, stands for the unread files of its project. */
export type Output = 'terraform' | 'pulumi' | 'cdk' | 'cdktf' | 'serverless';

export interface UnreadForm {
  readonly fileName: RegExp;
  /** The text must match all of them. */
  readonly signs: readonly RegExp[];
  /** It follows a colon, so it has no capital and no full stop. */
  readonly reason: string;
  readonly outputs: readonly Output[];
}

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'm');

const RUN_TASK = /:states:::(aws-sdk:)?ecs:runTask/;
const TEMPLATE_TYPE = /\bType\\?["']?\s*:\s*\\?["']?AWS::ECS::(TaskDefinition|Service)\b/;
const CONTAINERS_KEY = /(^|[\s{,])["']?[cC]ontainer_?[dD]efinitions["']?\s*:/;

/** It shows only its module's address and its inputs. */
const ECS_IN_TERRAGRUNT = anyOf(
  /^[ \t]*source\s*=\s*"[^"\n]*(?<![a-z])(ecs|fargate)(?![a-z])/,
  /^[ \t]*(container_definitions?|task_definition|ecs_cluster|ecs_target|ecs_(task_)?parameters)\w*\s*=/,
  RUN_TASK,
);

const PROGRAM = /(?<!\.d)\.([cm]?[jt]s|py|go|java|kt|scala|cs|fs)$/;
const DATA_OR_TEMPLATE = /\.(jsonc?|json5|ya?ml|template|tpl|tftpl|tmpl|j2|jinja2?|erb|ejs|hbs|mustache|cue|in|sh)$/i;

const PULUMI_REASON =
  'a Pulumi program is not read; run  pulumi preview --json --show-sames > preview.json  and check the preview';

/** The first that fits a file is its form. */
const UNREAD_FORMS: readonly UnreadForm[] = [
  {
    fileName: /(?<!\.lock)\.hcl$/,
    signs: [/^[ \t]*(terraform|include|inputs)\b/m, ECS_IN_TERRAGRUNT],
    reason:
      'Terragrunt source is not read; run  terragrunt plan -out=tfplan && terragrunt show -json tfplan > plan.json  and check the plan',
    outputs: ['terraform'],
  },
  {
    fileName: /^manifest\.ya?ml$/,
    signs: [/^type:\s*["']?(Load Balanced Web|Backend|Worker) Service/m],
    reason: 'a Copilot manifest is not read; run  copilot svc package --output-dir out  and check that folder',
    outputs: [],
  },
  {
    fileName: /^manifest\.ya?ml$/,
    signs: [/^type:\s*["']?Scheduled Job/m],
    reason: 'a Copilot manifest is not read; run  copilot job package --output-dir out  and check that folder',
    outputs: [],
  },
  {
    fileName: /^serverless\b.*\.(ya?ml|json|[cm]?[jt]s)$/,
    signs: [anyOf(TEMPLATE_TYPE, RUN_TASK, /\bEcs(Task)?Parameters\b/, /^\s*fargate:/)],
    reason: 'this part of a Serverless Framework service is not read; run  serverless package  and check .serverless',
    outputs: ['serverless'],
  },
  {
    fileName: /\.snap$/,
    signs: [TEMPLATE_TYPE],
    reason: 'a test snapshot is not read; run  cdk synth  and check cdk.out',
    outputs: ['cdk'],
  },
  {
    fileName: PROGRAM,
    signs: [/cdktf/i, /\b(New)?Ecs(TaskDefinition|Service)\s*[(.]/],
    reason: 'a CDKTF program is not read; run  cdktf synth  and check cdktf.out',
    outputs: ['terraform', 'cdktf'],
  },
  {
    fileName: PROGRAM,
    signs: [
      /aws[-_]?cdk|Amazon\.CDK/,
      /(Fargate|Ec2|External)(TaskDefinition|Service|Task)\b|(Cfn|New|ecs\.|new )TaskDefinition\s*\(|\bEcs(Run)?Task\b/,
    ],
    reason: 'a CDK program is not read; run  cdk synth  and check cdk.out',
    outputs: ['cdk'],
  },
  {
    fileName: PROGRAM,
    signs: [/pulumi/i, /\b[eE]cs\.(New)?(Fargate|EC2|Ec2)?(TaskDefinition|Service)\b|['"/]aws\/ecs['"]/],
    reason: PULUMI_REASON,
    outputs: ['pulumi'],
  },
  {
    fileName: /^(Pulumi|Main)\.ya?ml$/,
    signs: [/type:\s*["']?aws(x|-native)?:ecs\b.*(TaskDefinition|Service)/],
    reason: PULUMI_REASON,
    outputs: ['pulumi'],
  },
  {
    fileName: PROGRAM,
    signs: [/\bnew sst\.aws\.(Service|Task|Cluster)\(/],
    reason: 'an SST program is not read; run  sst state export > state.json  and check the state',
    outputs: [],
  },
  {
    fileName: /\.py$/,
    signs: [/^(from|import) troposphere\b/m, /\bTaskDefinition\(/],
    reason: 'a troposphere program is not read; run it, and check the template that it writes',
    outputs: [],
  },
  {
    fileName: /\.(jsonnet|libsonnet)$/,
    signs: [anyOf(CONTAINERS_KEY, TEMPLATE_TYPE)],
    reason: 'Jsonnet is not read; run  jsonnet FILE  or  ecspresso render task-definition  and check the output',
    outputs: [],
  },
  {
    fileName: /\.(jsonnet|libsonnet)$/,
    signs: [/^[ \t{]*['"]?(launchType|capacityProviderStrategy|schedulingStrategy)['"]?\s*:/m],
    reason: 'Jsonnet is not read; run  jsonnet FILE  or  ecspresso render service-definition  and check the output',
    outputs: [],
  },
  {
    fileName: /service.*\.(json|ya?ml|tpl|tmpl|j2)$/i,
    signs: [/^[ \t{]*"?(launchType|capacityProviderStrategy|schedulingStrategy|desiredCount)"?\s*:/m],
    reason:
      'this is not valid input for create-service; pass it by name to see why, or check the output of  aws ecs describe-services',
    outputs: [],
  },
  {
    fileName: /^ecs-params.*\.ya?ml$/,
    signs: [/^task_definition:/m],
    reason: 'a file of the ECS CLI is not read; check the output of  aws ecs describe-task-definition',
    outputs: [],
  },
  {
    fileName: DATA_OR_TEMPLATE,
    signs: [anyOf(TEMPLATE_TYPE, CONTAINERS_KEY, /"(portMappings|logConfiguration)"\s*:/, /\becs_taskdefinition:/)],
    reason:
      'ECS is declared in a form that is not read; check the JSON or YAML that it produces, or the output of  aws ecs describe-task-definition',
    outputs: ['terraform', 'pulumi', 'cdk', 'serverless'],
  },
];

/** Whether a file of this name is worth opening. */
export const mayBeUnreadForm = (name: string): boolean => UNREAD_FORMS.some(({ fileName }) => fileName.test(name));

/** Undefined if the text shows no ECS. */
export function unreadFormOf(name: string, text: string): UnreadForm | undefined {
  return UNREAD_FORMS.find(({ fileName, signs }) => fileName.test(name) && signs.every((sign) => sign.test(text)));
}

export interface UnreadFile {
  readonly file: string;
  readonly form: Pick<UnreadForm, 'reason' | 'outputs'>;
}

/** A folder whose source was read in another form. */
interface Project {
  readonly output: Output;
  readonly folder: string;
}

const OUTPUT_FOLDERS: readonly (readonly [string, Output])[] = [
  ['cdk.out', 'cdk'],
  ['cdktf.out', 'cdktf'],
  ['.serverless', 'serverless'],
];

/** The project whose output folder holds this file. */
function projectAround(file: string): Project | undefined {
  const steps = resolve(file).split(sep);
  const [name, output] = OUTPUT_FOLDERS.find(([folder]) => steps.includes(folder)) ?? [];
  if (!name || !output) return undefined;
  return { output, folder: steps.slice(0, steps.lastIndexOf(name)).join(sep) + sep };
}

/** A state says what was applied, not what the source says now, so it stands for nothing. */
function projectOf(file: string, contents: Contents, sourceFolder: string | undefined): Project | undefined {
  if (!holdsEcs(contents)) return undefined;
  const plan = contents.toolFiles.find(({ before }) => before);
  if (!plan) return projectAround(file);
  const folder = plan.tool === 'terraform' ? sourceFolder : undefined;
  return { output: plan.tool, folder: folder ?? dirname(file) };
}

function standsFor({ output, folder }: Project, { file, form }: UnreadFile): boolean {
  const [first, ...rest] = relative(folder, dirname(file)).split(sep);
  if (!form.outputs.includes(output) || first === '..') return false;
  // A folder of Terragrunt source below a root may be another root, with a plan of its own.
  const isTerragrunt = form.outputs.join() === 'terraform';
  return !isTerragrunt || first === '' || [first, ...rest].includes('modules');
}

/** `read` holds the contents of the other files, by path. `sourceFolder` is that of --source. */
export function unjudgedFiles(
  unread: readonly UnreadFile[],
  read: ReadonlyMap<string, Contents>,
  sourceFolder: string | undefined,
): Unjudged[] {
  const projects = [...read].flatMap(([file, contents]) => projectOf(file, contents, sourceFolder) ?? []);
  // A tool's own files beside its templates, such as the CDK's tree.json, only repeat them.
  const written = unread.filter(({ file }) => !projectAround(file));
  return written
    .filter((one) => !projects.some((project) => standsFor(project, one)))
    .map(({ file, form }) => ({ resource: file, file, reason: form.reason }));
}
