// The manual's page on what counts as a change, from the field table.
import { defaultText, type Field, type ListField, type ObjectField } from '../core/definition/field';
import { CONTAINERS, TASK_DEFINITION } from '../core/definition/fields';

function listNote({ order, key, clash }: ListField): string {
  if (order === 'sequence') return 'order counts';
  return `any order${key ? `, by ${key.says}` : ''}${clash ? `, unless ${clash.says}` : ''}`;
}

function notesOn(field: Field): (string | false | undefined)[] {
  switch (field.type) {
    case 'aside':
      return [`set aside: ${field.reason}`];
    case 'list':
      return [
        listNote(field),
        ...(field.item.type === 'object'
          ? notesOn(field.item)
          : 'spelling' in field.item
            ? [field.item.spelling?.reason]
            : []),
      ];
    case 'object':
      return [
        field.others && 'a map whose keys keep their case',
        field.voidWhen?.reason,
        field.countsWhenEmpty && 'counts even when empty',
      ];
    case 'opaque':
      return [];
    default:
      return [field.spelling?.reason, field.note];
  }
}

/** Fields with no default, no rule and nothing hidden go into `exact` instead of getting a row. */
function rowsOf(parent: ObjectField, prefix: string, exact: string[]): string[] {
  return [...parent.fields].flatMap(([name, field]) => {
    const inner = field.type === 'list' ? field.item : field;
    const path = `\`${prefix}${name}\``;
    const cells = [
      defaultText(field),
      notesOn(field).filter(Boolean).join('; '),
      field.hidden || (field.type === 'object' && field.others) ? 'hidden' : '',
    ];
    if (!cells.some(Boolean) && inner.type !== 'object') exact.push(path);
    const children =
      inner.type === 'object' && field !== CONTAINERS
        ? rowsOf(inner, `${prefix}${name}${field === inner ? '' : '[]'}.`, exact)
        : [];
    return [...(cells.some(Boolean) ? [`| ${[path, ...cells].join(' | ')} |`] : []), ...children];
  });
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

- A default that is written out equals one that is left out. Null and an empty list equal absent; \`""\` and 0 do not.
- A number in quotes equals the number in a numeric field. Free text is never coerced: \`"1.10"\` is not \`"1.1"\`.
- Images are opaque: \`nginx\` is not \`nginx:latest\`. An unchanged definition can still deploy new code, if its tag has moved.
- A field that is not on this page counts as a change, and its text is hidden.
- A hidden value is never shown, stored or sent, unless [\`reveal\`](settings.md) names it.

${section('Task', TASK_DEFINITION)}

${section('Container', CONTAINERS.item)}
`;
