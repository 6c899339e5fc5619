// One instance of a module: what its variables, locals, resources and child modules are.
import { relative, sep } from 'node:path';
import { remember } from '../../../core/util/collections';
import { asText, tryParse } from '../../../core/util/json';
import type { Budget } from '../hcl/budget';
import { turnsOf } from '../hcl/holes';
import { blockValue, expressionValue, type HclScope, withNames } from '../hcl/interpreter';
import { fromJson } from '../hcl/json';
import type { Block } from '../hcl/syntax';
import { type HclFunction, HclObject, isPrimitive, NOT_KNOWN, toNumber, Unknown, type Value } from '../hcl/value';
import { keyText } from '../shared/configuration';
import type { Module } from './modules';
import { attributeAfterApply, type PlannedInstance, plannedValue } from './planned';
import { isMarkedSensitive, variableValue } from './variables';

/** What all the instances under one root share. */
export interface Run {
  readonly root: Module;
  readonly budget: Budget;
  readonly functions: ReadonlyMap<string, HclFunction>;
  /** With a plan, resources have its values. Without one, they have what their arguments say. */
  readonly planned?: ReadonlyMap<string, readonly PlannedInstance[]>;
}

/** The end of the address that stands for instances whose keys are not known. */
const ANY_KEY = '[*]';

/** A provider marks many of these as sensitive, which source does not show. */
const MAY_BE_SECRET = /value|secret|password|token|key|content|credential/;

/** Of a resource's arguments, only these decide its ARN. */
const NAMING_ARGUMENTS = ['bucket', 'family', 'name', 'name_prefix', 'path'];

/** The instances of a block, by the ends of their addresses, each with its `each` or `count`. */
type Instances = ReadonlyMap<string, Readonly<Record<string, Value>>>;

function countedInstances(count: Value, budget: Budget): Instances {
  const withIndex = (index: Value): Record<string, Value> => ({ count: new HclObject([['index', index]]) });
  const length = toNumber(count);
  if (length === undefined) return new Map([[ANY_KEY, withIndex(new Unknown(['index', count]))]]);
  budget.spendOnInstances(Math.max(0, length));
  return new Map(Array.from({ length }, (_, index) => [keyText(index), withIndex(index)]));
}

function keyedInstances(collection: Value, budget: Budget): Instances {
  const turns = turnsOf(collection === null || isPrimitive(collection) ? NOT_KNOWN : collection);
  budget.spendOnInstances(turns.length);
  const isSet = !(collection instanceof HclObject);
  const instances = turns.map(({ key, value }): [string, Record<string, Value>] => {
    const ownKey = isSet && isPrimitive(value) ? value : key;
    const each = new HclObject(Object.entries({ key: ownKey, value }));
    return [isPrimitive(ownKey) ? keyText(String(ownKey)) : ANY_KEY, { each }];
  });
  return new Map(instances);
}

export class ModuleInstance {
  private readonly scope: HclScope;
  private readonly members = new Map<string, Value>();
  private readonly instances = new Map<Block, Instances>();
  private readonly children = new Map<string, ModuleInstance | undefined>();

  constructor(
    readonly module: Module,
    private readonly address: string,
    private readonly inputs: HclObject,
    private readonly run: Run,
  ) {
    const { budget, functions } = run;
    budget.spendOnInstances(1);
    this.scope = { names: new Map(), member: (name, member) => this.member(name, member), functions, budget };
  }

  addressOf(blockName: string, key = ''): string {
    return this.address === '' ? blockName + key : `${this.address}.${blockName}${key}`;
  }

  /** The ends of the addresses of a block's instances: `[0]`, `["a"]`, or nothing. */
  keysOf(block: Block): string[] {
    return [...this.instancesOf(block).keys()];
  }

  /** What one instance of a resource or module block is given. */
  argumentsOf(blockName: string, key: string): HclObject | undefined {
    const block = this.module.blocks.get(blockName);
    if (!block) return undefined;
    // A plan may know a key that the source does not.
    const names = this.instancesOf(block).get(key) ?? namesOfKey(key);
    return blockValue(withoutMetaArguments(block), withNames(this.scope, names));
  }

  child(name: string, key: string): ModuleInstance | undefined {
    const address = this.addressOf(`module.${name}`, key);
    return remember(this.children, address, () => {
      const module = this.module.children.get(name);
      const inputs = this.argumentsOf(`module.${name}`, key);
      return module && inputs && new ModuleInstance(module, address, inputs, this.run);
    });
  }

  private instancesOf(block: Block): Instances {
    return remember(this.instances, block, () => {
      const [count, collection] = ['count', 'for_each'].map((name) => block.attributes.get(name)?.expression);
      if (count) return countedInstances(expressionValue(count, this.scope), this.run.budget);
      return collection
        ? keyedInstances(expressionValue(collection, this.scope), this.run.budget)
        : new Map([['', {}]]);
    });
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
    const reference = `${prefix}.${name}`;
    if (prefix === 'path') return this.pathValue(name);
    const local = prefix === 'local' ? this.module.locals.get(name) : undefined;
    if (local) return expressionValue(local.expression, this.scope);

    const block = this.module.blocks.get(reference);
    if (!block) return new Unknown([reference]);
    if (prefix === 'var') return variableValue(block, this.inputs.get(name), this.run.budget);
    if (prefix === 'module') return this.eachInstance(block, (key) => this.outputsOf(block, key));
    const planned = this.run.planned?.get(`${this.address} ${reference}`);
    if (planned) return plannedValue(block, planned);
    return this.eachInstance(block, (key) => this.resourceValue(reference, key));
  }

  private pathValue(name: string): Value {
    const { path: rootPath } = this.run.root;
    if (name === 'cwd') return rootPath;
    return relative(rootPath, name === 'module' ? this.module.path : rootPath).replaceAll(sep, '/') || '.';
  }

  /** What a reference to the block gives: its instance, a list of them with `count`, or an object with `for_each`. */
  private eachInstance(block: Block, valueAt: (key: string) => Value): Value {
    const keys = this.keysOf(block);
    if (keys.includes(ANY_KEY)) {
      const any = valueAt(ANY_KEY);
      const member = (key: Value): Value =>
        isPrimitive(key) && keys.includes(keyText(String(key))) ? valueAt(keyText(String(key))) : any;
      return new Unknown([this.addressOf(block.labels.join('.')), any], { member, mayBeAbsent: true });
    }
    if (block.attributes.has('count')) return keys.map(valueAt);
    if (!block.attributes.has('for_each')) return valueAt('');
    return new HclObject(keys.map((key) => [asText(tryParse(key.slice(1, -1))) ?? '', () => valueAt(key)]));
  }

  /** With no plan, an attribute is known only if it is an argument that is written out. */
  private resourceValue(blockName: string, key: string): Value {
    const address = this.addressOf(blockName, key);
    const written = this.argumentsOf(blockName, key) ?? new HclObject([]);
    const deciding = blockName.startsWith('data.')
      ? written
      : new HclObject(NAMING_ARGUMENTS.map((name) => [name, () => written.get(name) ?? null]));

    const member = (name: Value): Value => {
      if (typeof name !== 'string') return new Unknown([address, name]);
      if (name === 'rendered' && blockName.startsWith('data.template_file.')) return this.rendered(written);
      const given = written.get(name) ?? null;
      if (given === null) return attributeAfterApply(address, [name], deciding);
      if (MAY_BE_SECRET.test(name)) return attributeAfterApply(address, [name], given);
      if (given instanceof Unknown && !given.clues.items) {
        return new Unknown([given], { ...given.clues, origin: address });
      }
      // Nested blocks would lack the provider's defaults.
      return isPrimitive(given) ? given : attributeAfterApply(address, [name], given);
    };
    return new Unknown([address, deciding], { member, origin: address, isPresent: true });
  }

  private rendered(written: HclObject): Value {
    const render = this.run.functions.get('templatestring');
    return (
      render?.(written.get('template') ?? null, written.get('vars') ?? new HclObject([])) ?? new Unknown([written])
    );
  }

  private outputsOf(call: Block, key: string): Value {
    const name = call.labels.join();
    const child = this.child(name, key);
    if (!child) return new Unknown([this.argumentsOf(`module.${name}`, key) ?? null]);
    const outputs = [...child.module.blocks.values()].filter(({ type }) => type === 'output');
    return new HclObject(outputs.map((output) => [output.labels.join(), () => child.outputValue(output)]));
  }

  private outputValue(output: Block): Value {
    const attribute = output.attributes.get('value');
    const value = attribute ? expressionValue(attribute.expression, this.scope) : NOT_KNOWN;
    return isMarkedSensitive(output) ? new Unknown(['sensitive', value]) : value;
  }
}

const META_ARGUMENTS = ['count', 'depends_on', 'for_each', 'provider', 'providers'];
const META_BLOCKS = ['connection', 'lifecycle', 'provisioner', 'timeouts'];

/** Terraform itself takes these, and passes none of them on. */
function withoutMetaArguments(block: Block): Block {
  const attributes = new Map([...block.attributes].filter(([name]) => !META_ARGUMENTS.includes(name)));
  return { ...block, attributes, blocks: block.blocks.filter(({ type }) => !META_BLOCKS.includes(type)) };
}

function namesOfKey(text: string): Record<string, Value> {
  const key = fromJson(tryParse(text.slice(1, -1)) ?? null);
  if (typeof key === 'number') return { count: new HclObject([['index', key]]) };
  return { each: new HclObject(Object.entries({ key, value: new Unknown(['each', key]) })) };
}
