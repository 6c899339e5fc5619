// The manual's page on what counts as a change, from the field table.
import { STAMP_LABELS, STAMP_NAMES, STAMP_PREFIXES } from '../core/definition/diff/plain-deploy';
import { defaultText, type Field, isScalar, type ListField, type ObjectField } from '../core/definition/schema/field';
import { CONTAINERS, TASK_DEFINITION } from '../core/definition/schema/fields';
import { LAUNCHER_FIELDS, type LauncherField } from '../core/launcher/fields';

function orderNote({ order, key, orderCountsWhen }: ListField): string {
  if (order === 'sequence') return 'order counts';
  const parts = ['any order'];
  if (key) parts.push(`by ${key.description}`);
  if (orderCountsWhen) parts.push(`unless ${orderCountsWhen.description}`);
  return parts.join(', ');
}

function notesOn(field: Field): string[] {
  if (field.type === 'ignored') return [`ignored: ${field.reason}`];
  if (field.type === 'list') return [orderNote(field), ...notesOn(field.item)];

  const notes: string[] = [];
  if (field.type === 'object') {
    if (field.others) notes.push('a map whose keys keep their case');
    if (field.ignoredWhen) notes.push(field.ignoredWhen.reason);
    if (field.countsWhenEmpty) notes.push('counts even when empty');
  }
  if (isScalar(field)) {
    if (field.spelling) notes.push(field.spelling.reason);
    if (field.ignoredWhen) notes.push(field.ignoredWhen.reason);
    if (field.blank === 'unset') notes.push('`""` equals absent');
    if (field.note) notes.push(field.note);
  }
  return notes;
}

const isHidden = (field: Field): boolean => field.hidden === true || (field.type === 'object' && !!field.others);

/** Fields with no default, no rule and nothing hidden go into `exact` instead of getting a row. */
function rowsOf(parent: ObjectField, prefix: string, exact: string[]): string[] {
  const rows: string[] = [];
  for (const [name, field] of parent.fields) {
    const path = `${prefix}${name}`;
    const inner = field.type === 'list' ? field.item : field;
    const cells = [defaultText(field), notesOn(field).join('; '), isHidden(field) ? 'hidden' : ''];
    if (cells.some(Boolean)) rows.push(`| \`${path}\` | ${cells.join(' | ')} |`);
    else if (inner.type !== 'object') exact.push(`\`${path}\``);

    // Containers have a section of their own.
    if (inner.type !== 'object' || field === CONTAINERS) continue;
    const childPrefix = field.type === 'list' ? `${path}[].` : `${path}.`;
    rows.push(...rowsOf(inner, childPrefix, exact));
  }
  return rows;
}

function section(title: string, field: Field): string {
  const exact: string[] = [];
  const rows = field.type === 'object' ? rowsOf(field, '', exact) : [];
  return [
    `## ${title}`,
    '',
    '| Field | Default | Compared | Value |',
    '| --- | --- | --- | --- |',
    ...rows,
    '',
    `Compared exactly, with no default: ${exact.join(', ')}.`,
  ].join('\n');
}

const codeList = (names: readonly string[]): string => names.map((name) => `\`${name}\``).join(', ');

function stampRows(): string {
  const rows = Object.entries(STAMP_NAMES).map(([what, names]) => `| ${what} | ${codeList(names)} |`);
  return rows.join('\n');
}

function launcherRow({ path, default: fallback, note = 'exactly', hidden }: LauncherField): string {
  const defaultText = fallback === undefined ? '' : `\`${JSON.stringify(fallback)}\``;
  return `| \`${path}\` | ${defaultText} | ${note} | ${hidden ? 'hidden' : 'shown'} |`;
}

const launcherSection = (): string => `## Launchers

The watch, \`check\`, \`drift\` and \`diff\` compare launchers in the same way. They compare the task definition that the launcher names (\`taskDefinition\`), whether it is switched on (\`enabled\`), and the settings below. A service is on if its desired count is above zero; between two files, the count itself is compared (\`desiredCount\`). Anything else, such as a description, a tag or a deployment's progress, is not a change. The spacing and the key case of JSON input never count.

| Setting | Default | Compared | Value |
| --- | --- | --- | --- |
${LAUNCHER_FIELDS.map(launcherRow).join('\n')}
| \`overrides.containerOverrides[NAME]\`: \`cpu\`, \`memory\`, \`memoryReservation\` |  | as numbers | shown |
| in the same override: \`environment\` |  | by name, in any order | hidden |
| in the same override: \`command\`, and anything else in an override |  | exactly | hidden |

\`ignore\` takes these paths. \`reveal\` takes a variable's name, \`command\`, or the last word of a hidden setting's path, such as \`eventPattern\`. Anything else in an override stays hidden, and so does a value of over 1,000 bytes. The watch stores only a hash of what is not revealed, so it shows a value from the first scan under that setting.

## Two services

\`drift-watch diff\` takes two services: the output of \`aws ecs describe-services\`, the input of \`create-service\`, or a deploy tool's service file, such as ecspresso's. \`FILE#NAME\` picks one of several.

- Against a described service, what a file leaves to ECS is no change: its role, its count, its capacity and its task definition.
- A value with \`{{ ... }}\` in it is unknown, so render such a file first.`;

export const fieldsPage = (): string => `# What counts as a change

<!-- Generated from core/definition/schema/fields.ts and core/launcher/fields.ts by npm run generate. -->

Every field is compared, and only the differences described on this page are ignored. When in doubt, the verdict is "changed".

- Setting a field to its default is the same as leaving it out. So is null or an empty list. \`""\` and 0 are values, unless a row says so.
- A number in quotes equals the number in a numeric field. Free text is never coerced: \`"1.10"\` is not \`"1.1"\`.
- Images are compared as text: \`nginx\` is not \`nginx:latest\`. An unchanged definition can still deploy new code, if its tag has moved.
- A difference in a field that is not on this page counts as a change, and its text is hidden.
- A hidden value is never shown, stored or sent, unless [\`reveal\`](settings.md) names it.

## Plain deploys

A plain deploy changes the tag or digest of one or more images, and nothing else except build stamps. Its severity is info.

- Each image keeps its registry and repository. \`nginx\` and \`docker.io/library/nginx\` count as the same repository. An image from a different registry or repository is a warning.
- A build stamp is a variable or label that identifies the build, and is changed, added or removed together with an image. If no image changes, it is an ordinary change.
- A stamp has one of the names below or in [\`deployStamps\`](settings.md), or its value changes in step with the image's tag. \`DB_VERSION\`, \`API_VERSION\` and \`SCHEMA_VERSION\` are not stamps, unless they hold the commit hash that is in the image's tag.
- In JSON, these changes have \`"stamp": true\`.

| Stamp | Names |
| --- | --- |
${stampRows()}

The names are globs. They match in any case, and with dots, hyphens or camel case for the underscores. Each may start with one of these prefixes and an underscore: ${codeList(STAMP_PREFIXES)}. These labels are stamps too: ${codeList(STAMP_LABELS)}.

## Reverts

The watch, \`scan\` and \`history\` look back up to 100 revisions to recognise a [revert](rules.md#revision-reverted). They read older revisions only when one role changes what another role registered, and stop as soon as the answer is known. If no image changed, they look back only as far as the images stay the same.

The watch remembers hashes of what it has read, so it reads each old revision once. If a scan runs out of time while looking back, a later scan checks that revision. Deleted revisions count only if the watch saw them.

## Whether a revision runs

In the watch and \`scan\`, the finding for a change or a revert lists the launchers of its family, each with its revision. It says "Nothing runs it yet." only if every kind of launcher was read and none names this revision or a later one. Tasks that are started by hand, or by a launcher that picks its definition for each event, are not seen.

${section('Task', TASK_DEFINITION)}

${section('Container', CONTAINERS.item)}

${launcherSection()}
`;
