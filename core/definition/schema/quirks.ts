// The conditions and spellings that rows of the field table refer to.
import { asObject, type Json, type JsonObject, someLeaf, stableJson } from '../../util/json';
import { holdsUnknown, isUnknown, joinTexts, unknownFrom } from '../../util/unknown';
import type { ConditionalDefault, FieldContext, IgnoreCondition, ListKey, OrderConflict, Spelling } from './field';

/** Whether a value, as written, holds anything. */
const isSet = (value: Json | undefined): boolean => someLeaf(value, (leaf) => leaf !== '');

export const onFargate = (value: string | number): ConditionalDefault => ({
  description: `${value} on Fargate`,
  value: (context) => (context.fargate ? value : undefined),
});

/** Terraform writes these for "not set". ECS documents no such default, so they count anywhere else. */
export const inTerraform = (value: number | boolean): ConditionalDefault => ({
  description: `${String(value)} in Terraform and Pulumi files`,
  value: (context) => (context.terraform ? value : undefined),
});

export const NETWORK_MODE: ConditionalDefault = {
  description: 'bridge on Linux',
  value: (context) => (context.windows ? undefined : 'bridge'),
};

const usesContainerPort = ({ networkMode }: FieldContext): boolean =>
  networkMode === 'awsvpc' || networkMode === 'host';

export const HOST_PORT: ConditionalDefault = {
  description: 'the container port in awsvpc and host mode, else 0',
  value: (context, { containerPort }) => (usesContainerPort(context) ? toInteger(containerPort) : 0),
};

export const HOST_PORT_ZERO: IgnoreCondition<Json> = {
  cause: 'default',
  reason: 'in awsvpc and host mode, ECS stores 0 as the container port',
  test: (hostPort, context) => hostPort === 0 && usesContainerPort(context),
};

export const PORT_AND_PROTOCOL: ListKey = {
  description: 'port and protocol',
  isValue: true,
  of: (mapping) => {
    const port = mapping.containerPort ?? mapping.containerPortRange;
    const protocol = mapping.protocol === 'udp' ? 'udp' : 'tcp';
    if (holdsUnknown(port)) return joinTexts([unknownFrom(stableJson(port)), `/${protocol}`]);
    return `${stableJson(port).replaceAll('"', '')}/${protocol}`;
  },
};

export const SWAPPINESS: ConditionalDefault = {
  description: '60',
  value: (_context, { maxSwap }) => (isSet(maxSwap) ? 60 : undefined),
};

export const WITHOUT_MAX_SWAP: IgnoreCondition<Json> = {
  cause: 'discarded',
  reason: 'ECS ignores swappiness unless maxSwap is set',
  test: (_swappiness, _context, { maxSwap }) => !isSet(maxSwap),
};

export const VARIABLE_WITHOUT_VALUE: IgnoreCondition<JsonObject> = {
  cause: 'default',
  reason: 'ECS drops a variable that has no value',
  test: (variable) => variable.value === undefined && variable.name !== undefined,
};

export const RESTARTS_DISABLED: IgnoreCondition<JsonObject> = {
  cause: 'default',
  reason: 'a disabled restart policy is the same as none',
  test: (config) => config.enabled === false,
};

export const FIRELENS_USER: ConditionalDefault = {
  description: '"0" on a FireLens container',
  value: (_context, { firelensConfiguration }) => {
    const isRouter = isUnknown(firelensConfiguration) || isSet(asObject(firelensConfiguration).type);
    return isRouter ? '0' : undefined;
  },
};

export const DEVICE_PATH: ConditionalDefault = {
  description: 'the host path in Terraform and Pulumi files',
  value: (context, { hostPath }) => (context.terraform ? hostPath : undefined),
};

export const DEVICE_PERMISSIONS: ConditionalDefault = {
  description: 'read, write and mknod',
  value: () => ['mknod', 'read', 'write'],
};

const INTEGER = /^-?(0|[1-9]\d{0,14})$/;

/** Reads a whole number in quotes, and leaves any other value as it is. */
export function toInteger<T extends Json | undefined>(value: T): T | number {
  return typeof value === 'string' && INTEGER.test(value) ? Number(value) : value;
}

function times1024(pattern: RegExp, reason: string): Spelling {
  return {
    reason,
    normalize: (text) => {
      const units = Number(pattern.exec(text)?.[1]) * 1024;
      return Number.isSafeInteger(units) ? String(units) : text;
    },
  };
}

export const VCPU = times1024(/^(\d+(?:\.\d+)?|\.\d+) ?vcpu$/i, 'ECS stores vCPUs as CPU units, 1024 to a vCPU');
export const GIGABYTES = times1024(/^(\d+(?:\.\d+)?|\.\d+) ?gb$/i, 'ECS stores GB as MiB, 1024 to a GB');

export const PROTOCOL: Spelling = {
  reason: 'ECS reads any protocol other than lower-case "udp" as tcp',
  normalize: (text) => (text === 'udp' ? text : 'tcp'),
};

export const LINK: Spelling = {
  reason: 'a link without an alias takes the container name as its alias',
  normalize: (text) => text.replace(/^([^:]+):\1$/, '$1'),
};

export const ROLE: Spelling = {
  reason: 'ECS turns the name of a role into its ARN',
  normalize: (text, { location }) => {
    const isName = /^[\w+=,.@-]+$/.test(text);
    if (!isName || !location) return text;
    return `arn:${location.partition}:iam::${location.account}:role/${text}`;
  },
};

function nameOrArn(service: string, resource: (name: string) => string): Spelling {
  return {
    reason: 'a name and its ARN in the same account and region are the same thing',
    normalize: (text, { location }) => {
      const isName = /^[\w/+=.@-]+$/.test(text);
      if (!isName || !location?.region) return text;
      return `arn:${location.partition}:${service}:${location.region}:${location.account}:${resource(text)}`;
    },
  };
}

export const PARAMETER = nameOrArn('ssm', (name) => `parameter/${name.replace(/^\//, '')}`);
export const SECRET = nameOrArn('secretsmanager', (name) => `secret:${name}`);

/** The first folder of an absolute path is the root, whose name is empty. */
function foldersOf(path: string): string[] {
  const names = `${path.toLowerCase()}/`.split(/[\\/]+/);
  return names.slice(0, -1);
}

/** The longest chains that end in a path at this folder, and in one at or below it. */
interface MountFolder {
  at: number;
  within: number;
  readonly children: Map<string, MountFolder>;
}

const newFolder = (): MountFolder => ({ at: 0, within: 0, children: new Map() });

export const NESTED_PATHS: OrderConflict = {
  description: 'one path lies inside the other',
  chainLengths(paths) {
    const top = newFolder();
    return paths.map((path) => {
      const ancestors: MountFolder[] = [];
      let folder = top;
      let longest = 0;
      for (const name of foldersOf(path)) {
        const child = folder.children.get(name) ?? newFolder();
        folder.children.set(name, child);
        folder = child;
        ancestors.push(folder);
        longest = Math.max(longest, folder.at);
      }
      const length = Math.max(longest, folder.within) + 1;
      folder.at = length;
      for (const ancestor of ancestors) ancestor.within = Math.max(ancestor.within, length);
      return length;
    });
  },
};

const EXCLUSIVE_OPTIONS = [
  /^r[ow]$/,
  /^a?sync$/,
  /atime$/,
  /^r?(private|shared|slave|unbindable)$/,
  /^r?bind$/,
  /^(size|nr_blocks)=/,
];
const optionName = (option: string): string => option.replace(/^no/, '').replace(/=.*/, '');

export const MOUNT_OPTIONS: OrderConflict = {
  description: 'two options contradict each other',
  chainLengths(options) {
    const longestInGroup = new Map<string | RegExp, number>();
    let longest = 0;
    // "defaults" contradicts every other option.
    let atLastDefaults = 0;
    return options.map((option) => {
      const groups = [optionName(option), ...EXCLUSIVE_OPTIONS.filter((group) => group.test(option))];
      if (option === 'defaults') atLastDefaults = longest;
      const length = Math.max(atLastDefaults, ...groups.map((group) => longestInGroup.get(group) ?? 0)) + 1;
      if (option === 'defaults') atLastDefaults = length;
      for (const group of groups) longestInGroup.set(group, length);
      longest = Math.max(longest, length);
      return length;
    });
  },
};
