// The files in a folder that declare ECS and were not read, less those whose plan or template was.
import { dirname, relative, resolve, sep } from 'node:path';
import type { Unjudged } from '../core/findings/report';
import { type Contents, holdsEcs } from './model/contents';
import type { Output, UnreadForm } from './unread-forms';

export interface UnreadFile {
  readonly file: string;
  readonly form: UnreadForm;
}

/** A folder whose source was read in another form. */
interface Project {
  readonly output: Output;
  readonly folder: string;
}

const OUTPUT_FOLDERS: readonly (readonly [string, Output])[] = [
  ['cdk.out', 'cdk'],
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
  // A folder of Terraform source below a root may be another root, with a plan of its own.
  const isTerraformSource = form.outputs.every((one) => one === 'terraform');
  return !isTerraformSource || first === '' || [first, ...rest].includes('modules');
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
