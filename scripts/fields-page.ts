// The manual's page on what counts as a change, from the field table.
import { defaultText, type Field, isScalar, type ListField, type ObjectField } from '../core/definition/field';
import { CONTAINERS, TASK_DEFINITION } from '../core/definition/fields';

function orderNote({ order, key, orderCountsWhen }: ListField): string {
  if (order === 'sequence') return 'order counts';
  const parts = ['any order'];
  if (key) parts.push(`by ${key.description}`);
  if (orderCountsWhen) parts.push(`unless ${orderCountsWhen.description}`);
  return parts.join(', ');
}

function notesOn(field: Field): string[] {
  if (field.type === 'ignored') return [`set aside: ${field.reason}`];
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

export const fieldsPage = (): string => `# What counts as a change

<!-- Generated from core/definition/fields.ts by npm run generate. -->

Everything is compared, and only the noise on this page is set aside. When in doubt, the verdict is "changed".

- A default that is written out equals one that is left out. Null and an empty list equal absent; \`""\` and 0 do not, unless a row says so.
- A number in quotes equals the number in a numeric field. Free text is never coerced: \`"1.10"\` is not \`"1.1"\`.
- Images are opaque: \`nginx\` is not \`nginx:latest\`. An unchanged definition can still deploy new code, if its tag has moved.
- A field that is not on this page counts as a change, and its text is hidden.
- A hidden value is never shown, stored or sent, unless [\`reveal\`](settings.md) names it.

${section('Task', TASK_DEFINITION)}

${section('Container', CONTAINERS.item)}
`;
