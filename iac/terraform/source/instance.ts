// One instance of a module: what its variables, locals, resources and child modules are in a plan.
import { remember } from '../../../core/util/collections';
import type { Json } from '../../../core/util/json';
import { blockValue, expressionValue, type HclScope, withNames } from '../hcl/interpreter';
import { type Block, type Expression, literalIn } from '../hcl/syntax';
import {
  HclObject,
  isPrimitive,
  itemsOf,
  NOT_KNOWN,
  pairsOf,
  toBoolean,
  toNumber,
  toSet,
  Unknown,
  type Value,
} from '../hcl/value';
import { isOverrideFile } from './folder';
import type { Module } from './modules';
import type { PlannedInstance } from './planned';

const NO_SCOPE: HclScope = { names: new Map(), member: () => NOT_KNOWN };

function toPrimitive(value: Value, type: string): Value | undefined {
  if (type === 'string') return isPrimitive(value) ? String(value) : undefined;
  if (type === 'number') return toNumber(value);
  return type === 'bool' ? toBoolean(value) : value;
}

function toAttribute(value: Value | undefined, type: Expression): Value {
  if (type.kind !== 'call' || type.name !== 'optional') return value === undefined ? NOT_KNOWN : convert(value, type);
  const [inner, fallback] = type.inputs;
  if (value !== undefined && value !== null) return convert(value, inner);
  return fallback ? convert(expressionValue(fallback, NO_SCOPE), inner) : null;
}

function toObject(value: Value, shape: Expression | undefined): Value | undefined {
  if (!(value instanceof HclObject) || shape?.kind !== 'object') return undefined;
  const fields = shape.entries.map(([key, type]): [string, () => Value] => {
    const name = key.kind === 'literal' ? String(key.value) : '';
    return [name, () => toAttribute(value.get(name), type)];
  });
  return new HclObject(fields);
}

function toCollection(value: Value, kind: string, inner: Expression | undefined): Value | undefined {
  if (kind === 'object') return toObject(value, inner);
  if (kind === 'map' && value instanceof HclObject) {
    return new HclObject(value.entries().map(([name, item]) => [name, convert(item, inner)]));
  }
  if (kind !== 'list' && kind !== 'set') return undefined;
  const items = itemsOf(value)?.map((item) => convert(item, inner));
  return items && kind === 'set' ? toSet(items) : items;
}

function convert(value: Value, type: Expression | undefined): Value {
  if (!type || value === null || value instanceof Unknown) return value;
  if (type.kind === 'name') return toPrimitive(value, type.name) ?? NOT_KNOWN;
  if (type.kind === 'call') return toCollection(value, type.name, type.inputs[0]) ?? NOT_KNOWN;
  return NOT_KNOWN;
}

/** A sensitive value is left unknown, so that no report can show it. */
export const isMarkedSensitive = (block: Block): boolean =>
  block.attributes.has('sensitive') && literalIn(block, 'sensitive') !== false;

/** `given` is what the caller passes, if anything. */
export function variableValue(variable: Block, given: Value | undefined): Value {
  if (isMarkedSensitive(variable)) return NOT_KNOWN;
  const type = variable.attributes.get('type')?.expression;
  const isRefusedNull = given === null && literalIn(variable, 'nullable') === false;
  if (given !== undefined && !isRefusedNull) return convert(given, type);
  const fallback = variable.attributes.get('default');
  return fallback ? convert(expressionValue(fallback.expression, NO_SCOPE), type) : NOT_KNOWN;
}

/** An instance's key: a string with `for_each`, a number with `count`, and otherwise nothing. */
type Key = Json | undefined;

export class ModuleInstance {
  private readonly scope: HclScope = { names: new Map(), member: (name, member) => this.member(name, member) };
  private readonly members = new Map<string, Value>();
  private readonly collections = new Map<Block, Value>();
  private readonly children = new Map<string, ModuleInstance | undefined>();

  constructor(
    private readonly module: Module,
    private readonly address: string,
    private readonly inputs: HclObject,
    private readonly planned: ReadonlyMap<string, readonly PlannedInstance[]>,
  ) {}

  /** An override file that is not read may replace anything in the module. */
  private get isReadable(): boolean {
    return !this.module.jsonFiles.some(isOverrideFile);
  }

  /** What one instance of a resource or module block is given. */
  argumentsOf(blockName: string, key: Key): HclObject | undefined {
    const block = this.module.blocks.get(blockName);
    if (!block || !this.isReadable) return undefined;
    return blockValue(block, withNames(this.scope, this.namesOfInstance(block, key)));
  }

  child(name: string, key: Key): ModuleInstance | undefined {
    const step = key === undefined ? `module.${name}` : `module.${name}[${JSON.stringify(key)}]`;
    return remember(this.children, step, () => {
      const module = this.module.children.get(name);
      const inputs = this.argumentsOf(`module.${name}`, key);
      if (!module || !inputs) return undefined;
      const address = this.address === '' ? step : `${this.address}.${step}`;
      return new ModuleInstance(module, address, inputs, this.planned);
    });
  }

  private namesOfInstance(block: Block, key: Key): Record<string, Value> {
    if (typeof key === 'number') return { count: new HclObject([['index', key]]) };
    if (typeof key !== 'string') return {};
    const value = (): Value => {
      const collection = this.collectionOf(block);
      if (collection instanceof Set) return key;
      const item = collection instanceof HclObject ? collection.get(key) : undefined;
      return item === undefined ? NOT_KNOWN : item;
    };
    return { each: new HclObject(Object.entries({ key, value })) };
  }

  /** The value of the block's `for_each` or `count`. */
  private collectionOf(block: Block): Value {
    const attribute = block.attributes.get('for_each') ?? block.attributes.get('count');
    return remember(this.collections, block, () =>
      attribute ? expressionValue(attribute.expression, this.scope) : null,
    );
  }

  private member(prefix: string, name: string): Value {
    const reference = `${prefix}.${name}`;
    if (!this.members.has(reference)) {
      // One that depends on itself then finds an unknown value, and does not loop.
      this.members.set(reference, NOT_KNOWN);
      this.members.set(reference, this.findMember(prefix, name));
    }
    return this.members.get(reference) ?? null;
  }

  private findMember(prefix: string, name: string): Value {
    if (prefix === 'local') {
      const local = this.module.locals.get(name);
      return local ? expressionValue(local.expression, this.scope) : NOT_KNOWN;
    }
    const block = this.module.blocks.get(`${prefix}.${name}`);
    if (!block) return NOT_KNOWN;
    if (prefix === 'var') return variableValue(block, this.inputs.get(name));
    if (prefix === 'module') return this.moduleValue(block, name);
    return this.resourceValue(block, `${prefix}.${name}`);
  }

  private resourceValue({ attributes }: Block, blockName: string): Value {
    const instances = this.planned.get(`${this.address} ${blockName}`) ?? [];
    const byKey = new Map(instances.map(({ key, value }) => [key, value]));
    if (attributes.has('for_each')) return new HclObject([...byKey].map(([key, value]) => [key as string, value]));
    const valueAt = (key: Key): Value => byKey.get(key)?.() ?? NOT_KNOWN;
    if (attributes.has('count')) return Array.from({ length: byKey.size }, (_, index) => valueAt(index));
    return valueAt(undefined);
  }

  private moduleValue(block: Block, name: string): Value {
    const outputsAt = (key: Key): Value => this.child(name, key)?.outputs() ?? NOT_KNOWN;
    if (block.attributes.has('count')) {
      const length = toNumber(this.collectionOf(block));
      return length === undefined ? NOT_KNOWN : Array.from({ length }, (_, index) => outputsAt(index));
    }
    if (!block.attributes.has('for_each')) return outputsAt(undefined);
    const keys = pairsOf(this.collectionOf(block))?.map(([key]) => key);
    if (!keys?.every(isPrimitive)) return NOT_KNOWN;
    return new HclObject(keys.map((key) => [String(key), () => outputsAt(String(key))]));
  }

  private outputs(): Value {
    // A file that is not read may hold more of them.
    if (this.module.jsonFiles.length > 0) return NOT_KNOWN;
    const outputs = [...this.module.blocks.values()].filter(({ type }) => type === 'output');
    return new HclObject(outputs.map((output) => [output.labels.join(), () => this.outputValue(output)]));
  }

  private outputValue(output: Block): Value {
    const value = output.attributes.get('value');
    return value && !isMarkedSensitive(output) ? expressionValue(value.expression, this.scope) : NOT_KNOWN;
  }
}
