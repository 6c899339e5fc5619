// Detects a file's format from its content, and reads it.
import { basename } from 'node:path';
import { asList, asObject, isObject, type Json, type JsonObject, tryParse } from '../core/util/json';
import { readAwsOutput } from './aws-cli';
import { isTemplate, readTemplate } from './cloudformation/template';
import { readEcspressoConfig } from './linked-files';
import { type Contents, joinRecognised } from './model/contents';
import { readPreview, readStackExport } from './pulumi/pulumi';
import { isServerlessFile, readServerless } from './serverless';
import { readTextTemplate } from './templates';
import { readPlan } from './terraform/plan';
import type { TerraformSource } from './terraform/source/source';
import { readShownState, readStoredState, refuseOldState } from './terraform/state';
import { FileError } from './text/file-error';
import { parseJson, someKey, TOO_DEEP } from './text/json';
import { parseDocuments, parseTemplate } from './text/template';
import { nameOf, readText } from './text/text';
import { unreadFormOf } from './unread-files';

/** What a check gives the readers beside the file itself. */
export interface ReadContext {
  readonly source?: TerraformSource;
  /** A file may name others in these. */
  readonly checkedFolders?: readonly string[];
}

function readObject(document: JsonObject, file: string, context: ReadContext = {}): Partial<Contents> | undefined {
  const has = (key: string): boolean => document[key] !== undefined;

  if (has('resource_changes') || has('planned_values')) return readPlan(document, file, context.source);
  // An empty state has nothing but its format's version.
  const isShownState = has('format_version') && (has('values') || Object.keys(document).length === 1);
  const isStoredState = has('terraform_version') && Array.isArray(document.resources);
  if (isShownState || isStoredState) context.source?.addState(file);
  if (isShownState) return readShownState(document, file);
  if (isStoredState) return readStoredState(document, file);
  refuseOldState(document, file);

  const [firstStep] = asList(document.steps);
  if (has('changeSummary') || asObject(firstStep).urn) return readPreview(document, file);
  if (has('version') && asObject(document.deployment).manifest) return readStackExport(document, file);
  const checkpoint = asObject(document.checkpoint).latest;
  if (isObject(checkpoint)) return readStackExport({ deployment: checkpoint }, file);

  if (isTemplate(document)) return readTemplate(document, file);
  const { TemplateBody: template } = document;
  if (typeof template === 'string') return readDocuments(parseDocuments(template, file), file);
  if (isObject(template)) return readObject(template, file);

  return readAwsOutput(document, file);
}

function readDocument(document: Json, file: string, context: ReadContext = {}): Partial<Contents> | undefined {
  if (isObject(document)) return readObject(document, file, context);
  // `aws ... --query` and `terraform output -json` print a document that is held in a string.
  if (typeof document === 'string' && typeof tryParse(document) === 'object') {
    return readDocuments(parseJson(document, file), file, context);
  }
  return readAwsOutput(document, file);
}

function readDocuments(documents: readonly Json[], file: string, context: ReadContext = {}): Contents | undefined {
  const parts = documents.map((document) => readDocument(document, file, context));
  const problem = 'this document is not in a recognised format, unlike the others in the file; remove it';
  return joinRecognised(parts, (position) => new FileError(`${file}, at document ${position}`, problem));
}

function readWritten(documents: readonly Json[], file: string, context: ReadContext = {}): Contents | undefined {
  const [first] = documents;
  if (isServerlessFile(first)) return readServerless(first, file, context.checkedFolders);
  return readDocuments(documents, file, context) ?? readEcspressoConfig(first, file);
}

function readWrittenOrTemplate(text: string, file: string, context: ReadContext = {}): Contents | undefined {
  let documents: Json[];
  try {
    documents = parseDocuments(text, file);
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    const template = readTextTemplate(text, file) ?? readConfigTemplate(text, file);
    if (!template) throw error;
    return template;
  }
  // YAML takes `{{ x }}` and `{% x %}` for maps, without an error.
  const isMisread = /(^|[\s[])\{[{%]/.test(text) && someKey(documents, (key) => /^[{%]/.test(key));
  return (isMisread ? readTextTemplate(text, file) : undefined) ?? readWritten(documents, file, context);
}

/** ecspresso fills in its own configuration too. */
function readConfigTemplate(text: string, file: string): Contents | undefined {
  return text.includes('task_definition') ? readEcspressoConfig(parseTemplate(text, file)?.[0], file) : undefined;
}

/** Gives undefined for a well-formed file of no known form. */
export function readContents(text: string, file: string, context: ReadContext = {}): Contents | undefined {
  try {
    return readWrittenOrTemplate(text, file, context);
  } catch (error) {
    // JSON held in a string, such as a rule's input, can be nested too.
    throw error instanceof RangeError ? new FileError(file, TOO_DEEP) : error;
  }
}

const KNOWN_FORMS =
  'give a task definition, saved AWS CLI output, a Terraform plan or state, a Pulumi preview or export, or a CloudFormation template';

const COMMON_MISTAKES: readonly (readonly [RegExp, string])[] = [
  [/^\s*$/, 'the file is empty; check that the command that wrote it succeeded'],
  [
    /^\s*\{"@level"/,
    "this is Terraform's log, not a plan; run  terraform plan -out=tfplan && terraform show -json tfplan",
  ],
  [
    /^(resource|module|provider|terraform)( "[^"\n]+")* \{|Terraform will perform/m,
    'this is Terraform source or its printed plan; run  terraform plan -out=tfplan && terraform show -json tfplan',
  ],
  [/^\s*\{\s*"tasks":\s*\[\s*\]/, 'it holds no task; ECS keeps a stopped task for only about an hour'],
  [/"encrypted_data"/, 'this state is encrypted; run  tofu show -json'],
  [
    /^\s*\{\s*"(taskDefinitionArns|families|Pipes|Rules|Schedules|serviceArns|taskArns|stateMachines)"/,
    'the output of a list command has too little detail to check; save the output of the describe or get command for each entry',
  ],
];

function commonMistakeIn(text: string): string | undefined {
  const start = text.slice(0, 65_536);
  return COMMON_MISTAKES.find(([sign]) => sign.test(start))?.[1];
}

/** Reads a file that was asked for by name, so one of no known form is an error. */
export async function readNamedFile(
  path: string,
  context: ReadContext = {},
  readOtherwise?: (documents: Json[], file: string) => Contents | undefined,
): Promise<Contents> {
  const file = nameOf(path);
  const text = await readText(path);
  try {
    const contents = readContents(text, file, context) ?? readOtherwise?.(parseDocuments(text, file), file);
    if (contents) return contents;
  } catch (error) {
    // Naming the mistake says more than the syntax error that it causes.
    if (commonMistakeIn(text) === undefined) throw error;
  }
  const problem = commonMistakeIn(text) ?? unreadFormOf(basename(path), text)?.reason;
  throw new FileError(file, problem ?? `not in a recognised format; ${KNOWN_FORMS}`);
}
