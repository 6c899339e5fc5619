import type { Node } from './tree';

/** The path of a node's child: `containerDefinitions[web].environment[LOG_LEVEL]`, `dockerLabels[team]`. */
export function childPath(path: string, parent: Node, id: string): string {
  const { field } = parent;
  if (field.type !== 'object' || field.others) return `${path}[${id.replace('\u0000', '#')}]`;
  if (field.pair && id === 'value') return path;
  return path === '' ? id : `${path}.${id}`;
}

/** The name that `reveal` matches for a child: a variable's name, a map's key, or else the field's name. */
export function childName(name: string, parent: Node, id: string): string {
  if (parent.field.type === 'object') return parent.field.pair && id === 'value' ? name : id;
  return id.split('\u0000')[0] ?? id;
}
