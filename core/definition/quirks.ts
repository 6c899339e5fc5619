// The conditions and spellings that rows of the field table refer to.
import type { Json } from '../util/json';
import type { ConditionalDefault, ListField, Spelling } from './field';

type Clash = NonNullable<ListField['clash']>;

export const onFargate = (value: string | number): ConditionalDefault => ({
  says: `${value} on Fargate`,
  value: (context) => (context.fargate ? value : undefined),
});

/** Terraform writes these for "not set". ECS documents no such default, so they count anywhere else. */
export const inTerraform = (value: number | boolean): ConditionalDefault => ({
  says: `${String(value)} in Terraform and Pulumi files`,
  value: (context) => (context.terraform ? value : undefined),
});

export const NETWORK_MODE: ConditionalDefault = {
  says: 'bridge on Linux',
  value: (context) => (context.windows ? undefined : 'bridge'),
};

export const HOST_PORT: ConditionalDefault = {
  says: 'the container port in awsvpc and host mode, else 0',
  value: ({ networkMode }, { containerPort }) => {
    if (networkMode !== 'awsvpc' && networkMode !== 'host') return 0;
    return toInteger(containerPort) ?? undefined;
  },
};

export const FIRELENS_USER: ConditionalDefault = {
  says: '"0" on a FireLens container',
  value: (_, { firelensConfiguration }) => (Object.keys(firelensConfiguration ?? {}).length > 0 ? '0' : undefined),
};

export const DEVICE_PATH: ConditionalDefault = {
  says: 'the host path in Terraform and Pulumi files',
  value: (context, { hostPath }) => (context.terraform ? hostPath : undefined),
};

export const DEVICE_PERMISSIONS: ConditionalDefault = {
  says: 'read, write and mknod',
  value: () => ['mknod', 'read', 'write'],
};

export const toInteger = (value: Json | undefined): Json | undefined =>
  typeof value === 'string' && /^-?(0|[1-9]\d{0,14})$/.test(value) ? Number(value) : value;

function unit(pattern: RegExp, reason: string): Spelling {
  return {
    reason,
    normalize: (text) => {
      const units = Number(pattern.exec(text)?.[1]) * 1024;
      return Number.isSafeInteger(units) ? String(units) : text;
    },
  };
}

export const VCPU = unit(/^(\d+(?:\.\d+)?|\.\d+) ?vcpu$/i, 'ECS stores vCPUs as CPU units, 1024 to a vCPU');
export const GIGABYTES = unit(/^(\d+(?:\.\d+)?|\.\d+) ?gb$/i, 'ECS stores GB as MiB, 1024 to a GB');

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
  normalize: (text, { home }) =>
    home && /^[\w+=,.@-]+$/.test(text) ? `arn:${home.partition}:iam::${home.account}:role/${text}` : text,
};

function nameIn(service: string, resource: (name: string) => string): Spelling {
  return {
    reason: 'a name and its ARN in the same account and region are the same thing',
    normalize: (text, { home }) =>
      home?.region && /^[\w/+=.@-]+$/.test(text)
        ? `arn:${home.partition}:${service}:${home.region}:${home.account}:${resource(text)}`
        : text,
  };
}

export const PARAMETER = nameIn('ssm', (name) => `parameter/${name.replace(/^\//, '')}`);
export const SECRET = nameIn('secretsmanager', (name) => `secret:${name}`);

const folder = (path: string): string => `${path.toLowerCase()}/`.replace(/[\\/]+/g, '/');

export const NESTED_PATHS: Clash = {
  says: 'one path lies inside the other',
  test: (a, b) => folder(a).startsWith(folder(b)) || folder(b).startsWith(folder(a)),
};

const RIVAL_OPTIONS = [
  /^r[ow]$/,
  /^a?sync$/,
  /atime$/,
  /^r?(private|shared|slave|unbindable)$/,
  /^r?bind$/,
  /^(size|nr_blocks)=/,
];
const optionName = (option: string): string => option.replace(/^no/, '').replace(/=.*/, '');

export const MOUNT_OPTIONS: Clash = {
  says: 'two options contradict each other',
  test: (a, b) =>
    a === 'defaults' ||
    b === 'defaults' ||
    optionName(a) === optionName(b) ||
    RIVAL_OPTIONS.some((rival) => rival.test(a) && rival.test(b)),
};
