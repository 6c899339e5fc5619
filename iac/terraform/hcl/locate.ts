// Points a report's entries at their place in the source.
import type { Finding, Location } from '../../../core/findings/finding';
import type { Unjudged } from '../../../core/findings/report';
import type { Declaration, DownloadedBy } from './modules';
import { type Block, generatedType, literalIn } from './syntax';

const OVERRIDE_ATTRIBUTES = ['input', 'input_template', 'target_parameters', 'targets', 'definition'];

const allWithin = (block: Block): Block[] => [block, ...block.blocks.flatMap(allWithin)];
const blocksOfType = (block: Block, type: string): Block[] =>
  allWithin(block).filter((inner) => generatedType(inner) === type);

/** The key of a finding on a container ends with the container's name. */
function containerOverrideOf({ key }: Finding, resource: Block): Block | undefined {
  if (key.endsWith('/(task)')) return undefined;
  const overrides = blocksOfType(resource, 'container_override');
  const named = overrides.find((block) => key.endsWith(`/${String(literalIn(block, 'name'))}`));
  return named ?? (overrides.length === 1 ? overrides[0] : undefined);
}

function attributeNamed(names: readonly string[], resource: Block): Location | undefined {
  const attributes = allWithin(resource).flatMap((block) => names.flatMap((name) => block.attributes.get(name) ?? []));
  return attributes[0]?.location;
}

function offendingPart(finding: Finding, resource: Block): Location | undefined {
  if (finding.rule.startsWith('override-')) {
    const block = containerOverrideOf(finding, resource) ?? blocksOfType(resource, 'overrides')[0];
    return block?.location ?? attributeNamed(OVERRIDE_ATTRIBUTES, resource);
  }
  const isOnContainer = /container "|containerDefinitions/i.test(`${finding.title} ${finding.fix}`);
  return isOnContainer ? attributeNamed(['container_definitions'], resource) : undefined;
}

/** The user cannot edit a downloaded module, so the usual fix needs a step before it. */
function fixOutsideModule(finding: Finding, resource: Block, { name }: DownloadedBy): string {
  const override = containerOverrideOf(finding, resource);
  if (!override || !finding.rule.startsWith('override-zero-')) return finding.fix;
  const size = finding.rule.replace('override-zero-', '').replace('-', '_');
  const takesSize = allWithin(override).some(({ attributes }) => attributes.has(size));
  if (takesSize) return `through the inputs of ${name}: ${finding.fix}`;
  const problem = `${name} writes this override itself, and has no input for its sizes`;
  const wayOut =
    'Take the Pipe out of that module block and declare your own aws_pipes_pipe; a moved block keeps one that exists';
  return `${problem}. ${wayOut}. Then, ${finding.fix}`;
}

function locationOf(declaration: Declaration): Location | undefined {
  if (declaration.state === 'missing') return undefined;
  if (declaration.state === 'unread') return declaration.caller?.location;
  return (declaration.downloadedBy ?? declaration).block.location;
}

export function locateFinding(finding: Finding, declaration: Declaration): Finding {
  const location = locationOf(declaration);
  if (declaration.state !== 'found') return { ...finding, location };
  const { block, downloadedBy } = declaration;
  if (downloadedBy) return { ...finding, location, fix: fixOutsideModule(finding, block, downloadedBy) };
  return { ...finding, location: offendingPart(finding, block) ?? location };
}

export const locateUnjudged = (entry: Unjudged, declaration: Declaration): Unjudged => ({
  ...entry,
  location: locationOf(declaration),
});
