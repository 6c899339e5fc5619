// Task definitions, container lists and services that a tool has yet to fill in.
import { listItems } from '../core/launcher/loose';
import type { Json } from '../core/util/json';
import { isUnknown } from '../core/util/unknown';
import { readAwsOutput } from './aws-cli';
import { Scenario } from './model/branches';
import { type Contents, type FileDefinition, joinContents } from './model/contents';
import { FileError } from './text/file-error';
import { unknownFor } from './text/placeholders';
import { armsOf, parseDocuments, parseTemplate, type TemplateArm } from './text/template';

const ECS_KEY =
  /\b(containerDefinitions|essential|portMappings|logConfiguration|memoryReservation|mountPoints|desiredCount|launchType|loadBalancers|(network|deployment|serviceConnect)Configuration|capacityProviderStrategy|schedulingStrategy)["']?\s*:/i;

/** In YAML, a list of names and images is more likely part of a Helm chart. */
const mayBeInput = (text: string): boolean => ECS_KEY.test(text) || /"image"\s*:/i.test(text);

function readOnlyDocument(documents: readonly Json[] | undefined, file: string): Contents | undefined {
  const [document, ...others] = documents ?? [];
  const contents = others.length === 0 ? readAwsOutput(document, file) : undefined;
  return contents && joinContents([contents]);
}

/** A file that is named as a template. Other kinds, such as CloudFormation in Jinja, would be misread. */
export function readTemplateFile(text: string, file: string): Contents | undefined {
  if (!mayBeInput(text)) return undefined;
  return readTextTemplate(text, file) ?? readOnlyDocument(parseDocuments(text, file), file);
}

function definitionInArm({ text }: TemplateArm, file: string): FileDefinition | undefined {
  try {
    return readOnlyDocument(parseTemplate(text, file) ?? parseDocuments(text, file), file)?.definitions[0];
  } catch (error) {
    // The arm may be whole only together with that of another block.
    if (error instanceof FileError) return undefined;
    throw error;
  }
}

const TOO_MANY_ARMS = 'it is too long, or has too many branches, for each to be judged; check the rendered file';

/** Gives undefined if the text needs no filling in to be parsed, or is a template of something else. */
export function readTextTemplate(text: string, file: string): Contents | undefined {
  const documents = mayBeInput(text) ? parseTemplate(text, file) : undefined;
  if (!documents) return undefined;
  const contents = readOnlyDocument(documents, file);
  const isAllUnknown = listItems(documents[0]).length > 0 && listItems(documents[0]).every(isUnknown);
  if (contents?.definitions.length !== 1 && !isAllUnknown) return contents;

  const { arms: written, isCutShort } = armsOf(text);
  const arms = written.flatMap((arm) => {
    const definition = definitionInArm(arm, file);
    return definition ? [{ when: arm.when, definition }] : [];
  });
  // Where a loop writes all the containers, only its body shows what they are.
  const inLoop = arms[0] && { ...arms[0].definition, body: { containerDefinitions: unknownFor(text) } };
  const definition = contents?.definitions[0] ?? inLoop;
  const branches = arms.map((arm) => ({ scenario: Scenario.described(arm.when), body: arm.definition.body }));
  const unread = isCutShort ? [{ resource: file, file, reason: TOO_MANY_ARMS }] : [];
  return definition && joinContents([{ definitions: [{ ...definition, branches }], unread }]);
}
