// A template's task definitions.
import { TASK_DEFINITION } from '../../core/definition/schema/fields';
import { toRevision } from '../../core/revision/revision';
import { groupBy, remember } from '../../core/util/collections';
import { asObject, type Json, type JsonObject } from '../../core/util/json';
import { isUnknown } from '../../core/util/unknown';
import type { FileDefinition } from '../model/contents';
import { respellObject } from '../model/respell';
import type { Scenario } from './conditions';
import { decideBy, type Resolver } from './intrinsics';
import { branchScenarios, scenarioOf } from './scenarios';

export const DEFINITION_TYPE = 'AWS::ECS::TaskDefinition';

export class TemplateDefinitions {
  readonly #byId = new Map<string, FileDefinition>();
  readonly #byOpenFamily: ReadonlyMap<Json | undefined, FileDefinition[]>;
  readonly #inScenario = new Map<string, FileDefinition>();

  constructor(
    private readonly resources: JsonObject,
    private readonly resolver: Resolver,
    private readonly file: string,
  ) {
    for (const [id, value] of Object.entries(resources)) {
      const resource = asObject(value);
      if (resource.Type !== DEFINITION_TYPE) continue;
      const start = scenarioOf(resource, resolver.conditions);
      const scenarios = branchScenarios(resource.Properties ?? {}, start, resolver.conditions);
      const branches = scenarios.map((scenario) => ({ when: scenario.words, body: this.#read(id, scenario).body }));
      this.#byId.set(id, { ...this.#read(id, start), branches });
    }
    const withOpenFamily = this.all.filter(({ body }) => isUnknown(body.family));
    this.#byOpenFamily = groupBy(withOpenFamily, ({ body }) => body.family);
  }

  get all(): FileDefinition[] {
    return [...this.#byId.values()];
  }

  /** The one definition that a resolved value is computed from, or whose family it is. */
  namedBy(value: Json | undefined): FileDefinition | undefined {
    const referred = this.resolver.namesIn(value).flatMap((name) => this.#byId.get(name) ?? []);
    const named = referred.length > 0 ? referred : (this.#byOpenFamily.get(value) ?? []);
    return named.length === 1 ? named[0] : undefined;
  }

  /** The scenarios that lead from `start` into each of a definition's own branches. */
  scenariosOf({ resource, branches = [] }: FileDefinition, start: Scenario): Scenario[] {
    if (branches.length === 0) return [];
    return branchScenarios(this.#propertiesOf(resource), start, this.resolver.conditions);
  }

  inScenario(definition: FileDefinition, scenario: Scenario): FileDefinition {
    const { resource, branches = [] } = definition;
    if (branches.length === 0) return definition;
    return { ...definition, body: this.#read(resource, scenario).body };
  }

  #propertiesOf(id: string): Json {
    return asObject(this.resources[id]).Properties ?? {};
  }

  #read(id: string, scenario: Scenario): FileDefinition {
    return remember(this.#inScenario, `${id} ${scenario.id}`, () => {
      const resolved = this.resolver.resolve(this.#propertiesOf(id), decideBy(scenario));
      // Where all the properties are unknown, so are the containers.
      const properties = isUnknown(resolved) ? { containerDefinitions: resolved } : asObject(resolved);
      const body = respellObject(TASK_DEFINITION, properties, 'json');
      const sensitive = new Set(this.resolver.secretsIn(body));
      return { ...toRevision(body, id), file: this.file, declared: true, sensitive };
    });
  }
}
