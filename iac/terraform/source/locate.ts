// Points a report's entries at their place in the source.
import type { Finding, Location } from '../../../core/findings/finding';
import type { Unjudged } from '../../../core/findings/report';
import type { RuleId } from '../../../core/rules';
import { TASK } from '../../../core/rules/shared/launchers';
import { type Block, generatedType, literalIn } from '../hcl/syntax';
import type { DownloadedBy, SourceLookup } from './modules';

const OVERRIDE_ATTRIBUTES = ['input', 'input_template', 'target_parameters', 'targets', 'definition'];

/** The attribute that each rule on a zero asks for. */
const ZEROED_ATTRIBUTES: ReadonlyMap<string, string> = new Map<RuleId, string>([
  ['override-zero-cpu', 'cpu'],
  ['override-zero-memory', 'memory'],
  ['override-zero-memory-reservation', 'memory_reservation'],
]);

const allWithin = (block: Block): Block[] => [block, ...block.blocks.flatMap(allWithin)];
const blocksOfType = (block: Block, type: string): Block[] =>
  allWithin(block).filter((inner) => generatedType(inner) === type);

function containerOverrideOf({ part }: Finding, resource: Block): Block | undefined {
  if (part === TASK) return undefined;
  const overrides = blocksOfType(resource, 'container_override');
  const named = overrides.find((block) => literalIn(block, 'name') === part);
  return named ?? (overrides.length === 1 ? overrides[0] : undefined);
}

function attributeNamed(names: readonly string[], resource: Block): Location | undefined {
  const attributes = allWithin(resource).flatMap((block) => names.flatMap((name) => block.attributes.get(name) ?? []));
  return attributes[0]?.location;
}

function offendingPart(finding: Finding, resource: Block): Location | undefined {
  if (finding.field === 'overrides') {
    const block = containerOverrideOf(finding, resource) ?? blocksOfType(resource, 'overrides')[0];
    return block?.location ?? attributeNamed(OVERRIDE_ATTRIBUTES, resource);
  }
  return finding.field === 'containerDefinitions' ? attributeNamed(['container_definitions'], resource) : undefined;
}

/** The user cannot edit a downloaded module, so the usual fix needs a step before it. */
function fixOutsideModule(finding: Finding, resource: Block, { name }: DownloadedBy): string {
  const override = containerOverrideOf(finding, resource);
  const size = ZEROED_ATTRIBUTES.get(finding.rule);
  if (!override || size === undefined) return finding.fix;
  const takesSize = allWithin(override).some(({ attributes }) => attributes.has(size));
  if (takesSize) return `through the inputs of ${name}: ${finding.fix}`;
  const problem = `${name} writes this override itself, and has no input for its sizes`;
  const wayOut =
    'Take the Pipe out of that module block and declare your own aws_pipes_pipe; a moved block keeps one that exists';
  return `${problem}. ${wayOut}. Then, ${finding.fix}`;
}

function locationOf(declaration: SourceLookup): Location | undefined {
  if (declaration.state === 'missing') return undefined;
  if (declaration.state === 'unread') return declaration.caller?.location;
  return (declaration.downloadedBy ?? declaration).block.location;
}

export function locateFinding(finding: Finding, declaration: SourceLookup): Finding {
  const location = locationOf(declaration);
  if (declaration.state !== 'found') return { ...finding, location };
  const { block, downloadedBy } = declaration;
  if (downloadedBy) return { ...finding, location, fix: fixOutsideModule(finding, block, downloadedBy) };
  return { ...finding, location: offendingPart(finding, block) ?? location };
}

export const locateUnjudged = (entry: Unjudged, declaration: SourceLookup): Unjudged => ({
  ...entry,
  location: locationOf(declaration),
});
