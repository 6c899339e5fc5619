import { ID_SEPARATOR } from './entries';
import { isNameValue } from './field';
import type { Node } from './tree';

/** The path of a node's child: `containerDefinitions[web].environment[LOG_LEVEL]`, `dockerLabels[team]`. */
export function childPath(path: string, { field }: Node, id: string): string {
  const isListOrMap = field.type !== 'object' || field.others !== undefined;
  if (isListOrMap) return `${path}[${id.replace(ID_SEPARATOR, '#')}]`;
  if (isNameValue(field) && id === 'value') return path;
  return path === '' ? id : `${path}.${id}`;
}

/** The name that `reveal` matches for a child: a variable's name, a map's key, or else the field's name. */
export function childName(name: string, { field }: Node, id: string): string {
  if (isNameValue(field) && id === 'value') return name;
  if (field.type === 'object') return id;
  const [key = id] = id.split(ID_SEPARATOR);
  return key;
}
