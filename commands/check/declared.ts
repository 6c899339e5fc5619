import type { Contents } from '../../iac/model/contents';

/** The definitions and launchers of templates and saved files. Plans and states are not among them. */
export type Declared = Pick<Contents, 'definitions' | 'launchers'>;

export function declaredIn({ definitions, launchers, toolFiles }: Contents): Declared {
  const ofTools = new Set<string | undefined>(toolFiles.map(({ file }) => file));
  return {
    definitions: definitions.filter(({ file }) => !ofTools.has(file)),
    launchers: launchers.filter(({ launcher }) => !ofTools.has(launcher.file)),
  };
}

export function filesOf({ definitions, launchers }: Declared): Set<string> {
  const files = [...definitions, ...launchers.map(({ launcher }) => launcher)].map(({ file }) => file);
  return new Set(files.filter((file) => file !== undefined));
}
