// Tells a file's form from its content, and reads it.
import { asObject, isObject, type Json, tryParse } from '../../core/util/json';
import { readAwsOutput } from '../aws-cli/output';
import { isTemplate, readTemplate } from '../cloudformation/template';
import { type Contents, joinRecognised } from '../parse/contents';
import { FileError, TOO_DEEP } from '../parse/file-error';
import { parseJson } from '../parse/json';
import { readPreview, readStackExport } from '../pulumi/pulumi';
import { readPlan } from '../terraform/plan';
import { readShownState, readStoredState } from '../terraform/state';
import { nameOf, readText } from '../parse/text';
import { parseYaml } from '../parse/yaml';

function parse(text: string, file: string): Json[] {
  if (!/^\s*([[{]|\/[/*])/.test(text)) return parseYaml(text, file);
  try {
    return parseJson(text, file);
  } catch (error) {
    if (/\.ya?ml$/i.test(file)) return parseYaml(text, file);
    throw error;
  }
}

function readDocument(document: Json, file: string): Partial<Contents> | undefined {
  // `aws ... --query` and `terraform output -json` print a document that is held in a string.
  if (typeof document === 'string')
    return typeof tryParse(document) === 'object' ? readDocuments(parseJson(document, file), file) : undefined;
  if (!isObject(document)) return readAwsOutput(document, file);
  const has = (key: string): boolean => document[key] !== undefined;
  if (has('resource_changes') || has('planned_values')) return readPlan(document, file);
  if (has('format_version') && (has('values') || Object.keys(document).length === 1))
    return readShownState(document, file);
  if (has('terraform_version') && Array.isArray(document.resources)) return readStoredState(document, file);
  if (has('changeSummary') || (Array.isArray(document.steps) && asObject(document.steps[0]).urn))
    return readPreview(document, file);
  if (has('version') && asObject(document.deployment).manifest) return readStackExport(document, file);
  if (isObject(asObject(document.checkpoint).latest))
    return readStackExport({ deployment: asObject(document.checkpoint).latest }, file);
  if (isTemplate(document)) return readTemplate(document, file);
  if (typeof document.TemplateBody === 'string') return readDocuments(parse(document.TemplateBody, file), file);
  return isObject(document.TemplateBody) ? readDocument(document.TemplateBody, file) : readAwsOutput(document, file);
}

function readDocuments(documents: readonly Json[], file: string): Contents | undefined {
  return joinRecognised(
    documents.map((document) => readDocument(document, file)),
    (position) =>
      new FileError(`${file}, at document ${position}`, 'of no known form, unlike the others in the file; remove it'),
  );
}

/** Gives undefined for a well-formed file of no known form. */
export function readContents(text: string, file: string): Contents | undefined {
  try {
    return readDocuments(parse(text, file), file);
  } catch (error) {
    // JSON held in a string, such as a rule's input, can be nested too.
    throw error instanceof RangeError ? new FileError(file, TOO_DEEP) : error;
  }
}

const KNOWN_FORMS =
  'give a task definition, saved AWS CLI output, a Terraform plan or state, a Pulumi preview or export, or a CloudFormation template';

const NEAR_MISSES: readonly (readonly [RegExp, string])[] = [
  [/^\s*$/, 'the file is empty; check that the command that wrote it succeeded'],
  [
    /^\s*\{"@level"/,
    "this is Terraform's log, not a plan; run  terraform plan -out=tfplan && terraform show -json tfplan",
  ],
  [
    /^(resource|module|provider|terraform)( "[^"\n]+")* \{|Terraform will perform/m,
    'this is Terraform source or its printed plan; run  terraform plan -out=tfplan && terraform show -json tfplan',
  ],
  [/"encrypted_data"/, 'this state is encrypted; run  tofu show -json'],
  [
    /^\s*\{\s*"(taskDefinitionArns|families|Pipes|Rules|Schedules|serviceArns)"/,
    'a listing holds too little to judge; save the describe or get call of each entry',
  ],
];

/** Reads a file that was asked for by name, so one of no known form is an error. */
export function readNamedFile(path: string): Contents {
  const [file, text] = [nameOf(path), readText(path)];
  const hint = (): string | undefined => NEAR_MISSES.find(([sign]) => sign.test(text.slice(0, 65_536)))?.[1];
  let contents: Contents | undefined;
  try {
    contents = readContents(text, file);
  } catch (error) {
    if (hint() === undefined) throw error;
  }
  if (contents) return contents;
  throw new FileError(file, hint() ?? `of no known form; ${KNOWN_FORMS}`);
}
