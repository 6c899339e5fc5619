// Terraform's functions that read files and render templates.
import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { remember } from '../../../core/util/collections';
import { projectTest } from '../../text/project';
import { readLinkedText } from '../../text/text';
import type { Budget } from '../hcl/budget';
import { emptyScope, expressionValue } from '../hcl/interpreter';
import { parseTemplate } from '../hcl/parser';
import type { Expression } from '../hcl/syntax';
import { cluesOf, type HclFunction, HclObject, type Value } from '../hcl/value';
import { shownPath } from './folder';
import { type Module, modulesWithin } from './modules';

/** A template may itself be made by one, and so have holes. */
function withHolesAsVariables(text: Value): { text: Value; holes: [string, Value][] } {
  const { parts } = cluesOf(text);
  if (!parts) return { text, holes: [] };
  const pieces = parts.map((part, index) => (typeof part === 'string' ? part : `\${_hole${index}}`));
  return { text: pieces.join(''), holes: parts.map((part, index) => [`_hole${index}`, part]) };
}

/** Reads what the source of one root names. */
export class ProjectFiles {
  private readonly isInProject: (path: string) => boolean;
  private readonly texts = new Map<string, string | undefined>();
  private readonly templates = new Map<string, Expression>();

  /** `used` gets the real path of each file that is read. */
  constructor(
    private readonly root: Module,
    checkedFolders: readonly string[],
    private readonly used: Set<string>,
  ) {
    const modules = modulesWithin(root).map(({ path }) => path);
    this.isInProject = projectTest(root.path, [...checkedFolders, ...modules]);
  }

  /** A relative path starts at the root, wherever it is written. */
  private read(path: Value): string | undefined {
    if (typeof path !== 'string') return undefined;
    return remember(this.texts, path, () => {
      const file = resolve(this.root.path, path);
      if (!existsSync(file) || !this.isInProject(file)) return undefined;
      const real = realpathSync(file);
      this.used.add(real);
      return readLinkedText(shownPath(real))?.replaceAll('\r\n', '\n');
    });
  }

  functions(budget: Budget): ReadonlyMap<string, HclFunction> {
    const templatestring: HclFunction = (written, variables) => {
      const { text, holes } = withHolesAsVariables(written);
      if (typeof text !== 'string' || !(variables instanceof HclObject)) return undefined;
      const names = new Map([...variables.entries(), ...holes]);
      const template = remember(this.templates, text, () => parseTemplate(text));
      return expressionValue(template, { ...emptyScope(budget), names, functions });
    };
    // A build may make a file that is not there yet.
    const file: HclFunction = (path) => this.read(path);
    const functions: ReadonlyMap<string, HclFunction> = new Map(
      Object.entries<HclFunction>({
        file,
        templatestring,
        abspath: (path) => (typeof path === 'string' ? resolve(this.root.path, path) : undefined),
        fileexists: (path) => (file(path) === undefined ? undefined : true),
        templatefile: (path, variables) => templatestring(file(path) ?? null, variables),
      }),
    );
    return functions;
  }
}
