// Definitions that need one of everything, and images for the stand-in's repositories.
import type { JsonObject } from '../../core/util/json';
import { DAY } from '../../core/util/time';
import { trusting } from '../stand-in/resources';
import { type FakeScope, HOME } from '../stand-in/scope';
import { definition } from './builders';

export const REGISTRY = `${HOME.account}.dkr.ecr.${HOME.region}.amazonaws.com`;

export const roleArn = (name: string): string => `arn:aws:iam::${HOME.account}:role/${name}`;

export const secretArn = (name: string, suffix = '-AbCdEf', { account, region } = HOME): string =>
  `arn:aws:secretsmanager:${region}:${account}:secret:${name}${suffix}`;

export const withSecrets = (...sources: string[]): JsonObject => ({
  secrets: sources.map((valueFrom, index) => ({ name: `SECRET_${index}`, valueFrom })),
});

export const logsTo = (group: string, options: JsonObject = {}): JsonObject => ({
  logConfiguration: { logDriver: 'awslogs', options: { 'awslogs-group': group, ...options } },
});

export const digestOf = (number: number): string => `sha256:${String(number).padStart(64, '0')}`;

/** As DescribeImages gives it. */
export function image(number: number, tags: string[], pushedAt = 0, rest: JsonObject = {}): JsonObject {
  return { imageDigest: digestOf(number), imageTags: tags, imagePushedAt: pushedAt / 1000, ...rest };
}

export function lifecycleRule(
  rulePriority: number,
  countType: string,
  countNumber: number,
  selection: JsonObject = {},
): JsonObject {
  const unit = countType === 'imageCountMoreThan' ? {} : { countUnit: 'days' };
  const action = countType === 'sinceImagePulled' ? { type: 'transition' } : { type: 'expire' };
  return { rulePriority, selection: { tagStatus: 'any', countType, countNumber, ...unit, ...selection }, action };
}

/** Makes an image, a secret, a parameter, a log group and a role that are named after `name`. Gives a definition that needs them. */
export function provide({ resources }: FakeScope, name: string, container: JsonObject = {}): JsonObject {
  resources.repositories.set(name, { images: [image(1, ['1.0'], DAY)] });
  resources.secrets.set(`${name}-key`, { suffix: 'AbCdEf' });
  resources.parameters.add(`/${name}/url`);
  resources.logGroups.add(`/ecs/${name}`);
  resources.roles.set(`${name}-task`, trusting('ecs-tasks'));
  const own = {
    image: `${REGISTRY}/${name}:1.0`,
    ...withSecrets(secretArn(`${name}-key`), `/${name}/url`),
    ...logsTo(`/ecs/${name}`),
  };
  return definition(
    { ...own, ...container },
    { executionRoleArn: roleArn('execution'), taskRoleArn: roleArn(`${name}-task`) },
  );
}

/** The settings of a service whose deployment has fixed this digest for its container. */
export function pinnedTo(scope: FakeScope, service: string, imageDigest: string): JsonObject {
  const arn = scope.arn('ecs', `service-revision/main/${service}/1`);
  scope.resources.serviceRevisions.set(arn, [{ containerName: 'app', imageDigest }]);
  return { currentServiceRevisions: [{ arn }] };
}

export const NETWORK = {
  networkConfiguration: { awsvpcConfiguration: { subnets: ['subnet-1', 'subnet-2'], securityGroups: ['sg-1'] } },
};

export const isReferenceRead = (action: string): boolean =>
  /^(ec2|ecr|iam|logs|secretsmanager|ssm):|ServiceRevisions/.test(action);
